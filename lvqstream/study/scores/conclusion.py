"""The sentences that sum up a model's scores."""

import math

from lvqstream.model import Model
from lvqstream.model.rules import NEVER, REJECT_ALL
from lvqstream.model.training import CONFOUNDED, NOT_VALIDATED
from lvqstream.stream.declines import never_answers
from lvqstream.study.scores.assessment import Assessment, Scores
from lvqstream.text import counted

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
    drives, windows = scores.drives, scores.windows
    kind = ("held-out " if held_out else "training ") + ("simulated " if scores.simulated else "")
    lines = [
        f"The model gave a verdict on {drives.accepted:,} of "
        f"{counted(drives.count, kind + 'drive')}{_wrong(drives)}."
    ]
    if scores.undecided:
        reasons = (f"{count:,} {REASONS[reason]}" for reason, count in scores.undecided.items())
        lines.append(f"Undecided drives: {', '.join(reasons)}.")
    if windows.count:
        unjudged = sum(scores.statuses.values()) - windows.count
        others = f" Another {unjudged:,} had a speed or a signal that it cannot judge."
        lines.append(
            f"It answered {windows.accepted:,} of {counted(windows.count, 'window')}"
            f"{_wrong(windows)}.{others if unjudged else ''}"
        )
    else:
        lines.append("No window had a usable signal at a speed that the model answers at.")
    if not held_out:
        lines.append("The model was trained on this audio or its groups, so these scores flatter.")
    elif not unseen_groups:
        lines.append(f"It is {NOT_VALIDATED}: on other tyres or machines it may do far worse.")
    elif model.training.confounded:
        lines.append(f"It is {CONFOUNDED} (see the warning), so these scores may flatter.")
    elif scores.wrong_verdicts_at_most is not None:
        limit = math.ceil(100 * scores.wrong_verdicts_at_most)
        lines.insert(
            1,
            f"On new groups like these, expect at most {limit}% of "
            "verdicts to be wrong (95% confidence).",
        )
    no_verdicts = (model.verdict.thresholds >= NEVER).all()
    if (model.reject.thresholds >= REJECT_ALL).all():
        what = "answer no windows" + " and give no verdicts" * bool(no_verdicts)
        lines.append(f"It will {what}: {never_answers(model, 'answers')}.")
    elif no_verdicts:
        lines.append(f"It will give no verdicts: {never_answers(model, 'verdicts')}.")
    if model.max_wrong is not None:
        shares = {"verdicts": drives, "answered windows": windows}
        if over := [name for name, s in shares.items() if s.wrong > model.max_wrong * s.accepted]:
            lines.append(
                f"More of the {' and '.join(over)} were wrong than the "
                f"{100 * model.max_wrong:g}% that the thresholds were set for."
            )
    elif windows.p is not None and windows.p < -model.costs.reject - 0.005:
        lines.append("At these costs, declining every window would have scored better.")
    if scores.simulated:
        lines.append("The data is simulated, so these figures say nothing about real tyres.")
    return lines


def _wrong(scores: Scores) -> str:
    if not scores.accepted:
        return ""
    if not scores.wrong:
        return ", and none was wrong"
    verb = "was" if scores.wrong == 1 else "were"
    return f", and {scores.wrong:,} ({scores.wrong / scores.accepted:.1%}) {verb} wrong"
