"""Decide: a status for each scored window, from its fault, its familiarity and its reliability."""

from typing import NamedTuple

import numpy as np

from lvqstream.arrays import Floats, Ints
from lvqstream.kernels.deciding.gate import Familiarity, Limits, Recent, gate
from lvqstream.kernels.deciding.reading import Readings, ValueCalibration, read_estimate
from lvqstream.kernels.deciding.reliability import Reliability, rank_row
from lvqstream.kernels.jit import kernel
from lvqstream.kernels.scoring.score import Scores
from lvqstream.status import ACCEPTED, AMBIGUOUS, FAMILIAR, UNFAMILIAR, USABLE


class Decided(NamedTuple):
    """One entry per window."""

    statuses: Ints
    nearest: Ints
    reliability: Floats
    familiarity: Familiarity
    readings: Readings

    @classmethod
    def empty(cls, count: int) -> "Decided":
        return cls(
            np.empty(count, np.uint8),
            np.empty(count, np.int64),
            np.empty(count),
            Familiarity.empty(count),
            Readings.empty(count),
        )


@kernel
def decide(
    scores: Scores,
    limits: Limits,
    recent: Recent,
    reliability: Reliability,
    thresholds: Floats,
    calibration: ValueCalibration,
    out: Decided,
) -> None:
    for i in range(len(scores.faults)):
        nearest, reliable = rank_row(scores.distances[i], reliability)
        gate(scores, i, nearest, limits, recent, out.familiarity)
        fault, familiar = scores.faults[i], out.familiarity.causes[i] == FAMILIAR
        value = low = high = np.nan
        if calibration.of_values:
            reading, nearest, reliable = read_estimate(scores.estimate[i], 1.0, calibration)
            if familiar and fault == USABLE:
                value, low, high = reading
        out.readings.value[i], out.readings.low[i], out.readings.high[i] = value, low, high
        out.nearest[i], out.reliability[i] = nearest, reliable
        if fault != USABLE:
            out.statuses[i] = fault
        elif not familiar:
            out.statuses[i] = UNFAMILIAR
        else:
            out.statuses[i] = AMBIGUOUS if reliable < thresholds[nearest] else ACCEPTED
