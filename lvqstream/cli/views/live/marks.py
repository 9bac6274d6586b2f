"""Answers as marks: a cell for each window, and a value's place in the trained range."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from rich.text import Text

from lvqstream.cli.console import plain
from lvqstream.cli.views.live.screen import EIGHTHS, Styled, field, short
from lvqstream.text import amount

if TYPE_CHECKING:
    from lvqstream.model import Model, Quantity
    from lvqstream.stream import Decision, Verdict

_STATUS_MARKS = {
    "ambiguous": "?",
    "unfamiliar": "!",
    "speed_out_of_range": "s",
    "no_speed": "-",
    "silent": "_",
    "clipped": "^",
    "dropout": "x",
}
_CLASS_MARKS = "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"


class Marks:
    def __init__(self, model: "Model") -> None:
        self._quantity, labels = model.quantity, model.labels
        self._of_label = dict(zip(labels, _CLASS_MARKS.ljust(len(labels), "+"), strict=False))

    def history(self, decisions: Iterable["Decision"]) -> Text:
        return Text.assemble(*map(self._mark, decisions))

    def legend(self, decisions: Iterable["Decision"], width: int) -> list[Text]:
        """Two lines that explain the marks, the latest first."""
        latest_first = sorted(decisions, key=lambda each: -each.time_s)
        lines = [field(""), field("")]
        for entry in dict.fromkeys(map(self._meaning, latest_first)):
            roomy = (line for line in lines if line.cell_len + Text(entry).cell_len <= width)
            if (line := next(roomy, None)) is not None:
                line.append(f"{entry}   ", "dim")
        for line in lines:
            line.rstrip()
        return lines

    def _mark(self, decision: "Decision") -> tuple[str, str]:
        """A window in one cell: its class, the height of its value, or why it has neither."""
        style = "green" if decision.status == "accepted" else "yellow"
        if self._quantity and decision.value is not None:
            return EIGHTHS[1 + _place(self._quantity, decision.value, 8)], style
        label = decision.label
        return self._of_label[label] if label else _STATUS_MARKS[decision.status], style

    def _meaning(self, decision: "Decision") -> str:
        if (quantity := self._quantity) and decision.value is not None:
            low, high = (plain(amount(quantity, end)) for end in (quantity.low, quantity.high))
            return f"{EIGHTHS[1]} {low} to {EIGHTHS[8]} {high}"
        meaning = short(decision.label) if decision.label else decision.status
        return f"{self._mark(decision)[0]} {meaning}"


def gauge(quantity: "Quantity", verdict: "Verdict", width: int) -> Text:
    """The trained range from end to end, with the limits and the drive's value and interval."""
    cells: list[Styled] = [("·", "dim")] * width
    if verdict.low is not None and verdict.high is not None:
        first, last = (_place(quantity, end, width) for end in (verdict.low, verdict.high))
        cells[first : last + 1] = [("━", "cyan")] * (last + 1 - first)
    for limit in quantity.limits:
        cells[_place(quantity, limit, width)] = "|", "bold red"
    if verdict.value is not None:
        cells[_place(quantity, verdict.value, width)] = "●", "bold cyan"
    return Text.assemble(*cells)


def _place(quantity: "Quantity", value: float, cells: int) -> int:
    """Which of `cells` over the trained range holds `value`."""
    share = (value - quantity.low) / (quantity.high - quantity.low)
    return int(min(cells - 1, max(0, share * cells)))
