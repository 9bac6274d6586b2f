"""How long a speed reading counts: until the next one, and for at most `HOLD_S`."""

from typing import TypeVar

import numpy as np

from lvqstream.arrays import Floats

Time = TypeVar("Time", float, Floats)

HOLD_S = 3.0  # the C runtime's LVQ_HOLD_S is the same


def expiry_s(reading_s: Time) -> Time:
    """The last moment at which a reading made at `reading_s` can count."""
    return reading_s + HOLD_S


def held_for_s(times_s: Floats, duration_s: float) -> Floats:
    """For how many seconds of a recording each of the readings at `times_s` counts."""
    ends_s = np.minimum(np.append(times_s[1:], np.inf), expiry_s(times_s))
    return np.clip(ends_s, 0, duration_s) - np.clip(times_s, 0, duration_s)
