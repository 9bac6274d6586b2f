"""Turning sources into a waveform, by shaping their excitation frame by frame.

A source is an excitation (noise, or a train of pulses) and the power per Hz that it should have
in each frame. Levels are relative to 20 µPa, so that they read as dB SPL.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from lvqstream.arrays import Floats
from lvqstream.simulate.sound.acoustics import FRAME, HOP, SAMPLE_RATE

# Its squares sum to 1 at half overlap, so both noise power and pulses come through unchanged.
_WINDOW = np.sin(np.pi * (np.arange(FRAME) + 0.5) / FRAME).astype(np.float32)
_FRAMES_AT_ONCE = 32  # small enough to stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Pulses:
    """A pulse train whose power per Hz is 1 when averaged over its harmonics."""

    positions: Floats  # in samples, ascending
    heights: Floats

    @classmethod
    def from_rotation(cls, turns: Floats, angles: Floats, strengths: Floats) -> "Pulses":
        """Strikes at fixed `angles` (0 to 1) of a shaft that has made `turns` by each frame."""
        whole_turns = np.arange(int(turns[0]), int(turns[-1]) + 1)
        strikes = (whole_turns[:, None] + angles).ravel()
        made = (strikes > turns[0]) & (strikes < turns[-1])
        strikes, heights = strikes[made], np.tile(strengths, len(whole_turns))[made]
        frame = np.searchsorted(turns, strikes) - 1
        turns_per_hop = turns[frame + 1] - turns[frame]
        positions = (frame + (strikes - turns[frame]) / turns_per_hop) * HOP
        # r pulses a second of height h have a one-sided density of 2·r·h² / rate².
        per_second = turns_per_hop * len(angles) * SAMPLE_RATE / HOP
        return cls(positions, heights * SAMPLE_RATE / np.sqrt(2 * per_second))

    def waveform(self, start: int, length: int) -> Floats:
        """Each pulse is a cubic B-spline, because rounding it to a sample would add hiss."""
        first, last = np.searchsorted(self.positions, [start - 2, start + length + 1])
        whole, t = np.divmod(self.positions[first:last] - start, 1)
        u = 1 - t
        taps = np.array([u**3, 4 - 3 * t * t * (1 + u), 4 - 3 * u * u * (1 + t), t**3]) / 6
        places = whole.astype(np.intp) + np.arange(2, 6)[:, None]
        sums = np.bincount(places.ravel(), (taps * self.heights[first:last]).ravel(), length + 6)
        return sums[3 : 3 + length].astype(np.float32)


@dataclass(frozen=True)
class Source:
    """`density` gives, for some frames, the power per Hz of the noise and that of the pulses."""

    density: Callable[[slice], tuple[Floats, Floats | None]]
    pulses: Pulses | None = None


def frame_times(length: int) -> Floats:
    """The centres, in seconds, of the frames that cover `length` samples at half overlap."""
    return np.arange(math.ceil(length / HOP) + 1) * HOP / SAMPLE_RATE


def per_frame(values: Floats) -> Floats:
    """One value per frame as a column, so that it broadcasts against a spectrum."""
    return values.astype(np.float32)[:, None]


def render(
    sources: Sequence[Source], response: Floats, length: int, rng: np.random.Generator
) -> Floats:
    """`length` samples of all sources, through a microphone of this amplitude `response`."""
    count = len(frame_times(length))
    hops = np.zeros((count + 1, HOP), np.float32)
    for first in range(0, count, _FRAMES_AT_ONCE):
        last = min(first + _FRAMES_AT_ONCE, count)
        spectra = _spectra(sources, slice(first, last), rng)
        spectra *= response
        frames = scipy.fft.irfft(spectra, overwrite_x=True)
        frames *= _WINDOW
        hops[first:last] += frames[:, :HOP]
        hops[first + 1 : last + 1] += frames[:, HOP:]
    return hops.ravel()[HOP : HOP + length]


def _spectra(sources: Sequence[Source], frames: slice, rng: np.random.Generator) -> np.ndarray:
    count = frames.stop - frames.start
    # Independent noises add in power, so one draw serves them all. It may be uniform, which is
    # four times as fast as normal: each sample is a sum over many bins.
    uniform = rng.random((count, 2 * (HOP + 1)), np.float32)
    uniform -= 0.5
    spectra = uniform.view(np.complex64)
    densities = [source.density(frames) for source in sources]
    noise_density = sum(noise for noise, _ in densities)
    # A bin needs the variance density·rate·FRAME / 2, and the draw has 1/6.
    spectra *= np.sqrt(noise_density * np.float32(3 * SAMPLE_RATE * FRAME))
    for source, (_, density) in zip(sources, densities, strict=True):
        if source.pulses is not None and density is not None:
            train = source.pulses.waveform((frames.start - 1) * HOP, (count + 1) * HOP)
            struck = scipy.fft.rfft(sliding_window_view(train, FRAME)[::HOP] * _WINDOW)
            struck *= np.sqrt(density)
            spectra += struck
    return spectra
