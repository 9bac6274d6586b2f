"""A manifest's column that puts drives in order: an odometer, a date or another count."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import cache, cached_property

import msgspec

from lvqstream.errors import LvqstreamError, require
from lvqstream.sources.tables.quantities import decimal_mark, split_quantity
from lvqstream.sources.units import words
from lvqstream.sources.values import ValueColumn, known_unit, split_heading
from lvqstream.text import quoted

_EPOCH, _DAY = datetime(1970, 1, 1, tzinfo=UTC), timedelta(days=1)
_YEARS = range(1970, 2200)
_SPREADSHEET_EPOCH = 25569  # 1970-01-01 as a spreadsheet counts days
_DATE_WORDS = {"date", "datetime", "timestamp", "datum"}
_ODOMETER = re.compile(r"odo|mileage|kilomet|^km|^mi(les)?$|distance|tacho")
_MEMORIES = {"km": 20_000.0, "mi": 12_500.0, "m": 2e7, "days": 180.0}
_FOUR_OR_MORE_DIGITS_FIRST = re.compile(r"\D*\d{4}")
_YEAR_IN_DOUBT = re.compile(r"\D*(\d{6}|\d\d-\d\d?-\d\d?)(?!\d)")  # first or last
_DOTTED = re.compile(r"\D*\d{1,2}\. ?\d{1,2}\. ?\d")


class Axis(msgspec.Struct, frozen=True):
    """What drives are ordered along. A date's position is in days since 1970."""

    heading: str
    unit: str
    is_date: bool = False

    @property
    def is_distance(self) -> bool:
        name = split_heading(self.heading)[0]
        return self.unit in ("km", "mi", "m") or (not self.unit and bool(_ODOMETER.search(name)))

    @property
    def usual_memory(self) -> float | None:
        """About half the life of a tyre."""
        return _MEMORIES.get(self.unit or "km" * self.is_distance)

    @property
    def step(self) -> float:
        """What a rate is given per."""
        return 30 if self.unit == "days" else 1000 if self.is_distance else 1

    def length_text(self, length: float) -> str:
        return f"{length:,.12g} {self.unit}".rstrip()

    def text(self, position: float) -> str:
        """A number or an ISO date, which this module reads back."""
        if not self.is_date:
            return f"{position:.12g}"
        moment = _EPOCH + timedelta(seconds=round(position * _DAY.total_seconds()))
        return f"{moment:%Y-%m-%d %H:%M:%S}".removesuffix(" 00:00:00")


class PositionColumn:
    """Reads the cells of one column, each in the light of the others."""

    def __init__(self, heading: str, cells: Sequence[str], delimiter: str = ",") -> None:
        distinct = [cell for cell in dict.fromkeys(cells) if cell]
        numbers = ValueColumn(heading, distinct, delimiter)
        numeric = [cell for cell in distinct if numbers.is_number(cell) and not _DOTTED.match(cell)]
        is_date = 2 * len(numeric) < len(distinct) or bool(_DATE_WORDS & {*words(heading)})
        counted = Axis(heading, numbers.unit or known_unit(" ".join(words(heading))) or "")
        is_date = is_date and not counted.is_distance
        self.axis = Axis(heading, "days", is_date=True) if is_date else counted
        self._cells, self._delimiter, self._numbers = distinct, delimiter, numbers
        self._marks_thousands = self.axis.is_distance and decimal_mark(distinct) is None
        self._readings = cache(_both_ways)

    def read(self, cell: str) -> float:
        heading = quoted(self.axis.heading)
        require(cell, f"{heading} is blank; fill it in, if only roughly, or remove the row")
        if self.axis.is_date:
            return self._date(cell)
        require(split_quantity(cell)[0], f"{quoted(cell)} under {heading} is not a number")
        plain = _without_thousands(cell, self._delimiter) if self._marks_thousands else cell
        return self._numbers.read(plain)

    @cached_property
    def _orders(self) -> set[bool]:
        """A cell such as 25/03/2025 settles for 04/03/2025 that the day comes first."""
        return {
            day_first is not None
            for day_first, month_first in map(self._readings, self._cells)
            if (day_first is None) != (month_first is None)
        }

    def _date(self, cell: str) -> float:
        day_first, month_first = self._readings(cell)
        if day_first is not None and month_first is not None and day_first != month_first:
            require(
                len(self._orders) == 1,
                f"the date {quoted(cell)} may have the day or the month first, and the other "
                "rows do not settle it; write dates as in 2025-03-24",
            )
            return day_first if True in self._orders else month_first
        if (days := month_first if day_first is None else day_first) is None:
            raise LvqstreamError(
                f"{quoted(cell)} is not a whole date with a clear year; write it as in 2025-03-24"
            )
        return days


def _without_thousands(cell: str, delimiter: str) -> str:
    """No odometer shows thousandths, so the mark in 45,000 groups, unless it is the decimal one."""
    digits, suffix = split_quantity(cell)
    grouping, decimal = ".," if delimiter == ";" else ",."
    if re.fullmatch(rf"[1-9]\d{{0,2}}[{decimal}]\d{{3}}", digits):
        raise LvqstreamError(
            f"{quoted(cell)} can be read two ways; write {digits.replace(decimal, '')} or {digits}0"
        )
    return f"{digits.replace(grouping, '')} {suffix}"


def _both_ways(cell: str) -> tuple[float | None, float | None]:
    """Days since 1970 if the day comes before the month, and if after; None where it cannot."""
    if re.fullmatch(r"\d{5}([.,]\d+)?", cell):
        days = float(cell.replace(",", ".")) - _SPREADSHEET_EPOCH
        return (days, days) if days >= 0 else (None, None)
    if re.fullmatch(r"\d{10}(\d{3}|\.\d+)?", cell):  # Unix time, in seconds or milliseconds
        days = float(cell[:10]) / _DAY.total_seconds()
        return days, days
    if _YEAR_IN_DOUBT.match(cell):
        return None, None
    if _FOUR_OR_MORE_DIGITS_FIRST.match(cell):
        return (_days(cell, day_first=False),) * 2
    day_first = _days(cell, day_first=True)
    if _DOTTED.match(cell):
        return day_first, day_first
    # Where one order is impossible dateutil takes the other, which this undoes.
    if match := re.match(r"\D*(\d{1,2})[-/ ](\d{1,2})[-/ ]\d", cell):
        first, second = map(int, match.groups())
        month_first = _days(cell, day_first=False)
        return day_first if second <= 12 else None, month_first if first <= 12 else None
    return day_first, day_first


def _days(cell: str, *, day_first: bool) -> float | None:
    from dateutil.parser import parse

    try:
        # What a cell leaves out is taken from the default, so the two then differ.
        moment, other = (
            parse(cell[:100], dayfirst=day_first, default=default, ignoretz=True)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
    except (ValueError, OverflowError):
        return None
    whole = moment == other and moment.year in _YEARS
    return (moment.replace(tzinfo=UTC) - _EPOCH) / _DAY if whole else None
