"""Groups whose held-out windows contradict their label."""

from collections import defaultdict

import numpy as np

from lvqstream.status import was_judged
from lvqstream.study.corpus.folds import group_key
from lvqstream.study.scores.outcomes import Outcomes
from lvqstream.text import quoted, some

CHECK_LABELS = "Check these labels"
_FEWEST_WINDOWS = 4
_CONTRADICTING = 0.88  # of a group's windows, nearest to other classes
_MOST_SUSPECTS = 0.2  # of the groups; if more are contradicted, the model is at fault, not a label


def contradicted_labels(outcomes: Outcomes) -> list[str]:
    """A warning that names them, the clearest case first."""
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
                f"{first.group or first.name} is labelled {quoted(labels[truth])} but sounds "
                f"{quoted(labels[other])} in {counts[other]} of {counts.sum()} windows"
            )
            suspects.append((-share, words))
    if not suspects or len(suspects) > max(1, _MOST_SUSPECTS * counted):
        return []
    return [
        f"{CHECK_LABELS}: {some([words for _, words in sorted(suspects)])}. A wrong label "
        "costs answers on every drive; a right one marks a group that is unlike its class."
    ]
