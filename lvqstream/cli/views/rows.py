"""Decisions and verdicts as text: CSV for programs, aligned lines for people."""

import csv
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, TYPE_CHECKING

from lvqstream.cli.console import plain
from lvqstream.output import spreadsheet_text

if TYPE_CHECKING:
    from lvqstream.model import Model
    from lvqstream.stream import Decision, Verdict

DECISION_COLUMNS = ("file", "time_s", "speed", "label", "status", "nearest", "reliability")
SUMMARY_COLUMNS = (
    *("file", "label", "status", "nearest", "margin", "reason"),
    *("evidence_s", "windows", "accepted_windows"),
)


def write_csv(file: IO[str], rows: Iterable[Sequence[object]]) -> None:
    csv.writer(file, lineterminator="\n").writerows(rows)


def decision_rows(name: str, decisions: Iterable["Decision"]) -> Iterator[tuple[str, ...]]:
    name = _text(name)
    for time_s, speed, label, status, nearest, reliability in decisions:
        numbers = f"{time_s:.4f}", _number(speed, ".6g")
        yield name, *numbers, _text(label), status, _text(nearest), _number(reliability, ".4f")


def summary_row(name: str, verdict: "Verdict", counts: dict[str, int]) -> tuple[object, ...]:
    return (
        *(_text(name), _text(verdict.label), verdict.status, _text(verdict.nearest)),
        *(f"{verdict.margin:.4g}", verdict.reason or "", f"{verdict.evidence_s:.1f}"),
        *(sum(counts.values()), counts["accepted"]),
    )


def decision_lines(
    model: "Model", decisions: Iterable["Decision"], *, header: bool = False
) -> Iterator[str]:
    """Lines of a table whose widths are known beforehand, so that it can be printed as it grows."""
    from rich.cells import cell_len, set_cell_size

    names = {label: plain(label) for label in model.labels}
    width = max(len("nearest"), *map(cell_len, names.values()))
    cells = {key: set_cell_size(name, width) for key, name in (names | {None: "-"}).items()}
    unit = plain(model.speed_unit)
    line = f"{{:>9}}  {{:>{max(7, len(unit))}}}  {{:{width}}}  {{:18}}  {{:{width}}}  {{:>11}}\n"
    if header:
        yield line.format("time (s)", unit, "label", "status", "nearest", "reliability")
    for time_s, speed, label, status, nearest, reliability in decisions:
        numbers = f"{time_s:.2f}", _number(speed, ".1f" if abs(speed) >= 10 else ".2f") or "-"
        sure = _number(reliability, ".3f") or "-"
        yield line.format(*numbers, cells[label], status, cells[nearest], sure)


def verdict_text(verdict: "Verdict") -> str:
    """The verdict in words."""
    if verdict.label is not None:
        return f"{plain(verdict.label)}, from {verdict.evidence_s:.0f} s of driving"
    if verdict.reason == "ambiguous" and verdict.nearest is not None:
        return f"undecided (leans to {plain(verdict.nearest)}, not clearly enough)"
    return f"undecided ({f'mostly {verdict.reason}' if verdict.reason else 'no window yet'})"


def _text(text: str | None) -> str:
    return spreadsheet_text(text) if text else ""


def _number(value: float, form: str) -> str:
    return "" if math.isnan(value) else format(value, form)
