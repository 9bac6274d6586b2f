"""Telling a real mismatch from a window that lies within rounding of a threshold.

The numbers behind each decision must match within a tolerance. A decision may then differ only
where Python's own number lies within that tolerance of the threshold between the two answers.
"""

from typing import NamedTuple

import numpy as np

from firmware_export.verify.probe import Answers
from lvqstream.arrays import Bools, Floats
from lvqstream.model import Model
from lvqstream.status import ACCEPTED, STATUSES, UNFAMILIAR, is_familiar, was_judged
from lvqstream.stream import Decisions

FLOAT_TOLERANCE, FIXED_TOLERANCE = 1e-4, 5e-4  # of a window's largest distance
_PERTURBATION_MARGIN = 20  # the perturbed stream is one random draw, whose error may be small
_WIDEST_TOLERANCE = 0.05  # a window whose tolerance is wider than this share proves nothing
_SHOWN = 5


class Comparison(NamedTuple):
    windows: int
    tested: int  # went through the whole classifier, with a tolerance narrow enough to test it
    agreeing: int  # same status, label, nearest class and verdict
    mismatching: int
    examples: list[str]  # the first mismatches


class _Tolerances(NamedTuple):
    distance: Floats
    reliability: Floats
    residual_db: Floats
    margin: Floats


def compare(
    model: Model, python: Decisions, perturbed: Decisions, c: Answers, *, fixed: bool
) -> Comparison:
    windows = len(python)
    if len(c.status_code) != windows:
        made = f"the C made {len(c.status_code)} windows and Python {windows}"
        return Comparison(windows, 0, 0, max(windows, 1), [made])

    has_distances, judged = python.nearest_index >= 0, was_judged(python.status_code)
    distances = np.sqrt(np.nan_to_num(python.distances))
    tolerance = _tolerances(
        model, python, perturbed, c, FIXED_TOLERANCE if fixed else FLOAT_TOLERANCE
    )
    same_nearest = c.nearest_index == python.nearest_index
    same_status = c.status_code == python.status_code
    same_verdict = c.verdict_index == python.verdict_index
    labelled = c.label_index == np.where(c.status_code == ACCEPTED, c.nearest_index, -1)
    behind = distances[np.arange(windows), c.nearest_index] - distances.min(axis=1)
    tied = has_distances & (c.nearest_index >= 0) & (behind <= 2 * tolerance.distance)
    near_limit = _near(python.residual_db, model.reject.residual_limit_db, tolerance.residual_db)
    threshold = model.reject.thresholds[python.nearest_index]
    near_threshold = _near(python.reliability, threshold, tolerance.reliability)
    both_familiar = is_familiar(c.status_code) & is_familiar(python.status_code)
    borderline = np.where(both_familiar, near_threshold, near_limit) | ~same_nearest
    given = np.maximum(c.verdict_index, python.verdict_index)
    verdict_borderline = _near(
        python.verdict_margin, model.verdict.thresholds[given], tolerance.margin
    ) | _near(python.verdict_margin, 0, tolerance.margin)
    speed_step = 1e-4 * (
        np.abs(np.nan_to_num(python.speed)) + abs(model.codebook.basis.high[0]) + 1
    )

    right = {
        "status": same_status | (judged & was_judged(c.status_code) & borderline),
        "nearest class": same_nearest | tied,
        "label": labelled,
        "distance": _near(np.sqrt(np.abs(c.distances)).T, distances.T, tolerance.distance).all(0),
        "reliability": ~has_distances
        | _near(c.reliability, python.reliability, tolerance.reliability),
        "residual": ~(judged & same_nearest)
        | _near(c.residual_db, python.residual_db, tolerance.residual_db),
        "speed": np.isclose(c.speed, python.speed, 0, speed_step, equal_nan=True),
        "verdict": same_verdict | verdict_borderline,
        "verdict's margin": _near(c.verdict_margin, python.verdict_margin, tolerance.margin),
    }
    wrong = np.flatnonzero(~np.all(list(right.values()), axis=0))
    return Comparison(
        windows,
        tested=int(np.sum(judged & np.isfinite(tolerance.distance))),
        agreeing=int(np.sum(same_status & same_nearest & same_verdict & labelled)),
        mismatching=len(wrong),
        examples=[_describe(python, c, right, window) for window in wrong[:_SHOWN]],
    )


def _near(a: Floats, b: Floats | float, tolerance: Floats) -> Bools:
    return np.abs(a - b) <= tolerance


def _tolerances(
    model: Model, python: Decisions, perturbed: Decisions, c: Answers, share: float
) -> _Tolerances:
    distances = np.sqrt(np.nan_to_num(python.distances))
    largest, second = distances.max(axis=1), np.sort(distances, axis=1)[:, 1]
    moved = np.abs(np.sqrt(np.nan_to_num(perturbed.distances)) - distances).max(axis=1)
    distance = share * largest + _PERTURBATION_MARGIN * moved
    # A band that holds only rounding noise may be exactly empty on one side, and 100 dB apart.
    distance[distance > _WIDEST_TOLERANCE * largest] = np.inf
    scale = np.maximum(second, 1e-30) if model.reject.measure == "rho3" else model.reject.scale

    moved_db = np.abs(np.nan_to_num(perturbed.residual_db - python.residual_db))
    # Python sums a window's levels in float32, which drifts over a long one.
    drift_db = 2e-6 * model.window_frames
    residual_db = share * (1 + np.nan_to_num(python.residual_db)) + drift_db

    # A margin is a weighted mean of differences between squared distances. It inherits their worst
    # error, and a window that only one side calls unfamiliar counts in full.
    one_sided = (c.status_code == UNFAMILIAR) != (python.status_code == UNFAMILIAR)
    error = np.where(one_sided, largest**2, 2 * distance * (2 * largest + distance))
    counted = is_familiar(c.status_code) | is_familiar(python.status_code)
    return _Tolerances(
        distance,
        reliability=2 * distance / scale + 1e-6,
        residual_db=np.where(
            np.isinf(distance), np.inf, residual_db + _PERTURBATION_MARGIN * moved_db
        ),
        margin=np.maximum.accumulate(np.where(counted, error, 0)),
    )


def _describe(python: Decisions, c: Answers, right: dict[str, Bools], window: int) -> str:
    def said(side: Decisions | Answers) -> str:
        status, nearest = side.status_code[window], side.nearest_index[window]
        known = 0 <= nearest < len(python.labels)
        return (STATUSES[status] if 0 <= status < len(STATUSES) else f"status {status}") + (
            f' "{python.labels[nearest]}" ({side.reliability[window]:.5f})' if known else ""
        )

    differing = ", ".join(name for name, holds in right.items() if not holds[window])
    return f"at {python.time_s[window]:.2f} s ({differing}): Python {said(python)}, C {said(c)}"
