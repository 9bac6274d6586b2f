"""Scores per window and per drive, with intervals that treat a group as one observation."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import betaincinv

from lvqstream.arrays import Bools, Floats, Ints
from lvqstream.kernels.reliability import NONE
from lvqstream.learn.thresholds import sample_gains
from lvqstream.model import Costs
from lvqstream.model.rules import Measure
from lvqstream.stream import STATUSES
from lvqstream.study.corpus.folds import group_key
from lvqstream.study.scores.bins import categories, column_bins, speed_bins
from lvqstream.study.scores.outcomes import Outcomes, is_simulated, numbered
from lvqstream.study.scores.reliability import ProbabilityBin, drive_reliability, window_reliability

BOOTSTRAP_GROUPS = 8  # with fewer, resampling them says little
MAX_CATEGORIES = 1000
_RESAMPLES = 2000

# Each score is a ratio of two sums over samples, so a resample of groups only reweights the sums.
_RATIOS = {
    "accuracy": ("right", "has_nearest"),
    "coverage": ("accepted", "count"),
    "accuracy_accepted": ("accepted_right", "accepted"),
    "p": ("gain", "count"),
    "p_without_reject": ("gain_without_reject", "count"),
    "improvement": ("saved", "savable"),
}
_Sums = dict[str, np.ndarray]  # by the names above, with a value per bin, group or resample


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
    intervals: dict[str, tuple[float, float]]  # 95%; empty with too few groups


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


class _Samples:
    """Windows or drives, each reduced to what it adds to the sums."""

    def __init__(
        self, truth: Ints, nearest: Ints, accepted: Bools, groups: Ints, costs: Costs
    ) -> None:
        right, gains = nearest == truth, sample_gains(truth, nearest, accepted, costs)
        self._terms: dict[str, np.ndarray] = {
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
        self._groups = np.unique(groups, return_inverse=True)[1]
        self.confusion = np.zeros((len(costs.errors), len(costs.errors) + 1), int)
        np.add.at(self.confusion, (truth, np.where(accepted, nearest, -1)), 1)

    def _sums(self, bins: Ints, length: int = 0) -> _Sums:
        return {name: np.bincount(bins, term, length) for name, term in self._terms.items()}

    def overall(self) -> Scores:
        [scores] = self.by(np.zeros_like(self._groups), 1)
        return replace(scores, intervals=_intervals(self._sums(self._groups)))

    def by(self, bins: Ints, length: int) -> list[Scores]:
        """The scores within each of `length` bins, without intervals."""
        sums = self._sums(bins, length)
        ratios = _ratios(sums)
        return [
            Scores(
                count=round(sums["count"][i]),
                accepted=round(sums["accepted"][i]),
                wrong=round(sums["accepted"][i] - sums["accepted_right"][i]),
                intervals={},
                **{name: None if np.isnan(x[i]) else float(x[i]) for name, x in ratios.items()},
            )
            for i in range(length)
        ]


def _ratios(sums: _Sums) -> dict[str, Floats]:
    return {
        name: sums[top] / np.where(sums[bottom] > 0, sums[bottom], np.nan)
        for name, (top, bottom) in _RATIOS.items()
    }


def _intervals(by_group: _Sums) -> dict[str, tuple[float, float]]:
    if len(by_group["count"]) < BOOTSTRAP_GROUPS:
        return {}
    from scipy.stats import bootstrap  # slow to import

    # A ratio can be undefined in some resamples, so the sums are resampled and then divided.
    resampled = bootstrap(
        list(by_group.values()),
        lambda *terms, axis: np.sum(terms, axis=axis),
        paired=True,
        n_resamples=_RESAMPLES,
        batch=100,
        method="percentile",
        rng=0,
    ).bootstrap_distribution
    intervals = {}
    for name, values in _ratios(dict(zip(by_group, resampled, strict=True))).items():
        if not np.isnan(values).all():
            low, high = np.nanpercentile(values, [2.5, 97.5])
            if high - low > 1e-9:  # groups that all agree show no spread, which is not certainty
                intervals[name] = float(low), float(high)
    return intervals


def _wrong_at_most(given: Bools, wrong: Bools, groups: Ints) -> float | None:
    """The Clopper–Pearson limit, as if each group that got verdicts were one trial."""
    trials = len(np.unique(groups[given]))
    if not trials:
        return None
    failures = trials * wrong[given].mean()
    return float(betaincinv(failures + 1, trials - failures, 0.95)) if failures < trials else 1.0


def assess(outcomes: Outcomes, measure: Measure | None = None) -> Assessment:
    """`measure` says what the windows' reliability is."""
    recordings, judged, costs = outcomes.recordings, outcomes.judged, outcomes.costs
    groups = numbered([group_key(recording) for recording in recordings])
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

    columns = {}
    if outcomes.labels:
        columns["label"] = categories([outcomes.labels[truth] for truth in outcomes.truths])
    if any(recording.group for recording in recordings):
        columns["group"] = categories([recording.group or "" for recording in recordings])
    for name in dict.fromkeys(name for recording in recordings for name in recording.extra):
        bins, names = column_bins([recording.extra.get(name, "") for recording in recordings])
        if 1 < len(names) <= MAX_CATEGORIES:
            columns.setdefault(name, (bins, names))
    by_column = {}
    for name, (bins, names) in columns.items():
        window_scores = windows.by(bins[drive], len(names))
        by_column[name] = list(map(Slice, names, window_scores, drives.by(bins, len(names))))

    reasons = Counter(verdict.reason for verdict in outcomes.summaries if verdict.reason)
    bins, names = speed_bins(decisions.speed)
    by_speed = zip(names, windows.by(bins, len(names)), strict=True)
    counts = np.bincount(outcomes.windows.status_code, minlength=len(STATUSES))
    return Assessment(
        labels=outcomes.labels,
        simulated=is_simulated(recordings),
        recordings=len(recordings),
        groups=int(groups.max()) + 1,
        statuses=dict(zip(STATUSES, counts.tolist(), strict=True)),
        windows=windows.overall(),
        drives=drives.overall(),
        wrong_verdicts_at_most=_wrong_at_most(given, outcomes.verdicts != outcomes.truths, groups),
        window_confusion=windows.confusion.tolist(),
        drive_confusion=drives.confusion.tolist(),
        by_speed=[Slice(name, scores, drives=None) for name, scores in by_speed],
        by_column=by_column,
        undecided=dict(reasons.most_common()),
        window_reliability=window_reliability(outcomes) if measure == "probability" else [],
        drive_reliability=drive_reliability(outcomes),
    )
