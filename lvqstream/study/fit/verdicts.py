"""Calibrating a drive's verdict on held-out drives.

The chance that the leading class is right is modelled as σ(β·margin). A group counts once however
long it was driven, and β is taken at its lower confidence limit, so few groups give few verdicts.
"""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, log_expit, logit

from lvqstream.arrays import Floats, Ints
from lvqstream.model import Costs
from lvqstream.model.rules import NEVER
from lvqstream.status import is_familiar
from lvqstream.stream import Decisions

_DEVIANCE = 1.642  # χ² with one degree of freedom, for a one-sided limit of 90%
_FEWEST_GROUPS = 5  # fewer are too easily all right by luck
_STEEPEST = 1e3  # β, in units of the mean margin


def prior_windows(drives: Sequence[Decisions], truths: Ints, memory_windows: float) -> float:
    """σ²(within a drive) / σ²(between drives of a class): how many windows count as one drive.

    Under that random-effects model, the log odds after n windows grow as n / (n + this).
    """
    means, counts, classes, squares = [], [], [], 0.0
    for drive, truth in zip(drives, truths, strict=True):
        distances = drive.distances[is_familiar(drive.status_code)]
        if len(distances):
            contrasts = distances - distances.mean(axis=1, keepdims=True)
            means.append(contrasts.mean(axis=0))
            squares += np.sum((contrasts - means[-1]) ** 2)
            counts.append(len(distances))
            classes.append(truth)
    if not counts:
        return 1.0
    within = squares / max(1, sum(counts) - len(counts))
    by_class = [np.array(means)[np.equal(classes, k)] for k in set(classes)]
    spread = sum(np.sum((each - each.mean(axis=0)) ** 2) for each in by_class)
    between = spread / max(1, len(counts) - len(by_class)) - within * np.mean(1 / np.array(counts))
    # Drives of some length say little about a prior longer than themselves.
    longest = max(1.0, min(float(np.median(counts)), memory_windows))
    return float(np.clip(within / between, 1, longest)) if between > 0 else longest


def verdict_thresholds(margins: Floats, right: Floats, weights: Floats, costs: Costs) -> Floats:
    """For each class, the margin from which answering is expected to gain more than declining."""
    slope = _least_slope(np.where(right, margins, -margins), weights)
    if slope <= 0:
        return np.full(len(costs.errors), NEVER)
    worst = costs.errors.max(axis=0)  # p − (1 − p)·Cm ≥ −Cr
    needed = ((worst - costs.reject) / (1 + worst)).clip(min=0.5)
    return (logit(needed) / slope).clip(max=NEVER)


def _least_slope(signed_margins: Floats, weights: Floats) -> float:
    """The least β that the likelihood allows. It is finite even if every drive was right."""
    if round(weights.sum()) < _FEWEST_GROUPS or weights @ signed_margins <= 0:
        return 0.0
    unit = np.abs(signed_margins).mean()
    x = signed_margins / unit

    def likelihood(slope: float) -> float:
        return float(weights @ log_expit(slope * x))

    def gradient(slope: float) -> float:
        return float(weights @ (x * expit(-slope * x)))

    best = _STEEPEST if gradient(_STEEPEST) >= 0 else brentq(gradient, 0, _STEEPEST)
    floor = likelihood(best) - _DEVIANCE / 2
    if likelihood(0) >= floor:
        return 0.0
    return float(brentq(lambda slope: likelihood(slope) - floor, 0, best) / unit)
