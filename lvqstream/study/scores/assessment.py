"""Scores per window and per drive, with intervals that treat a group as one observation."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import betaincinv

from lvqstream.arrays import Bools, Floats, Ints
from lvqstream.kernels.reliability import NONE
from lvqstream.learn.thresholds import sample_gains
from lvqstream.model import Costs
from lvqstream.stream import STATUSES
from lvqstream.study.corpus.folds import group_key
from lvqstream.study.scores.outcomes import Outcomes, is_simulated, numbered

BOOTSTRAP_GROUPS = 8  # with fewer, resampling them says little
MAX_CATEGORIES = 1000
_RESAMPLES = 2000
_SPEED_BINS = 8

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
    """Scores cover the judged windows and the drives that have any; `statuses` counts them all.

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
            "has_nearest": nearest != NONE,  # a drive that was unfamiliar throughout has none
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


def _speed_bins(speeds: Floats) -> tuple[Ints, list[str]]:
    """Each speed's bin, and the bins' names: the speeds if they are few, else round ranges."""
    values, bins = np.unique(speeds.astype(np.float32), return_inverse=True)
    if len(values) <= 2 * _SPEED_BINS:
        return bins, [f"{value:g}" for value in values]
    from matplotlib.ticker import MaxNLocator  # slow to import

    ticks = MaxNLocator(_SPEED_BINS, steps=[1, 2, 5, 10]).tick_values(speeds.min(), speeds.max())
    width = ticks[1] - ticks[0]
    steps, bins = np.unique(np.floor(speeds / width), return_inverse=True)
    return bins, [f"{step * width:g}–{(step + 1) * width:g}" for step in steps]


def assess(outcomes: Outcomes) -> Assessment:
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
    driven = np.unique(drive)  # the recordings that have a judged window
    drives = _Samples(
        truth=outcomes.truths[driven],
        nearest=outcomes.leaders[driven],
        accepted=given[driven],
        groups=groups[driven],
        costs=costs,
    )

    columns = {"label": [outcomes.labels[truth] for truth in outcomes.truths]}
    if any(recording.group for recording in recordings):
        columns["group"] = [recording.group or "" for recording in recordings]
    for name in dict.fromkeys(name for recording in recordings for name in recording.extra):
        values = [recording.extra.get(name, "") for recording in recordings]
        if 1 < len(set(values)) <= MAX_CATEGORIES:
            columns.setdefault(name, values)
    by_column = {}
    for name, values in columns.items():
        bins, names = numbered(values), list(dict.fromkeys(values))
        window_scores = windows.by(bins[drive], len(names))
        drive_scores = drives.by(bins[driven], len(names))
        by_column[name] = list(map(Slice, names, window_scores, drive_scores))

    bins, names = _speed_bins(decisions.speed)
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
    )
