"""Fitting the reject rule and the verdict to held-out windows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from lvqstream.arrays import Bools, Floats, Ints
from lvqstream.errors import LvqstreamError
from lvqstream.kernels.decide import NONE
from lvqstream.learn.thresholds import fit_reject_rule
from lvqstream.model import RejectRule, VerdictRule
from lvqstream.status import USABLE, was_judged
from lvqstream.stream import AccumulateStage, DecideStage, Decisions
from lvqstream.study.corpus.corpus import Corpus
from lvqstream.study.corpus.folds import Span, group_key
from lvqstream.study.fit.verdicts import prior_windows, verdict_thresholds
from lvqstream.study.scores.outcomes import Outcomes, numbered
from lvqstream.text import listed

_FAMILIAR_QUANTILE = 0.99
_BULK_QUANTILE, _BEYOND_BULK = 0.9, 1.25
_PARTS = 10


@dataclass(frozen=True)
class Calibration:
    """The rules, and honest `outcomes`: no window or drive is judged by thresholds that saw it."""

    reject: RejectRule
    verdict: VerdictRule
    outcomes: Outcomes


def calibrate(
    corpus: Corpus, held_out: Sequence[tuple[Span, Decisions]], memory_s: float
) -> Calibration:
    """`held_out` is in order of recording and time, and covers every recording."""
    hop_s = corpus.front_end.hop_s
    windows = Decisions.join(
        [replace(each, time_s=each.time_s + span.start * hop_s) for span, each in held_out]
    )
    lengths = [len(each) for _, each in held_out]
    drive = np.repeat([span.recording for span, _ in held_out], lengths)
    truths = np.array([features.truth for features in corpus.recordings])
    groups = numbered([group_key(features.recording) for features in corpus.recordings])
    # Split by time, a recording's blocks are all that can be kept apart.
    units = np.repeat(numbered([(groups[s.recording], s.start) for s, _ in held_out]), lengths)

    judged, truth = was_judged(windows.status_code), truths[drive]
    if absent := [name for k, name in enumerate(corpus.labels) if k not in truth[judged]]:
        raise LvqstreamError(
            f"no held-out window of {listed(absent)} is usable at a speed that every class was "
            "heard at; record more there, or use a shorter --window"
        )
    reject = _fit_reject(corpus, windows, truth, judged)
    statuses = np.where(judged, USABLE, windows.status_code).astype(np.uint8)
    parts = units % _PARTS
    if len(np.unique(parts[judged])) < 2:
        parts = _parts_within_one_group(corpus, drive, judged)
    for part in np.unique(parts):
        inside = parts == part
        rule = _fit_reject(corpus, windows, truth, judged & ~inside)
        values = windows.distances[inside], windows.residual_db[inside], statuses[inside]
        statuses[inside] = DecideStage(rule).push(*values).statuses
    windows = replace(windows, status_code=statuses, reliability=reject.rank(windows.distances)[1])

    bounds = drive.searchsorted(np.arange(len(corpus.recordings) + 1))
    drives = [windows.select(slice(a, b)) for a, b in pairwise(bounds)]
    memory_windows = memory_s / (corpus.window_frames * hop_s)
    verdict, leaders, verdicts = _fit_verdict(corpus, drives, truths, groups, memory_windows)
    recordings = [features.recording for features in corpus.recordings]
    outcomes = Outcomes(recordings, truths, leaders, verdicts, windows, drive, corpus.costs)
    return Calibration(reject, verdict, outcomes)


def _parts_within_one_group(corpus: Corpus, drive: Ints, judged: Bools) -> Ints:
    """Each window's part: by file, or else by recording, of which each class has at least one."""
    units = numbered([features.recording.path for features in corpus.recordings])[drive]
    if len(np.unique(units[judged])) < 2:
        units = drive
    return np.unique(units[judged]).searchsorted(units) % _PARTS


def residual_limit(residual_db: Floats, truth: Ints, weights: Floats) -> float:
    """A high quantile, capped so that one or two odd drives cannot open the gate to anything."""
    high = np.quantile(residual_db, _FAMILIAR_QUANTILE, weights=weights, method="inverted_cdf")
    bulk = max(np.quantile(residual_db[truth == k], _BULK_QUANTILE) for k in np.unique(truth))
    return float(min(high, _BEYOND_BULK * bulk))


def _fit_reject(corpus: Corpus, windows: Decisions, truth: Ints, rows: Bools) -> RejectRule:
    residual, truth = windows.residual_db[rows], truth[rows]
    weights = 1 / np.bincount(truth)[truth]  # classes with more audio do not outweigh the others
    limit = residual_limit(residual, truth, weights)
    familiar = residual <= limit
    distances = windows.distances[rows][familiar]
    rule = fit_reject_rule(distances, truth[familiar], corpus.costs, weights=weights[familiar])
    return rule.replace(residual_limit_db=limit)


def _fit_verdict(
    corpus: Corpus, drives: list[Decisions], truths: Ints, groups: Ints, memory_windows: float
) -> tuple[VerdictRule, Ints, Ints]:
    """The rule, each drive's leading class, and its verdict under the other groups' thresholds."""
    classes, prior = len(corpus.labels), prior_windows(drives, truths, memory_windows)
    rule = VerdictRule.never_deciding(classes, prior, memory_windows)
    leaders, margins = np.full(len(drives), NONE), np.zeros(len(drives))
    for index, drive in enumerate(drives):
        if len(drive):
            made = AccumulateStage(rule).push(drive.distances, drive.status_code)
            leaders[index], margins[index] = made.leaders[-1], made.margins[-1]

    trials = numbered(list(zip(groups, truths, strict=True)))  # a group counts once per class

    def thresholds(rows: Bools) -> np.ndarray:
        rows = rows & (leaders != NONE)
        own_trials, own_truths = trials[rows], truths[rows]
        weights = 1 / np.bincount(own_trials)[own_trials]
        per_class = np.bincount(own_truths, weights)
        weights *= weights.sum() / max(1, np.count_nonzero(per_class)) / per_class[own_truths]
        return verdict_thresholds(margins[rows], leaders[rows] == own_truths, weights, corpus.costs)

    verdicts, tried = np.full(len(drives), NONE), []
    for part in np.unique(groups % _PARTS):
        inside = groups % _PARTS == part
        tried.append(thresholds(~inside))
        given = inside & (margins >= tried[-1][leaders])
        verdicts[given] = leaders[given]
    if (verdicts != NONE).any():  # the saved rule is no bolder than the ones that were measured
        measured = np.quantile(tried, 0.5, axis=0, method="lower")
        rule = rule.replace(thresholds=np.maximum(thresholds(np.ones(len(drives), bool)), measured))
    return rule, leaders, verdicts
