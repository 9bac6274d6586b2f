"""The rate at which a value changes, and when it will reach a limit."""

from typing import NamedTuple

import numpy as np

from lvqstream.arrays import Floats
from lvqstream.model.quantity import NORMAL_QUANTILE

FEWEST_DRIVES = 4  # on the present tyres, for a rate or a forecast
FARTHEST_MEMORIES = 5.0  # a range that ends later than this says nothing
_LEAST_SHARE = 0.8
_BEND = 0.15  # the rate ahead differs by about this share from that so far


class LevelAndRate(NamedTuple):
    """A value and its rate per unit of position, with their covariance. One entry per drive."""

    level: Floats
    rate: Floats
    level_variance: Floats
    covariance: Floats
    rate_variance: Floats

    def mixed(self, shares: Floats) -> "LevelAndRate":
        """From an entry per drive and line. Lines that disagree add to the variance.

        It is NaN where too little of the probability is in `shares`.
        """
        total = shares.sum(axis=1, keepdims=True)
        shares = shares / np.where(total >= _LEAST_SHARE, total, np.nan)

        def mean(values: Floats) -> Floats:
            return (shares * values).sum(axis=1)

        level, rate = mean(self.level), mean(self.rate)
        level_off, rate_off = self.level - level[:, None], self.rate - rate[:, None]
        return LevelAndRate(
            level,
            rate,
            mean(self.level_variance + level_off**2),
            mean(self.covariance + level_off * rate_off),
            mean(self.rate_variance + rate_off**2),
        )

    @property
    def rate_reach(self) -> Floats:
        """The half width of the rate's 90% interval."""
        return NORMAL_QUANTILE * np.sqrt(self.rate_variance + (_BEND * self.rate) ** 2)

    def crossing(self, limit: float, *, rising: bool) -> tuple[Floats, Floats]:
        """From how far ahead to how far the limit may be reached; NaN if it may never be.

        These are the distances d at which the limit lies within the 90% interval of level + rate·d
        (Fieller's method). They are bounded only if the rate clearly leads toward the limit.
        """
        gap, z2 = self.level - limit, NORMAL_QUANTILE**2
        a = self.rate**2 - self.rate_reach**2
        b = gap * self.rate - z2 * self.covariance
        c = gap**2 - z2 * self.level_variance
        a = np.where((a > 0) & ((self.rate > 0) == rising), a, np.nan)
        root = np.sqrt((b**2 - a * c).clip(min=0))
        return (-b - root) / a, (-b + root) / a
