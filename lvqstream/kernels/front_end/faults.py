"""The rule for calling audio silent or clipped."""

import numpy as np

from lvqstream import status
from lvqstream.arrays import Floats, Ints
from lvqstream.kernels.jit import as_input, kernel, step


def block_fault(samples: Floats) -> int:
    """`DROPOUT`, `SILENT`, `CLIPPED` or `USABLE`, as for a frame that held these samples."""
    block = as_input(samples, np.float32)
    if not np.isfinite(block).all():
        return status.DROPOUT
    return _block_fault(block, block.min(), block.max())


@kernel
def _block_fault(samples: Floats, low: float, high: float) -> int:
    return level_fault(samples, 0, len(samples), low, high)


@step
def level_fault(samples: Floats, start: int, count: int, low: float, high: float) -> int:
    """The fault of `count` samples from `start`, whose least is `low` and greatest `high`."""
    if high - low < status.SILENT_SWING:
        return status.SILENT
    if max(high, -low) > status.FULL_SCALE_LOW:
        clipped = 0
        for i in range(start, start + count):
            size = abs(samples[np.uint64(i)])
            clipped += (size > status.FULL_SCALE_LOW) & (size < status.FULL_SCALE_HIGH)
        if clipped > status.CLIPPED_SHARE * count:
            return status.CLIPPED
    return status.USABLE


@kernel
def any_lost(samples: Floats, first: int, stop: int) -> bool:
    """Whether a sample from `first` up to `stop` is not finite."""
    return _any_lost(samples, first, stop)


@step
def _any_lost(samples: Floats, first: int, stop: int) -> bool:
    lost = False
    for i in range(first, stop):
        lost |= not abs(samples[np.uint64(i)]) < np.inf
    return lost


@kernel
def resampled_faults(
    samples: Floats, phase: int, source: int, target: int, picked: Floats, faults: Ints
) -> None:
    """Replace the `faults` of frames at the rate `target` by those of the original `samples`.

    Each sample of a frame is stood in for by the nearest earlier original, or by NaN if one that it
    skips is lost. The first frame begins `phase`/`target` of a sample after `samples[0]`. `picked`
    is room for a frame.
    """
    hop, last = len(picked) // 2, len(samples) - 1
    stride, remainder = source // target, source % target
    at, low, high, lost = 0, np.float32(0), np.float32(0), False
    for index in range(len(faults) + 1):
        older_low, older_high, older_lost, begin = low, high, lost, at
        low, high, half = np.float32(np.inf), np.float32(-np.inf), picked[index % 2 * hop :]
        for i in range(hop):
            half[i] = value = samples[np.uint64(min(at, last))]
            low, high = min(low, value), max(high, value)
            carry = phase + remainder >= target
            newest, at, phase = at, at + stride + carry, phase + remainder - target * carry
        lost = _any_lost(samples, min(begin, last), min(max(at, newest + 1), last + 1))
        if index and (lost or older_lost):
            faults[index - 1] = status.DROPOUT
        elif index and faults[index - 1] != status.DROPOUT:  # too large to take a spectrum of
            least, most = float(min(low, older_low)), float(max(high, older_high))
            faults[index - 1] = level_fault(picked, 0, 2 * hop, least, most)
