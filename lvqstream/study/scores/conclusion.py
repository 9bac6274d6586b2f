"""The sentences that sum up a model's scores."""

import math

from lvqstream.model import Model
from lvqstream.model.rules import NEVER, REJECT_ALL
from lvqstream.model.training import CONFOUNDED, NOT_VALIDATED
from lvqstream.stream.declines import never_answers
from lvqstream.study.scores.assessment import Assessment
from lvqstream.study.scores.class_conclusion import Findings, class_findings
from lvqstream.study.scores.value_conclusion import value_findings


def conclusion(
    model: Model, scores: Assessment, *, held_out: bool, unseen_groups: bool
) -> list[str]:
    """What an engineer may claim, most important first."""
    drive_kind = f"{'held-out' if held_out else 'training'} {'simulated ' * scores.simulated}drive"
    validated = held_out and unseen_groups and not model.training.confounded
    error_bound = []
    if validated and scores.wrong_verdicts_at_most is not None:
        error_bound.append(
            f"On new groups like these, expect at most "
            f"{math.ceil(100 * scores.wrong_verdicts_at_most)}% of "
            "verdicts to be wrong (95% confidence)."
        )
    if scores.values is None:
        findings = class_findings(scores, drive_kind, error_bound)
    else:
        findings = value_findings(model, scores, drive_kind, error_bound, validated=validated)
    lines = [*findings.drives, _window_line(scores, findings.windows)]
    if not held_out:
        lines.append("The model was trained on this audio or its groups, so these scores flatter.")
    elif not unseen_groups:
        lines.append(f"It is {NOT_VALIDATED}: on other tyres or machines it may do far worse.")
    elif model.training.confounded:
        what = CONFOUNDED.replace("the class", findings.answer)
        lines.append(f"It is {what} (see the warning), so these scores may flatter.")
    if scores.labels:
        lines += _threshold_lines(model, scores, findings)
    if scores.simulated:
        lines.append("The data is simulated, so these figures say nothing about real tyres.")
    return lines


def _window_line(scores: Assessment, answered: str) -> str:
    if not scores.windows.count:
        return "No window had a usable signal at a speed that the model answers at."
    unjudged = sum(scores.statuses.values()) - scores.windows.count
    others = f" Another {unjudged:,} had a speed or a signal that it cannot judge."
    return f"{answered}.{others if unjudged else ''}"


def _threshold_lines(model: Model, scores: Assessment, findings: Findings) -> list[str]:
    drives, windows, lines = scores.drives, scores.windows, []
    no_verdicts = (model.verdict.thresholds >= NEVER).all()
    if (model.reject.thresholds >= REJECT_ALL).all():
        what = findings.never_answers + " and give no verdicts" * bool(no_verdicts)
        lines.append(f"It will {what}: {never_answers(model, 'answers')}.")
    elif no_verdicts:
        lines.append(f"It will give no verdicts: {never_answers(model, 'verdicts')}.")
    elif findings.never_named:
        lines.append(findings.never_named)
    if model.max_wrong is not None:
        shares = {"verdicts": drives, "answered windows": windows}
        if over := [name for name, s in shares.items() if s.wrong > model.max_wrong * s.accepted]:
            lines.append(
                f"More of the {' and '.join(over)} were wrong than the "
                f"{100 * model.max_wrong:g}% that the thresholds were set for."
            )
    elif windows.p is not None and windows.p < -model.costs.reject - 0.005:
        lines.append(f"At these costs, {findings.always_declining} would have scored better.")
    return lines
