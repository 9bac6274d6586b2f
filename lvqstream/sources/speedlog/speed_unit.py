"""Checking a logged speed and its unit: against the log's positions, and against what cars do."""

from dataclasses import dataclass

import numpy as np

from lvqstream.arrays import Floats
from lvqstream.errors import LvqstreamError
from lvqstream.sources.units import ROAD_UNITS, canonical_unit, convert, is_road_unit

FASTEST_KMH = 500.0  # above it lie marks for "error", and raw counts
LONGEST_STEP_S = 10.0  # over a longer step, the straight line may be much shorter than the road

_EARTH_RADIUS_M = 6_371_008.8
_MOVING_MPS = 3.0  # slower, and the scatter of the fixes counts as travel
_FEWEST_STEPS = 5
_STRIDE_S = 4.0  # long beside the scatter and rounding of fixes, and short beside a bend
_NEAR = 0.12  # a speedometer reads up to a tenth high
_USUAL_TOP_MPS, _HIGHEST_MPS = 42.0, 60.0  # 151 and 216 km/h


@dataclass(frozen=True)
class Positions:
    """Latitude and longitude in degrees, NaN where there is no fix."""

    times_s: Floats
    latitudes: Floats
    longitudes: Floats

    def speeds(self) -> tuple[Floats, Floats]:
        """The middle time and the mean speed in m/s of each step."""
        fixes = self._fixes()
        return _travel(fixes[np.unique(fixes[:, 0], return_index=True)[1]], 1)

    def per_mps(self, times_s: Floats, values: Floats) -> float | None:
        """What the log writes for 1 m/s; None if the positions hardly move, or are too coarse."""
        fixes = self._fixes()
        if np.allclose(fixes[:, 1:], fixes[:, 1:].round(3), rtol=0, atol=1e-9):  # to 100 m
            return None
        # Each fix once, however many rows repeat it, and at most one a second.
        fixes = fixes[np.diff(fixes[:, 1:], axis=0, prepend=np.nan).any(axis=1)]
        fixes = fixes[np.unique(np.floor(fixes[:, 0]), return_index=True)[1]]
        if len(fixes) <= _FEWEST_STEPS:
            return None
        stride = round(_STRIDE_S / np.median(np.diff(fixes[:, 0])))
        middles_s, travelled = _travel(fixes, max(1, min(stride, len(fixes) - _FEWEST_STEPS)))
        logged = at_times(middles_s, times_s, values)
        moving = (travelled > _MOVING_MPS) & (logged > 0)
        if np.count_nonzero(moving) < _FEWEST_STEPS:
            return None
        logged, travelled = logged[moving], travelled[moving]
        # Rounded positions and times give a few distinct ratios, of which only the mean is right.
        ratios = logged / travelled
        middle = np.sort(ratios)[ratios.size // 2]
        usual = (ratios > middle / 2) & (ratios <= middle * 2)
        return float(logged[usual].sum() / travelled[usual].sum())

    def _fixes(self) -> Floats:
        points = np.column_stack([self.times_s, self.latitudes, self.longitudes])
        return points[np.isfinite(points).all(axis=1) & (np.abs(self.latitudes) <= 90)]


def _travel(fixes: Floats, stride: int) -> tuple[Floats, Floats]:
    """The middle time and the speed in m/s from each fix to the one `stride` later."""
    start, end = np.radians(fixes[:-stride, 1:]), np.radians(fixes[stride:, 1:])
    north, east = np.sin((end - start) / 2).T ** 2
    haversine = north + np.cos(start[:, 0]) * np.cos(end[:, 0]) * east
    steps_m = 2 * _EARTH_RADIUS_M * np.arcsin(np.sqrt(np.clip(haversine, 0, 1)))
    steps_s = fixes[stride:, 0] - fixes[:-stride, 0]
    speeds = np.where(steps_s <= LONGEST_STEP_S, steps_m / steps_s, np.nan)
    return fixes[:-stride, 0] + steps_s / 2, speeds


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
    elif convert(float(np.median(moving)), unit, "km/h") > FASTEST_KMH:
        doubt = f"too fast for {unit}"
    else:
        doubt = f"slow for {unit} and usual in m/s" if top <= _USUAL_TOP_MPS else None
    if doubt:
        raise LvqstreamError(
            f"{where}: states no unit, and its speeds of up to {top:.3g} are {doubt}; give the "
            "unit with --log-unit UNIT"
        )
