"""The one reader of delimited text, for manifests and speed logs."""

import csv
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from lvqstream.errors import LvqstreamError
from lvqstream.sources.files import opened
from lvqstream.sources.limits import (
    MAX_ABSENT_CELLS,
    MAX_COLUMNS,
    MAX_LINE_BYTES,
    MAX_TABLE_LINES,
    MAX_TITLE_ROWS,
)

_DELIMITERS = ",;\t| "
_HEAD_CHARACTERS = 1 << 18
_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32"]
_CODE_PAGES = ["cp1252", "cp1250", "cp1251", "cp1253", "cp932", "gb18030", "cp949", "big5"]
# A few short labels score much alike in the Latin code pages, where Western is the likeliest,
# and a lone à scores as a Cyrillic or Greek word. tools/compare_encodings.py measures the result.
_WEIGHTS: dict[str | None, float] = {"cp1252": 1.5, "cp1251": 0.4, "cp1253": 0.4}
# What a power cut, DOS and a terminal leave in text, and what would make it pass for binary.
_STRAY_BYTES = b"\0\x1a\x1b"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True)
class Table:
    """A header, and the text below it."""

    path: Path
    header: list[str]
    header_line: int
    delimiter: str
    encoding: str
    _utf8: bytes = field(repr=False)

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row's line number and unstripped cells, at least as many as the header has.

        Empty rows and repeats of the header are left out.
        """
        lines = io.TextIOWrapper(io.BytesIO(self._utf8), "utf-8", newline="")
        below = islice(lines, self.header_line, None)
        reader = csv.reader(below, delimiter=self.delimiter, skipinitialspace=True, strict=True)
        width, first_name = len(self.header), self.header[0]
        line, absent = self.header_line + 1, 0
        try:
            for cells in reader:
                if len(cells) < width:
                    if (absent := absent + width - len(cells)) > MAX_ABSENT_CELLS:
                        raise LvqstreamError(
                            f"{self.path}: its rows are far shorter than its {width} headings; "
                            "remove the empty columns"
                        )
                    cells += [""] * (width - len(cells))
                first = cells[0].strip()
                if (first and first != first_name) or self._holds_data(cells):
                    yield line, cells
                line = self.header_line + reader.line_num + 1
        except csv.Error as error:
            raise LvqstreamError(
                f"{self.path}, line {line}: cannot split it into cells ({error}); "
                "look for a stray quotation mark"
            ) from error

    def _holds_data(self, cells: list[str]) -> bool:
        stripped = [cell.strip() for cell in cells]
        return any(stripped) and stripped[: len(self.header)] != self.header

    def overflow(self, cells: list[str]) -> str | None:
        """What is wrong with a row that runs past the header, whose cells may all be shifted."""
        if not "".join(cells[len(self.header) :]).strip():
            return None
        return (
            f"has {len(cells)} cells under {len(self.header)} headings; "
            f"put quotes round any cell that holds {self.delimiter!r}"
        )


def read_table(path: Path, known_columns: Callable[[list[str]], int], max_bytes: int) -> Table:
    """Read a table. Its header and delimiter are those that give the most `known_columns`.

    Every delimiter is tried on each of the first rows. Unlike `csv.Sniffer`, this copes with title
    rows, and with semicolons between decimal commas.
    """
    text, encoding = _read_text(path, max_bytes)
    best: tuple[tuple[int, ...], list[str], int, str] | None = None
    # Those that the text lacks all give the same rows, so the first stands for the others.
    lacking = [each for each in _DELIMITERS if text.find(each, 0, _HEAD_CHARACTERS) < 0]
    for delimiter in (each for each in _DELIMITERS if each not in lacking[1:]):
        for line, cells in _first_rows(text, delimiter):
            if best and _rank(len(cells), cells, delimiter) <= best[0]:
                continue  # it would lose even if all its cells were known
            rank = _rank(known_columns(cells[:MAX_COLUMNS]), cells, delimiter)
            if best is None or rank > best[0]:
                best = rank, cells, line, delimiter
    if best is None:
        raise LvqstreamError(f"{path}: holds no table")
    _, header, line, delimiter = best
    if len(header) > MAX_COLUMNS:
        raise LvqstreamError(f"{path}: is over the limit of {MAX_COLUMNS} columns; remove some")
    return Table(path, header, line, delimiter, encoding, text.encode(errors="replace"))


def _rank(known: int, cells: list[str], delimiter: str) -> tuple[int, ...]:
    """A title in words splits at its spaces, and may well hold "speed" and "time"."""
    return known > 1 and delimiter != " ", known, delimiter != " ", len(cells) - cells.count("")


def _read_text(path: Path, max_bytes: int) -> tuple[str, str]:
    """The text, and the encoding that it had."""
    import chardet

    with opened(path, max_bytes) as file:
        data = file.read()
    if data.startswith(_WORKBOOKS):
        raise LvqstreamError(f"{path}: is a workbook or an archive; save the table as CSV")
    _check_lines(path, data)
    guesses = chardet.detect_all(
        data[:4] + data[4:].translate(None, _STRAY_BYTES),  # a byte-order mark may hold NULs
        ignore_threshold=True,
        max_bytes=len(data),
        compat_names=False,
        include_encodings=_UNICODE + _CODE_PAGES,
        no_match_encoding=None,
    )
    best = max(guesses, key=lambda each: each["confidence"] * _WEIGHTS.get(each["encoding"], 1))
    if (encoding := best["encoding"]) is None:
        raise LvqstreamError(f'{path}: is not text that can be read; save it as "CSV UTF-8"')
    # Joined files carry byte-order marks inside, and a power cut leaves NULs.
    text = data.decode(encoding, "replace").replace("\ufeff", "").replace("\0", "")
    return text, "utf-8" if encoding in ("ascii", "utf-8-sig") else encoding


def _check_lines(path: Path, data: bytes) -> None:
    if max(data.count(b"\n"), data.count(b"\r")) > MAX_TABLE_LINES:
        raise LvqstreamError(f"{path}: is over the limit of {MAX_TABLE_LINES} lines; split it")
    for end in range(MAX_LINE_BYTES, len(data) + 1, MAX_LINE_BYTES):
        stretch = data[end - MAX_LINE_BYTES : end]
        if b"\n" not in stretch and b"\r" not in stretch and stretch.strip(b"\0"):
            raise LvqstreamError(f"{path}: is not a table: it has a line of over 1 MiB")


def _first_rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """The rows that could be the header, each with its last line's number."""
    head = io.StringIO(text[:_HEAD_CHARACTERS], newline="")
    reader = csv.reader(head, delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in islice(reader, MAX_TITLE_ROWS + 1):
            if any(stripped := [cell.strip() for cell in cells]):
                yield reader.line_num, stripped
    except csv.Error:  # a cell past the field limit: this is not the table's delimiter
        return
