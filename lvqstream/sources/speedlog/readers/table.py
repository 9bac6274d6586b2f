"""Speed logs that are tables, in the layouts of real loggers."""

import re
from array import array
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from lvqstream.errors import LvqstreamError
from lvqstream.sources.limits import MAX_TABLE_BYTES
from lvqstream.sources.speedlog.headings import mentions_speed, time_rank
from lvqstream.sources.speedlog.readers.choice import (
    ChosenSpeeds,
    candidates,
    choose,
    named,
    numbered,
)
from lvqstream.sources.speedlog.readers.columns import (
    position_indices,
    read_positions,
    speed_series,
)
from lvqstream.sources.speedlog.readers.times import Clock, doubt_of_seconds, read_times
from lvqstream.sources.speedlog.readings import SpeedOptions, SpeedReadings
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


def read_speed_table(path: Path, options: SpeedOptions) -> SpeedReadings:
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


def _read_column_per_quantity(table: Table, options: SpeedOptions) -> SpeedReadings:
    time_indices = _time_indices(table, options)
    headings, heading_rows = _headings(table, time_indices[0])
    keys = _keys(table.header)
    others = [index for index, name in enumerate(table.header) if name and not time_rank(name)]
    others = [index for index in others if index not in time_indices]
    found = candidates(table.path, {i: headings[i] for i in others}, options)
    unit_indices = [i for i in others if keys[i] in ("unit", "units", "speedunit")][:1]
    axes = position_indices(table.header)
    columns = _columns(table, [*time_indices, *found, *unit_indices, *axes], headings, heading_rows)
    time_column, clock = _finest_clock([columns[index] for index in time_indices], options)

    app = next((app for app, needed in _PHONE_LAYOUTS.items() if needed <= set(keys)), None)
    row_units = columns[unit_indices[0]].cells if unit_indices else None
    series = [speed_series(columns[i], clock.times_s, options, row_units, app) for i in found]
    positions = read_positions([columns[index] for index in axes], clock.times_s)
    chosen = choose(table.path, series, options, positions)
    own_layout = _is_own_layout(table.header)
    return _readings(chosen, clock, time_column, own_layout=own_layout)


def _is_own_layout(header: list[str]) -> bool:
    names = sorted(name.casefold() for name in header if name)
    return names[1:] == ["time_s"] and names[0].startswith("speed_")


def _read_row_per_reading(table: Table, options: SpeedOptions) -> SpeedReadings:
    keys = _keys(table.header)
    name_index = next(keys.index(name) for name in _READING_NAMES if name in keys)
    value_index = keys.index("value")
    unit_index = next((keys.index(key) for key in ("units", "unit") if key in keys), None)
    time_index = _time_indices(table, options)[0]
    wanted = [time_index, name_index, value_index, *([] if unit_index is None else [unit_index])]
    columns = _columns(table, wanted, table.header, [])
    clock = read_times(columns[time_index], options.time_unit)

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
        series.append(speed_series(column, clock.times_s[rows], options))
    if {"seconds", "pid"} <= set(keys):  # Car Scanner counts from midnight
        clock = clock._replace(wall_clock=True)
    return _readings(choose(table.path, series, options), clock, columns[time_index])


def _readings(
    chosen: ChosenSpeeds, clock: Clock, times: Column, *, own_layout: bool = False
) -> SpeedReadings:
    doubt = clock.unit_assumed and doubt_of_seconds(times.where, chosen.times_s, chosen.values)
    # In our own layout a blank means no speed. In a logger's, it means no new reading.
    keep = ~np.isnan(chosen.times_s) & (own_layout | ~np.isnan(chosen.values))
    return SpeedReadings(
        chosen.times_s[keep],
        chosen.values[keep],
        float(np.nanmin(clock.times_s)),
        float(np.nanmax(clock.times_s)),
        clock.wall_clock,
        chosen.notes,
        own_layout=own_layout,
        doubt_of_seconds=doubt or None,
    )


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
        "choose it with --time-column, or start the log with a header such as seconds,speed_kmh"
    )


def _headings(table: Table, time_index: int) -> tuple[list[str], list[list[str]]]:
    """Each column's full heading, and the rows below the header that went into them.

    A row of units may follow the header. RaceChrono adds one of sources, such as "100: gps".
    """
    rows = []
    for _, cells in islice(table.rows(), 2):
        if re.search(r"\d", cells[time_index]) or any(
            re.fullmatch(r"[-+]?[\d.,]+", cell.strip()) and cell.strip() != "1" for cell in cells
        ):
            break
        rows.append(cells)
    units, sources = [*rows, *[[""] * len(table.header)] * 2][:2]
    counts, headings = Counter(table.header), []
    for name, unit, source in zip(table.header, units, sources, strict=False):
        if counts[name] > 1:
            name = f"{name} {source.rpartition(':')[2].strip()}".strip()
        unit = unit.strip().strip("[]()")
        headings.append(name if unit in ("", "-") else f"{name} ({unit})")
    return numbered(headings), rows


def _columns(
    table: Table, indices: Iterable[int], headings: list[str], heading_rows: list[list[str]]
) -> dict[int, Column]:
    """The wanted columns alone, since a logger may write hundreds."""
    cells_of: dict[int, list[str]] = {index: [] for index in indices}
    appends = [(index, cells.append) for index, cells in cells_of.items()]
    lines, width = array("q"), len(table.header)
    for line, cells in table.rows():
        if cells in heading_rows or cells[0].startswith("#"):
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


def _finest_clock(columns: list[Column], options: SpeedOptions) -> tuple[Column, Clock]:
    """Of several time columns, the first with the most distinct times."""
    readable, errors = [], []
    for column in columns:
        try:
            readable.append((column, read_times(column, options.time_unit)))
        except LvqstreamError as error:
            errors.append(error)
    if not readable:
        raise errors[0]
    return max(
        readable, key=lambda read: (np.unique(read[1].times_s).size, not read[1].unit_assumed)
    )
