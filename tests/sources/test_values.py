"""A manifest's column of measured values."""

import contextlib
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lvqstream.errors import LvqstreamError
from lvqstream.sources.manifest import read_manifest


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("values")

    def read(heading, *cells, value="depth", delimiter=";"):
        """A manifest with these cells after the file and the speed."""
        lines = [delimiter.join(["file", "speed", heading])]
        for row, cell in enumerate(cells):
            (folder / f"{row}.wav").touch()
            lines.append(delimiter.join([f"{row}.wav", "80.5", cell]))
        (folder / "m.csv").write_text("\n".join(lines), encoding="utf-8")
        return read_manifest(folder / "m.csv", value=value)

    return read


@pytest.mark.parametrize(
    ("heading", "value", "unit"),
    [
        ("depth", "DEPTH", ""),
        ("depth", "depth_mm", ""),
        ("depth_mm", "depth", "mm"),
        ("depth_mm", "Depth (mm)", "mm"),
        ("depth_mm", "depthmm", "mm"),
        ("Tread Depth [MM]", "tread_depth_mm", "mm"),
        ("TreadDepthMm", "tread depth", "mm"),
        ("Depth in millimetres", "depth", "mm"),
        ("Depth (in)", "depth", "in"),
        ("Tread (in) FL", "Tread (in) FL", "in"),
        ("Tread/32", "tread", "32nds"),
        ('Tread 1/32"', "tread", "32nds"),
        ("Tread in 32nds", "tread", "32nds"),
        ("tread_32nds_inner", "tread_32nds_inner", "32nds"),
        ("Tiefe (Zoll)", "Tiefe", "in"),
        ("wear %", "wear", "%"),
        ("Life (cycles)", "life", "cycles"),
        ("life_used", "life used", ""),
        ("offset_mm", "offset_mm", "mm"),
        ("label", "label", ""),
    ],
)
def test_the_heading_is_matched_as_typed_and_gives_the_unit(read, heading, value, unit):
    (row,) = read(heading, "3.1", value=value)
    assert (row.value, row.value_unit, row.label, row.extra) == (3.1, unit, "", {})


@pytest.mark.parametrize(
    ("heading", "cells", "values", "unit"),
    [
        ("depth", ["3,1", "8"], [3.1, 8], ""),
        ("depth", ["3.1 mm", "8", "2,5MM"], [3.1, 8, 2.5], "mm"),
        ("depth (inner)", ["3.1 mm"], [3.1], "mm"),
        ("depth", ["3 N", "4 N"], [3, 4], "N"),
        ("depth", ["10%", "0 %"], [10, 0], "%"),
        ("depth", ["'-0.5", "1e-3"], [-0.5, 0.001], ""),
        ("depth_um", ["1.200", "900,5", "2 500 µm"], [1200, 900.5, 2500], "µm"),
        ("depth", ["6/32", '10/32"', "4/32 in"], [6, 10, 4], "32nds"),
        ("depth_in", ["8/32", "0.5"], [0.25, 0.5], "in"),
        ("depth_mm", ["32/32", "3"], [25.4, 3], "mm"),
        ("depth (1/32 in)", ["6", "5/32"], [6, 5], "32nds"),
        ("depth;depth_unit", ["8;32nds", "6/32;32nds"], [8, 6], "32nds"),
        ("depth;", ["8;32nds"], [8], "32nds"),
        ("depth;UOM", ["0.2;inch"], [0.2], "in"),
        ("depth;unit", ["5;Truck 7"], [5], ""),
        ("depth;width;width_unit", ["5;20;cm"], [5], ""),
        ("depth", ["3,125", "2,5"], [3.125, 2.5], ""),
    ],
)
def test_cells_are_read_as_people_write_them(read, heading, cells, values, unit):
    rows = read(heading, *cells)
    assert [(row.value, row.value_unit) for row in rows] == [(value, unit) for value in values]


@pytest.mark.parametrize(
    "cell",
    ["worn", "#N/A", "nan", "3-4", "3 to 4", "<1.6", "3+", "4/32", "3 approx", "3.1.2026", "3e38"],
)
def test_a_cell_that_is_not_one_number_is_refused_by_line(read, cell):
    with pytest.raises(LvqstreamError, match=r"^[^\n]*m.csv, line 3: [^\n]*$") as caught:
        read("depth", "5", cell)
    assert f'"{cell}"' in str(caught.value)


@pytest.mark.parametrize(
    ("heading", "cells", "message"),
    [
        ("depth", ["5", ""], 'line 3: "depth" is blank'),
        ("depth", ["3-4", "3-4"], "line 2: .* not one number"),
        ("depth", ["5", "1,200"], "line 3: .* two ways"),
        ("depth", ["3,1", "2.5", "1.200"], "line 4: .* two ways"),
        ("depth", ["0.3 cm", "3 mm", "4 mm"], 'line 2: "0.3 cm" .* unit, "mm"'),
        ("depth_mm", ["0.1 in"], 'line 2: "0.1 in" .* unit, "mm"'),
        ("depth_mm;depth_unit", ["8;32nds"], 'line 2: "8 32nds" .* unit, "mm"'),
        ("depth;depth_unit", ["8 mm;32nds"], "line 2: .* not one number"),
        ("tread", ["5"], 'line 1: no "depth" column among "file", "speed", "tread"'),
        ("depth (inner);depth (outer)", ["5;6"], 'any of "depth .inner.", "depth .outer."'),
        ("depth;group", ["5;A", "6;"], "line 3: the group is blank"),
    ],
)
def test_a_refusal_names_its_cause(read, heading, cells, message):
    with pytest.raises(LvqstreamError, match=message):
        read(heading, *cells)


def test_a_unit_in_the_name_chooses_among_columns_and_never_matches_another(read):
    (row,) = read("depth_in;Depth (mm)", "0.1;2.54", value="depth_mm")
    assert (row.value, row.extra) == (2.54, {"depth_in": "0.1"})
    with pytest.raises(LvqstreamError, match='no "depth_mm" column'):
        read("depth_in", "0.1", value="depth_mm")


@pytest.mark.parametrize(
    ("title", "mm", "kmh"),
    [
        ("Depths in 32nds, speeds in mph", 6.35, 80.4672),
        ("Depths in 32nds of an inch, speeds in miles per hour", 6.35, 80.4672),
        ("Tread depth (in)", 203.2, 50),
        ("Unit: in", 203.2, 50),
        ("Checked in, Gary, IN", 8, 50),
        ("Logged in March, on 16 inch rims at 50 mph (hh:mm)", 8, 50),
    ],
)
def test_a_title_may_state_the_units(tmp_path, title, mm, kmh):
    (tmp_path / "a.wav").touch()
    (tmp_path / "m.csv").write_text(f"{title}\nfile,speed,depth\na.wav,50,8")
    [row] = read_manifest(tmp_path / "m.csv", value="depth")
    assert (row.in_unit("mm").value, row.speed) == pytest.approx((mm, kmh))


def test_a_column_with_another_role_is_not_a_value(read):
    with pytest.raises(LvqstreamError, match="is the speed column"):
        read("depth", "5", value="speed")


def test_an_unquoted_decimal_comma_is_not_cut_short(read):
    with pytest.raises(LvqstreamError, match="line 2: has 4 cells"):
        read("depth", "3,1", delimiter=",")


def test_labels_are_kept_and_may_be_blank(read):
    assert [row.label for row in read("depth;label", "8;new", "5;")] == ["new", ""]


def test_a_recording_cannot_be_listed_twice(read):
    with pytest.raises(LvqstreamError, match="line 3: repeats the recording of line 2"):
        read("depth", "8\n0.wav;80;5")


def test_a_manifest_with_numbers_and_no_labels_suggests_the_option(read):
    with pytest.raises(LvqstreamError, match=r'--value "Depth \(mm\)" or --value run$'):
        read("road;run;Depth (mm)", "wet;1;3,1", "dry;2;8", value=None)
    with pytest.raises(LvqstreamError, match=r"file,label,speed$"):
        read("road;date", "wet;2026-05-01", value=None)


@given(st.text(max_size=8), st.lists(st.text("0123456789.,e-' m%²", max_size=7), max_size=3))
def test_any_name_and_cells_give_numbers_or_our_error(read, name, cells):
    for value in (name, "depth"):
        with contextlib.suppress(LvqstreamError):
            assert all(math.isfinite(row.value) for row in read("depth", *cells, value=value))
