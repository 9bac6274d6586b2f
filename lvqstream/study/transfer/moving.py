"""A model with its prototypes moved by a correction, and its rules widened for the doubt."""

import math
from collections.abc import Sequence

import numpy as np

from lvqstream.arrays import Floats
from lvqstream.kernels.deciding.gate import louder_db
from lvqstream.model import Model, Quantity
from lvqstream.model.rules import NEVER
from lvqstream.study.corpus.features import RecordingFeatures

_FAINTER_DB = 18.0  # room for a gain 12 dB lower, and for quieter roads than these few


def moved(model: Model, curve_db: Floats, recordings: Sequence[RecordingFeatures]) -> Model:
    """The basis starts with the constant 1, so a curve at every speed is added to that term."""
    coefficients, ridge = model.codebook.coefficients.copy(), list(model.training.ridge)
    coefficients[:, 0] += curve_db
    if len(ridge) == len(curve_db) + 2:
        ridge[-1] -= float(curve_db @ ridge[:-2])
    return model.replace(
        codebook=model.codebook.replace(coefficients=coefficients),
        gate=model.gate.replace(faintest_db=_quietest_db(model, recordings) - _FAINTER_DB),
        training=model.training.replace(ridge=tuple(ridge)),
    )


def _quietest_db(model: Model, recordings: Sequence[RecordingFeatures]) -> float:
    """The level that the new microphone would give at the model's `faint_speed`."""
    levels_db = np.concatenate([each.frames.level_db[each.usable] for each in recordings])
    speeds = np.concatenate([each.frames.speeds[each.usable] for each in recordings])
    rise_db = louder_db(speeds, model.faint_speed, model.gate.db_per_decade)
    return float(np.quantile(levels_db - rise_db, 0.05))


def widened(model: Model, doubt: float) -> Model:
    """With a drive's variance at 1 + `doubt` times training's. No driving averages that away."""
    growth = (1 + doubt) / (1 + model.training.doubt)
    gate, reject, verdict = model.gate, model.reject, model.verdict
    per_window = 1 + gate.lasting_share * (growth - 1)
    gate = gate.replace(
        whitener=gate.whitener / math.sqrt(per_window),
        lasting_share=min(1.0, gate.lasting_share * growth / per_window),
    )
    verdict = verdict.replace(shared_share=max(0.0, 1 - (1 - verdict.shared_share) / growth))
    if model.quantity is not None:
        return model.replace(gate=gate, verdict=verdict, quantity=_wider(model.quantity, growth))
    # Log odds fall as the variance grows, so the same probability takes a wider margin.
    if reject.measure == "probability":
        reject = reject.replace(
            scale=reject.scale * math.sqrt(per_window),
            outlier_distance=min(reject.outlier_distance * math.sqrt(per_window), NEVER),
        )
    margins = np.where(verdict.thresholds < NEVER, verdict.thresholds * growth, NEVER)
    verdict = verdict.replace(
        thresholds=margins.clip(max=NEVER),
        slope=verdict.slope / growth,
        drive_spread=verdict.drive_spread * math.sqrt(growth),
    )
    return model.replace(gate=gate, reject=reject, verdict=verdict)


def _wider(quantity: Quantity, growth: float) -> Quantity:
    window, drive = {}, {}
    for end in ("low_width", "high_width"):
        of_window, of_drive = getattr(quantity.window, end), getattr(quantity.drive, end)
        drive[end] = of_drive * math.sqrt(growth)
        squared = of_window**2 + (growth - 1) * of_drive**2
        window[end] = math.sqrt(max(squared, of_window**2 * min(growth, 1)))
    return quantity.replace(
        window=quantity.window.replace(**window), drive=quantity.drive.replace(**drive)
    )
