"""Which wheel each recording is of, and where in that wheel's life it lies."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from lvqstream.errors import LvqstreamError, require
from lvqstream.sources.manifest import Recording, label_key
from lvqstream.sources.positions import Axis, PositionColumn
from lvqstream.sources.values import find_value, split_heading
from lvqstream.text import listed, quoted

# Without --by, the usual columns tell wheels apart. Those of the first kind do so within a car.
_WHEEL_COLUMNS = re.compile(r"(wheel|corner)(id|no|nr|number|name|position)?|channel(name)?")
_USUAL_COLUMNS = re.compile(
    r"(car|vehicle|truck|van|bus|machine|wheel|corner)(id|no|nr|number|name)?|wheelposition"
    r"|vin|(licen[cs]e|number)?plate|registration"
)
_CIRCUMSTANCES = re.compile(r"road|surface|route|weather|driver|(note|comment|remark)s?|simulated")
_DATED = re.compile(r"^(dat|day|time|when|record|start)")
_MEASURED = re.compile(r"[-+\d.,:/]+\D{0,4}")
_DATE_SLACK_DAYS = 1.0
_MOST_FAULTS = 20


class Place(NamedTuple):
    key: tuple[str, ...]
    channel: str
    position: float


class Placing:
    """Reads the columns `along` and `by` of every row. All faults are raised together."""

    def __init__(
        self,
        rows: Sequence[Recording],
        along: str,
        by: Sequence[str] | None,
        stored: Sequence[str] = (),
    ) -> None:
        """Without `by` it takes the columns of a `stored` state, and the usual ones."""
        others = list(dict.fromkeys(name for row in rows for name in row.extra))
        usual = [name for name in others if _USUAL_COLUMNS.fullmatch(column_key(name))]
        headings = [*others, "channel", "channel_name", "group"]
        self._along = _heading(others, along, "--along")
        names = [*stored, *usual] if by is None else by
        self.by = tuple(dict.fromkeys(_heading(headings, name, "--by") for name in names))
        require(self._along not in self.by, f"{quoted(along)} cannot be both --along and --by")
        self._names_wheel = any(map(names_wheel, self.by))
        self._positions = _column(rows, self._along)
        self.axis: Axis = self._positions.axis

        wheels = self._by_wheel(rows)
        for name in (name for name in others if name not in (*self.by, self._along)):
            column = _column(rows, name)
            if column.axis.is_date and _DATED.search(column_key(name)):
                if self.axis.is_distance:
                    self._require_in_time(wheels, column)
            elif by is None and not _CIRCUMSTANCES.fullmatch(column_key(name)):
                self._require_alike(wheels, column.axis)

    def place(self, row: Recording) -> Place:
        channel = "" if self._names_wheel else _cell(row, "channel_name")
        key = tuple(_cell(row, name) for name in self.by)
        return Place(key, channel, self._positions.read(row.extra.get(self._along, "")))

    def _by_wheel(self, rows: Sequence[Recording]) -> list[list[tuple[float, Recording]]]:
        faults, wheels = [], defaultdict(list)
        for row in rows:
            try:
                key, channel, position = self.place(row)
                for name, cell in zip(self.by, key, strict=True):
                    require(label_key(cell), f"{quoted(name)} is blank; say which wheel it is")
                wheels[*map(label_key, (*key, channel))].append((position, row))
            except LvqstreamError as error:
                faults.append(f"{row.where or row.title}: {error}")
        if more := len(faults[_MOST_FAULTS:]):
            faults[_MOST_FAULTS:] = [f"and {more} more rows"]
        require(not faults, "\n".join(faults))
        return list(wheels.values())

    def _require_alike(self, wheels: list[list[tuple[float, Recording]]], column: Axis) -> None:
        """A column of names, or of few numbers, may be what tells two cars apart."""
        for wheel in wheels:
            cells = {label_key(row.extra.get(column.heading, "")) for _, row in wheel} - {""}
            numbers = all(cell.isdecimal() for cell in cells) and not column.unit
            names = any(cell[0].isalpha() or not _MEASURED.fullmatch(cell) for cell in cells)
            if len(cells) > 1 and (names or (numbers and len(cells) <= len(wheel) / 2)):
                ours = ",".join(self.by)
                raise LvqstreamError(
                    f"{quoted(column.heading)} differs between drives that would be taken for one "
                    f"wheel. If it tells cars or wheels apart, give --by "
                    f"{quoted(f'{ours},{column.heading}'.lstrip(','))}; if not, "
                    f"--by {quoted(ours or 'channel')}"
                )

    def _require_in_time(
        self, wheels: list[list[tuple[float, Recording]]], dates: PositionColumn
    ) -> None:
        """A reading of 0, or one that lacks a digit, would make the newest drive the oldest."""
        for wheel in wheels:
            dated = []
            for position, row in wheel:
                with suppress(LvqstreamError):  # these dates are only a check
                    dated.append((position, dates.read(row.extra.get(dates.axis.heading, "")), row))
            for before, after in pairwise(sorted(dated, key=lambda each: each[:2])):
                require(
                    before[1] <= after[1] + _DATE_SLACK_DAYS,
                    f"{before[2].where or before[2].title}: {quoted(self._along)} is "
                    f"{before[0]:.12g}, yet {quoted(dates.axis.heading)} puts it after "
                    f"{after[2].where or after[2].title} at {after[0]:.12g}; mend one, or give "
                    "--by if they are of two cars",
                )


def _column(rows: Sequence[Recording], heading: str) -> PositionColumn:
    return PositionColumn(heading, [row.extra.get(heading, "") for row in rows], rows[0].delimiter)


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
