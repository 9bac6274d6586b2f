"""Scores per window and per drive, with intervals that treat a group as one observation."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv

from lvqstream.arrays import Bools, Floats, Ints
from lvqstream.kernels.judge import NONE
from lvqstream.model import Costs
from lvqstream.stream import STATUSES
from lvqstream.study.corpus.folds import group_key
from lvqstream.study.scores.outcomes import Outcomes, is_simulated, numbered

BOOTSTRAP_GROUPS = 8  # with fewer, resampling them says little
MAX_CATEGORIES = 1000
_RESAMPLES = 2000
_SPEED_BINS = 8

# Each score is a ratio of two sums over samples, so a resample of groups only reweights the sums.
_SUMS = (
    *("count", "right", "accepted", "accepted_right", "led"),
    *("gain", "plain_gain", "saved", "savable"),
)
_RATIOS = {
    "accuracy": ("right", "led"),
    "coverage": ("accepted", "count"),
    "accuracy_accepted": ("accepted_right", "accepted"),
    "p": ("gain", "count"),
    "p_without_reject": ("plain_gain", "count"),
    "improvement": ("saved", "savable"),
}


@dataclass(frozen=True)
class Scores:
    """Fractions over `count` samples; None where nothing defines one.

    `accuracy` is that of the nearest class, rejected or not. `improvement` is the paper's I.
    """

    count: int
    accepted: int
    wrong: int  # and accepted
    accuracy: float | None
    coverage: float | None
    accuracy_accepted: float | None
    p: float | None
    p_without_reject: float | None
    improvement: float | None
    intervals: dict[str, tuple[float, float]]  # 95%; empty with too few groups


@dataclass(frozen=True)
class Slice:
    """The windows, and where that has a meaning the drives, that share a value."""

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
    """Windows or drives, reduced to the terms of the sums."""

    def __init__(
        self, truth: Ints, nearest: Ints, accepted: Bools, groups: Ints, costs: Costs
    ) -> None:
        right = nearest == truth
        # A drive that was unfamiliar throughout has no answer to fall back on.
        plain = np.where(nearest == NONE, -costs.reject, costs.gains[truth, nearest])
        gain = np.where(accepted, plain, -costs.reject)
        savable = (-costs.reject - plain).clip(min=0)
        counts = np.ones(len(truth)), right, accepted, accepted & right, nearest != NONE
        self._terms = *counts, gain, plain, gain - plain, savable
        self.groups = groups
        self.confusion = np.zeros((len(costs.errors), len(costs.errors) + 1), int)
        np.add.at(self.confusion, (truth, np.where(accepted, nearest, -1)), 1)

    def sums(self, bins: Ints, length: int = 0) -> Floats:
        return np.column_stack([np.bincount(bins, term, length) for term in self._terms])

    def overall(self) -> Scores:
        by_group = self.sums(self.groups)
        return _scores(by_group.sum(axis=0), _intervals(by_group[by_group[:, 0] > 0]))

    def by(self, bins: Ints, length: int) -> list[Scores]:
        return [_scores(sums, {}) for sums in self.sums(bins, length)]


def _ratios(sums: Floats) -> dict[str, Floats]:
    named = dict(zip(_SUMS, sums.T, strict=True))
    return {
        name: named[top] / np.where(named[bottom] > 0, named[bottom], np.nan)
        for name, (top, bottom) in _RATIOS.items()
    }


def _scores(sums: Floats, intervals: dict[str, tuple[float, float]]) -> Scores:
    count, _, accepted, accepted_right = map(round, sums[:4])
    ratios = {name: None if np.isnan(x) else float(x) for name, x in _ratios(sums).items()}
    return Scores(count, accepted, accepted - accepted_right, intervals=intervals, **ratios)


def _intervals(by_group: Floats) -> dict[str, tuple[float, float]]:
    groups, rng = len(by_group), np.random.default_rng(0)
    if groups < BOOTSTRAP_GROUPS:
        return {}
    draws = (
        np.bincount(rng.integers(groups, size=groups), None, groups) for _ in range(_RESAMPLES)
    )
    intervals = {}
    for name, values in _ratios(np.array([draw @ by_group for draw in draws])).items():
        if len(values := values[~np.isnan(values)]):
            low, high = np.percentile(values, [2.5, 97.5])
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
    """Each distinct speed where there are few, else round ranges."""
    values, bins = np.unique(speeds.astype(np.float32), return_inverse=True)
    if len(values) <= 2 * _SPEED_BINS:
        return bins, [f"{value:g}" for value in values]
    rough = float(values[-1] - values[0]) / _SPEED_BINS
    decade = 10 ** np.floor(np.log10(rough))
    width = decade * next(step for step in (1, 2, 5, 10) if step * decade >= rough)
    steps, bins = np.unique(np.floor(speeds / width), return_inverse=True)
    return bins, [f"{step * width:g}–{(step + 1) * width:g}" for step in steps]


def assess(outcomes: Outcomes) -> Assessment:
    recordings, judged, costs = outcomes.recordings, outcomes.judged, outcomes.costs
    groups = numbered([group_key(recording) for recording in recordings])
    drive, decisions = outcomes.drive[judged], outcomes.windows.select(judged)
    answers = decisions.nearest_index, decisions.accepted
    windows = _Samples(outcomes.truths[drive], *answers, groups[drive], costs)
    given = outcomes.verdicts != NONE
    driven = np.unique(drive)
    verdicts = outcomes.leaders[driven], given[driven]
    drives = _Samples(outcomes.truths[driven], *verdicts, groups[driven], costs)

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
        both = windows.by(bins[drive], len(names)), drives.by(bins[driven], len(names))
        by_column[name] = list(map(Slice, names, *both))

    bins, names = _speed_bins(decisions.speed)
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
        by_speed=list(map(Slice, names, windows.by(bins, len(names)), [None] * len(names))),
        by_column=by_column,
    )
