"""Scores in plain words, for the terminal and the report alike."""

from collections.abc import Sequence

from lvqstream.study.scores.assessment import Assessment, Scores, Slice
from lvqstream.study.scores.conclusion import REASONS
from lvqstream.study.scores.outcomes import Outcomes
from lvqstream.study.scores.reliability import ProbabilityBin
from lvqstream.study.scores.values import ValueAssessment
from lvqstream.text import percent

Table = tuple[list[str], list[list[str]]]  # a header, and rows

FOLD_RANGE = "Each fold answers only at the speeds that its own training data share."
DRIVES_KEY = "Drives are counted as right/wrong/undecided."
GAINS_KEY = (
    "P is the mean gain: 1 for a right answer, less the cost of each reject and error. "
    "I is the share of the possible gain from rejecting that was won."
)
RELIABILITY_KEY = (
    "The probability that was given to the nearest class, and how often that class was right. "
    "The two should agree. Ambiguous cases count too; unfamiliar ones do not."
)
PLAIN_SCORES = {
    "coverage": "Coverage (answered)",
    "accuracy_accepted": "Right when answered",
    "accuracy": "Right if it never declined",
}
GAINS = {
    "p": "P with reject",
    "p_without_reject": "P without reject",
    "improvement": "Improvement I",
}


def left_unscored(scores: Assessment) -> str:
    """A sentence on the windows that the scores leave out; empty if there are none."""
    judged = ("accepted", "ambiguous", "unfamiliar")
    parts = [
        f"{n:,} {status}" for status, n in scores.statuses.items() if n and status not in judged
    ]
    if not parts:
        return ""
    return f"Windows that could not be judged and are not scored: {', '.join(parts)}."


def score_table(scores: Assessment, names: dict[str, str]) -> Table:
    """`names` is `PLAIN_SCORES` or `GAINS`."""
    rows = [
        [title, _with_interval(scores.windows, name), _with_interval(scores.drives, name)]
        for name, title in names.items()
    ]
    return ["", "per window", "per drive"], rows


def reliability_bins(scores: Assessment) -> dict[str, list[ProbabilityBin]]:
    """The diagrams that there is anything to show in."""
    both = {"windows": scores.window_reliability, "drives": scores.drive_reliability}
    return {name: bins for name, bins in both.items() if bins}


def undecided_table(outcomes: Outcomes, *, measured: bool = False) -> Table:
    """A row per undecided drive, those that were merely unclear last.

    With `measured`, a row has the drive's measured value in place of its class.
    """
    drives = [
        (recording, verdict)
        for recording, verdict in zip(outcomes.recordings, outcomes.summaries, strict=True)
        if verdict.reason
    ]
    drives.sort(key=lambda pair: -list(REASONS).index(pair[1].reason or ""))
    rows = [
        [each.title, f"{each.value:g}" if measured else each.label, verdict.why or ""]
        for each, verdict in drives
    ]
    return ["recording", "measured" if measured else "class", "why"], rows


def interval_note(scores: Assessment | ValueAssessment) -> str:
    if scores.windows.intervals or scores.drives.intervals:
        return "In brackets: 95% intervals from resampling whole groups."
    return "No intervals: there are too few groups, or they all scored alike."


def _with_interval(scores: Scores, name: str) -> str:
    value, gain = getattr(scores, name), name.startswith("p")
    if value is None:
        return "–"
    text = f"{value:.2f}" if gain else percent(value)
    if name not in scores.intervals:
        return text
    low, high = (format(end, ".2f" if gain else ".0%") for end in scores.intervals[name])
    return f"{text} ({low} to {high})"


def confusion_table(labels: Sequence[str], confusion: list[list[int]], declined: str) -> Table:
    rows = [[label, *map(str, row)] for label, row in zip(labels, confusion, strict=True)]
    return ["true \\ answered", *labels, declined], rows


def slice_table(title: str, slices: Sequence[Slice]) -> Table:
    header = [title, "windows", "accuracy", "coverage", "if accepted", "P"]
    rows = []
    for part in slices:
        scores, drives = part.windows, part.drives
        shares = map(percent, (scores.accuracy, scores.coverage, scores.accuracy_accepted))
        rows.append(
            [part.value or "(blank)", str(scores.count), *shares, _with_interval(scores, "p")]
        )
        if drives:
            right, undecided = drives.accepted - drives.wrong, drives.count - drives.accepted
            rows[-1].append(f"{right}/{drives.wrong}/{undecided}")
    if slices and slices[0].drives:
        header.append("drives")
    return header, rows
