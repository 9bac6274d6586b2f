"""The sentences that sum up a model's scores."""

import math

import numpy as np

from lvqstream.model import Model
from lvqstream.model.rules import NEVER, REJECT_ALL
from lvqstream.model.training import CONFOUNDED, NOT_VALIDATED
from lvqstream.stream.declines import never_answers
from lvqstream.study.scores.assessment import Assessment, Scores
from lvqstream.study.scores.value_conclusion import amount, limit_lines, trained_range, value_lines
from lvqstream.study.scores.values import ValueAssessment
from lvqstream.text import counted, listed

# What an undecided drive mostly was, by its reason.
REASONS = {
    "ambiguous": "not clear enough",
    "unfamiliar": "unfamiliar",
    "speed_out_of_range": "outside the model's speeds",
    "no_speed": "without a speed",
    "clipped": "clipped",
    "silent": "silent",
    "dropout": "with lost audio",
}


def conclusion(
    model: Model, scores: Assessment, *, held_out: bool, unseen_groups: bool
) -> list[str]:
    """What an engineer may claim, most important first."""
    kind = ("held-out " if held_out else "training ") + ("simulated " if scores.simulated else "")
    caveat = _caveat(model, held_out=held_out, unseen_groups=unseen_groups)
    promise = []
    if not caveat and scores.wrong_verdicts_at_most is not None:
        promise.append(
            f"On new groups like these, expect at most "
            f"{math.ceil(100 * scores.wrong_verdicts_at_most)}% of "
            "verdicts to be wrong (95% confidence)."
        )
    if scores.values is None:
        lines = _class_lines(scores, kind + "drive", promise)
    else:
        lines = _value_lines(scores, scores.values, kind + "drive", promise, validated=not caveat)
    lines += caveat
    if scores.labels:
        lines += _threshold_lines(model, scores)
    if scores.simulated:
        lines.append("The data is simulated, so these figures say nothing about real tyres.")
    return lines


def _caveat(model: Model, *, held_out: bool, unseen_groups: bool) -> list[str]:
    if not held_out:
        return ["The model was trained on this audio or its groups, so these scores flatter."]
    if not unseen_groups:
        return [f"It is {NOT_VALIDATED}: on other tyres or machines it may do far worse."]
    if model.training.confounded:
        what = CONFOUNDED.replace("the class", "the value") if model.quantity else CONFOUNDED
        return [f"It is {what} (see the warning), so these scores may flatter."]
    return []


def _class_lines(scores: Assessment, drive_kind: str, promise: list[str]) -> list[str]:
    drives, windows = scores.drives, scores.windows
    lines = [
        f"The model gave a verdict on {drives.accepted:,} of "
        f"{counted(drives.count, drive_kind)}{_wrong(drives)}.",
        *promise,
    ]
    if scores.undecided:
        lines.append(f"Undecided drives: {_reasons(scores.undecided, REASONS)}.")
    answered = f"It answered {windows.accepted:,} of {counted(windows.count, 'window')}"
    return [*lines, _window_line(scores, answered + _wrong(windows))]


def _value_lines(
    scores: Assessment,
    values: ValueAssessment,
    drive_kind: str,
    promise: list[str],
    *,
    validated: bool,
) -> list[str]:
    lines, drives, windows = value_lines(values, drive_kind), scores.drives, values.windows
    lines += limit_lines(values, validated=validated)
    if scores.labels and values.drives.with_value:
        named = f"{drives.accepted:,} of {counted(drives.count, 'drive')}{_wrong(drives)}"
        lines.append(" ".join([f"It named a class between the limits for {named}.", *promise]))
    if values.without_value:
        reasons = _reasons(values.without_value, REASONS | {"ambiguous": "heard too briefly"})
        lines.append(f"Drives without a value: {reasons}.")
    if values.beyond_range:
        lines.append(
            f"{counted(values.beyond_range, 'drive')} lay outside the trained range, "
            f"{trained_range(values)}; values stop at its ends."
        )
    gave = f"It gave a value for {windows.with_value:,} of {counted(windows.count, 'window')}"
    if windows.mean_error is not None:
        gave += f", with a mean error of {amount(windows.mean_error, values)}"
    return [*lines, _window_line(scores, gave)]


def _reasons(counts: dict[str, int], words: dict[str, str]) -> str:
    return ", ".join(f"{count:,} {words[reason]}" for reason, count in counts.items())


def _window_line(scores: Assessment, answered: str) -> str:
    if not scores.windows.count:
        return "No window had a usable signal at a speed that the model answers at."
    unjudged = sum(scores.statuses.values()) - scores.windows.count
    others = f" Another {unjudged:,} had a speed or a signal that it cannot judge."
    return f"{answered}.{others if unjudged else ''}"


def _threshold_lines(model: Model, scores: Assessment) -> list[str]:
    drives, windows, lines = scores.drives, scores.windows, []
    no_verdicts = (model.verdict.thresholds >= NEVER).all()
    if (model.reject.thresholds >= REJECT_ALL).all():
        what = "name no class for a window" if model.quantity else "answer no windows"
        what += " and give no verdicts" * bool(no_verdicts)
        lines.append(f"It will {what}: {never_answers(model, 'answers')}.")
    elif no_verdicts:
        lines.append(f"It will give no verdicts: {never_answers(model, 'verdicts')}.")
    elif narrow := _too_narrow(model):
        lines.append(
            f"It will never name {listed(narrow)}: its intervals are too wide for limits that "
            "close. Read the interval, or give one limit."
        )
    if model.max_wrong is not None:
        shares = {"verdicts": drives, "answered windows": windows}
        if over := [name for name, s in shares.items() if s.wrong > model.max_wrong * s.accepted]:
            lines.append(
                f"More of the {' and '.join(over)} were wrong than the "
                f"{100 * model.max_wrong:g}% that the thresholds were set for."
            )
    elif windows.p is not None and windows.p < -model.costs.reject - 0.005:
        what = "naming no class for a window" if model.quantity else "declining every window"
        lines.append(f"At these costs, {what} would have scored better.")
    return lines


def _too_narrow(model: Model) -> list[str]:
    """The stretches between two limits that no drive can make likely enough."""
    quantity = model.quantity
    if quantity is None or not quantity.drive.slope:
        return []
    middles = (quantity.limits[:-1] + quantity.limits[1:]) / 2
    estimates = (middles - quantity.drive.offset) / quantity.drive.slope
    best = quantity.read(estimates, np.inf)[1].diagonal(1)
    needed = model.verdict.probability(model.verdict.thresholds[1:-1])
    return [name for name, no in zip(model.labels[1:-1], best < needed, strict=True) if no]


def _wrong(scores: Scores) -> str:
    if not scores.accepted:
        return ""
    if not scores.wrong:
        return ", and none was wrong"
    verb = "was" if scores.wrong == 1 else "were"
    return f", and {scores.wrong:,} ({scores.wrong / scores.accepted:.1%}) {verb} wrong"
