"""The manifest: a table of recordings with their speeds, and labels or measured values."""

import re
import unicodedata
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Literal, TypeVar

from lvqstream.errors import LvqstreamError
from lvqstream.sources.limits import MAX_MANIFEST_BYTES, MAX_MANIFEST_CELLS, MAX_MANIFEST_ROWS
from lvqstream.sources.manifest.recording import Recording, label_key
from lvqstream.sources.paths import Finder
from lvqstream.sources.speed import speed_or_log
from lvqstream.sources.tables.quantities import decimal_mark, split_quantity, to_number
from lvqstream.sources.tables.table import Table, read_table
from lvqstream.sources.units import convert, is_speed_unit, split_unit, words
from lvqstream.sources.values import ValueColumn, find_value, value_option
from lvqstream.text import listed, quoted

T = TypeVar("T")

# The headings of each role. Where a table has several of them, the first in this order is used.
_HEADINGS = {
    "file": ("file", "filename", "filepath", "path", "audio", "audiofile", "wav", "recording"),
    "label": ("label", "class"),
    "speed": ("speed", "speedlog", "speedin"),
    "group": ("group", "groups"),
    "offset": ("offset", "offsets", "speedoffset", "speedoffsets", "offsetsec", "offsetseconds"),
    "channel": ("channel",),
    "channel name": ("channelname",),
    "speed unit": ("speedunit", "speedunits", "unit", "units"),
}
_SPREADSHEET_ERROR = re.compile(r"#(N/A|NV|[A-Z/0]+[!?])")
_MOST_FAULTS_SHOWN = 100


def read_manifest(
    path: Path, *, unit: str = "km/h", labelled: bool = True, value: str | None = None
) -> list[Recording]:
    """The manifest's rows, with speeds in `unit`. All faults are raised together, one a line.

    `value` names a column of measured values, which every row then needs in place of a label.
    """
    labelled = labelled and value is None
    table = read_table(path, lambda cells: len(find_columns(cells, unit)), MAX_MANIFEST_BYTES)
    columns = _checked_columns(table, unit, labelled, value)
    most = min(MAX_MANIFEST_ROWS, MAX_MANIFEST_CELLS // len(table.header))
    rows = list(islice(table.rows(), most + 1))
    if len(rows) > most:
        raise LvqstreamError(f"{path}: is over the limit of {most} rows of this width; split it")
    rows = [(line, cells) for line, cells in rows if not _is_comment(cells)]
    if not rows:
        raise LvqstreamError(f"{path}: lists no recordings; add a row for each below the header")
    reader = _RowReader(table, columns, [cells for _, cells in rows], unit, labelled)
    recordings = [reader.read(line, cells) for line, cells in rows]
    if faults := reader.faults:
        if len(faults) > _MOST_FAULTS_SHOWN:
            faults[_MOST_FAULTS_SHOWN:] = [
                f"{path}: {len(faults) - _MOST_FAULTS_SHOWN} more faults"
            ]
        raise LvqstreamError("\n".join(faults))
    return [recording for recording in recordings if recording]


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("#") and not "".join(cells[1:]).strip()


def find_columns(header: list[str], unit: str) -> dict[str, list[int]]:
    """For each role, the columns under the best heading that the table has for it."""
    plain = ["".join(words(re.sub(r"\((s|sec|seconds)\)|\[s\]", "", cell))) for cell in header]
    names = [
        "".join(split_unit(cell, unit)[0]) if name.startswith("speed") else name
        for cell, name in zip(header, plain, strict=True)
    ]
    found = {}
    for role, headings in _HEADINGS.items():
        if heading := next((each for each in headings if each in names), None):
            found[role] = [index for index, name in enumerate(names) if name == heading]
    return found


def _checked_columns(table: Table, unit: str, labelled: bool, value: str | None) -> dict[str, int]:
    found = find_columns(table.header, unit)
    needed = ("file", "label", "speed") if labelled else ("file", "speed")
    measured = [] if value is None else find_value(table.header, value)
    if found.get("label") == measured:  # the labels are numbers
        del found["label"]
    faults = [f'more than one "{role}" column; keep one' for role in found if found[role][1:]]
    if absent := [f'"{role}"' for role in needed if role not in found]:
        faults.append(
            f"no {' or '.join(absent)} column among {listed(table.header)}; "
            f"a manifest's header is {','.join(needed)}"
            + (_value_advice(table, found) if absent == ['"label"'] else "")
        )
    if value is not None:
        faults += _value_faults(table.header, value, measured, found)
        found["value"] = measured
    # Kept as an extra column, "offset_ms" would be silently ignored.
    faults += [
        f'{quoted(cell)} is not understood; head the column "offset" and give seconds'
        for index, cell in enumerate(table.header)
        if "offset" not in found and index not in measured and words(cell)[:1] == ["offset"]
    ]
    if faults:
        where = f"{table.path}, line {table.header_line}"
        raise LvqstreamError("\n".join(f"{where}: {fault}" for fault in faults))
    return {role: indices[0] for role, indices in found.items()}


def _value_faults(
    header: list[str], value: str, measured: list[int], found: dict[str, list[int]]
) -> list[str]:
    if not measured:
        return [
            f"no {quoted(value)} column among {listed(header, 40)}; add it, or check the spelling"
        ]
    if measured[1:]:
        headings = listed([header[index] for index in measured])
        return [f"{quoted(value)} may mean any of {headings}; name one in full, or keep one"]
    return [
        f"{quoted(value)} is the {role} column; name a column of measured values"
        for role, indices in found.items()
        if measured[0] in indices
    ]


def _value_advice(table: Table, found: dict[str, list[int]]) -> str:
    """Names the spare columns that hold mostly numbers, those with a unit first."""
    rows = [cells for _, cells in islice(table.rows(), 50) if not _is_comment(cells)]
    taken = {index for indices in found.values() for index in indices}
    numeric = []
    for index, heading in enumerate(table.header):
        cells = [row[index].strip() for row in rows if row[index].strip()]
        if heading and index not in taken:
            column = ValueColumn(heading, cells, table.delimiter)
            if 2 * sum(map(column.is_number, cells)) > len(cells):
                numeric.append((not column.unit, index))
    options = " or ".join(value_option(table.header[index]) for _, index in sorted(numeric)[:3])
    return options and f"; to learn a measured value instead, train with {options}"


class _RowReader:
    """Turns rows into recordings, collecting the faults instead of stopping at the first."""

    def __init__(
        self,
        table: Table,
        columns: dict[str, int],
        rows: list[list[str]],
        unit: str,
        labelled: bool,
    ) -> None:
        self.faults: list[str] = []
        self._table, self._columns = table, columns
        self._unit, self._labelled = unit, labelled
        self._not_extra = {index for role, index in columns.items() if role != "speed unit"}
        self._finder = Finder(table.path.parent)
        self._column_unit = split_unit(table.header[columns["speed"]], unit)[1] or unit
        unit_heading = self._cell(table.header, "speed unit")  # "speed_unit", or only "unit"
        self._unit_may_name_a_machine = "speed" not in unit_heading.casefold()
        numeric = (self._cell(cells, role) for role in ("speed", "offset") for cells in rows)
        self._mark = decimal_mark(cell for cell in numeric if not re.search(r"\.[A-Za-z]", cell))
        self._values = None
        if "value" in columns:
            values = [self._cell(cells, "value") for cells in rows]
            self._values = ValueColumn(table.header[columns["value"]], values, table.delimiter)
        self._has_truth = labelled or "value" in columns
        self._grouped = self._has_truth and any(self._cell(cells, "group") for cells in rows)
        self._spellings: dict[tuple[str, str], str] = {}
        self._first_lines: dict[tuple[Path, int], int] = {}

    def read(self, line: int, cells: list[str]) -> Recording | None:
        where = f"{self._table.path}, line {line}"
        if overflow := self._table.overflow(cells):
            self.faults.append(f"{where}: {overflow}")
            return None

        def parsed(role: str, parse: Callable[[str], T]) -> T | None:
            try:
                return parse(self._cell(cells, role))
            except LvqstreamError as error:
                self.faults.append(f"{where}: {error}")
                return None

        path = parsed("file", self._file)
        label = parsed("label", lambda text: self._name("label", text, self._labelled))
        speed = parsed("speed", lambda text: self._speed(text, self._cell(cells, "speed unit")))
        group = parsed("group", lambda text: self._name("group", text, self._grouped))
        offset = parsed("offset", self._offset)
        channel = parsed("channel", self._channel)
        value = parsed("value", self._values.read) if self._values else None
        if path and self._has_truth:  # listed twice, it could be both trained on and tested on
            first = self._first_lines.setdefault((path.resolve(), channel or 1), line)
            if first != line:
                self.faults.append(f"{where}: repeats the recording of line {first}; remove one")
        if path is None or label is None or speed is None:
            return None
        extra = {
            heading: cells[index].strip()
            for index, heading in enumerate(self._table.header)
            if heading and index not in self._not_extra
        }
        name = self._cell(cells, "file")
        value_unit = self._values.unit if self._values else ""
        return Recording(
            *(path, name, label, speed, group or None, offset, channel, extra, value, value_unit),
            channel_name=self._name("channel name", self._cell(cells, "channel name"), False)
            or None,
            line=line,
            where=where,
            delimiter=self._table.delimiter,
        )

    def _cell(self, cells: list[str], role: str) -> str:
        text = cells[self._columns[role]].strip() if role in self._columns else ""
        return re.sub(r"^'(?=[-=+@])", "", text)  # spreadsheets put ' before text like a formula

    def _file(self, text: str) -> Path:
        if not text:
            raise LvqstreamError("the file is blank; name the recording or remove the row")
        if path := self._finder.find(text):
            return path
        raise LvqstreamError(f"no such file {quoted(text)} (looked beside the manifest)")

    def _name(self, role: str, text: str, needed: bool) -> str:
        """A label or a group, in the spelling of the first row that has it."""
        if needed and not label_key(text):
            raise LvqstreamError(f"the {role} is blank; give every row a {role}")
        if _SPREADSHEET_ERROR.fullmatch(text):
            raise LvqstreamError(f"the {role} {quoted(text)} is a spreadsheet's error; mend it")
        tidy = " ".join(unicodedata.normalize("NFC", text).replace("\u200b", "").split())
        return self._spellings.setdefault((role, label_key(text)), tidy)

    def _speed(self, text: str, row_unit: str) -> float | Path:
        if not text:
            raise LvqstreamError("the speed is blank; give a number or the path of a speed log")
        if self._unit_may_name_a_machine and not is_speed_unit(row_unit, self._unit):
            row_unit = ""
        if is_speed_unit(row_unit, self._unit):
            convert(1.0, row_unit, self._unit)  # refuses rpm for km/h in a row with a log too
        return speed_or_log(
            text,
            self._unit,
            row_unit or self._column_unit,
            find=self._finder.find,
            looked="beside the manifest",
            mark=self._mark,
            delimiter=self._table.delimiter,
        )

    def _offset(self, text: str) -> float | Literal["auto"] | None:
        if not text:
            return None
        if text.casefold() == "auto":
            return "auto"
        digits, suffix = split_quantity(text)
        if not digits or suffix not in ("", "s", "sec"):
            raise LvqstreamError(f'the offset {quoted(text)} is neither seconds nor "auto"')
        return to_number(digits, self._mark, below_1000=False, delimiter=self._table.delimiter)

    def _channel(self, text: str) -> int | None:
        if match := re.fullmatch(r"0*([1-9][0-9]{0,5})([.,]0*)?", text):
            return int(match[1])
        if text:
            raise LvqstreamError(f"the channel {quoted(text)} is not a number counted from 1")
        return None
