"""Distances to a winner and its reliability (Cordella et al.), and windows to a drive's verdict."""

import math
from typing import NamedTuple

import numpy as np

from lvqstream.arrays import Floats, Ints
from lvqstream.kernels.jit import as_input, kernel, step
from lvqstream.status import ACCEPTED, AMBIGUOUS, STATUSES, UNFAMILIAR, USABLE

NONE = -1  # no class


def rank(distances: Floats, measure: int, scale: float) -> tuple[Ints, Floats]:
    """Each row's nearest class and its reliability ρ1, ρ2 or ρ3, from squared distances.

    A row of NaN gives `NONE` and NaN.
    """
    nearest, reliability = np.empty(len(distances), np.int64), np.empty(len(distances))
    _rank(as_input(distances, np.float64), measure, float(scale), nearest, reliability)
    return nearest, reliability


class Judgements(NamedTuple):
    """One entry per window. The last three describe the drive once that window is added."""

    statuses: Ints
    nearest: Ints
    reliability: Floats
    leaders: Ints
    margins: Floats
    verdicts: Ints


class Judge:
    """Gives the windows of one drive their statuses, and gathers their evidence.

    `reject` is (measure, scale, thresholds, residual limit) and `verdict` is (fade, prior windows,
    thresholds).
    """

    def __init__(
        self, reject: tuple[int, float, Floats, float], verdict: tuple[float, float, Floats]
    ) -> None:
        self.evidence = np.zeros(len(verdict[2]) + 1)  # a faded sum per class, then of windows
        self.counts = np.zeros(len(STATUSES), np.int64)
        self._settings = (*reject, *verdict, self.evidence, self.counts)

    def __call__(self, distances: Floats, residual_db: Floats, faults: Ints) -> Judgements:
        """A window whose fault is not `USABLE` keeps it as its status."""
        count = len(faults)
        made = Judgements(
            faults.copy(),
            np.empty(count, np.int64),
            np.empty(count),
            np.empty(count, np.int64),
            np.empty(count),
            np.empty(count, np.int64),
        )
        _judge(distances, residual_db, *self._settings, *made)
        return made


@step
def _two_least(values: Floats) -> tuple[int, float, float]:
    winner, least, second = NONE, math.inf, math.inf
    for k in range(len(values)):
        if values[k] < least:
            winner, least, second = k, values[k], least
        elif values[k] < second:
            second = values[k]
    return winner, least, second


@step
def _reliability(winner: int, least: float, second: float, measure: int, scale: float) -> float:
    own, other = math.sqrt(least), math.sqrt(second)
    if measure == 1:
        rho = 1 - own / scale
    elif measure == 2:
        rho = (other - own) / scale
    else:
        rho = 1 - own / other if other > 0 else 0.0
    return math.nan if winner == NONE else min(max(rho, 0.0), 1.0)


@kernel
def _rank(
    distances: Floats, measure: int, scale: float, nearest: Ints, reliability: Floats
) -> None:
    for i in range(len(distances)):
        winner, least, second = _two_least(distances[i])
        nearest[i], reliability[i] = winner, _reliability(winner, least, second, measure, scale)


@kernel
def _judge(
    distances: Floats,
    residual_db: Floats,
    measure: int,
    scale: float,
    thresholds: Floats,
    residual_limit_db: float,
    fade: float,
    prior_windows: float,
    verdict_thresholds: Floats,
    evidence: Floats,
    counts: Ints,
    statuses: Ints,
    nearest: Ints,
    reliability: Floats,
    leaders: Ints,
    margins: Floats,
    verdicts: Ints,
) -> None:
    classes = len(thresholds)
    for i in range(len(statuses)):
        winner, least, second = _two_least(distances[i])
        nearest[i], reliability[i] = winner, _reliability(winner, least, second, measure, scale)
        if statuses[i] == USABLE:
            if winner == NONE or not residual_db[i] <= residual_limit_db:
                statuses[i] = UNFAMILIAR
            else:
                statuses[i] = ACCEPTED if reliability[i] >= thresholds[winner] else AMBIGUOUS
        counts[statuses[i]] += 1

        # An unfamiliar window is driving that supports no class, so it dilutes the evidence.
        if statuses[i] <= UNFAMILIAR:
            for k in range(classes):
                excess = 0.0 if statuses[i] == UNFAMILIAR else distances[i, k] - least
                evidence[k] = fade * evidence[k] + excess
            evidence[classes] = fade * evidence[classes] + 1
        leader, least, second = _two_least(evidence[:classes])
        # A mean, not a sum: more windows of one drive level off instead of growing certain.
        margin = (second - least) / (evidence[classes] + prior_windows) if second > least else 0.0
        leaders[i], margins[i] = leader if margin > 0 else NONE, margin
        verdicts[i] = leaders[i] if margin >= verdict_thresholds[leader] else NONE
