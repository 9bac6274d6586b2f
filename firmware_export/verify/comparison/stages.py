"""For each stage, which of the C's windows are right in each respect.

The reliability and the verdict are held against what Python makes of the C's own distances and
statuses. Those are checked first, and a borderline window then loosens nothing after it.
"""

import numpy as np

from firmware_export.layout.arithmetic import Arithmetic
from firmware_export.verify.comparison.checks import Checks, near, pick
from firmware_export.verify.comparison.evidence import Replay
from firmware_export.verify.comparison.tolerances import (
    ScoreTolerances,
    gate_tolerances,
    is_gated,
    is_steady,
    share,
)
from firmware_export.verify.probe import ProbeAnswers
from firmware_export.verify.side_by_side import Reference
from lvqstream.arrays import Floats
from lvqstream.kernels.deciding.gate import STEADY_SHARE
from lvqstream.kernels.deciding.reliability import NONE
from lvqstream.model import Model
from lvqstream.status import (
    ACCEPTED,
    FAINT,
    FAMILIAR,
    LOUDNESS,
    SHIFTED,
    UNFAMILIAR,
    UNLIKE,
    UNSTEADY,
    is_familiar,
    was_judged,
)
from lvqstream.stream import Decisions

_LOG_DB = 3e-4  # what the C's logarithms of two speeds can move a level by


def check_distances(python: Decisions, c: ProbeAnswers, tolerance: ScoreTolerances) -> Checks:
    distances = np.sqrt(np.nan_to_num(python.distances))
    behind = pick(distances, c.nearest_index) - distances.min(axis=1)
    tied = (python.nearest_index != NONE) & (behind <= 2 * tolerance.distance)
    return {
        "distance": near(np.sqrt(np.abs(c.distances)).T, distances.T, tolerance.distance).all(0),
        "nearest class": (c.nearest_index == python.nearest_index) | tied,
    }


def check_score(
    model: Model, reference: Reference, c: ProbeAnswers, tolerance: ScoreTolerances
) -> Checks:
    python, residuals = reference.decisions, reference.scores.residuals
    judged, same_nearest = was_judged(python.status_code), c.nearest_index == python.nearest_index
    band_db = pick(residuals, c.band)
    furthest = near(np.abs(band_db), np.abs(residuals).max(axis=1), 2 * tolerance.band_db)
    speed_step = 1e-4 * (abs(np.nan_to_num(python.speed)) + abs(model.codebook.basis.high[0]) + 1)
    no_residual = ~(judged & same_nearest)
    return {
        "residual": no_residual | near(c.residual_db, python.residual_db, tolerance.residual_db),
        "furthest band": no_residual | (furthest & near(c.band_db, band_db, tolerance.band_db)),
        "level": ~judged | near(c.level_db, python.level_db, tolerance.level_db),
        "speed": np.isclose(c.speed, python.speed, 0, speed_step, equal_nan=True),
    }


def check_decide(
    model: Model,
    reference: Reference,
    c: ProbeAnswers,
    scored: ScoreTolerances,
    trust: tuple[Floats, Floats],
    arithmetic: Arithmetic,
) -> Checks:
    """`trust` is the reliability that the C should have found, and its tolerance."""
    python, gate = reference.decisions, model.gate
    tolerance = gate_tolerances(gate, python, c, scored.whitened, arithmetic)
    alike = (is_gated(python) == is_gated(c)) & (c.nearest_index == python.nearest_index)
    # In the gate's order, how far each number is over its limit. The C's cause must be one that
    # may be over, after none that must be.
    steady_db = np.where(is_steady(gate, python), STEADY_SHARE * gate.loudness_limit_db, np.inf)
    excesses = {
        FAINT: (model.faintest_db(python.speed) - python.level_db, scored.level_db + _LOG_DB),
        UNSTEADY: (python.loudness_db - steady_db, tolerance.loudness_db),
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

    reliability, slack = trust
    over = reliability - pick(np.tile(model.reject.thresholds, (len(python), 1)), c.nearest_index)
    reliable = np.where(c.status_code == ACCEPTED, over >= -slack, over <= slack)
    if not model.labels:
        reliable = c.status_code == ACCEPTED
    follows = np.where(
        c.cause_code == FAMILIAR, is_familiar(c.status_code) & reliable, c.status_code == UNFAMILIAR
    )
    return {
        "novelty": ~alike | near(c.novelty, python.novelty, tolerance.novelty),
        "recent novelty": (is_gated(python) != is_gated(c))
        | near(c.recent_novelty, python.recent_novelty, tolerance.recent_novelty),
        "loudness": near(c.loudness_db, python.loudness_db, tolerance.loudness_db),
        "cause": possible,
        "reliability": np.where(
            c.nearest_index == NONE, c.reliability == 0, near(c.reliability, reliability, slack)
        ),
        "status": np.where(judged, follows, c.status_code == python.status_code),
        "label": c.label_index == np.where(c.status_code == ACCEPTED, c.nearest_index, NONE),
    }


def class_reliability(
    model: Model, c: ProbeAnswers, arithmetic: Arithmetic
) -> tuple[Floats, Floats]:
    """Python's reliability of the C's distances, and its tolerance."""
    rule, distances = model.reject, np.abs(c.distances)
    slack = np.full(len(distances), share(arithmetic))
    if rule.measure != "probability":  # the C rounds two roots
        second = np.sqrt(np.sort(distances, axis=1)[:, 1])
        step = 1 / arithmetic.scale("distance") if arithmetic.fixed else 3e-7 * second
        slack += 2 * step / (second.clip(min=1e-30) if rule.measure == "rho3" else rule.scale)
    return rule.rank(distances)[1], slack


def check_accumulate(
    model: Model, c: ProbeAnswers, replay: Replay, arithmetic: Arithmetic
) -> Checks:
    rule, verdicts, margins = model.verdict, replay.verdicts, replay.verdicts.margins
    judged, (surely_enough, maybe_enough) = replay.judged, replay.enough_familiar(rule)
    step = arithmetic.fixed / arithmetic.scale("squared")
    largest = np.where(is_familiar(c.status_code), np.ptp(c.distances, axis=1), 0)
    sum_slack = replay.steps * step + margins * (replay.windows_slack + replay.window_step)
    margin_slack = sum_slack / (judged + rule.prior_windows).clip(min=1e-30) + step
    margin_slack += 1e-6 * np.fmax.accumulate(largest)  # of sums that nearly cancel

    leads = c.verdict_nearest != NONE
    thresholds = pick(np.tile(rule.thresholds, (len(margins), 1)), c.verdict_nearest)
    must_give = (margins - thresholds > margin_slack) & surely_enough
    may_give = (margins - thresholds >= -margin_slack) & maybe_enough
    given = c.verdict_index != NONE
    known = leads & (rule.slope > 0)
    probability = np.where(known, rule.probability(np.abs(c.verdict_margin)), 0)
    probability_slack = share(arithmetic) + min(rule.slope * step, 1)
    return {
        "verdict": np.where(given, may_give & (c.verdict_index == c.verdict_nearest), ~must_give),
        "verdict's leader": (c.verdict_nearest == verdicts.leaders) | (margins <= margin_slack),
        "verdict's margin": near(c.verdict_margin, margins, margin_slack),
        "verdict's evidence": near(c.verdict_windows, judged, replay.windows_slack),
        "verdict's probability": near(c.verdict_probability, probability, probability_slack),
        "verdict's reason": np.where(
            given, c.verdict_reason == ACCEPTED, replay.allows_reason(c.verdict_reason)
        ),
    }
