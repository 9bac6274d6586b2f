"""The second stage: a status for each scored window, and a value model's reading."""

from typing import NamedTuple

import numpy as np

from lvqstream.arrays import Floats, Ints
from lvqstream.kernels.gate import Familiarity, Recent, gate
from lvqstream.kernels.jit import as_input
from lvqstream.kernels.reliability import NONE, rank
from lvqstream.kernels.score import Scores
from lvqstream.model import Gate, Quantity, RejectRule
from lvqstream.model.quantity import Readings
from lvqstream.status import ACCEPTED, AMBIGUOUS, FAMILIAR, UNFAMILIAR, USABLE


class Decided(NamedTuple):
    """One entry per window."""

    statuses: Ints
    nearest: Ints
    reliability: Floats
    familiarity: Familiarity
    readings: Readings


class DecideStage:
    """Decides the windows of one drive, whether they come from a stream or were stored.

    A window is accepted if it is familiar and its nearest class, if any, is reliable enough.
    """

    def __init__(
        self,
        gate: Gate,
        rule: RejectRule,
        bands: int,
        gaps: Floats | None = None,
        quantity: Quantity | None = None,
    ) -> None:
        """`gaps` replace the gate's, for windows that other prototypes have scored."""
        self._limits, self.recent = gate.limits, Recent.zeros(bands)
        if gaps is not None:
            self._limits = self._limits._replace(gaps=as_input(gaps, float))
        self._reliability, self._thresholds = rule.reliability, rule.thresholds
        self._quantity = quantity

    def push(self, scores: Scores) -> Decided:
        """A window whose fault is not `USABLE` keeps that fault as its status."""
        nearest, reliability = rank(scores.distances, self._reliability)
        familiarity = Familiarity.zeros(len(nearest))
        gate(scores, nearest, self._limits, self.recent, familiarity)
        unfamiliar, faulty = familiarity.causes != FAMILIAR, scores.faults != USABLE
        if self._quantity is None:
            readings = Readings.blank(len(nearest))
        else:
            readings, probabilities = self._quantity.read(scores.estimate)
            readings = Readings(*np.where(unfamiliar | faulty, np.nan, readings))
            nearest, reliability = likeliest(probabilities)
        doubtful = reliability < self._thresholds[nearest]
        statuses = np.where(doubtful, AMBIGUOUS, ACCEPTED).astype(np.uint8)
        statuses[unfamiliar] = UNFAMILIAR
        np.copyto(statuses, scores.faults, where=faulty)
        return Decided(statuses, nearest, reliability, familiarity, readings)


def likeliest(probabilities: Floats) -> tuple[Ints, Floats]:
    """Each row's stretch and its probability; `NONE` and NaN without an estimate or limits."""
    known = np.isfinite(probabilities[:, 0]) & (probabilities.shape[1] > 1)
    stretches = np.where(known, probabilities.argmax(axis=1), NONE)
    return stretches, np.where(known, probabilities.max(axis=1), np.nan)
