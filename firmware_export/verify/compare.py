"""Telling a real mismatch from a window that lies within rounding of a threshold.

Each stage's numbers must match within a tolerance. A decision may then differ only where Python's
own number lies within that tolerance of the threshold between the two answers.
"""

from typing import NamedTuple

import numpy as np

from firmware_export.arithmetic import choose_arithmetic
from firmware_export.verify.probe import Answers
from firmware_export.verify.side_by_side import Reference
from firmware_export.verify.stages import check_accumulate, check_decide, check_score
from firmware_export.verify.tolerances import score_tolerances
from lvqstream.arrays import Bools
from lvqstream.model import Model
from lvqstream.status import STATUSES, was_judged
from lvqstream.stream import Decisions

_SHOWN = 5


class Comparison(NamedTuple):
    windows: int
    tested: int  # went through the whole classifier, with a tolerance narrow enough to test it
    agreeing: int  # same status, cause, label, nearest class and verdict
    mismatching: int
    examples: list[str]  # the first mismatches


def compare(model: Model, reference: Reference, c: Answers, *, fixed: bool) -> Comparison:
    python = reference.decisions
    windows = len(python)
    if len(c.status_code) != windows:
        made = f"the C made {len(c.status_code)} windows and Python {windows}"
        return Comparison(windows, 0, 0, max(windows, 1), [made])

    arithmetic = choose_arithmetic(model, fixed=fixed)
    tolerance = score_tolerances(model, reference, arithmetic)
    right = {
        **check_score(model, reference, c, tolerance),
        **check_decide(model, reference, c, tolerance, arithmetic),
        **check_accumulate(model, c, arithmetic),
    }
    same = [
        getattr(c, name) == getattr(python, name)
        for name in ("status_code", "cause_code", "nearest_index", "verdict_index")
    ]
    wrong = np.flatnonzero(~np.all(list(right.values()), axis=0))
    return Comparison(
        windows,
        tested=int(np.sum(was_judged(python.status_code) & np.isfinite(tolerance.distance))),
        agreeing=int(np.sum(np.all(same, axis=0) & right["label"])),
        mismatching=len(wrong),
        examples=[_describe(python, c, right, window) for window in wrong[:_SHOWN]],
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
