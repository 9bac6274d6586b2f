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


@kernel
def pick(samples: Floats, made: int, source: int, target: int, out: Floats) -> int:
    """Resample from the rate `source` to `target` by taking the nearest earlier sample.

    An output is NaN if a sample that it skips is lost. `made` outputs came before `out`.
    Returns how many of `samples` are used up.
    """
    stride, remainder = source // target, source % target
    at, phase = 0, made * source % target
    for i in range(len(out)):
        following = at + stride + (phase + remainder >= target)
        phase += remainder - target * (phase + remainder >= target)
        value = samples[min(at, len(samples) - 1)]
        for passed in range(at + 1, min(following, len(samples))):
            value += samples[passed] - samples[passed]  # 0, unless it is NaN or infinite
        out[i], at = value, following
    return at
