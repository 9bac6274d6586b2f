"""An Excel workbook's sheets as CSV text, so that they follow the rules of all tables."""

import csv
import io
import re
import warnings
import zipfile
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from lvqstream.errors import LvqstreamError, require
from lvqstream.sources.limits import MAX_WORKBOOK_BYTES
from lvqstream.text import quoted

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # a zip archive; .xls, or one with a password
# The first cell and the last row. openpyxl gives these only by holding every cell in memory.
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+):[A-Z]+(\d+)"')


def sheets_as_csv(path: Path, data: bytes) -> dict[str, str]:
    """The text of each visible sheet, with a line for each row. Formulas give their results."""
    from openpyxl.reader.excel import ExcelReader

    try:
        size = sum(each.file_size for each in zipfile.ZipFile(io.BytesIO(data)).infolist())
        require(
            size <= MAX_WORKBOOK_BYTES,
            f"{path}: unpacks to over the limit of {MAX_WORKBOOK_BYTES >> 20} MiB; save it as CSV",
        )
        warnings.filterwarnings("ignore", module="openpyxl")  # of features that it would not save
        reader = ExcelReader(io.BytesIO(data), read_only=True, data_only=True)
        reader.read()
        parts = {sheet.name: part.target for sheet, part in reader.parser.find_sheets()}
        return {
            each.title: _csv(each, _MERGED.findall(reader.archive.read(parts[each.title])))
            for each in reader.wb.worksheets
            if each.sheet_state == "visible"
        }
    except LvqstreamError:
        raise
    except Exception as error:  # openpyxl raises whatever its parsing runs into
        raise LvqstreamError(
            f"{path}: is an archive, or a workbook that cannot be read ({quoted(str(error), 60)}); "
            "unpack it, or save the table as CSV or as .xlsx without a password"
        ) from error


def _csv(sheet: Any, merged: list[tuple[bytes, bytes]]) -> str:
    """A cell that is merged down to a later row stands in each of those rows that is in use."""
    sheet.reset_dimensions()  # some programs state a wrong size, at which reading would stop
    text, last_rows = io.StringIO(), {first.decode(): int(last) for first, last in merged}
    above: list[Any] = []
    for line, row in enumerate(sheet.iter_rows(), 1):
        above = [cell for cell in above if line <= last_rows[cell.coordinate]]
        own = [cell for cell in row if cell.value is not None]
        cells = own + above if own else []
        shown = {cell.column: " ".join(_shown(cell).splitlines()) for cell in cells}
        if last_rows:  # a coordinate is slow to spell out, and most sheets merge nothing
            above += [cell for cell in own if cell.coordinate in last_rows]
        csv.writer(text).writerow(shown.get(n + 1, "") for n in range(max(shown, default=0)))
    return text.getvalue()


def _shown(cell: Any) -> str:
    """The cell's whole value, with the unit that its number format shows."""
    value, form = cell.value, cell.number_format or ""
    if isinstance(value, datetime) and not re.search("[hs]", form, re.IGNORECASE):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, timedelta):
        minutes, seconds = divmod(value.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
    if type(value) not in (int, float):
        return str(value)
    # Text in a format is quoted or escaped, as in 0.0" mm". Only the first section is for all.
    form = form.partition(";")[0]
    unit = "".join(a + b for a, b in re.findall(r'"([^"]*)"|\\(.)', form)).strip()
    # 6/32 is stored as 0.1875, and may be shown as 3/16. But 5 1/2 is in the column's own unit.
    if re.search(r"[?#0]/32", form) or (re.search(r"[?#0]/[?\d]", form) and value < 1):
        value, unit = 32 * value, "/32"
    elif "%" in form and not unit:
        value, unit = 100 * value, "%"
    elif re.fullmatch("0+", form) and value % 1 == 0:  # car 007
        return f"{value:0{len(form)}.0f}"
    digits = str(value) if type(value) is int else f"{value:.15g}"
    # A further 0 keeps 2.125 from passing for thousands beside a typed "3,1".
    return f"{digits}{'0' * bool(re.search(r'[.][0-9]{3}$', digits))} {unit}".rstrip()
