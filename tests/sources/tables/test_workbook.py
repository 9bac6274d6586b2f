"""Workbooks give what the same table gives as CSV."""

import zipfile
from datetime import date, datetime, time, timedelta

import numpy as np
import openpyxl
import pytest

from lvqstream.errors import LvqstreamError
from lvqstream.sources.manifest import read_manifest
from lvqstream.sources.speedlog.log import SpeedOptions, read_log
from lvqstream.sources.tables.costs import read_costs


@pytest.fixture
def save(tmp_path):
    for name in "abc":
        (tmp_path / f"{name}.wav").touch()

    def save(hidden=(), **sheets):
        """A cell may be a pair of a value and its number format."""
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            sheet.sheet_state = "hidden" if name in hidden else "visible"
            for line, row in enumerate(rows, 1):
                for column, cell in enumerate(row, 1):
                    value, form = cell if isinstance(cell, tuple) else (cell, None)
                    made = sheet.cell(line, column, value)
                    made.number_format = form or made.number_format
        book.save(tmp_path / "t.xlsx")
        return tmp_path / "t.xlsx"

    return save


def test_cells_that_are_merged_downward_count_in_each_of_their_rows(save):
    header = ["file", "label", "speed", "start", "end", "road"]
    rows = [["a.wav", "worn", 80, 5, 9, "A1"], ["b.wav", None, 70], [], ["c.wav", "new", 60]]
    book = openpyxl.load_workbook(path := save(notes=[], drives=[["Drives"], header, *rows]))
    for cells in ("A1:F1", "B3:B5", "D3:D4", "E3:E4", "F3:F6"):
        book["drives"].merge_cells(cells)
    book["notes"].merge_cells("D3:D6")
    book.save(path)
    assert [(r.label, r.start_s, r.end_s, r.extra["road"]) for r in read_manifest(path)] == [
        ("worn", 5, 9, "A1"),
        ("worn", 5, 9, "A1"),
        ("new", None, None, "A1"),
    ]


def test_a_manifest_on_a_later_sheet_below_a_title(save):
    header = [None, "file", "label", "speed", "car", "date", "start", "note"]
    first = [None, "a.wav", "très usé", 80.5, (7, "000"), date(2026, 3, 4), time(0, 1, 30), "a\nb"]
    path = save(notes=[["Ask about the speed"]], drives=[["Drives"], [], header, first])
    [row] = read_manifest(path)
    assert (row.label, row.speed, row.start_s, row.line) == ("très usé", 80.5, 90, 4)
    assert row.extra == {"car": "007", "date": "2026-03-04", "note": "a b"}


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        ([(0.1875, "# ??/32"), "8/32"], [6, 8], "32nds"),
        ([(0.1875, "# ??/16"), (0.25, "# ?/?")], [6, 8], "32nds"),
        ([(2.5, "# ?/?"), 3], [2.5, 3], ""),
        ([(3.14, '0.0" mm"'), (2, r"0\ \m\m")], [3.14, 2], "mm"),
        ([(0.35, "0%"), (1, "0%")], [35, 100], "%"),
        ([2.125, "3,1"], [2.125, 3.1], ""),
    ],
)
def test_a_value_is_what_its_format_shows(save, cells, values, unit):
    rows = [[f"{name}.wav", 80, cell] for name, cell in zip("ab", cells, strict=True)]
    read = read_manifest(save(s=[["file", "speed", "depth"], *rows]), value="depth")
    assert [(row.value, row.value_unit) for row in read] == [(each, unit) for each in values]


@pytest.mark.parametrize("cell", [date(1932, 6, 1), "=A1", "#DIV/0!"])
def test_a_depth_that_became_a_date_or_has_no_result_is_refused_by_row(save, cell):
    with pytest.raises(LvqstreamError, match="line 2"):
        read_manifest(save(s=[["file", "speed", "depth"], ["a.wav", 80, cell]]), value="depth")


@pytest.mark.parametrize("zero", [datetime(2026, 3, 4, 23, 59, 59), timedelta(seconds=59), 0])
def test_a_speed_log(save, zero):
    step = timedelta(seconds=0.5) if zero else 0.5
    rows = [[zero + n * step, (10 + n, '0 "m/s"')] for n in range(4)]
    log = read_log(save(s=[["time", "speed"], *rows]), SpeedOptions())
    np.testing.assert_allclose(log.times_s - log.first_s, [0, 0.5, 1, 1.5], atol=1e-3)
    np.testing.assert_allclose(log.speeds, [36, 39.6, 43.2, 46.8])


def test_a_cell_beside_the_table_needs_a_heading(save):
    header, row = ["file", "label", "speed"], ["a.wav", "new", 80, "wet"]
    with pytest.raises(LvqstreamError, match=r"line 2: .* give each column a heading"):
        read_manifest(save(s=[header, row]))
    assert read_manifest(save(s=[[*header, "road"], row]))[0].extra == {"road": "wet"}


def test_costs(save):
    path = save(s=[["true", "new", "worn"], ["new", 0, 2.5], ["worn", 40]])
    assert read_costs(path, ("new", "worn")).tolist() == [[0, 2.5], [40, 0]]


def test_two_sheets_that_could_be_the_table_are_refused_until_one_is_hidden(save):
    sheets = {name: [["file", "label", "speed"], [f"{name}.wav", name, 80]] for name in "ab"}
    with pytest.raises(LvqstreamError, match='sheets "a", "b"; hide all but one'):
        read_manifest(save(**sheets))
    assert [row.label for row in read_manifest(save(hidden="a", **sheets))] == ["b"]


def test_other_archives_and_damaged_or_huge_workbooks_are_refused(save, monkeypatch):
    path = save(s=[["file"]])
    with monkeypatch.context() as patch:
        patch.setattr("lvqstream.sources.tables.workbook.MAX_WORKBOOK_BYTES", 1000)
        with pytest.raises(LvqstreamError, match="unpacks to over the limit"):
            read_manifest(path)
    with zipfile.ZipFile(archive := path.with_suffix(".zip"), "w") as packed:
        packed.writestr("a.csv", "file")
    for data in (path.read_bytes()[:500], archive.read_bytes(), b"\xd0\xcf\x11\xe0" + bytes(600)):
        path.write_bytes(data)
        with pytest.raises(LvqstreamError, match="save the table as CSV"):
            read_manifest(path)
