"""Adding a row to a manifest in its own layout, leaving what is there unchanged."""

import codecs
import csv
import io
import os
from pathlib import Path
from typing import Any

from lvqstream.errors import LvqstreamError
from lvqstream.output import spreadsheet_text
from lvqstream.sources.limits import MAX_MANIFEST_BYTES
from lvqstream.sources.manifest import find_columns
from lvqstream.sources.tables.table import read_table
from lvqstream.text import listed

_ROLES = ("file", "label", "speed", "group")


def append_row(manifest: Path, cells: dict[str, str], unit: str) -> None:
    """Add `cells`, given by role. A missing manifest is created."""
    try:
        addition = bytes_to_append(manifest, cells, unit)
        with manifest.open("ab") as file:
            file.write(addition)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise LvqstreamError(f"{manifest}: cannot write it: {error.strerror}") from error


def bytes_to_append(manifest: Path, cells: dict[str, str], unit: str) -> bytes:
    """The new row, in the manifest's columns, delimiter, line ends and encoding."""
    safe = {role: spreadsheet_text(cells[role]) for role in _ROLES}
    if not manifest.exists() or not manifest.stat().st_size:
        return (_line(list(safe)) + _line(list(safe.values()))).encode()

    table = read_table(manifest, lambda row: len(find_columns(row, unit)), MAX_MANIFEST_BYTES)
    list(table.rows())  # raises at an open quotation mark, which would swallow the new row
    columns = find_columns(table.header, unit)
    if absent := [role for role in _ROLES if role not in columns]:
        raise LvqstreamError(
            f"{manifest}: has no column {listed(absent)}; add it, or record into another folder"
        )
    row = [""] * len(table.header)
    for role, cell in safe.items():
        row[columns[role][0]] = cell

    content, encoding = manifest.read_bytes(), table.encoding
    text = content.decode(encoding)
    if encoding in ("utf_16", "utf_32"):  # these would write a second byte-order mark
        encoding += "_le" if content.startswith(codecs.BOM_LE) else "_be"
    end = "\r\n" if "\r\n" in text else "\n"
    line = end * (not text.endswith(("\n", "\r"))) + _line(row, table.delimiter, end)
    try:
        return line.encode(encoding)
    except UnicodeEncodeError as error:
        raise LvqstreamError(
            f'{manifest}: its encoding lacks a letter of the new row; save it as "CSV UTF-8"'
        ) from error


def _line(cells: list[str], delimiter: str = ",", end: str = "\n") -> str:
    text = io.StringIO()
    quoting: Any = csv.QUOTE_ALL if delimiter == " " else csv.QUOTE_MINIMAL
    csv.writer(text, delimiter=delimiter, lineterminator=end, quoting=quoting).writerow(cells)
    return text.getvalue()
