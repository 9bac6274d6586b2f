"""Decide: is a window familiar, and is its nearest class reliable enough (Cordella et al.)?"""

import math
from typing import NamedTuple

import numpy as np

from lvqstream.arrays import Floats, Ints
from lvqstream.kernels.jit import as_input, kernel, step
from lvqstream.status import ACCEPTED, AMBIGUOUS, UNFAMILIAR, USABLE

NONE = -1  # no class


class Reliability(NamedTuple):
    """How distances become a reliability from 0 to 1."""

    measure: int  # 1, 2 or 3 for ρ1, ρ2 or ρ3
    scale: float


class Limits(NamedTuple):
    residual_db: float  # above this, a window is unfamiliar
    reliability: Floats  # per class; below this, a window is ambiguous


class Decided(NamedTuple):
    """One entry per window."""

    statuses: Ints
    nearest: Ints
    reliability: Floats


def rank(distances: Floats, reliability: Reliability) -> tuple[Ints, Floats]:
    """Each row's nearest class and its reliability, from squared distances.

    A row of NaN gives `NONE` and NaN.
    """
    nearest, values = np.empty(len(distances), np.int64), np.empty(len(distances))
    _rank(as_input(distances, np.float64), reliability, nearest, values)
    return nearest, values


def decide(
    distances: Floats, residual_db: Floats, faults: Ints, reliability: Reliability, limits: Limits
) -> Decided:
    """A window whose fault is not `USABLE` keeps that fault as its status."""
    count = len(faults)
    decided = Decided(faults.astype(np.uint8), np.empty(count, np.int64), np.empty(count))
    _decide(distances, residual_db, reliability, limits, decided)
    return decided


@step
def two_least(values: Floats) -> tuple[int, float, float]:
    """The index of the least value, that value, and the second least."""
    winner, least, second = NONE, math.inf, math.inf
    for k in range(len(values)):
        if values[k] < least:
            winner, least, second = k, values[k], least
        elif values[k] < second:
            second = values[k]
    return winner, least, second


@step
def _nearest(distances: Floats, reliability: Reliability) -> tuple[int, float]:
    winner, least, second = two_least(distances)
    own, other = math.sqrt(least), math.sqrt(second)
    if reliability.measure == 1:
        rho = 1 - own / reliability.scale
    elif reliability.measure == 2:
        rho = (other - own) / reliability.scale
    else:
        rho = 1 - own / other if other > 0 else 0.0
    return winner, math.nan if winner == NONE else min(max(rho, 0.0), 1.0)


@kernel
def _rank(distances: Floats, reliability: Reliability, nearest: Ints, values: Floats) -> None:
    for i in range(len(distances)):
        nearest[i], values[i] = _nearest(distances[i], reliability)


@kernel
def _decide(
    distances: Floats, residual_db: Floats, reliability: Reliability, limits: Limits, out: Decided
) -> None:
    for i in range(len(distances)):
        nearest, value = _nearest(distances[i], reliability)
        out.nearest[i], out.reliability[i] = nearest, value
        if out.statuses[i] == USABLE:
            familiar = nearest != NONE and residual_db[i] <= limits.residual_db
            if not familiar:
                out.statuses[i] = UNFAMILIAR
            else:
                out.statuses[i] = ACCEPTED if value >= limits.reliability[nearest] else AMBIGUOUS
