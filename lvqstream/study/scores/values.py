"""How far a value model's readings lay from what was measured, and how its intervals held."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from lvqstream.arrays import Floats, Ints, select
from lvqstream.model import Quantity
from lvqstream.model.quantity import Readings
from lvqstream.study.scores.bins import categories, manifest_bins, number_bins, speed_bins
from lvqstream.study.scores.limits import LimitScores, limit_scores
from lvqstream.study.scores.outcomes import Outcomes
from lvqstream.study.scores.resampling import (
    Intervals,
    Ratios,
    Sums,
    defined,
    divided,
    intervals,
    summed,
)

_RATIOS = {
    "share_with_value": ("with_value", "count"),
    "mean_error": ("distance", "with_value"),
    "bias": ("error", "with_value"),
    "interval_coverage": ("covered", "with_value"),
    "interval_width": ("width", "with_value"),
    "range_spanned": ("spanned", "with_value"),
}
_BASELINE_RATIOS = {
    "mean_error": ("distance", "count"),
    "bias": ("error", "count"),
    "model_lead": ("lead", "count"),
}


@dataclass(frozen=True)
class ValueScores:
    """Of `count` windows or drives. The means cover the `with_value`, and are None without any.

    `mean_error` is the mean absolute error and `bias` the mean of value less measured. They and
    `interval_width` are in the quantity's unit; the others are fractions.
    """

    count: int
    with_value: int
    share_with_value: float | None
    mean_error: float | None
    bias: float | None
    interval_coverage: float | None  # how often the interval held the measured value
    interval_width: float | None
    range_spanned: float | None  # the part of the trained range that an interval takes in
    intervals: Intervals  # empty with too few groups


@dataclass(frozen=True)
class ValueSlice:
    """Scores of the windows and drives in one bin. A slice by speed has no drives."""

    value: str
    windows: ValueScores
    drives: ValueScores | None


@dataclass(frozen=True)
class BaselineScores:
    """On the `count` drives that the model gave a value on."""

    count: int
    mean_error: float | None
    bias: float | None
    model_lead: float | None  # this mean error less the model's: negative if the baseline wins
    intervals: Intervals


@dataclass(frozen=True)
class ValueAssessment:
    """Scores cover every drive, and the judged windows. `low` to `high` is the trained range."""

    name: str
    unit: str
    low: float
    high: float
    windows: ValueScores
    drives: ValueScores
    without_value: dict[str, int]  # drives by their reason, the commonest first
    beyond_range: int  # drives that were measured outside the trained range
    baselines: dict[str, BaselineScores]
    limits: list[LimitScores]
    by_speed: list[ValueSlice]
    by_value: list[ValueSlice]
    by_column: dict[str, list[ValueSlice]]


class _Samples:
    """Windows or drives, each reduced to what it adds to the sums."""

    def __init__(
        self, quantity: Quantity, readings: Readings, measured: Floats, groups: Ints
    ) -> None:
        (value, low, high), ends = readings, (quantity.low, quantity.high)
        width = high.clip(*ends) - low.clip(*ends)  # an open end counts as far as was trained
        terms = {
            "with_value": np.ones(len(value)),
            "distance": np.abs(value - measured),
            "error": value - measured,
            "covered": (low <= measured) & (measured <= high),
            "width": width,
            "spanned": width / np.ptp(ends),
        }
        self._terms = {name: np.where(np.isfinite(value), x, 0.0) for name, x in terms.items()}
        self._terms["count"], self._groups = np.ones(len(value)), groups

    def scores(self, rows: Ints | slice = slice(None)) -> ValueScores:
        terms = {name: term[rows] for name, term in self._terms.items()}
        return ValueScores(
            count=len(terms["count"]),
            with_value=round(terms["with_value"].sum()),
            intervals=intervals(terms, self._groups[rows], _RATIOS),
            **_means(terms, _RATIOS),
        )

    def by(self, bins: Ints, length: int) -> list[ValueScores]:
        order = np.argsort(bins, kind="stable")
        return list(map(self.scores, np.split(order, bins[order].searchsorted(range(1, length)))))


def _means(terms: Sums, ratios: Ratios) -> dict[str, float | None]:
    return defined(divided(summed(terms, np.zeros(len(terms["count"]), int), 1), ratios), 0)


def _baseline(estimates: Floats, values: Floats, measured: Floats, groups: Ints) -> BaselineScores:
    both = np.isfinite(estimates) & np.isfinite(values)
    error, model_error = (estimates - measured)[both], (values - measured)[both]
    terms = {
        "count": np.ones(len(error)),
        "distance": np.abs(error),
        "error": error,
        "lead": np.abs(error) - np.abs(model_error),
    }
    return BaselineScores(
        count=len(error),
        intervals=intervals(terms, groups[both], _BASELINE_RATIOS),
        **_means(terms, _BASELINE_RATIOS),
    )


def assess_values(outcomes: Outcomes, quantity: Quantity) -> ValueAssessment:
    measured, groups, readings = outcomes.measured, outcomes.groups, outcomes.drive_readings
    judged, drive = outcomes.judged, outcomes.drive[outcomes.judged]
    window_readings = select(outcomes.window_readings, judged)
    windows = _Samples(quantity, window_readings, measured[drive], groups[drive])
    drives = _Samples(quantity, readings, measured, groups)

    def slices(bins: Ints, names: list[str]) -> list[ValueSlice]:
        window_scores = windows.by(bins[drive], len(names))
        return list(map(ValueSlice, names, window_scores, drives.by(bins, len(names))))

    columns = manifest_bins(outcomes.recordings)
    if len(set(labels := [recording.label for recording in outcomes.recordings])) > 1:
        columns = {"label": categories(labels)} | columns
    bins, names = speed_bins(outcomes.windows.speed[judged])
    by_speed = zip(names, windows.by(bins, len(names)), strict=False)  # no names without windows
    reasons = Counter(v.reason for v in outcomes.summaries if v.reason and v.value is None)
    return ValueAssessment(
        name=quantity.name,
        unit=quantity.unit,
        low=quantity.low,
        high=quantity.high,
        windows=windows.scores(),
        drives=drives.scores(),
        without_value=dict(reasons.most_common()),
        beyond_range=int(np.sum((measured < quantity.low) | (measured > quantity.high))),
        baselines={
            name: _baseline(estimates, readings.value, measured, groups)
            for name, estimates in outcomes.baselines.items()
        },
        limits=limit_scores(outcomes, quantity),
        by_speed=[ValueSlice(name, scores, drives=None) for name, scores in by_speed]
        if outcomes.has_speeds
        else [],
        by_value=slices(*number_bins(measured, most=8)),
        by_column={name: slices(*binned) for name, binned in columns.items()},
    )
