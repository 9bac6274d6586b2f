"""Calibrating a drive's verdict on held-out drives."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from lvqstream.arrays import Floats, Ints
from lvqstream.kernels.deciding.reliability import NONE
from lvqstream.learn.caution import HeldOutAnswers, needed_probabilities
from lvqstream.learn.intervals import shared_share
from lvqstream.learn.probability import fit_probability
from lvqstream.model import Model, VerdictRule
from lvqstream.model.rules import NEVER
from lvqstream.status import is_familiar
from lvqstream.stream import AccumulateStage

FEWEST_GROUPS = 5  # fewer are too easily all right by luck
FAMILIAR_SHARE = 0.5  # the few windows that slip through a gate are no ground for a verdict
LEAST_FAMILIAR_S = 2.5  # before that, the gate's running mean has too little to go on


class HeldOutDrive(NamedTuple):
    distances: Floats
    statuses: Ints
    speeds: Floats
    truth: int
    group: int
    estimates: Floats = np.empty(0)  # these two are for a value model
    value: float = np.nan
    causes: Ints | None = None


def undeciding_rule(
    model: Model, drives: Sequence[HeldOutDrive], memory_windows: float
) -> VerdictRule:
    """What a drive needs before thresholds apply. Of short recordings, half of one is enough."""
    heard = [count for drive in drives if (count := is_familiar(drive.statuses).sum())]
    usual = min(float(np.median(heard or 1)), memory_windows)
    return VerdictRule.never_deciding(len(model.costs.errors), 0.0, memory_windows).replace(
        familiar_share=FAMILIAR_SHARE,
        least_windows=min(LEAST_FAMILIAR_S / model.window_s, usual / 2),
    )


def fit_verdict(model: Model, drives: Sequence[HeldOutDrive], memory_windows: float) -> VerdictRule:
    """A group counts once per class, however long it was driven."""
    classes, prior = len(model.labels), prior_windows(drives, memory_windows)
    rule = undeciding_rule(model, drives, memory_windows).replace(prior_windows=prior)
    rule = _with_scatter(rule, drives)
    ends = []
    for drive in drives:
        stage = AccumulateStage(rule, model.min_speed)
        made = stage.push(
            drive.distances, drive.statuses, drive.speeds, None, drive.causes
        ).verdicts
        if len(made.leaders) and made.leaders[-1] != NONE and made.enough_familiar[-1]:
            ends.append((made.margins[-1], made.leaders[-1], drive.truth, drive.group))
    if not ends:
        return rule
    margins, leaders, truths, groups = map(np.array, zip(*ends, strict=True))
    _, trials, counts = np.unique(
        groups * classes + truths, return_inverse=True, return_counts=True
    )
    if len(counts) < FEWEST_GROUPS:
        return rule
    shares = 1 / counts[trials]
    shares /= np.bincount(truths, shares)[truths]
    shares /= shares.sum()

    # Two "classes", the leader and any other, at a distance of the margin from each other.
    distances = np.column_stack([np.zeros(len(margins)), margins])
    wrong = (leaders != truths).astype(int)
    fitted = fit_probability(distances, wrong, shares, len(counts), outliers=False)
    answers = HeldOutAnswers(fitted.rank(distances)[1], leaders, truths, shares, trials)
    needed = needed_probabilities(answers, model.costs, model.max_wrong)
    slope, lapse = fitted.scale**-2, fitted.lapse
    unmixed = ((needed - lapse / 2) / max(1 - lapse, 1e-9)).clip(0.5, 1)
    return rule.replace(
        thresholds=(logit(unmixed) / slope).clip(max=NEVER), slope=slope, lapse=lapse
    )


def _with_scatter(rule: VerdictRule, drives: Sequence[HeldOutDrive]) -> VerdictRule:
    """`rule`, with how far the drives of a class differ, and how much of that a group shares."""
    heard = [drive for drive in drives if is_familiar(drive.statuses).any()]
    truths = np.array([drive.truth for drive in heard])
    if (freedom := len(heard) - len(set(truths))) < 1:
        return rule
    errors = np.array([_contrasts(drive).mean(axis=0) for drive in heard])
    for k in set(truths):
        errors[truths == k] -= errors[truths == k].mean(axis=0)
    trials = np.array([drive.group for drive in heard]) * errors.shape[1] + truths
    return rule.replace(
        drive_spread=float(np.sqrt(np.square(errors).mean(axis=1).sum() / freedom)),
        shared_share=shared_share(errors, trials),
    )


def _contrasts(drive: HeldOutDrive) -> Floats:
    """Of each familiar window, its distances less their mean."""
    distances = drive.distances[is_familiar(drive.statuses)]
    return distances - distances.mean(axis=1, keepdims=True)


def prior_windows(drives: Sequence[HeldOutDrive], memory_windows: float) -> float:
    """σ²(within a drive) / σ²(between drives of a class): how many windows count as one drive.

    Under that random-effects model, the log odds after n windows grow as n / (n + this).
    """
    means, counts, classes, squares = [], [], [], 0.0
    for drive in drives:
        if len(contrasts := _contrasts(drive)):
            means.append(contrasts.mean(axis=0))
            squares += np.sum((contrasts - means[-1]) ** 2)
            counts.append(len(contrasts))
            classes.append(drive.truth)
    if not counts:
        return 1.0
    within = squares / max(1, sum(counts) - len(counts))
    by_class = [np.array(means)[np.equal(classes, k)] for k in set(classes)]
    spread = sum(np.sum((each - each.mean(axis=0)) ** 2) for each in by_class)
    between = spread / max(1, len(counts) - len(by_class)) - within * np.mean(1 / np.array(counts))
    # Drives of some length say little about a prior longer than themselves.
    longest = max(1.0, min(float(np.median(counts)), memory_windows))
    return float(np.clip(within / between, 1, longest)) if between > 0 else longest
