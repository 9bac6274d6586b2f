"""A recording as the PCM samples that an ADC would give the chip."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
import soxr

from lvqstream.arrays import Bools, Floats, Ints
from lvqstream.model import FrontEnd
from lvqstream.status import FULL_SCALE_HIGH
from lvqstream.stream.resample import Resampler


@dataclass(frozen=True)
class InputSignal:
    """`blocks` gives int16, or floats with full scale at 1 and NaN for lost audio, on every call.

    `speed` is a number in the model's unit, or a log's times in seconds and its speeds.
    """

    sample_rate: int
    n_samples: int
    blocks: Callable[[], Iterable[np.ndarray]]
    speed: float | tuple[Floats, Floats]


def pcm_blocks(
    recording: InputSignal, front_end: FrontEnd, limit: int, say: Callable[[str], None]
) -> Iterator[tuple[Ints, Bools]]:
    """Up to `limit` samples at the model's rate as int16 or int32, and which of them were lost."""
    for block in _at_model_rate(recording, front_end, say):
        block = block[:limit]
        lost = ~np.isfinite(block)
        if block.dtype.kind == "f":
            words = np.rint(np.where(lost, 0, block).astype(float) * 2**31)
            block = words.clip(-(2**31), 2**31 - 1).astype(np.int32)
        if len(block):
            yield block, lost
        limit -= len(block)
        if not limit:
            return


def _at_model_rate(
    recording: InputSignal, front_end: FrontEnd, say: Callable[[str], None]
) -> Iterator[np.ndarray]:
    peak = _float_peak(recording)
    gain = 1.0
    if peak > FULL_SCALE_HIGH:
        gain = 0.5 / peak
        say(f"The audio passes full scale, so both sides get it at {20 * np.log10(gain):.0f} dB.")
    if recording.sample_rate == front_end.sample_rate:
        yield from (block if gain == 1 else block * gain for block in recording.blocks())
        return
    if recording.sample_rate < front_end.sample_rate:
        Resampler(recording.sample_rate, front_end)  # refuses audio that lacks the upper bands
    say(
        f"The audio is at {recording.sample_rate} Hz, and both sides get it resampled. "
        f"The firmware itself takes only {front_end.sample_rate} Hz."
    )
    scaled = (
        each * (gain / 32768 if each.dtype == np.int16 else gain) for each in recording.blocks()
    )
    yield from _resampled(scaled, recording.sample_rate, front_end.sample_rate)


def _resampled(blocks: Iterable[Floats], source_hz: int, target_hz: int) -> Iterator[Floats]:
    """With NaN at the moment of each original that was lost."""
    stream = soxr.ResampleStream(source_hz, target_hz, 1, dtype="float32")
    gaps, taken, made = np.empty(0, int), 0, 0
    for block in chain(blocks, [None]):
        samples = np.empty(0) if block is None else block
        finite = np.isfinite(samples)
        clean = np.where(finite, samples, 0).astype(np.float32)
        resampled = stream.resample_chunk(clean, last=block is None)
        gaps = np.append(gaps, (taken + np.flatnonzero(~finite)) * target_hz // source_hz)
        reached = gaps < made + len(resampled)  # the filter lags behind its input
        resampled[gaps[reached] - made] = np.nan
        yield resampled
        gaps, taken, made = gaps[~reached], taken + len(samples), made + len(resampled)


def _float_peak(recording: InputSignal) -> float:
    peak = 0.0
    for block in recording.blocks():
        if block.dtype.kind != "f":
            break
        peak = max(peak, float(np.abs(block).max(initial=0, where=np.isfinite(block))))
    return peak
