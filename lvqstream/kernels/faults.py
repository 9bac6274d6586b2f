"""The rule for calling audio silent or clipped."""

import numpy as np

from lvqstream import status
from lvqstream.arrays import Floats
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
