"""Adding rows to a manifest in its own layout, leaving the rows that are there unchanged."""

import codecs
import csv
import io
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lvqstream.errors import LvqstreamError
from lvqstream.live.saving.files import writing
from lvqstream.output import atomic_path, spreadsheet_text
from lvqstream.sources.limits import MAX_MANIFEST_BYTES
from lvqstream.sources.manifest import find_columns
from lvqstream.sources.manifest.segments import may_head_a_segment
from lvqstream.sources.tables.table import read_table
from lvqstream.sources.values import find_value, split_heading
from lvqstream.text import listed, quoted

Row = dict[str, str]  # cells by heading

# Added to a manifest, these would leave its earlier rows without something that each row needs.
_NEVER_ADDED = ("file", "label", "speed", "group")


def check_rows(
    manifest: Path, rows: Sequence[Row], unit: str, encoding: str | None = None
) -> list[str]:
    """Raise if `manifest` cannot take `rows`. Returns notes on what they seem to lack."""
    if _is_new(manifest):
        return []
    with writing(manifest):
        layout = _Layout(manifest, list(rows[0]), unit, encoding)
    if not os.access(manifest, os.W_OK):
        raise LvqstreamError(f"{manifest}: cannot write it: permission denied")
    for cells in [list(rows[0]), *(list(row.values()) for row in rows)]:
        layout.encoded("".join(cells))
    return [
        f"{quoted(heading)} stays blank, though every earlier row has it; {option} would fill it"
        for heading, option in layout.left_out
    ]


def add_columns(
    manifest: Path, headings: Sequence[str], unit: str, encoding: str | None = None
) -> None:
    """Put those of `headings` that the manifest lacks at the end of its header."""
    if not _is_new(manifest):
        with writing(manifest):
            if (layout := _Layout(manifest, headings, unit, encoding)).absent:
                with atomic_path(manifest) as scratch:
                    scratch.write_bytes(layout.widened())


def append_rows(
    manifest: Path, rows: Sequence[Row], unit: str, encoding: str | None = None
) -> None:
    """Add `rows`, which have the same headings. A missing manifest or column is created."""
    headings = list(rows[0])
    add_columns(manifest, headings, unit, encoding)
    with writing(manifest):
        if _is_new(manifest):
            addition = "".join(map(_line, [headings, *(list(r.values()) for r in rows)])).encode()
        else:
            addition = _Layout(manifest, headings, unit, encoding).addition(rows)
        with manifest.open("ab") as file:
            file.write(addition)
            file.flush()
            os.fsync(file.fileno())


def _is_new(manifest: Path) -> bool:
    return not manifest.exists() or not manifest.stat().st_size


class _Layout:
    """A manifest's delimiter, line ends and encoding, and where `headings` are in it."""

    def __init__(
        self, path: Path, headings: Sequence[str], unit: str, encoding: str | None
    ) -> None:
        self._path, self._unit = path, unit
        self._table = table = read_table(
            path, lambda row: len(find_columns(row, unit)), MAX_MANIFEST_BYTES, encoding
        )
        if not table.encoding:
            raise LvqstreamError(f'{path}: is a workbook; save it as "CSV UTF-8" to record into it')
        # Raises at an open quotation mark, which would swallow the new rows.
        self._rows = list(table.rows())
        self._roles = find_columns(table.header, unit)
        # The header with the columns that the manifest itself defines left blank.
        taken = {index for indices in self._roles.values() for index in indices}
        self._further = ["" if i in taken else each for i, each in enumerate(table.header)]
        self._places: dict[str, int] = {}
        for heading in headings:
            self._find(heading)
        self.absent = [heading for heading in headings if heading not in self._places]
        self._check(headings)

        content, self._encoding = path.read_bytes(), table.encoding
        if self._encoding in ("utf-16", "utf-32"):  # these would write a second byte-order mark
            self._encoding += "_le" if content.startswith(codecs.BOM_LE) else "_be"
        self._text = content.decode(self._encoding, "replace")

    def _find(self, heading: str) -> None:
        if role := next(iter(find_columns([heading], self._unit)), None):
            found = self._roles.get(role, [])[:1]
        else:
            found = find_value(self._further, heading)
        # "depth_in" under a bare "depth" would lose its unit.
        units = [split_heading(self._table.header[index])[1] for index in found]
        loses_unit = not role and split_heading(heading)[1] and units == [""]
        if found[1:] or loses_unit or (found and found[0] in self._places.values()):
            names = listed([self._table.header[index] for index in found])
            raise LvqstreamError(
                f"{self._path}: cannot tell whether {quoted(heading)} belongs under {names}; "
                "give each --column once, headed as in the manifest"
            )
        if found:
            self._places[heading] = found[0]

    def _check(self, headings: Sequence[str]) -> None:
        if needed := [heading for heading in self.absent if heading in _NEVER_ADDED]:
            raise LvqstreamError(
                f"{self._path}: has no column {listed(needed)}; add it, "
                "or record into another folder"
            )
        if "label" in self._roles and "label" not in headings:
            raise LvqstreamError(
                f'{self._path}: has a "label" column; give --label, or record into another folder'
            )
        for line, cells in self._rows:  # a stray cell would land in a new column
            if self.absent and (overflow := self._table.overflow(cells)):
                raise LvqstreamError(f"{self._path}, line {line}: {overflow}")

    @property
    def left_out(self) -> list[tuple[str, str]]:
        """The columns that all earlier rows fill and the new ones would not, with their options."""
        options = {
            index: "--column"
            for index, heading in enumerate(self._further)
            if heading and not may_head_a_segment(heading)
        }
        options |= dict.fromkeys(self._roles.get("channel name", []), "--channel-names")
        return [
            (self._table.header[index], option)
            for index, option in options.items()
            if self._rows and index not in self._places.values()
            if all(cells[index].strip() for _, cells in self._rows)
        ]

    def widened(self) -> bytes:
        """The file with the absent headings. Earlier rows end early, which reads as blank."""
        table = self._table
        lines = io.StringIO(self._text, newline="").readlines()
        for index, line in enumerate(lines):
            content = line.rstrip("\r\n")
            end = line[len(content) :]
            cells = [cell.strip('\ufeff" \t') for cell in content.split(table.delimiter)]
            if index + 1 == table.header_line:
                lines[index] = content + table.delimiter + _line(self.absent, table.delimiter, end)
            elif cells[: len(table.header)] == table.header:  # manifests that were joined repeat it
                lines[index] = _line(table.header + self.absent, table.delimiter, end)
        return self.encoded("".join(lines))

    def addition(self, rows: Sequence[Row]) -> bytes:
        end = "\r\n" if "\r\n" in self._text else "\n"
        text = "" if self._text.endswith(("\n", "\r")) else end
        for row in rows:
            cells = [""] * len(self._table.header)
            for heading, cell in row.items():
                cells[self._places[heading]] = cell
            text += _line(cells, self._table.delimiter, end)
        return self.encoded(text)

    def encoded(self, text: str) -> bytes:
        try:
            return text.encode(self._encoding)
        except UnicodeEncodeError as error:
            raise LvqstreamError(
                f'{self._path}: its encoding lacks a letter of the new row; save it as "CSV UTF-8"'
            ) from error


def _line(cells: Sequence[str], delimiter: str = ",", end: str = "\n") -> str:
    text = io.StringIO()
    quoting: Any = csv.QUOTE_ALL if delimiter == " " else csv.QUOTE_MINIMAL
    safe = (cell if re.fullmatch(r"-[\d.,]+", cell) else spreadsheet_text(cell) for cell in cells)
    csv.writer(text, delimiter=delimiter, lineterminator=end, quoting=quoting).writerow(safe)
    return text.getvalue()
