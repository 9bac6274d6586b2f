"""Which wheel each recording is of, and where in that wheel's life it lies."""

from collections.abc import Sequence
from typing import NamedTuple

from lvqstream.errors import LvqstreamError, require
from lvqstream.sources.manifest import Recording, label_key
from lvqstream.sources.positions import Axis, PositionColumn
from lvqstream.sources.values import find_value, split_heading
from lvqstream.text import listed, quoted

# Without --by, these columns tell wheels apart. The first kind does so within a car.
_WHEEL_COLUMNS = ("wheel", "channel", "channelname")
_USUAL_COLUMNS = ("car", "carid", "vehicle", "vehicleid", "vin", "machine", "wheel")
_MOST_FAULTS = 20


class Place(NamedTuple):
    key: tuple[str, ...]
    channel: str
    position: float


class Placing:
    """Reads the columns `along` and `by` of every row. All faults are raised together."""

    def __init__(self, rows: Sequence[Recording], along: str, by: Sequence[str] | None) -> None:
        others = list(dict.fromkeys(name for row in rows for name in row.extra))
        own = ["channel", "channel_name", "group"]
        if by is None:
            by = [name for name in others if column_key(name) in _USUAL_COLUMNS]
        self._along = _heading(others, along, "--along")
        self.by = tuple(dict.fromkeys(_heading(others + own, name, "--by") for name in by))
        require(self._along not in self.by, f"{quoted(along)} cannot be both --along and --by")
        self._names_wheel = any(column_key(name) in _WHEEL_COLUMNS for name in self.by)
        cells = [row.extra.get(self._along, "") for row in rows]
        self._positions = PositionColumn(self._along, cells, rows[0].delimiter)
        self.axis: Axis = self._positions.axis
        self._check(rows)

    def place(self, row: Recording) -> Place:
        channel = "" if self._names_wheel else _cell(row, "channel_name")
        key = tuple(_cell(row, name) for name in self.by)
        return Place(key, channel, self._positions.read(row.extra.get(self._along, "")))

    def _check(self, rows: Sequence[Recording]) -> None:
        faults = []
        for row in rows:
            try:
                for name, cell in zip(self.by, self.place(row).key, strict=True):
                    require(label_key(cell), f"{quoted(name)} is blank; say which wheel it is")
            except LvqstreamError as error:
                faults.append(f"{row.where or row.title}: {error}")
        if more := len(faults[_MOST_FAULTS:]):
            faults[_MOST_FAULTS:] = [f"and {more} more rows"]
        require(not faults, "\n".join(faults))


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
