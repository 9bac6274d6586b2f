"""The speed in force at a moment: the last reading, while it is fresh."""

import numpy as np
from numpy.typing import ArrayLike

from lvqstream.arrays import Floats
from lvqstream.errors import LvqstreamError

HOLD_S = 3.0
_ROUNDING_S = 1e-9


class HeldSpeed:
    """Readings on the stream's clock. Those that later ones have replaced are forgotten."""

    def __init__(self) -> None:
        self._readings = np.array([[-np.inf], [np.nan], [-np.inf]])  # from, speed, last confirmed

    def hold(self, speed: float, first_s: float, last_s: float) -> None:
        """A speed that was true from `first_s` to `last_s`."""
        _, before, confirmed_s = self._readings[:, -1].tolist()
        if speed == before and confirmed_s <= first_s <= confirmed_s + HOLD_S:
            self._readings[2, -1] = last_s
        else:
            self._add(np.array([[first_s], [speed], [last_s]]))

    def report(self, times_s: ArrayLike, speeds: ArrayLike) -> None:
        times, values = np.asarray(times_s, float).ravel(), np.asarray(speeds, float).ravel()
        if len(times) != len(values) or not np.isfinite(times).all():
            raise LvqstreamError("each speed reading needs one finite time")
        self._add(np.array([times, values, times]))

    def _add(self, readings: Floats) -> None:
        readings = np.concatenate([self._readings, readings], axis=1)
        if (readings[0, 1:] < readings[0, :-1]).any():
            readings = readings.take(np.argsort(readings[0], kind="stable"), axis=1)
        self._readings = readings

    def at(self, times_s: Floats) -> Floats:
        """The speed at each time, or NaN. Times must not go back, within or between calls."""
        starts, speeds, confirmed = self._readings
        first, last = starts.searchsorted((times_s[0], times_s[-1]), "right") - 1
        self._readings = self._readings[:, last:]
        if first == last and times_s[-1] <= confirmed[last] + HOLD_S:
            return np.full(len(times_s), speeds[last])
        index = first + starts[first + 1 : last + 1].searchsorted(times_s, "right")
        return np.where(times_s <= confirmed[index] + (HOLD_S + _ROUNDING_S), speeds[index], np.nan)
