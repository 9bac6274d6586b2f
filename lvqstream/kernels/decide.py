"""Decide: a window is accepted if it is familiar and its nearest class is reliable enough."""

from typing import NamedTuple

import numpy as np

from lvqstream.arrays import Floats, Ints
from lvqstream.kernels.gate import Familiarity, Limits, Recent, gate
from lvqstream.kernels.reliability import Reliability, rank
from lvqstream.kernels.score import Scores
from lvqstream.status import ACCEPTED, AMBIGUOUS, FAMILIAR, UNFAMILIAR, USABLE


class Decided(NamedTuple):
    """One entry per window."""

    statuses: Ints
    nearest: Ints
    reliability: Floats
    familiarity: Familiarity


def decide(
    scores: Scores, limits: Limits, recent: Recent, measure: Reliability, thresholds: Floats
) -> Decided:
    """A window whose fault is not `USABLE` keeps that fault as its status."""
    nearest, reliability = rank(scores.distances, measure)
    familiarity = Familiarity.zeros(len(nearest))
    gate(scores, nearest, limits, recent, familiarity)
    statuses = np.where(reliability >= thresholds[nearest], ACCEPTED, AMBIGUOUS).astype(np.uint8)
    statuses[familiarity.causes != FAMILIAR] = UNFAMILIAR
    np.copyto(statuses, scores.faults, where=scores.faults != USABLE)
    return Decided(statuses, nearest, reliability, familiarity)
