"""Speed logs that are tables, in the layouts of real loggers."""

import re
from array import array
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from lvqstream.arrays import Floats
from lvqstream.errors import LvqstreamError
from lvqstream.sources.limits import MAX_TABLE_BYTES
from lvqstream.sources.speedlog.choice import Series, candidates, choose, named
from lvqstream.sources.speedlog.headings import mentions_speed, time_rank
from lvqstream.sources.speedlog.readings import Readings, SpeedOptions
from lvqstream.sources.speedlog.times import read_times
from lvqstream.sources.tables.columns import Column
from lvqstream.sources.tables.table import Table, read_table
from lvqstream.sources.units import words
from lvqstream.text import listed, quoted

# Phone apps that write Android's or iOS's own field, which is in m/s, as a bare "speed".
_PHONE_LAYOUTS = {
    "GPSLogger": {"lat", "lon", "accuracy", "bearing", "speed"},
    "Sensor Logger": {"secondselapsed", "latitude", "longitude", "speed"},
}
_STARTS_WITH_LETTER = re.compile(r"\W*[^\W\d]")
_READING_NAMES = ("pid", "signal", "name", "parameter", "channel", "sensor")


def read_speed_table(path: Path, options: SpeedOptions) -> Readings:
    """Read a log with a column per quantity, or with a row per reading."""
    table = read_table(path, lambda cells: _known_columns(cells, options), MAX_TABLE_BYTES)
    keys = _keys(table.header)
    if "value" in keys and any(name in keys for name in _READING_NAMES):
        return _read_row_per_reading(table, options)
    return _read_column_per_quantity(table, options)


def _keys(header: list[str]) -> list[str]:
    return ["".join(words(cell)) for cell in header]


def _known_columns(cells: list[str], options: SpeedOptions) -> int:
    names = [cell for cell in cells if len(cell) < 200 and _STARTS_WITH_LETTER.match(cell)]
    if not names:
        return 0
    times = {cell for cell in names if time_rank(cell) or named([cell], options.time_column)}
    speeds = {
        cell
        for cell in names
        if mentions_speed(cell, options.unit)
        or named([cell], options.column)
        or cell.casefold() == "value"
    }
    return min(bool(times) + bool(speeds), len(times | speeds))


def _read_column_per_quantity(table: Table, options: SpeedOptions) -> Readings:
    time_indices = _time_indices(table, options)
    units_line, units = _units_row(table, time_indices[0])
    headings = [
        f"{name} ({unit})" if unit else name for name, unit in zip(table.header, units, strict=True)
    ]
    keys = _keys(table.header)
    others = [index for index, name in enumerate(table.header) if name and not time_rank(name)]
    others = [index for index in others if index not in time_indices]
    found = candidates(table.path, {i: headings[i] for i in others}, options)
    unit_indices = [i for i in others if keys[i] in ("unit", "units", "speedunit")][:1]
    columns = _columns(table, [*time_indices, *found, *unit_indices], headings, units_line)
    times_s, wall_clock = _finest_clock([columns[index] for index in time_indices])

    app = next((app for app, needed in _PHONE_LAYOUTS.items() if needed <= set(keys)), None)
    row_units = columns[unit_indices[0]].cells if unit_indices else None
    series = [Series(columns[index], times_s, row_units, app) for index in found]
    chosen, speeds, notes = choose(series, options)
    # In our own layout a blank means no speed. In a logger's, it means no new reading.
    own_layout = len(others) == 1 and "time_s" in map(str.casefold, table.header)
    keep = ~np.isnan(times_s) & (own_layout | ~np.isnan(speeds))
    return _readings(chosen.times_s[keep], speeds[keep], times_s, wall_clock, notes)


def _read_row_per_reading(table: Table, options: SpeedOptions) -> Readings:
    keys = _keys(table.header)
    name_index = next(keys.index(name) for name in _READING_NAMES if name in keys)
    value_index = keys.index("value")
    unit_index = next((keys.index(key) for key in ("units", "unit") if key in keys), None)
    time_index = _time_indices(table, options)[0]
    wanted = [time_index, name_index, value_index, *([] if unit_index is None else [unit_index])]
    columns = _columns(table, wanted, table.header, None)
    times_s, wall_clock = read_times(columns[time_index])

    values = columns[value_index]
    units = [""] * len(values.cells) if unit_index is None else columns[unit_index].cells
    rows_of: dict[str, list[int]] = {}
    for row, (name, unit) in enumerate(zip(columns[name_index].cells, units, strict=True)):
        heading = f"{name} ({unit.strip()})" if unit else name
        rows_of.setdefault(" ".join(heading.split()), []).append(row)
    headings = list(rows_of)
    series = []
    for index in candidates(table.path, dict(enumerate(headings)), options):
        rows = rows_of[headings[index]]
        cells, lines = [values.cells[row] for row in rows], [values.lines[row] for row in rows]
        column = replace(values, heading=headings[index], cells=cells, lines=lines)
        series.append(Series(column, times_s[rows]))
    chosen, speeds, notes = choose(series, options)
    keep = ~np.isnan(chosen.times_s + speeds)
    since_midnight = {"seconds", "pid"} <= set(keys)  # Car Scanner
    return _readings(
        chosen.times_s[keep], speeds[keep], times_s, wall_clock or since_midnight, notes
    )


def _readings(
    times_s: Floats, speeds: Floats, all_times_s: Floats, wall_clock: bool, notes: list[str]
) -> Readings:
    first_s, last_s = float(np.nanmin(all_times_s)), float(np.nanmax(all_times_s))
    return Readings(times_s, speeds, first_s, last_s, wall_clock, notes)


def _time_indices(table: Table, options: SpeedOptions) -> list[int]:
    """The column that the user named, or else the likeliest few."""
    if options.time_column is not None:
        if indices := named(table.header, options.time_column):
            return indices[:1]
        problem = f"has no column {quoted(options.time_column)}"
    else:
        ranks = [time_rank(heading) for heading in table.header]
        if max(ranks):
            return [index for index, rank in enumerate(ranks) if rank == max(ranks)][:3]
        problem = "cannot tell which column is the time"
    raise LvqstreamError(
        f"{table.path}: {problem} among {listed(table.header)}; "
        "choose it with --time-column, or start the log with a header such as time_s,speed_kmh"
    )


def _units_row(table: Table, time_index: int) -> tuple[int | None, list[str]]:
    """The line and cells of a row of units directly below the header, if there is one."""
    for line, cells in islice(table.rows(), 1):
        units = [cell.strip().strip("[]()") for cell in cells[: len(table.header)]]
        if not re.search(r"\d", units[time_index]) and not any(
            re.fullmatch(r"[-+]?[\d.,]+", unit) and unit != "1" for unit in units
        ):
            return line, ["" if unit == "-" else unit for unit in units]
    return None, [""] * len(table.header)


def _columns(
    table: Table, indices: Iterable[int], headings: list[str], units_line: int | None
) -> dict[int, Column]:
    """The wanted columns alone, since a logger may write hundreds."""
    cells_of: dict[int, list[str]] = {index: [] for index in indices}
    appends = [(index, cells.append) for index, cells in cells_of.items()]
    lines, width, units = array("q"), len(table.header), None
    for line, cells in table.rows():
        if line == units_line:
            units = cells
        if cells == units or cells[0].startswith("#"):
            continue
        if len(cells) > width and (overflow := table.overflow(cells)):
            raise LvqstreamError(f"{table.path}, line {line}: {overflow}")
        lines.append(line)
        for index, append in appends:
            append(cells[index])
    if not lines:
        raise LvqstreamError(f"{table.path}: holds a header but no readings")
    return {
        index: Column(table.path, headings[index], cells, lines, table.delimiter)
        for index, cells in cells_of.items()
    }


def _finest_clock(columns: list[Column]) -> tuple[Floats, bool]:
    """Of several time columns, the first with the most distinct times."""
    if len(columns) == 1:
        return read_times(columns[0])
    readable, errors = [], []
    for column in columns:
        try:
            readable.append(read_times(column))
        except LvqstreamError as error:
            errors.append(error)
    if not readable:
        raise errors[0]
    return max(readable, key=lambda read: np.unique(read[0]).size)
