"""A measured quantity, such as tread depth: how an estimate becomes a value and an interval."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from msgspec import field

from lvqstream.arrays import Floats
from lvqstream.errors import require
from lvqstream.kernels.estimate import anchor_weights
from lvqstream.model.value import LARGEST, Value

COVERAGE = 0.9  # of an interval
NORMAL_REACH = 1.645  # its half width, in standard deviations
_LOGISTIC_REACH = math.log((1 + COVERAGE) / (1 - COVERAGE))  # and in logistic scales


class Readings(NamedTuple):
    """A value and its 90% interval for each window or drive. NaN where there is none."""

    value: Floats
    low: Floats
    high: Floats

    @classmethod
    def blank(cls, count: int) -> "Readings":
        return cls(*np.full((3, count), np.nan))


class Errors(Value, frozen=True):
    """How true values lay about the estimates of held-out groups.

    Their centre is offset + slope·estimate, and 90% were within a half width of it. That runs
    straight from `low_width` at the least trained value to `high_width` at the greatest.
    """

    offset: float = 0.0
    slope: float = 1.0
    low_width: float = 1.0
    high_width: float = 1.0

    def __post_init__(self) -> None:
        require(abs(self.offset) <= LARGEST and 0 <= self.slope <= LARGEST, "a line is not finite")
        widths = self.low_width, self.high_width
        require(all(1 / LARGEST <= each <= LARGEST for each in widths), "a width must be positive")


class Quantity(Value, frozen=True):
    """What a value model measures. Its three prototypes stand for `low`, the middle and `high`.

    A window's estimate is the value of its nearest prototype, and a drive's is the mean over its
    familiar windows. A drive of `drive_windows` or more has the errors `drive`, and a shorter one
    something between those and `window`. The stretches between `limits` are the model's classes.
    """

    name: str
    unit: str
    low: float
    high: float
    limits: np.ndarray = field(default_factory=lambda: np.empty(0))
    window: Errors = Errors()
    drive: Errors = Errors()
    drive_windows: float = 1.0

    def __post_init__(self) -> None:
        self._freeze("limits", 1)
        require(-LARGEST <= self.low < self.high <= LARGEST, "the range of values is empty")
        require(np.all(np.diff(self.limits) > 0), "the limits must rise")
        require(1 <= self.drive_windows <= LARGEST, "a drive has at least one window")

    @property
    def labels(self) -> tuple[str, ...]:
        """The stretches, lowest first. Each includes its lower limit."""
        if not (limits := [f"{limit:.12g}" for limit in self.limits]):
            return ()
        between = (f"{low} to {high}" for low, high in pairwise(limits))
        return f"below {limits[0]}", *between, f"{limits[-1]} and above"

    def stretches(self, values: Floats) -> np.ndarray:
        """The index of each value's stretch; 0 if there are no limits."""
        return self.limits.searchsorted(values, side="right")

    def side(self, low: float, high: float) -> str:
        """The nearest limits that an interval lies wholly within, as in "below 3", if any."""
        above = [f"above {limit:.12g}" for limit in self.limits if limit <= low]
        below = [f"below {limit:.12g}" for limit in self.limits if high < limit]
        return " and ".join(above[-1:] + below[:1])

    def weights(self, values: Floats) -> Floats:
        """A row for each value: its prototype as a mix of the codebook's three."""
        return anchor_weights(
            (2 * np.asarray(values) - self.low - self.high) / (self.high - self.low)
        )

    def read(self, estimates: Floats, windows: Floats | float = 1.0) -> tuple[Readings, Floats]:
        """From means of this many windows' estimates: readings, and each stretch's probability."""
        centre, width = self.calibrated(estimates, windows)
        below = probability_below(self.limits, centre[:, None], width[:, None])
        readings = self.bounded(centre, centre - width, centre + width)
        return readings, np.diff(below, prepend=0, append=1, axis=1)

    def calibrated(self, estimates: Floats, windows: Floats | float) -> tuple[Floats, Floats]:
        """The centre of the true values for each estimate, and their interval's half width."""
        # Noise falls as 1/n, from one window down to the drives that were held out, and no further.
        longest = max(self.drive_windows, 1 + 1e-6)
        short = ((longest / np.maximum(windows, 1) - 1) / (longest - 1)).clip(min=0)
        window, drive = self.window, self.drive
        centre = short * (window.offset + window.slope * estimates)
        centre += (1 - short) * (drive.offset + drive.slope * estimates)
        along = (centre.clip(self.low, self.high) - self.low) / (self.high - self.low)
        window_width = window.low_width + along * (window.high_width - window.low_width)
        drive_width = drive.low_width + along * (drive.high_width - drive.low_width)
        return centre, np.sqrt(short * window_width**2 + (1 - short) * drive_width**2)

    def bounded(self, centre: Floats, low: Floats, high: Floats) -> Readings:
        """A value beyond the trained range is given as that end. Its interval reaches past it."""
        value = centre.clip(self.low, self.high)
        low, high = np.minimum(low, value), np.maximum(high, value)
        if self.low >= 0:  # a quantity that was never negative, such as a depth
            low = low.clip(min=0)
        return Readings(value, low, high)


def probability_below(points: Floats, centre: Floats, width: Floats) -> Floats:
    """The errors are taken as logistic, whose tails are heavier than a Gaussian's."""
    return (1 + np.tanh(_LOGISTIC_REACH * (points - centre) / width / 2)) / 2
