"""Groups whose held-out windows contradict their label or value."""

from collections import defaultdict

import numpy as np

from lvqstream.model import Model, Quantity
from lvqstream.status import was_judged
from lvqstream.study.corpus.groups import group_key
from lvqstream.study.scores.outcomes import Outcomes
from lvqstream.text import quoted, some

CHECK_LABELS, CHECK_VALUES = "Check these labels", "Check these values"
_HALF_WIDTHS = 2.5  # of its interval, by which a held-out drive must miss its value
_FAR_OUT = 1.5  # times the range of the middle 80% of values, beyond it
_FEWEST_WINDOWS = 4
_CONTRADICTING = 0.88  # of a group's windows, nearest to other classes
_MOST_SUSPECTS = 0.2  # of the groups; if more are contradicted, the model is at fault, not a label


def contradicted_labels(model: Model, outcomes: Outcomes) -> list[str]:
    """A warning that names them, the clearest case first."""
    if model.quantity is not None:
        return _contradicted_values(model.quantity, outcomes)
    windows, labels = outcomes.windows, outcomes.labels
    judged = was_judged(windows.status_code)
    votes = np.zeros((len(outcomes.recordings), len(labels)), int)
    np.add.at(votes, (outcomes.drive[judged], windows.nearest_index[judged]), 1)
    members = defaultdict(list)
    for index, recording in enumerate(outcomes.recordings):
        members[group_key(recording), int(outcomes.truths[index])].append(index)

    suspects, counted = [], 0
    for (_, truth), own in members.items():
        counts = votes[own].sum(axis=0)
        if counts.sum() < _FEWEST_WINDOWS:
            continue
        counted += 1
        if (share := 1 - counts[truth] / counts.sum()) >= _CONTRADICTING:
            first, other = outcomes.recordings[own[0]], int(counts.argmax())
            words = (
                f"{first.group or first.title} is labelled {quoted(labels[truth])} but sounds "
                f"{quoted(labels[other])} in {counts[other]} of {counts.sum()} windows"
            )
            suspects.append((-share, words))
    if not suspects or len(suspects) > max(1, _MOST_SUSPECTS * counted):
        return []
    return [
        f"{CHECK_LABELS}: {some([words for _, words in sorted(suspects)])}. A wrong label "
        "costs answers on every drive; a right one marks a group that is unlike its class."
    ]


def _contradicted_values(quantity: Quantity, outcomes: Outcomes) -> list[str]:
    """A mistyped value widens every interval, so it is also sought among the values alone."""
    values = np.array([recording.value for recording in outcomes.recordings], float)
    low, high = np.quantile(values, [0.1, 0.9], method="nearest")
    suspects = []
    for recording, verdict, given in zip(
        outcomes.recordings, outcomes.summaries, values, strict=True
    ):
        if 0 < _FAR_OUT * (high - low) < max(low - given, given - high):
            words = f"{recording.title} is given as {given:g}, where most are {low:g} to {high:g}"
            suspects.append((-np.inf, words))
            continue
        if verdict.value is None:
            continue
        widths = abs(verdict.value - given) / quantity.half_widths(verdict.value)
        if widths > _HALF_WIDTHS:
            words = f"{recording.title} is given as {given:g} but sounds like {verdict.value:.3g}"
            suspects.append((-widths, words))
    return [f"{CHECK_VALUES}: {some([words for _, words in sorted(suspects)])}."] * bool(suspects)
