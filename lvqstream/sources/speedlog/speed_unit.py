"""Checking a logged speed and its unit: against the log's positions, and against what cars do."""

from dataclasses import dataclass

import numpy as np

from lvqstream.arrays import Floats
from lvqstream.errors import LvqstreamError
from lvqstream.sources.units import ROAD_UNITS, canonical_unit, convert, is_road_unit

LONGEST_STEP_S = 10.0  # over a longer step, the straight line may be much shorter than the road

_EARTH_RADIUS_M = 6_371_008.8
_MOVING_MPS = 3.0  # slower, and the scatter of the fixes counts as travel
_FEWEST_STEPS = 5
_NEAR = 0.12  # a speedometer reads up to a tenth high
_USUAL_TOP_MPS, _HIGHEST_MPS = 42.0, 60.0  # 151 and 216 km/h


@dataclass(frozen=True)
class Positions:
    """Latitude and longitude in degrees, NaN where there is no fix."""

    times_s: Floats
    latitudes: Floats
    longitudes: Floats

    def speeds(self, *, new_only: bool = False) -> tuple[Floats, Floats]:
        """The middle time and the mean speed in m/s of each step.

        `new_only` takes a fix once, however many rows repeat it, and at most one a second.
        """
        points = np.column_stack([self.times_s, self.latitudes, self.longitudes])
        points = points[np.isfinite(points).all(axis=1) & (np.abs(self.latitudes) <= 90)]
        if new_only:
            points = points[np.diff(points[:, 1:], axis=0, prepend=np.nan).any(axis=1)]
        ticks = np.floor(points[:, 0]) if new_only else points[:, 0]
        points = points[np.unique(ticks, return_index=True)[1]]
        start, end = np.radians(points[:-1, 1:]), np.radians(points[1:, 1:])
        north, east = np.sin((end - start) / 2).T ** 2
        haversine = north + np.cos(start[:, 0]) * np.cos(end[:, 0]) * east
        steps_m = 2 * _EARTH_RADIUS_M * np.arcsin(np.sqrt(np.clip(haversine, 0, 1)))
        steps_s = np.diff(points[:, 0])
        speeds = np.where(steps_s <= LONGEST_STEP_S, steps_m / steps_s, np.nan)
        return points[:-1, 0] + steps_s / 2, speeds

    def per_mps(self, times_s: Floats, values: Floats) -> float | None:
        """What the log writes for 1 m/s; None if the positions hardly move."""
        middles_s, travelled = self.speeds(new_only=True)
        moving = travelled > _MOVING_MPS
        ratios = at_times(middles_s[moving], times_s, values) / travelled[moving]
        ratios = ratios[ratios > 0]
        return float(np.median(ratios)) if ratios.size >= _FEWEST_STEPS else None


def at_times(wanted_s: Floats, times_s: Floats, values: Floats) -> Floats:
    """The known `values`, in any order, interpolated; NaN outside them."""
    known = np.flatnonzero(~np.isnan(times_s + values))
    if known.size == 0:
        return np.full(wanted_s.shape, np.nan)
    known = known[np.argsort(times_s[known], kind="stable")]
    return np.interp(wanted_s, times_s[known], values[known], left=np.nan, right=np.nan)


def unit_by_positions(where: str, per_mps: float, expected: str | None) -> str:
    """The unit in which a log writes `per_mps` for 1 m/s. The `expected` one has the benefit."""

    def miss(unit: str) -> float:
        return abs(np.log(convert(per_mps, unit, "m/s")))

    if expected and miss(expected) < 2 * _NEAR:
        return canonical_unit(expected)
    if miss(nearest := min(ROAD_UNITS, key=miss)) < _NEAR:
        return nearest
    raise LvqstreamError(
        f"{where}: does not follow the log's positions in any unit (it reads {per_mps:.3g} for "
        "each m/s); choose the speed with --speed-column NAME, or give its unit with --log-unit"
    )


def check_bare_speeds(where: str, values: Floats, unit: str) -> None:
    """Refuse to read values without a unit in the model's, if they suggest another."""
    if not is_road_unit(unit) or not (moving := np.abs(values[np.abs(values) > 0])).size:
        return
    top = np.percentile(moving, 99)
    if canonical_unit(unit) == "m/s":
        doubt = "too fast for m/s" if top > _HIGHEST_MPS else None
    else:
        doubt = f"slow for {unit} and usual in m/s" if top <= _USUAL_TOP_MPS else None
    if doubt:
        raise LvqstreamError(
            f"{where}: states no unit, and its speeds of up to {top:.3g} are {doubt}; give the "
            "unit with --log-unit UNIT"
        )
