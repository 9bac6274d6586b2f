"""Which wheel each recording is of, and where in that wheel's life it lies."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from lvqstream.errors import LvqstreamError, require
from lvqstream.model.words import Words
from lvqstream.sources.manifest import Recording, label_key
from lvqstream.sources.positions import Axis, PositionColumn
from lvqstream.sources.speedlog.headings import names_vehicle
from lvqstream.sources.tables.stated_units import unit_column
from lvqstream.sources.values import (
    ValueColumn,
    depth_factor,
    depth_unit,
    find_value,
    known_unit,
    split_heading,
    with_unit,
)
from lvqstream.study.corpus.makes import is_make_column, make_of
from lvqstream.text import listed, quoted

_NUMBERED = "(id|no|nr|number|name|position)?"
_WHEEL_COLUMNS = re.compile(rf"(wheel|corner){_NUMBERED}|channel(name)?")
_SET_COLUMNS = re.compile(rf"(t[iy]re|wheel)?(set|season){_NUMBERED}")
_TYRE_COLUMNS = re.compile(rf"t[iy]res?(serial)?{_NUMBERED}")
# Without --by, these tell wheels apart, as do those that name a vehicle.
_USUAL_COLUMNS = re.compile(r"(bus|machine|wheel|corner)(id|no|nr|number|name)?|wheelposition")
_CIRCUMSTANCES = re.compile(r"road|surface|route|weather|driver|(note|comment|remark)s?|simulated")
_DATED = re.compile(r"^(dat|day|time|when|record|start)")
_MEASURED = re.compile(r"[-+\d.,:/]+\D{0,4}")
_MOST_FAULTS = 20


class Place(NamedTuple):
    key: tuple[str, ...]
    channel: str
    position: float
    date: float | None  # in days since 1970
    make: str
    gauge: float | None


class WheelColumns:
    """Reads the columns `along` and `by` of every row. All faults are raised together."""

    def __init__(
        self,
        rows: Sequence[Recording],
        along: str,
        by: Sequence[str] | None,
        stored: Sequence[str],
        words: Words,
        gauge: str | None = None,
        unit: str = "",
    ) -> None:
        """Without `by` it takes the columns of a `stored` state, and the usual ones.

        The column `gauge` has readings in `unit`, where there are any. In `self.rows`, the
        cells of both have the units that other columns give them.
        """
        self.words = words
        others = list(dict.fromkeys(name for row in rows for name in row.extra))
        usual = [name for name in others if _is_usual(column_key(name))]
        headings = [*others, "channel", "channel_name", "group"]
        self._along = _heading(others, along, "--along")
        names = [*stored, *usual] if by is None else by
        option = "the state needs its --by in every manifest" if by is None else "--by"
        self.by = tuple(dict.fromkeys(_heading(headings, name, option) for name in names))
        require(self._along not in self.by, f"{quoted(along)} cannot be both --along and --by")
        self._names_wheel = any(map(names_wheel, self.by))
        self.gauge = "" if gauge is None else _heading(others, gauge, "--gauge")
        rows, along_units = _with_units(rows, others, self._along, _is_distance)
        rows, gauge_units = _with_units(rows, others, self.gauge, depth_unit)
        self.rows = rows
        self._positions = _column(rows, self._along)
        self.axis: Axis = self._positions.axis
        self._read_gauge = _gauge_reader(rows, self.gauge, unit)

        taken = (*self.by, self._along, along_units, self.gauge, gauge_units)
        columns = [_column(rows, n) for n in others if not (n in taken or is_make_column(n))]
        dates = {
            each.axis.heading: _dates(rows, each)
            for each in columns
            if each.axis.is_date and _DATED.search(column_key(each.axis.heading))
        }
        # Of "date" and "date_fitted", the drive's own has more distinct cells or a shorter name.
        self._dated = max(dates, key=lambda name: (len(dates[name]), -len(name)), default="")
        self._dates = dates.get(self._dated, {})

        wheels = self._by_wheel(rows)
        for axis in (each.axis for each in columns if by is None):
            if not (axis.heading in dates or _CIRCUMSTANCES.fullmatch(column_key(axis.heading))):
                self._require_alike(wheels, axis)

    def place(self, row: Recording) -> Place:
        channel = "" if self._names_wheel else _cell(row, "channel_name")
        key = tuple(_cell(row, name) for name in self.by)
        position = self._positions.read(row.extra.get(self._along, ""))
        date = self._dates.get(row.extra.get(self._dated, ""))
        gauge = self._read_gauge(row.extra.get(self.gauge, "").strip()) if self.gauge else None
        return Place(key, channel, position, date, make_of(row) or "", gauge)

    def _by_wheel(self, rows: Sequence[Recording]) -> list[list[Recording]]:
        faults, wheels = [], defaultdict(list)
        for row in rows:
            try:
                key, channel, *_ = self.place(row)
                for name, cell in zip(self.by, key, strict=True):
                    advice = f"say which {self.words.wheel} it is"
                    require(label_key(cell), f"{quoted(name)} is blank; {advice}")
                wheels[*map(label_key, (*key, channel))].append(row)
            except LvqstreamError as error:
                faults.append(f"{row.where or row.title}: {error}")
        require(not faults, first_faults(faults))
        return list(wheels.values())

    def _require_alike(self, wheels: list[list[Recording]], column: Axis) -> None:
        """A column of names, or of few numbers, may be what tells two cars apart."""
        for wheel in wheels:
            cells = {label_key(row.extra.get(column.heading, "")) for row in wheel} - {""}
            numbers = all(cell.isdecimal() for cell in cells) and not column.unit
            names = any(cell[0].isalpha() or not _MEASURED.fullmatch(cell) for cell in cells)
            if len(cells) > 1 and (names or (numbers and len(cells) <= len(wheel) / 2)):
                words = self.words
                raise LvqstreamError(
                    f"{quoted(column.heading)} differs between {words.drive}s that would be taken "
                    f"for one {words.wheel}. If it tells {words.car}s or {words.wheel}s apart, "
                    f"give {by_option([*self.by, column.heading])}; if not, {by_option(self.by)}"
                )


def by_option(headings: Sequence[str]) -> str:
    """As it is typed. Commas part its names, and a heading is found without its own."""
    return "--by " + quoted(",".join(each.replace(",", "") for each in headings))


def has_column(rows: Sequence[Recording], heading: str) -> bool:
    others = list({name for row in rows for name in row.extra})
    return bool(others and find_value(others, heading))


def first_faults(faults: list[str]) -> str:
    more = len(faults[_MOST_FAULTS:])
    return "\n".join([*faults[:_MOST_FAULTS], *[f"and {more} more rows"] * bool(more)])


def file_name(row: Recording) -> str:
    """As the state can hold it."""
    return row.name.encode(errors="backslashreplace").decode()


def _dates(rows: Sequence[Recording], column: PositionColumn) -> dict[str, float]:
    """Of each cell that is a clear date. The others are no fault, as dates are not required."""
    found = {}
    for cell in {row.extra.get(column.axis.heading, "") for row in rows}:
        with suppress(LvqstreamError):
            found[cell] = column.read(cell)
    return found


def _column(rows: Sequence[Recording], heading: str) -> PositionColumn:
    return PositionColumn(heading, [row.extra.get(heading, "") for row in rows], rows[0].delimiter)


def _with_units(
    rows: Sequence[Recording], others: list[str], heading: str, fits: Callable[[str], object]
) -> tuple[Sequence[Recording], str]:
    """The rows with the units of another column put into this one's cells, and its heading."""
    index = unit_column(others, heading, lambda i: (_cell(row, others[i]) for row in rows), fits)
    if index is None or not heading:
        return rows, ""
    cells = (with_unit(_cell(row, heading), _cell(row, others[index]).strip()) for row in rows)
    pairs = zip(rows, cells, strict=True)
    return [replace(row, extra=row.extra | {heading: cell}) for row, cell in pairs], others[index]


def _is_distance(unit: str) -> bool:
    return known_unit(unit) in ("km", "mi")


def _gauge_reader(
    rows: Sequence[Recording], heading: str, unit: str
) -> Callable[[str], float | None]:
    """Reads a cell into the model's `unit`."""
    cells = [cell for row in rows if (cell := row.extra.get(heading, "").strip())]
    column = ValueColumn(heading, cells, rows[0].delimiter, heading and rows[0].table_title)
    factor = depth_factor(column.unit, unit)
    require(
        factor or not (column.unit and unit) or column.unit.casefold() == unit.casefold(),
        f"--gauge: {quoted(heading)} is in {quoted(column.unit)}, and the model in "
        f"{quoted(unit)}; convert it",
    )
    return lambda cell: column.read(cell) * (factor or 1) if cell else None


def _is_usual(key: str) -> bool:
    return names_vehicle(key) or bool(_USUAL_COLUMNS.fullmatch(key))


def set_columns(by: Sequence[str]) -> list[str]:
    """Those that name tyres which take turns on a car, such as its summer and winter sets."""
    tyres = [name for name in by if _TYRE_COLUMNS.fullmatch(column_key(name))]
    found = [name for name in by if _SET_COLUMNS.fullmatch(column_key(name))]
    found += tyres * any(map(names_wheel, by))  # without a wheel, four tyres are on at once
    return found if any(name not in found and not names_wheel(name) for name in by) else []


def names_wheel(heading: str) -> bool:
    return bool(_WHEEL_COLUMNS.fullmatch(column_key(heading)))


def column_key(heading: str) -> str:
    return split_heading(heading)[0]


def _heading(headings: list[str], wanted: str, option: str) -> str:
    found = [headings[index] for index in find_value(headings, wanted)] if headings else []
    require(found, f"{option}: no {quoted(wanted)} column among {listed(headings, 40) or 'none'}")
    require(not found[1:], f"{option}: {quoted(wanted)} may mean any of {listed(found)}")
    return found[0]


def _cell(row: Recording, heading: str) -> str:
    """A file of one channel has channel 1, whether or not its row says so."""
    if heading in row.extra:
        return row.extra[heading]
    number = str(row.channel or 1)
    own = {"channel": number, "channel_name": row.channel_name or number, "group": row.group}
    return own.get(heading) or ""
