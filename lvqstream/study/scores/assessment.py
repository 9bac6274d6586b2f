"""Scores per window and per drive, with intervals that treat a group as one observation."""

from collections import Counter
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from lvqstream.arrays import Bools, Ints
from lvqstream.kernels.reliability import NONE
from lvqstream.learn.thresholds import sample_gains
from lvqstream.model import Costs, Quantity
from lvqstream.model.rules import Measure
from lvqstream.stream import STATUSES
from lvqstream.study.scores.bins import categories, manifest_bins, speed_bins
from lvqstream.study.scores.outcomes import Outcomes, is_simulated
from lvqstream.study.scores.reliability import ProbabilityBin, drive_reliability, window_reliability
from lvqstream.study.scores.resampling import (
    Intervals,
    Sums,
    defined,
    divided,
    intervals,
    share_at_most,
    summed,
)
from lvqstream.study.scores.values import ValueAssessment, ValueScores, assess_values

_WITHOUT_CLASSES = "simulated", "recordings", "groups", "statuses", "values"
_RATIOS = {
    "accuracy": ("right", "has_nearest"),
    "coverage": ("accepted", "count"),
    "accuracy_accepted": ("accepted_right", "accepted"),
    "p": ("gain", "count"),
    "p_without_reject": ("gain_without_reject", "count"),
    "improvement": ("saved", "savable"),
}


@dataclass(frozen=True)
class Scores:
    """Fractions over `count` samples; None where nothing defines one.

    `accuracy` is that of the nearest class, rejected or not. `improvement` is the paper's I.
    """

    count: int
    accepted: int
    wrong: int  # among the accepted
    accuracy: float | None
    coverage: float | None
    accuracy_accepted: float | None
    p: float | None
    p_without_reject: float | None
    improvement: float | None
    intervals: Intervals  # empty with too few groups


@dataclass(frozen=True)
class Slice:
    """Scores of the windows and drives that share a value. A slice by speed has no drives."""

    value: str
    windows: Scores
    drives: Scores | None


@dataclass(frozen=True)
class Assessment:
    """Scores cover every drive, and the judged windows; `statuses` counts all windows.

    A confusion has a row per true class, a column per answer, and a last column of rejects.
    A value model's figures are in `values`, and its classes are the stretches between its limits.
    Without limits, `windows` and `drives` only count values, and all else on classes is empty.
    """

    labels: tuple[str, ...]
    simulated: bool
    recordings: int
    groups: int
    statuses: dict[str, int]
    windows: Scores
    drives: Scores
    wrong_verdicts_at_most: float | None  # of those given, with 95% confidence
    window_confusion: list[list[int]]
    drive_confusion: list[list[int]]
    by_speed: list[Slice]
    by_column: dict[str, list[Slice]]
    undecided: dict[str, int]  # drives by their reason, the commonest first
    window_reliability: list[ProbabilityBin]  # empty unless the measure is the probability
    drive_reliability: list[ProbabilityBin]
    values: ValueAssessment | None = None

    def as_dict(self) -> dict[str, Any]:
        """For JSON, without the keys that do not apply to this kind of model."""
        content = asdict(self)
        if self.values is None:
            del content["values"]
        return content if self.labels else {key: content[key] for key in _WITHOUT_CLASSES}


class _Samples:
    """Windows or drives, each reduced to what it adds to the sums."""

    def __init__(
        self, truth: Ints, nearest: Ints, accepted: Bools, groups: Ints, costs: Costs
    ) -> None:
        right, gains = nearest == truth, sample_gains(truth, nearest, accepted, costs)
        self._terms: Sums = {
            "count": np.ones(len(truth)),
            "right": right,
            "accepted": accepted,
            "accepted_right": accepted & right,
            "has_nearest": nearest != NONE,  # a drive without a familiar window has none
            "gain": gains.with_reject,
            "gain_without_reject": gains.without_reject,
            "saved": gains.saved,
            "savable": gains.savable,
        }
        self._groups = groups
        self.confusion = np.zeros((len(costs.errors), len(costs.errors) + 1), int)
        np.add.at(self.confusion, (truth, np.where(accepted, nearest, -1)), 1)

    def overall(self) -> Scores:
        [scores] = self.by(np.zeros_like(self._groups), 1)
        return replace(scores, intervals=intervals(self._terms, self._groups, _RATIOS))

    def by(self, bins: Ints, length: int) -> list[Scores]:
        """The scores within each of `length` bins, without intervals."""
        sums = summed(self._terms, bins, length)
        ratios = divided(sums, _RATIOS)
        return [
            Scores(
                count=round(sums["count"][i]),
                accepted=round(sums["accepted"][i]),
                wrong=round(sums["accepted"][i] - sums["accepted_right"][i]),
                intervals={},
                **defined(ratios, i),
            )
            for i in range(length)
        ]


def assess(
    outcomes: Outcomes, measure: Measure | None = None, quantity: Quantity | None = None
) -> Assessment:
    """`measure` says what the windows' reliability is. `quantity` is a value model's."""
    values = None if quantity is None else assess_values(outcomes, quantity)
    recordings, judged, costs = outcomes.recordings, outcomes.judged, outcomes.costs
    groups = outcomes.groups
    counts = np.bincount(outcomes.windows.status_code, minlength=len(STATUSES))
    reasons = Counter(verdict.reason for verdict in outcomes.summaries if verdict.reason)
    assessment = partial(
        Assessment,
        labels=outcomes.labels,
        simulated=is_simulated(recordings),
        recordings=len(recordings),
        groups=int(groups.max()) + 1,
        statuses=dict(zip(STATUSES, counts.tolist(), strict=True)),
        undecided=dict(reasons.most_common()),
        values=values,
    )
    if values is not None and not outcomes.labels:
        return assessment(
            windows=_counts_only(values.windows),
            drives=_counts_only(values.drives),
            wrong_verdicts_at_most=None,
            window_confusion=[],
            drive_confusion=[],
            by_speed=[],
            by_column={},
            window_reliability=[],
            drive_reliability=[],
        )

    drive, decisions = outcomes.drive[judged], outcomes.windows.select(judged)
    windows = _Samples(
        truth=outcomes.truths[drive],
        nearest=decisions.nearest_index,
        accepted=decisions.accepted,
        groups=groups[drive],
        costs=costs,
    )
    given = outcomes.verdicts != NONE
    drives = _Samples(outcomes.truths, outcomes.leaders, given, groups, costs)

    columns = {"label": categories([outcomes.labels[truth] for truth in outcomes.truths])}
    for name, binned in manifest_bins(recordings).items():
        columns.setdefault(name, binned)
    by_column = {}
    for name, (bins, names) in columns.items():
        window_scores = windows.by(bins[drive], len(names))
        by_column[name] = list(map(Slice, names, window_scores, drives.by(bins, len(names))))

    bins, names = speed_bins(decisions.speed)
    by_speed = zip(names, windows.by(bins, len(names)), strict=True)
    wrong = outcomes.verdicts != outcomes.truths
    return assessment(
        windows=windows.overall(),
        drives=drives.overall(),
        wrong_verdicts_at_most=share_at_most(wrong[given], groups[given]),
        window_confusion=windows.confusion.tolist(),
        drive_confusion=drives.confusion.tolist(),
        by_speed=[Slice(name, scores, drives=None) for name, scores in by_speed]
        if outcomes.has_speeds
        else [],
        by_column=by_column,
        window_reliability=window_reliability(outcomes) if measure == "probability" else [],
        drive_reliability=drive_reliability(outcomes),
    )


def _counts_only(scores: ValueScores) -> Scores:
    shares: dict[str, float | None] = dict.fromkeys(_RATIOS)
    shares["coverage"] = scores.share_with_value
    return Scores(scores.count, scores.with_value, wrong=0, intervals={}, **shares)
