import pytest

from lvqstream import LvqstreamError
from lvqstream.sources.positions import PositionColumn


def read(heading, cells, delimiter=","):
    column = PositionColumn(heading, cells, delimiter)
    return [column.axis.text(column.read(cell)) for cell in cells]


@pytest.mark.parametrize(
    "cells",
    [
        ["2025-03-04", "2025-03-25"],
        ["2025/3/4", "2025.03.25"],
        ["20250304", "20250325"],
        ["04/03/2025", "25/03/2025"],
        ["3/4/25", "3/25/25"],
        ["04.03.2025", "25.3.25"],
        ["4 Mar 2025", "25-Mar-25"],
        ["March 4th, 2025", "Tue, 25 March 2025"],
        ["45720", "45741"],  # a spreadsheet's serial numbers
        ["1741046400", "1742860800000"],
        ["2025-03-04T00:00:00Z", "25/03/2025 00:00"],
    ],
    ids=str,
)
def test_dates_as_people_type_them(cells):
    assert read("Date", cells) == ["2025-03-04", "2025-03-25"]


def test_a_dotted_date_has_its_day_first_and_keeps_its_time():
    assert read("when", ["04.03.2025 14:30", "5.3.2025"]) == ["2025-03-04 14:30:00", "2025-03-05"]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["04/03/2025", "05/03/2025"], "day or the month first"),
        (["04/03/2025", "25/03/2025", "03/26/2025"], "day or the month first"),
        (["March 2025"], "not a whole date"),
        (["4 March"], "not a whole date"),
        (["31/02/2025"], "not a whole date"),
        (["25-05-10"], "a clear year"),
        (["250510"], "a clear year"),
        (["12"], "not a whole date"),
        (["", "2025-03-04"], "is blank"),
    ],
)
def test_a_date_in_doubt_is_refused(cells, message):
    with pytest.raises(LvqstreamError, match=message):
        read("date", cells)


@pytest.mark.parametrize(
    ("cells", "delimiter"),
    [
        (["950", "45000"], ","),
        (["950", "45,000"], ","),
        (["950 km", "45 000 km"], ","),
        (["950", "45.000"], ";"),
        (["950,0", "45.000,0"], ";"),
        (["950.0", "45,000.0"], ","),
    ],
)
def test_odometers_as_people_type_them(cells, delimiter):
    assert read("Odometer", cells, delimiter) == ["950", "45000"]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["45.000"], "two ways; write 45000"),
        (["45k"], "not one number"),
        (["n/a", "5", "6"], "not a number"),
        (["5 mi", "6", "7"], "not in the column's unit"),
    ],
)
def test_an_odometer_in_doubt_is_refused(cells, message):
    with pytest.raises(LvqstreamError, match=message):
        read("odometer_km", cells)


def test_only_distances_and_dates_have_a_usual_memory():
    headings = ("odometer_km", "Mileage (mi)", "km", "mileage", "days", "cycles")
    memories = [PositionColumn(heading, ["1"]).axis.usual_memory for heading in headings]
    assert memories == [20_000, 12_500, 20_000, 20_000, 180, None]
