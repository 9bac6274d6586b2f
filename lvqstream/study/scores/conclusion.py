"""The sentences that sum up a model's scores."""

import math

from lvqstream.model import Model
from lvqstream.model.rules import NEVER
from lvqstream.model.training import CONFOUNDED, NOT_VALIDATED
from lvqstream.study.scores.assessment import Assessment, Scores
from lvqstream.text import counted


def conclusion(
    model: Model, scores: Assessment, *, held_out: bool, unseen_groups: bool
) -> list[str]:
    """What an engineer may claim, most important first."""
    drives, windows = scores.drives, scores.windows
    kind = ("held-out " if held_out else "training ") + ("simulated " if scores.simulated else "")
    if not windows.count:
        lines = ["No window had a usable signal at a speed that the model answers at."]
    else:
        lines = [
            f"The model gave a verdict on {drives.accepted:,} of "
            f"{counted(drives.count, kind + 'drive')}{_wrong(drives)}.",
            f"It answered {windows.accepted:,} of {counted(windows.count, 'window')}"
            f"{_wrong(windows)}.",
        ]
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
    if (model.verdict.thresholds >= NEVER).all():
        lines.append("It will leave every drive undecided: too few held-out groups came out right.")
    if windows.p is not None and windows.p < -model.costs.reject - 0.005:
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
