"""Values from one clock on another, without interpolation."""

import math

from lvqstream.arrays import Floats
from lvqstream.kernels.jit import kernel

_ROUNDING_S = 1e-9


@kernel
def hold(readings: Floats, at: int, end: int, first: int, hop: int, rate: int, out: Floats) -> int:
    """Fill `out` with the value in force at samples first, first + hop, …, or with NaN.

    Rows `at` to `end` of `readings` are (from, value, until) in seconds, in order of time.
    Returns the row that is in force at the end.
    """
    for i in range(len(out)):
        time_s = (first + i * hop) / rate
        while at + 1 < end and readings[at + 1, 0] <= time_s:
            at += 1
        out[i] = readings[at, 1] if time_s <= readings[at, 2] + _ROUNDING_S else math.nan
    return at
