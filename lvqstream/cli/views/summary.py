"""Scores on the terminal."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from lvqstream.cli.console import console, plain, print_table, say

if TYPE_CHECKING:
    from lvqstream.model import Model
    from lvqstream.study.scores.assessment import Assessment
    from lvqstream.study.training import Trained

_MOST_NOTES = 10
_MOST_CLASSES_IN_CONFUSION = 12


def print_lines(*lines: str, style: str = "") -> None:
    """A paragraph per line, then a blank line."""
    out = console()
    for line in filter(None, lines):
        out.print(plain(line), style=style, soft_wrap=not out.is_terminal)
    out.print()


def say_notes(notes: Iterable[str]) -> None:
    notes = list(dict.fromkeys(notes))
    for note in notes[:_MOST_NOTES]:
        say(note)
    if len(notes) > _MOST_NOTES:
        say(f"... and {len(notes) - _MOST_NOTES} more notes like these")


def print_model(model: "Model") -> None:
    from lvqstream.report.wording import model_facts

    print_table(["", ""], model_facts(model), text=2)


def print_scores(scores: "Assessment", title: str, note: str = "") -> None:
    from lvqstream.report import wording

    print_table(*wording.score_table(scores), title=title)
    print_lines(wording.interval_note(scores), wording.left_unscored(scores), note, style="dim")
    print_confusion(scores, scores.window_confusion, "window", "rejected")


def print_confusion(scores: "Assessment", counts: list[list[int]], per: str, declined: str) -> None:
    from lvqstream.report.wording import confusion_table

    if len(scores.labels) <= _MOST_CLASSES_IN_CONFUSION:
        print_table(*confusion_table(scores.labels, counts, declined), title=f"Confusion per {per}")


def print_warnings(model: "Model") -> None:
    if model.training.warnings:
        print_lines(*(f"Warning: {each}" for each in model.training.warnings), style="yellow")


def print_trained(trained: "Trained") -> None:
    from lvqstream.report import wording
    from lvqstream.text import percent

    model, scores = trained.model, trained.held_out
    say_notes(trained.notes)
    print_model(model)
    some_unscored = trained.baselines and scores.drives.count < scores.recordings
    print_scores(scores, "Held-out scores", wording.FOLD_RANGE if some_unscored else "")
    if trained.baselines:
        rows = [(name, percent(score)) for name, score in trained.baselines.items()]
        title = "Baselines on the same folds (all speeds, no reject)"
        print_table(["", "balanced accuracy per window"], rows, title=title)
    print_warnings(model)
    print_lines(*trained.conclusion(), style="bold")
