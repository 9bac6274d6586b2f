"""Distances to a winner and its reliability (Cordella et al.), and windows to a drive's verdict."""

import math

import numpy as np

from lvqstream.arrays import Floats, Ints
from lvqstream.kernels.jit import as_input, kernel, step
from lvqstream.kernels.status import ACCEPTED, AMBIGUOUS, SOUND, UNFAMILIAR

NONE = -1  # no class


def rank(distances: Floats, measure: int, scale: float) -> tuple[Ints, Floats]:
    """Each row's nearest class and its reliability ρ1, ρ2 or ρ3, from squared distances.

    A row of NaN gives `NONE` and NaN.
    """
    nearest, reliability = np.empty(len(distances), np.int64), np.empty(len(distances))
    _rank(as_input(distances, np.float64), measure, float(scale), nearest, reliability)
    return nearest, reliability


def gate(
    faults: Ints,
    residual_db: Floats,
    nearest: Ints,
    reliability: Floats,
    residual_limit_db: float,
    thresholds: Floats,
) -> Ints:
    """Each window's status."""
    statuses = faults.copy()
    _gate(statuses, residual_db, nearest, reliability, float(residual_limit_db), thresholds)
    return statuses


def accumulate(
    evidence: Floats,
    distances: Floats,
    statuses: Ints,
    fade: float,
    prior_windows: float,
    thresholds: Floats,
) -> tuple[Ints, Floats, Ints]:
    """Add windows to `evidence`: a faded sum per class, then the faded number of windows.

    Returns, after each window, the leading class, its margin, and the verdict or `NONE`.
    """
    count = len(statuses)
    leaders, margins, verdicts = np.empty(count, int), np.empty(count), np.empty(count, int)
    windows = as_input(distances, np.float64), as_input(statuses, np.uint8)
    rule = float(fade), float(prior_windows), thresholds
    _accumulate(evidence, *windows, *rule, leaders, margins, verdicts)
    return leaders, margins, verdicts


@step
def _two_least(values: Floats) -> tuple[int, float, float]:
    winner, least, second = NONE, math.inf, math.inf
    for k in range(len(values)):
        if values[k] < least:
            winner, least, second = k, values[k], least
        elif values[k] < second:
            second = values[k]
    return winner, least, second


@kernel
def _rank(
    distances: Floats, measure: int, scale: float, nearest: Ints, reliability: Floats
) -> None:
    for i in range(len(distances)):
        nearest[i], least, second = _two_least(distances[i])
        own, other = math.sqrt(least), math.sqrt(second)
        if measure == 1:
            rho = 1 - own / scale
        elif measure == 2:
            rho = (other - own) / scale
        else:
            rho = 1 - own / other if other > 0 else 0.0
        reliability[i] = math.nan if nearest[i] == NONE else min(max(rho, 0.0), 1.0)


@kernel
def _gate(
    statuses: Ints,
    residual_db: Floats,
    nearest: Ints,
    reliability: Floats,
    residual_limit_db: float,
    thresholds: Floats,
) -> None:
    for i in range(len(statuses)):
        if statuses[i] != SOUND:
            continue
        if nearest[i] == NONE or not residual_db[i] <= residual_limit_db:
            statuses[i] = UNFAMILIAR
        else:
            statuses[i] = ACCEPTED if reliability[i] >= thresholds[nearest[i]] else AMBIGUOUS


@kernel
def _accumulate(
    evidence: Floats,
    distances: Floats,
    statuses: Ints,
    fade: float,
    prior_windows: float,
    thresholds: Floats,
    leaders: Ints,
    margins: Floats,
    verdicts: Ints,
) -> None:
    classes = len(thresholds)
    for i in range(len(statuses)):
        # An unfamiliar window is driving that supports no class, so it dilutes the evidence.
        if statuses[i] <= UNFAMILIAR:
            least = _two_least(distances[i])[1]
            for k in range(classes):
                excess = 0.0 if statuses[i] == UNFAMILIAR else distances[i, k] - least
                evidence[k] = fade * evidence[k] + excess
            evidence[classes] = fade * evidence[classes] + 1
        leader, least, second = _two_least(evidence[:classes])
        # A mean, not a sum: more windows of one drive level off instead of growing certain.
        margin = (second - least) / (evidence[classes] + prior_windows) if second > least else 0.0
        leaders[i], margins[i] = leader if margin > 0 else NONE, margin
        verdicts[i] = leaders[i] if margin >= thresholds[leader] else NONE
