"""Scores on the terminal."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from lvqstream.cli.console import console, plain, print_table, say

if TYPE_CHECKING:
    from lvqstream.model import Model
    from lvqstream.study.scores.assessment import Assessment
    from lvqstream.study.scores.values import ValueAssessment
    from lvqstream.study.training import Trained

MOST_SLICES = 30
_MOST_NOTES = 10
_BAR_CELLS = 30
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
    from lvqstream.report.facts import model_facts

    print_table(["", ""], model_facts(model), text=2)


def print_scores(scores: "Assessment", title: str, note: str = "") -> None:
    """Plain figures, the reliability diagram and the confusions, and then P and I.

    A value model's errors come first, and without limits they are all.
    """
    from lvqstream.report import wording

    notes = wording.left_unscored(scores), note
    if scores.values:
        print_values(scores.values, title, *notes)
        title, notes = "The classes between the limits", ("", "")
    if not scores.labels:
        return
    print_table(*wording.score_table(scores, wording.PLAIN_SCORES), title=title)
    print_lines(wording.interval_note(scores), *notes, style="dim")
    print_reliability(scores)
    _print_confusion(scores, scores.drive_confusion, "drive", "undecided")
    _print_confusion(scores, scores.window_confusion, "window", "rejected")
    print_table(*wording.score_table(scores, wording.GAINS), title="What declining gains")
    print_lines(wording.GAINS_KEY, style="dim")


def print_values(values: "ValueAssessment", title: str, *notes: str) -> None:
    """Errors and intervals, the baselines, and the drives on the wrong side of a limit."""
    from lvqstream.report import value_wording, wording

    print_table(*value_wording.score_table(values), title=title)
    print_lines(value_wording.ERRORS_KEY, wording.interval_note(values), *notes, style="dim")
    header, rows = value_wording.baseline_table(values)
    if rows:
        print_table(header, rows, title="Baselines on the same drives")
        print_lines(value_wording.BASELINES_KEY, style="dim")
    if values.limits:
        print_table(*value_wording.limit_table(values), title="On the wrong side of a limit")
        print_lines(value_wording.LIMITS_KEY, style="dim")


def print_value_breakdowns(
    model: "Model", values: "ValueAssessment", most: int | None = None
) -> None:
    """The first `most` tables: by measured value, by speed, and then by each column."""
    from lvqstream.report import value_wording

    for name, slices in list(value_wording.breakdowns(model, values).items())[:most]:
        note = ""
        if len(slices) > MOST_SLICES:
            note = f": the {MOST_SLICES} of {len(slices)} with the largest error (--json has all)"
            slices = sorted(
                slices, key=lambda part: -((part.drives or part.windows).mean_error or 0)
            )
        table = value_wording.slice_table(values, "", slices[:MOST_SLICES], brief=True)
        print_table(*table, title=f"By {name}{note}")
    print_lines(value_wording.slices_key(values), style="dim")


def print_reliability(scores: "Assessment") -> None:
    from lvqstream.report import wording
    from lvqstream.text import probability

    rows = []
    for name, bins in wording.reliability_bins(scores).items():
        for each in bins:
            cells = list(("#" * round(_BAR_CELLS * each.right)).ljust(_BAR_CELLS + 1, "."))
            cells[round(_BAR_CELLS * each.said)] = "|"
            numbers = f"{each.count:,}", probability(each.said), f"{each.right:.0%}"
            rows.append((name if each is bins[0] else "", *numbers, "".join(cells)))
    if rows:
        header = ["", "count", "probability", "right", "# right, | probability"]
        print_table(header, rows, title="Reliability diagram")
        print_lines(wording.RELIABILITY_KEY, style="dim")


def print_reminder(conclusion: list[str]) -> None:
    """On a terminal the conclusion has scrolled away, so its first line is said again."""
    if console().is_terminal:
        print_lines(conclusion[0], style="bold")


def _print_confusion(
    scores: "Assessment", counts: list[list[int]], per: str, declined: str
) -> None:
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
    print_lines(*trained.conclusion(), style="bold")
    some_unscored = trained.baselines and "speed_out_of_range" in scores.undecided
    print_scores(scores, "Held-out scores", wording.FOLD_RANGE if some_unscored else "")
    if scores.values:
        print_value_breakdowns(model, scores.values, most=2)
    if trained.baselines:
        rows = [(name, percent(score)) for name, score in trained.baselines.items()]
        title = f"Baselines on the same folds ({'all speeds, ' * model.uses_speed}no reject)"
        print_table(["", "balanced accuracy per window"], rows, title=title)
    print_model(model)
    print_warnings(model)
    print_reminder(trained.conclusion())
