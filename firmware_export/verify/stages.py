"""For each stage, which of the C's windows are right in each respect.

The reliability and the verdict are held against what Python makes of the C's own distances and
statuses. Those are checked first, and a borderline window then loosens nothing after it.
"""

from typing import NamedTuple

import numpy as np

from firmware_export import tables
from firmware_export.arithmetic import Arithmetic
from firmware_export.verify.probe import Answers
from firmware_export.verify.side_by_side import Reference
from firmware_export.verify.tolerances import ScoreTolerances, gate_tolerances, is_gated, share
from lvqstream.arrays import Bools, Floats, Ints, join
from lvqstream.kernels.accumulate import Verdicts
from lvqstream.kernels.reliability import NONE
from lvqstream.model import Model
from lvqstream.status import (
    ACCEPTED,
    AMBIGUOUS,
    FAINT,
    FAMILIAR,
    LOUDNESS,
    SHIFTED,
    STATUSES,
    UNFAMILIAR,
    UNLIKE,
    is_familiar,
    was_judged,
)
from lvqstream.stream.accumulate import AccumulateStage

Checks = dict[str, Bools]


def _near(a: Floats, b: Floats | float, tolerance: Floats | float) -> Bools:
    return np.abs(a - b) <= tolerance


def _pick(table: Floats, columns: Ints) -> Floats:
    """Each row's entry in `columns`, or NaN where there is no such column."""
    exists = (columns >= 0) & (columns < table.shape[1])
    return np.where(exists, table[np.arange(len(table)), columns * exists], np.nan)


def check_score(
    model: Model, reference: Reference, c: Answers, tolerance: ScoreTolerances
) -> Checks:
    python, residuals = reference.decisions, reference.scores.residuals
    distances, judged = np.sqrt(np.nan_to_num(python.distances)), was_judged(python.status_code)
    same_nearest = c.nearest_index == python.nearest_index
    behind = _pick(distances, c.nearest_index) - distances.min(axis=1)
    tied = (python.nearest_index != NONE) & (behind <= 2 * tolerance.distance)
    band_db = _pick(residuals, c.band)
    furthest = _near(np.abs(band_db), np.abs(residuals).max(axis=1), 2 * tolerance.band_db)
    speed_step = 1e-4 * (abs(np.nan_to_num(python.speed)) + abs(model.codebook.basis.high[0]) + 1)
    no_residual = ~(judged & same_nearest)
    return {
        "distance": _near(np.sqrt(np.abs(c.distances)).T, distances.T, tolerance.distance).all(0),
        "nearest class": same_nearest | tied,
        "residual": no_residual | _near(c.residual_db, python.residual_db, tolerance.residual_db),
        "furthest band": no_residual | (furthest & _near(c.band_db, band_db, tolerance.band_db)),
        "level": ~judged | _near(c.level_db, python.level_db, tolerance.level_db),
        "speed": np.isclose(c.speed, python.speed, 0, speed_step, equal_nan=True),
    }


def check_decide(
    model: Model, reference: Reference, c: Answers, scored: ScoreTolerances, arithmetic: Arithmetic
) -> Checks:
    python, gate = reference.decisions, model.gate
    tolerance = gate_tolerances(gate, python, c, scored.whitened, arithmetic)
    alike = (is_gated(python) == is_gated(c)) & (c.nearest_index == python.nearest_index)
    # In the gate's order, how far each number is over its limit. The C's cause must be one that
    # may be over, after none that must be.
    excesses = {
        FAINT: (gate.faintest_db - python.level_db, scored.level_db),
        UNLIKE: (python.novelty - gate.window_limit, tolerance.novelty),
        SHIFTED: (python.recent_novelty - gate.recent_limit, tolerance.recent_novelty),
        LOUDNESS: (python.loudness_db - gate.loudness_limit_db, tolerance.loudness_db),
    }
    judged = was_judged(python.status_code)
    possible, passable = ~judged & (c.cause_code == FAMILIAR), judged.copy()
    for cause, (excess, slack) in excesses.items():
        slack = slack if cause == FAINT else np.where(alike, slack, np.inf)
        possible |= passable & (c.cause_code == cause) & (excess >= -slack)
        passable &= excess <= slack
    possible |= passable & (c.cause_code == FAMILIAR)

    reliability, slack = _reliability(model, c, arithmetic)
    over = reliability - _pick(np.tile(model.reject.thresholds, (len(python), 1)), c.nearest_index)
    reliable = np.where(c.status_code == ACCEPTED, over >= -slack, over <= slack)
    follows = np.where(
        c.cause_code == FAMILIAR, is_familiar(c.status_code) & reliable, c.status_code == UNFAMILIAR
    )
    return {
        "novelty": ~alike | _near(c.novelty, python.novelty, tolerance.novelty),
        "recent novelty": (is_gated(python) != is_gated(c))
        | _near(c.recent_novelty, python.recent_novelty, tolerance.recent_novelty),
        "loudness": _near(c.loudness_db, python.loudness_db, tolerance.loudness_db),
        "cause": possible,
        "reliability": (c.nearest_index == NONE) | _near(c.reliability, reliability, slack),
        "status": np.where(judged, follows, c.status_code == python.status_code),
        "label": c.label_index == np.where(c.status_code == ACCEPTED, c.nearest_index, NONE),
    }


def _reliability(model: Model, c: Answers, arithmetic: Arithmetic) -> tuple[Floats, Floats]:
    """Python's reliability of the C's distances, and its tolerance."""
    rule, distances = model.reject, np.abs(c.distances)
    slack = np.full(len(distances), share(arithmetic))
    if rule.measure != "probability":  # the C rounds two roots
        second = np.sqrt(np.sort(distances, axis=1)[:, 1])
        step = 1 / arithmetic.scale("distance") if arithmetic.fixed else 3e-7 * second
        slack += 2 * step / (second.clip(min=1e-30) if rule.measure == "rho3" else rule.scale)
    return rule.rank(distances)[1], slack


class _Replay(NamedTuple):
    """Python's evidence after each of the C's windows."""

    verdicts: Verdicts
    driven: Floats  # a column per status, with the accepted among the ambiguous
    reasons: Ints


def check_accumulate(model: Model, c: Answers, arithmetic: Arithmetic) -> Checks:
    if not len(c.status_code):
        return {}
    rule, (verdicts, driven, reasons) = model.verdict, _replay(model, c, arithmetic)
    margins, familiar = verdicts.margins, driven[:, AMBIGUOUS]
    judged = familiar + driven[:, UNFAMILIAR]

    # In fixed point each window may cost each sum a step or two, until that fades.
    steps = 2 * np.arange(1, len(margins) + 1).clip(max=tables.memory_windows(model))
    step = {
        kind: arithmetic.fixed / arithmetic.scale(kind)
        for kind in ("fraction", "windows", "squared")
    }
    count_slack = share(arithmetic) * driven + (steps * step["fraction"] + 1e-30)[:, None]
    judged_slack = count_slack[:, AMBIGUOUS] + count_slack[:, UNFAMILIAR]
    windows_slack = judged_slack + step["windows"]
    largest = np.where(is_familiar(c.status_code), np.ptp(c.distances, axis=1), 0)
    sum_slack = steps * step["squared"] + margins * (windows_slack + step["windows"])
    margin_slack = sum_slack / (judged + rule.prior_windows).clip(min=1e-30) + step["squared"]
    margin_slack += 1e-6 * np.fmax.accumulate(largest)  # of sums that nearly cancel

    leads = c.verdict_nearest != NONE
    thresholds = _pick(np.tile(rule.thresholds, (len(margins), 1)), c.verdict_nearest)
    over, surplus = margins - thresholds, familiar - rule.familiar_share * judged
    must_give = (over > margin_slack) & ((surplus > judged_slack) | (rule.familiar_share == 0))
    may_give = (over >= -margin_slack) & (surplus >= -judged_slack)
    given = c.verdict_index != NONE
    commonest = driven.max(axis=1) - _pick(driven + 2 * count_slack, c.verdict_reason) <= 0
    known = leads & (rule.slope > 0)
    probability = np.where(known, rule.probability(np.abs(c.verdict_margin)), 0)
    probability_slack = share(arithmetic) + min(rule.slope * step["squared"], 1)
    return {
        "verdict": np.where(given, may_give & (c.verdict_index == c.verdict_nearest), ~must_give),
        "verdict's leader": (c.verdict_nearest == verdicts.leaders) | (margins <= margin_slack),
        "verdict's margin": _near(c.verdict_margin, margins, margin_slack),
        "verdict's evidence": _near(c.verdict_windows, judged, windows_slack),
        "verdict's probability": _near(c.verdict_probability, probability, probability_slack),
        "verdict's reason": np.where(
            given,
            c.verdict_reason == ACCEPTED,
            (c.verdict_reason == reasons) | (commonest & driven.any(axis=1)),
        ),
    }


def _replay(model: Model, c: Answers, arithmetic: Arithmetic) -> _Replay:
    min_speed = None if model.min_speed is None else arithmetic.held_speed(model.min_speed)
    stage = AccumulateStage(model.verdict, min_speed)
    statuses = c.status_code.clip(0, len(STATUSES) - 1).astype(np.uint8)
    distances, speeds = np.ascontiguousarray(c.distances), np.ascontiguousarray(c.speed)
    verdicts, driven, reasons = [], [], []
    for i in range(len(statuses)):
        row = slice(i, i + 1)
        verdicts.append(stage.push(distances[row], statuses[row], speeds[row]).verdicts)
        driven.append(stage.driven)
        reason = stage.verdict(model.labels, model.window_s).reason
        reasons.append(STATUSES.index(reason) if reason else NONE)
    counts = np.array(driven)
    counts[:, AMBIGUOUS] += counts[:, ACCEPTED]
    counts[:, ACCEPTED] = 0
    return _Replay(join(verdicts), counts, np.array(reasons))
