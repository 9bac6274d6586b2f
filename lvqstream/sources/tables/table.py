"""The one reader of tables: delimited text and workbooks."""

import codecs
import csv
import io
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

from lvqstream.errors import LvqstreamError, require
from lvqstream.sources.files import opened
from lvqstream.sources.limits import (
    MAX_ABSENT_CELLS,
    MAX_COLUMNS,
    MAX_LINE_BYTES,
    MAX_TABLE_LINES,
    MAX_TITLE_ROWS,
)
from lvqstream.sources.tables.workbook import SIGNATURES, sheets_as_csv
from lvqstream.text import listed, quoted

_DELIMITERS = ",;\t| "
_HEAD_CHARACTERS = 1 << 18
_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32"]
_CODE_PAGES = ["cp1252", "cp1250", "cp1251", "cp1253", "cp932", "gb18030", "cp949", "big5"]
# What a power cut, DOS and a terminal leave in text, and what would make it pass for binary.
_STRAY_BYTES = b"\0\x1a\x1b"


@dataclass(frozen=True)
class Table:
    """A header, and the text below it."""

    path: Path
    header: list[str]
    header_line: int
    delimiter: str
    encoding: str  # of the file; blank for a workbook
    title: str  # all that stands above the header, and the first remarks below it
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
        quote = f"put quotes round any cell that holds {self.delimiter!r}"
        advice = quote if self.encoding else "give each column a heading"
        return f"has {len(cells)} cells under {len(self.header)} headings; {advice}"


def read_table(
    path: Path,
    known_columns: Callable[[list[str]], int],
    max_bytes: int,
    encoding: str | None = None,
) -> Table:
    """Read a table. Its sheet, header and delimiter are those that give the most `known_columns`.

    `encoding` is the code page of text that is not Unicode. Without it, a warning names the guess.
    """
    with opened(path, max_bytes) as file:
        data = file.read()
    if data.startswith(SIGNATURES):
        sheets, delimiters, encoding = sheets_as_csv(path, data), ",", ""
    else:
        _check_lines(path, data)
        encoding = _encoding(path, data, encoding)
        # Joined files carry byte-order marks inside, and a power cut leaves NULs.
        text = data.decode(encoding, "replace").replace("\ufeff", "").replace("\0", "")
        sheets, delimiters = {"": text}, _DELIMITERS
    headers = {
        name: header
        for name, text in sheets.items()
        if (header := _find_header(text[:_HEAD_CHARACTERS], delimiters, known_columns))
    }
    require(headers, f"{path}: holds no table")
    most = max(header.known for header in headers.values())
    name, *others = (name for name, header in headers.items() if header.known == most)
    require(
        not (others and most),
        f"{path}: the table could be on any of the sheets {listed([name, *others])}; hide all but "
        "one, or join them into one",
    )
    cells, line, delimiter, *_ = headers[name]
    if len(cells) > MAX_COLUMNS:
        raise LvqstreamError(f"{path}: is over the limit of {MAX_COLUMNS} columns; remove some")
    head = enumerate(io.StringIO(sheets[name][:_HEAD_CHARACTERS], newline=""), 1)
    title = "".join(each for n, each in head if n < line or (n > line and each.startswith("#")))
    utf8 = sheets[name].encode(errors="replace")
    return Table(path, cells, line, delimiter, encoding, title, utf8)


class _Header(NamedTuple):
    cells: list[str]
    line: int
    delimiter: str
    known: int  # of its cells
    next_width: int  # of the row below

    @property
    def rank(self) -> tuple[int, ...]:
        """A title in words splits at its spaces or commas, and may hold "speed" and "time"."""
        marked, filled = self.delimiter != " ", len(self.cells) - self.cells.count("")
        return self.known > 1 and marked, self.known, marked, filled <= self.next_width, filled


def _find_header(
    head: str, delimiters: str, known_columns: Callable[[list[str]], int]
) -> _Header | None:
    """Every delimiter is tried on each of the first rows.

    Unlike `csv.Sniffer`, this copes with title rows, and with semicolons between decimal commas.
    """
    best: _Header | None = None
    # Those that the text lacks all give the same rows, so the first stands for the others.
    lacking = [each for each in delimiters if each not in head]
    for delimiter in (each for each in delimiters if each not in lacking[1:]):
        rows = list(_first_rows(head, delimiter))
        for (line, cells), (_, below) in pairwise(rows + rows[-1:]):
            header = _Header(cells, line, delimiter, len(cells), len(below))
            if best and (header.rank <= best.rank or cells == best.cells):
                continue  # it would lose even if all its cells were known, or is a repeat
            header = header._replace(known=known_columns(cells[:MAX_COLUMNS]))
            if best is None or header.rank > best.rank:
                best = header
    return best


def _encoding(path: Path, data: bytes, code_page: str | None) -> str:
    import chardet

    found = chardet.detect(
        data[:4] + data[4:].translate(None, _STRAY_BYTES),  # a byte-order mark may hold NULs
        max_bytes=len(data),
        compat_names=False,
        include_encodings=_UNICODE + _CODE_PAGES,
        no_match_encoding=None,
    )["encoding"]
    if found in _UNICODE:
        return "utf-8" if found in ("ascii", "utf-8-sig") else found
    if code_page:
        try:
            b" ".decode(code_page, "replace")
        except (LookupError, ValueError) as error:
            raise LvqstreamError(
                f"--encoding {quoted(code_page)} is no code page; name one such as cp1252 or gbk"
            ) from error
        return codecs.lookup(code_page).name
    if found is None:
        raise LvqstreamError(f'{path}: is not text; save it as "CSV UTF-8" without control codes')
    warnings.warn(
        f"{path}: is not Unicode, and is read as {found}; if its letters come out wrong, "
        'save it as "CSV UTF-8" or name its code page with --encoding',
        UnicodeWarning,
        stacklevel=1,
    )
    return found


def _check_lines(path: Path, data: bytes) -> None:
    if max(data.count(b"\n"), data.count(b"\r")) > MAX_TABLE_LINES:
        raise LvqstreamError(f"{path}: is over the limit of {MAX_TABLE_LINES} lines; split it")
    for end in range(MAX_LINE_BYTES, len(data) + 1, MAX_LINE_BYTES):
        stretch = data[end - MAX_LINE_BYTES : end]
        if b"\n" not in stretch and b"\r" not in stretch and stretch.strip(b"\0"):
            raise LvqstreamError(f"{path}: is not a table: it has a line of over 1 MiB")


def _first_rows(head: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """The rows that could be the header, each with its last line's number."""
    reader = csv.reader(io.StringIO(head, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in islice(reader, MAX_TITLE_ROWS + 1):
            if any(stripped := [cell.strip() for cell in cells]):
                yield reader.line_num, stripped
    except csv.Error:  # a cell past the field limit: this is not the table's delimiter
        return
