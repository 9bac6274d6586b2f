"""The speed in force at a moment: the last reading, while it is fresh."""

import numpy as np
from numpy.typing import ArrayLike

from lvqstream.arrays import Floats
from lvqstream.errors import LvqstreamError
from lvqstream.holding import expiry_s
from lvqstream.kernels.front_end.hold import hold

_SPARE_ROWS = 4096


class HeldSpeed:
    """Readings on the stream's clock. Those that later ones have replaced are forgotten."""

    def __init__(self) -> None:
        self._readings = np.array([[-np.inf, np.nan, -np.inf]])  # from, speed, until
        self._current, self._end = 0, 1  # the rows in use

    def hold(self, speed: float, first_s: float, last_s: float) -> None:
        """A speed that was true from `first_s` to `last_s`."""
        if self._end < len(self._readings) and self._readings[self._end - 1, 0] <= first_s:
            self._readings[self._end] = first_s, speed, expiry_s(last_s)
            self._end += 1
        else:
            self._add(np.array([[first_s, speed, expiry_s(last_s)]]))

    def report(self, times_s: ArrayLike, speeds: ArrayLike) -> None:
        times, values = np.asarray(times_s, float).ravel(), np.asarray(speeds, float).ravel()
        if len(times) != len(values) or not np.isfinite(times).all():
            raise LvqstreamError("each speed reading needs one finite time")
        self._add(np.column_stack([times, values, expiry_s(times)]))

    def _add(self, new: Floats) -> None:
        if self._end + len(new) > len(self._readings):
            kept = self._readings[self._current : self._end]
            self._readings = np.empty((2 * len(kept) + len(new) + _SPARE_ROWS, 3))
            self._readings[: len(kept)] = kept
            self._current, self._end = 0, len(kept)
        self._readings[self._end : self._end + len(new)] = new
        self._end += len(new)
        starts = self._readings[self._end - len(new) - 1 : self._end, 0]
        if (starts[1:] < starts[:-1]).any():
            rows = self._readings[self._current : self._end]
            rows[:] = rows[np.argsort(rows[:, 0], kind="stable")]

    def at(self, first: int, hop: int, count: int, rate: int) -> Floats:
        """The speed, or NaN, at samples first, first + hop, …. Calls must not go back in time."""
        speeds = np.empty(count)
        self._current = hold(self._readings, self._current, self._end, first, hop, rate, speeds)
        return speeds
