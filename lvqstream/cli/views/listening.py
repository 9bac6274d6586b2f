"""What `listen` shows on a terminal."""

import math
from collections import deque
from typing import TYPE_CHECKING

import numpy as np
from rich.text import Text

from lvqstream.arrays import Floats
from lvqstream.cli.console import console, plain
from lvqstream.cli.views.rows import measure_name, stretch_name, verdict_text
from lvqstream.cli.views.screen import MARGIN, Styled, field, input_lines
from lvqstream.report.readings import amount, reading_text, value_text
from lvqstream.text import probability

if TYPE_CHECKING:
    from lvqstream.live.listener import Listener
    from lvqstream.model import Quantity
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
_EIGHTHS = " ▁▂▃▄▅▆▇█"
_LONGEST_LABEL = 28
_MOST_PLOT_ROWS = 12


class ListenView:
    def __init__(self, drive: "Listener") -> None:
        self._drive, self._model = drive, drive.model
        self._history: deque[Decision] = deque(maxlen=300)
        labels = self._model.labels
        self._marks = dict(zip(labels, _CLASS_MARKS.ljust(len(labels), "+"), strict=False))
        speeds = np.linspace(*self._model.speed_range, 9)[:, None]
        prototypes = self._model.codebook.prototypes(speeds)
        self._range_db = math.floor(prototypes.min()) - 4, math.ceil(prototypes.max()) + 4

    def add(self, decisions: list["Decision"]) -> None:
        self._history.extend(decisions)

    def lines(self, width: int, height: int) -> list[Text]:
        drive, timeline = self._drive, self._drive.timeline
        verdict = drive.verdict
        lost: Styled = (f"{timeline.lost_s:.2f} s", "bold red") if timeline.lost_samples else "none"
        short = verdict._replace(label=verdict.label and _short(verdict.label))
        style = "bold green" if verdict.status == "accepted" else "yellow"
        quantity = self._model.quantity
        above = [
            *input_lines(drive, self._model.speed_unit, width),
            field("Lost", lost),
            *_two_lines("Decision", self._decision(), width),
            *_two_lines("Verdict", [(verdict_text(self._model, short), style)], width),
            *([_gauge(quantity, verdict, width - MARGIN)] if quantity else []),
            field("History", *map(self._mark, self._recent(width))),
            *self._legend(width),
            Text(),
        ]
        rows = min(_MOST_PLOT_ROWS, height - len(above) - 2)
        return above + self._spectrum(width - MARGIN - 1, rows) if rows >= 3 else above

    def _decision(self) -> list[Styled]:
        if not self._history:
            return ["none yet"]
        latest, quantity = self._history[-1], self._model.quantity
        measure = f"{measure_name(self._model)} {probability(latest.reliability)}"
        if quantity and latest.value is not None:
            style = "bold green" if latest.status == "accepted" else "bold yellow"
            stretch = f"; {stretch_name(quantity, latest)}, {measure}"
            return [
                (plain(reading_text(quantity, latest)), style),
                stretch if latest.nearest else "",
            ]
        if latest.label is not None:
            return [(_short(latest.label), "bold green"), f", {measure}"]
        why = self._drive.why  # the listener may be a window ahead, and have accepted that one
        return [(latest.status, "bold yellow"), f": {plain(why)}" if why else ""]

    def _recent(self, width: int) -> list["Decision"]:
        return list(self._history)[-max(1, width - MARGIN) :]

    def _mark(self, decision: "Decision") -> tuple[str, str]:
        """A window in one cell: its class, the height of its value, or why it has neither."""
        style = "green" if decision.status == "accepted" else "yellow"
        if (quantity := self._model.quantity) and decision.value is not None:
            return _EIGHTHS[1 + _place(quantity, decision.value, 8)], style
        label = decision.label
        return self._marks[label] if label else _STATUS_MARKS[decision.status], style

    def _meaning(self, decision: "Decision") -> str:
        if (quantity := self._model.quantity) and decision.value is not None:
            low, high = (plain(amount(quantity, end)) for end in (quantity.low, quantity.high))
            return f"{_EIGHTHS[1]} {low} to {_EIGHTHS[8]} {high}"
        meaning = _short(decision.label) if decision.label else decision.status
        return f"{self._mark(decision)[0]} {meaning}"

    def _legend(self, width: int) -> list[Text]:
        """Two lines that explain the marks, the latest first."""
        entries = dict.fromkeys(map(self._meaning, reversed(self._recent(width))))
        lines = [field(""), field("")]
        for entry in entries:
            roomy = (line for line in lines if line.cell_len + Text(entry).cell_len <= width)
            if (line := next(roomy, None)) is not None:
                line.append(f"{entry}   ", "dim")
        for line in lines:
            line.rstrip()
        return lines

    def _prototype(self, levels: Floats) -> tuple[str, Floats] | None:
        """The latest window's nearest prototype at that window's speed, and its name."""
        if not self._history:
            return None
        latest = self._history[-1]
        if quantity := self._model.quantity:
            value, name = self._drive.estimate, "nearest prototype"
            if latest.value is not None:
                value, name = (
                    latest.value,
                    f"prototype of {_short(value_text(quantity, latest.value))}",
                )
            if math.isnan(value + latest.speed):
                return None
            values = np.clip([value], quantity.low, quantity.high)
            return name, self._model.prototypes_at(np.array([latest.speed]), values)[0, 0]
        if latest.nearest is None:
            return None
        codebook = self._model.codebook
        own = codebook.owners == self._model.labels.index(latest.nearest)
        candidates = codebook.prototypes(np.array([[latest.speed]]))[0, own]
        nearest = ((candidates - levels) ** 2).sum(axis=1).argmin()
        return f"prototype of {_short(latest.nearest)}", candidates[nearest]

    def _spectrum(self, columns: int, rows: int) -> list[Text]:
        levels, centres_hz = self._drive.levels, self._model.front_end.centres_hz
        if levels is None or columns < 20:
            return []
        low_db, high_db = self._range_db
        if columns >= len(levels):
            columns -= columns % len(levels)  # bars of one width

        def heights(values: Floats) -> Floats:
            bands = np.arange(columns) * len(values) // columns
            return np.clip((values[bands] - low_db) / (high_db - low_db), 0, 0.999) * rows

        title = field("Spectrum", ("█", "cyan"), " heard")
        measured, expected = heights(levels), np.full(columns, -1)
        if (nearest := self._prototype(levels)) is not None:
            title = Text.assemble(title, ("   •", "yellow"), f" {nearest[0]}")
            expected = heights(nearest[1]).astype(int)
        lines = [title]
        for row in reversed(range(rows)):
            scale = {rows - 1: f"{high_db:5} dB", 0: f"{low_db:5} dB"}.get(row, "")
            lines.append(field(scale, *map(_cell, measured - row, expected == row)))
        ends = f"{centres_hz[0]:.0f} Hz", f"{centres_hz[-1]:.0f} Hz"
        return [*lines, field("", (ends[0] + ends[1].rjust(columns - len(ends[0])), "dim"))]


def _place(quantity: "Quantity", value: float, cells: int) -> int:
    """Which of `cells` over the trained range holds `value`."""
    share = (value - quantity.low) / (quantity.high - quantity.low)
    return min(cells - 1, max(0, int(share * cells)))


def _gauge(quantity: "Quantity", verdict: "Verdict", width: int) -> Text:
    """The trained range from end to end, with the limits and the drive's value and interval."""
    left, right = (_short(amount(quantity, end)) for end in (quantity.low, quantity.high))
    count = max(10, min(50, width - Text(left + right).cell_len - 2))
    cells: list[Styled] = [("·", "dim")] * count
    if verdict.low is not None and verdict.high is not None:
        first, last = (_place(quantity, end, count) for end in (verdict.low, verdict.high))
        cells[first : last + 1] = [("━", "cyan")] * (last + 1 - first)
    for limit in quantity.limits:
        cells[_place(quantity, limit, count)] = "|", "bold red"
    if verdict.value is not None:
        cells[_place(quantity, verdict.value, count)] = "●", "bold cyan"
    return field("", (f"{left} ", "dim"), *cells, (f" {right}", "dim"))


def _two_lines(name: str, parts: list[Styled], width: int) -> list[Text]:
    """A field that always takes two lines, so that the view does not jump with its length."""
    text = Text.assemble(*parts)
    first = text.wrap(console(), max(1, width - MARGIN))[0]
    rest = text[len(first.plain.rstrip()) :]
    return [field(name) + first, field("") + rest[len(rest) - len(rest.plain.lstrip()) :]]


def _cell(fill: float, marked: bool) -> Styled:
    if marked:
        return "•", "bold yellow on cyan" if fill >= 0.5 else "bold yellow"
    return _EIGHTHS[round(8 * min(1.0, max(0.0, fill)))], "cyan"


def _short(label: str) -> str:
    text = Text(plain(label))
    text.truncate(_LONGEST_LABEL, overflow="ellipsis")
    return text.plain
