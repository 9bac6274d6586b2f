"""Telling a real mismatch from a window that lies within rounding of a threshold.

Each stage's numbers must match within a tolerance. A decision may then differ only where Python's
own number lies within that tolerance of the threshold between the two answers.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from firmware_export.layout.arithmetic import Arithmetic, choose_arithmetic
from firmware_export.verify.comparison import readings, stages
from firmware_export.verify.comparison.checks import Checks
from firmware_export.verify.comparison.estimates import check_estimates, following
from firmware_export.verify.comparison.evidence import replay
from firmware_export.verify.comparison.tolerances import ScoreTolerances, score_tolerances
from firmware_export.verify.probe import ProbeAnswers
from firmware_export.verify.side_by_side import Reference
from lvqstream.model import Model, Quantity
from lvqstream.status import STATUSES, is_familiar, was_judged
from lvqstream.stream import Decisions

_SHOWN = 5
_SAME_VALUE = 1e-3  # of the trained range


class Comparison(NamedTuple):
    windows: int
    tested: int  # went through the whole classifier, with a tolerance narrow enough to test it
    agreeing: int  # same status, cause, label, nearest class, values and verdict
    mismatching: int
    examples: list[str]  # the first mismatches


def compare(model: Model, reference: Reference, c: ProbeAnswers, *, fixed: bool) -> Comparison:
    python = reference.decisions
    windows = len(python)
    if len(c.status_code) != windows:
        made = f"the C made {len(c.status_code)} windows and Python {windows}"
        return Comparison(windows, 0, 0, max(windows, 1), [made])

    if not windows:
        return Comparison(0, 0, 0, 0, [])

    arithmetic = choose_arithmetic(model, fixed=fixed)
    if model.quantity is None:
        right, tolerance = _check_classes(model, reference, c, arithmetic)
    else:
        right, tolerance = _check_values(model, model.quantity, reference, c, arithmetic)
    same = [
        getattr(c, name) == getattr(python, name)
        for name in ("status_code", "cause_code", "nearest_index", "verdict_index")
    ]
    if quantity := model.quantity:
        close = _SAME_VALUE * (quantity.high - quantity.low)
        same += [
            np.isclose(np.where(given, value, np.nan), own, 0, close, equal_nan=True)
            for given, value, own in (
                (c.has_value, c.value, python.value),
                (c.verdict_has_value, c.verdict_value, python.verdict_value),
            )
        ]
    wrong = np.flatnonzero(~np.all(list(right.values()), axis=0))
    return Comparison(
        windows,
        tested=int(np.sum(was_judged(python.status_code) & np.isfinite(tolerance.distance))),
        agreeing=int(np.sum(np.all(same, axis=0) & right["label"])),
        mismatching=len(wrong),
        examples=[_describe(python, c, right, window) for window in wrong[:_SHOWN]],
    )


def _check_classes(
    model: Model, reference: Reference, c: ProbeAnswers, arithmetic: Arithmetic
) -> tuple[Checks, ScoreTolerances]:
    tolerance = score_tolerances(model, reference, arithmetic)
    trust = stages.class_reliability(model, c, arithmetic)
    right = {
        **stages.check_distances(reference.decisions, c, tolerance),
        **stages.check_score(model, reference, c, tolerance),
        **stages.check_decide(model, reference, c, tolerance, trust, arithmetic),
        **stages.check_accumulate(model, c, replay(model, c, arithmetic), arithmetic),
    }
    return right, tolerance


def _check_values(
    model: Model, quantity: Quantity, reference: Reference, c: ProbeAnswers, arithmetic: Arithmetic
) -> tuple[Checks, ScoreTolerances]:
    moved = following(model, quantity, reference, c.estimate)
    # The stretch is checked with the value, and has no bearing on the residual or the gate.
    moved = moved._replace(decisions=replace(moved.decisions, nearest_index=c.nearest_index))
    tolerance = score_tolerances(model, moved, arithmetic)
    expected = readings.expected(quantity, arithmetic, moved.scores.estimate)
    trust = readings.reliability(expected, c)
    estimates = check_estimates(
        model, quantity, reference, c.estimate, tolerance.distance, arithmetic
    )
    right = {
        "estimate": estimates,
        **readings.check_windows(expected, c),
        **stages.check_score(model, moved, c, tolerance),
        **stages.check_decide(model, moved, c, tolerance, trust, arithmetic),
        **readings.check_drive(model, quantity, c, replay(model, c, arithmetic), arithmetic),
    }
    return right, tolerance


def _describe(python: Decisions, c: ProbeAnswers, right: Checks, window: int) -> str:
    def said(side: Decisions | ProbeAnswers) -> str:
        status, nearest = side.status_code[window], side.nearest_index[window]
        known = 0 <= nearest < len(python.labels)
        text = STATUSES[status] if 0 <= status < len(STATUSES) else f"status {status}"
        if known:
            text += f' "{python.labels[nearest]}" ({side.reliability[window]:.5f})'
        if np.isfinite(python.estimate[window]) and is_familiar(status):
            text += f" {side.value[window]:.7g} ({side.low[window]:.7g} to {side.high[window]:.7g})"
        return text

    differing = ", ".join(name for name, holds in right.items() if not holds[window])
    return f"at {python.time_s[window]:.2f} s ({differing}): Python {said(python)}, C {said(c)}"
