"""A recording as the PCM samples that an ADC would give the chip."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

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
    resampler = Resampler(recording.sample_rate, front_end)
    say(
        f"The audio is at {recording.sample_rate} Hz, and both sides get it resampled. "
        f"The firmware itself takes only {front_end.sample_rate} Hz."
    )
    for block in recording.blocks():
        scale = gain / 32768 if block.dtype == np.int16 else gain
        yield _with_gaps(*resampler.push((block * scale).astype(np.float32)))
    yield _with_gaps(*resampler.push(np.empty(0, np.float32), last=True))


def _with_gaps(resampled: Floats, originals: Floats) -> Floats:
    return np.where(np.isfinite(originals), resampled, np.nan)


def _float_peak(recording: InputSignal) -> float:
    peak = 0.0
    for block in recording.blocks():
        if block.dtype.kind != "f":
            break
        peak = max(peak, float(np.abs(block).max(initial=0, where=np.isfinite(block))))
    return peak
