"""The one curve in dB that takes a model's prototypes to the sound of another car."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lvqstream.arrays import Floats
from lvqstream.model import Model
from lvqstream.model.quantity import NORMAL_QUANTILE
from lvqstream.study.corpus.features import RecordingFeatures
from lvqstream.study.fit.residuals import class_prototypes

_ROUNDS = 8


class Compared(NamedTuple):
    """A recording's windows at speeds that the model answers, and what it expects of each."""

    levels: Floats
    expected: Floats
    speeds: Floats

    @classmethod
    def of(cls, model: Model, features: RecordingFeatures, curve_db: Floats) -> "Compared":
        """`curve_db` is the correction so far, which picks among a class's prototypes."""
        levels, speeds = features.pooled(model.window_frames)
        answered = (model.speed_range[0] <= speeds) & (speeds <= model.speed_range[1])
        levels, speeds = levels[answered], speeds[answered]
        if model.quantity is not None:
            value = _usual_estimate(model, float(features.recording.value or 0))
            return cls(levels, model.prototypes_at(speeds, np.array([value]))[:, 0], speeds)
        expected = class_prototypes(model, features.truth, levels - curve_db, speeds)
        if model.class_residuals.size:
            expected += model.class_residuals[features.truth]
        return cls(levels, expected, speeds)


def _usual_estimate(model: Model, value: float) -> float:
    """What held-out drives of this true value were estimated as: a little nearer the middle.

    Without this, new tyres would pull all later readings toward more tread.
    """
    quantity, doubt = model.quantity, model.training.doubt
    assert quantity is not None
    errors, span = quantity.drive, quantity.high - quantity.low
    variance = ((errors.low_width + errors.high_width) / 2 / NORMAL_QUANTILE) ** 2 / (1 + doubt)
    explained, middle = max(0.0, 1 - variance / (span**2 / 12)), quantity.low + span / 2
    estimate = (middle + explained * (value - middle) - errors.offset) / max(errors.slope, 1e-9)
    return float(np.clip(estimate, min(quantity.low, value), max(quantity.high, value)))


class Correction(NamedTuple):
    curve_db: Floats
    own_curves_db: Floats  # a row per recording: what it alone would ask for
    weights: Floats  # of the recordings; they sum to 1
    compared: list[Compared]


def fit_correction(model: Model, recordings: Sequence[RecordingFeatures]) -> Correction:
    """The mean of the recordings' residuals, in which odd windows and odd roads weigh little.

    Every recording has a window at a speed that the model answers.
    """
    gate, curve_db = model.gate, np.zeros(model.front_end.n_bands)
    for _ in range(_ROUNDS if len(model.codebook.owners) > model.codebook.n_classes else 1):
        compared = [Compared.of(model, each, curve_db) for each in recordings]
        own = np.array([_steady_mean(model, each.levels - each.expected) for each in compared])
        # Past some seconds, more of one road tells little: what is left is the road's own.
        counts = np.array([len(each.speeds) for each in compared])
        variances = gate.lasting_share + (1 - gate.lasting_share) / counts
        curve_db = np.median(own, axis=0)
        for _ in range(_ROUNDS):
            weights = 1 / (variances + np.square(gate.whiten(own - curve_db)).mean(axis=1))
            weights /= weights.sum()
            curve_db = weights @ own
    return Correction(curve_db, own, weights, compared)


def _steady_mean(model: Model, residuals: Floats) -> Floats:
    """Without the windows that the gate would call unlike the others, such as a horn's."""
    squares = np.square(model.gate.whiten(residuals - np.median(residuals, axis=0))).mean(axis=1)
    return residuals[squares <= max(model.gate.window_limit**2, np.median(squares))].mean(axis=0)
