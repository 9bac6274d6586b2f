"""Decisions and verdicts as text: CSV for programs, aligned lines for people."""

import csv
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, TYPE_CHECKING

from lvqstream.cli.console import plain
from lvqstream.output import spreadsheet_text
from lvqstream.text import probability

if TYPE_CHECKING:
    from lvqstream.model import Model
    from lvqstream.stream import Decision, Verdict

DECISION_COLUMNS = ("file", "time_s", "speed", "label", "status", "nearest", "reliability")
SUMMARY_COLUMNS = (
    "file",
    "label",
    "status",
    "nearest",
    "margin",
    "reason",
    "evidence_s",
    "windows",
    "accepted_windows",
    "probability",
    "why",
)


def write_csv(file: IO[str], rows: Iterable[Sequence[object]]) -> None:
    csv.writer(file, lineterminator="\n").writerows(rows)


def decision_rows(name: str, decisions: Iterable["Decision"]) -> Iterator[tuple[str, ...]]:
    name = _text(name)
    for decision in decisions:
        yield (
            name,
            f"{decision.time_s:.4f}",
            _number(decision.speed, ".6g"),
            _text(decision.label),
            decision.status,
            _text(decision.nearest),
            _number(decision.reliability, ".4f"),
        )


def summary_row(name: str, verdict: "Verdict", counts: dict[str, int]) -> tuple[object, ...]:
    return (
        _text(name),
        _text(verdict.label),
        verdict.status,
        _text(verdict.nearest),
        f"{verdict.margin:.4g}",
        verdict.reason or "",
        f"{verdict.evidence_s:.1f}",
        sum(counts.values()),
        counts["accepted"],
        "" if verdict.probability is None else f"{verdict.probability:.4f}",
        _text(verdict.why),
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

    def line(time: str, speed: str, label: str, status: str, nearest: str, reliability: str) -> str:
        left = f"{time:>9}  {speed:>{max(7, len(unit))}}  {label:{width}}"
        return f"{left}  {status:18}  {nearest:{width}}  {reliability:>11}\n"

    if header:
        yield line("time (s)", unit, "label", "status", "nearest", measure_name(model))
    for decision in decisions:
        yield line(
            time=f"{decision.time_s:.2f}",
            speed=_number(decision.speed, ".1f" if abs(decision.speed) >= 10 else ".2f") or "-",
            label=cells[decision.label],
            status=decision.status,
            nearest=cells[decision.nearest],
            reliability=_number(decision.reliability, ".3f") or "-",
        )


def measure_name(model: "Model") -> str:
    return "probability" if model.reject.measure == "probability" else "reliability"


def verdict_text(verdict: "Verdict") -> str:
    """The verdict in words."""
    if verdict.label is None:
        return f"undecided ({plain(verdict.why or 'no window yet')})"
    words = f"{plain(verdict.label)}, from {verdict.evidence_s:.0f} s of driving"
    if verdict.probability is not None:
        words += f", probability {probability(verdict.probability)}"
    return words


def _text(text: str | None) -> str:
    return spreadsheet_text(text) if text else ""


def _number(value: float, form: str) -> str:
    return "" if math.isnan(value) else format(value, form)
