"""The sentences on verdicts and answered windows, which other kinds of model build on."""

from typing import NamedTuple

from lvqstream.study.scores.assessment import Assessment, ClassScores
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


class Findings(NamedTuple):
    """What one kind of model adds to the conclusion, and its words for what all kinds say."""

    drives: list[str]
    windows: str  # without its full stop
    answer: str = "the class"
    never_answers: str = "answer no windows"
    always_declining: str = "declining every window"
    never_named: str = ""  # a sentence on the classes that no drive can reach


def class_findings(scores: Assessment, drive_kind: str, error_bound: list[str]) -> Findings:
    lines = [f"The model gave a verdict on {answered(scores.drives, drive_kind)}.", *error_bound]
    if scores.undecided:
        lines.append(f"Undecided drives: {by_reason(scores.undecided, REASONS)}.")
    return Findings(lines, f"It answered {answered(scores.windows, 'window')}")


def by_reason(counts: dict[str, int], words: dict[str, str]) -> str:
    return ", ".join(f"{count:,} {words[reason]}" for reason, count in counts.items())


def answered(scores: ClassScores, noun: str) -> str:
    """`8 of 10 drives, and none was wrong`."""
    share = f"{scores.accepted:,} of {counted(scores.count, noun)}"
    if not scores.wrong:
        return f"{share}, and none was wrong" if scores.accepted else share
    verb = "was" if scores.wrong == 1 else "were"
    return f"{share}, and {scores.wrong:,} ({scores.wrong / scores.accepted:.1%}) {verb} wrong"
