"""Speed logs that are tables, in the layouts of real loggers."""

import re
from array import array
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import islice, zip_longest
from operator import itemgetter
from pathlib import Path

import numpy as np

from lvqstream.errors import LvqstreamError, require
from lvqstream.sources.limits import MAX_TABLE_BYTES
from lvqstream.sources.speedlog.headings import (
    mentions_speed,
    names_vehicle,
    position_indices,
    time_rank,
)
from lvqstream.sources.speedlog.readers.choice import candidates, choose, named, numbered
from lvqstream.sources.speedlog.readers.clock import choose_clock, time_indices
from lvqstream.sources.speedlog.readers.columns import Column, read_positions
from lvqstream.sources.speedlog.readers.times import Clock, doubt_of_seconds
from lvqstream.sources.speedlog.readings import SpeedLog, SpeedOptions, SpeedReadings
from lvqstream.sources.tables.stated_units import heads_units, unit_column
from lvqstream.sources.tables.table import Table, read_table
from lvqstream.sources.units import convertible, per_second, split_unit, words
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
    table = read_table(
        path, lambda cells: _known_columns(cells, options), MAX_TABLE_BYTES, options.encoding
    )
    keys = _keys(table.header)
    if "value" in keys and any(name in keys for name in _READING_NAMES):
        return _read_row_per_reading(table, options)
    return read_column_per_quantity(table, options)


def _keys(header: list[str]) -> list[str]:
    return ["".join(words(cell)) for cell in header]


def _known_columns(cells: list[str], options: SpeedOptions) -> int:
    names = [cell for cell in cells if len(cell) < 200 and _STARTS_WITH_LETTER.match(cell)]
    times = {cell for cell in names if time_rank(cell) or named([cell], options.time_column)}
    speeds = {
        cell
        for cell in names
        if mentions_speed(cell, options.unit)
        or named([cell], options.column)
        or cell.casefold() == "value"
    }
    return min(bool(times) + bool(speeds), len(times | speeds))


def read_column_per_quantity(
    table: Table, options: SpeedOptions, per_degree: float = 1.0
) -> SpeedReadings:
    """`per_degree` is what the log writes for a degree of latitude or longitude."""
    times = time_indices(table, options)
    headings, heading_rows = _headings(table, times[0])
    others = [i for i, name in enumerate(table.header) if name and not time_rank(name)]
    found = candidates(table.path, {i: headings[i] for i in others if i not in times}, options)
    axes = position_indices(table.header)
    column = _columns(table, [*times, *found, *axes], headings, heading_rows)
    clock = choose_clock([column(index, per_second) for index in times], options.time_unit)
    keys = set(_keys(table.header))
    app = next((app for app, needed in _PHONE_LAYOUTS.items() if needed <= keys), None)
    speeds = [column(index, partial(_fits, headings[index], options.unit)) for index in found]
    series = [each.as_series(clock.times_s, options) for each in speeds]
    positions = read_positions([column(index) for index in axes], clock.times_s, per_degree)
    chosen = choose(table.path, series, options, positions, app)
    return _readings(chosen, clock, own_layout=_is_own_layout(table.header))


def _fits(heading: str, model_unit: str, cell: str) -> bool:
    """Whether a `cell` in a column of units could be that of the speed under `heading`."""
    headed, unit = (split_unit(text, model_unit)[1] for text in (heading, cell))
    return unit is not None and convertible(unit, headed or unit)


def _is_own_layout(header: list[str]) -> bool:
    names = sorted(name.casefold() for name in header if name)
    return names[1:] == ["time_s"] and names[0].startswith("speed_")


def _read_row_per_reading(table: Table, options: SpeedOptions) -> SpeedReadings:
    keys = _keys(table.header)
    name_index = next(keys.index(name) for name in _READING_NAMES if name in keys)
    value_index = keys.index("value")
    times = time_indices(table, options)
    column = _columns(table, [*times, name_index, value_index], table.header, [])
    clock = choose_clock([column(index) for index in times], options.time_unit)

    values = column(value_index, bool)
    rows_of: dict[str, list[int]] = {}
    for row, (name, unit) in enumerate(zip_longest(column(name_index).cells, values.units)):
        heading = f"{name} ({unit.strip()})" if unit else name
        rows_of.setdefault(" ".join(heading.split()), []).append(row)
    headings = list(rows_of)
    series = []
    for index in candidates(table.path, dict(enumerate(headings)), options):
        rows = rows_of[headings[index]]
        cells, lines = [values.cells[row] for row in rows], [values.lines[row] for row in rows]
        reading = replace(values, heading=headings[index], cells=cells, lines=lines, units=())
        series.append(reading.as_series(clock.times_s[rows], options))
    if {"seconds", "pid"} <= set(keys):  # Car Scanner counts from midnight
        clock = clock._replace(wall_clock=True)
    return _readings(choose(table.path, series, options), clock)


def _readings(chosen: SpeedLog, clock: Clock, *, own_layout: bool = False) -> SpeedReadings:
    times_s, speeds = chosen.times_s, chosen.speeds
    doubt = doubt_of_seconds(clock.column.where, times_s, speeds) if clock.unit_assumed else None
    # In our own layout a blank means no speed. In a logger's, it means no new reading.
    keep = ~np.isnan(times_s) & (own_layout | ~np.isnan(speeds))
    return SpeedReadings(
        times_s[keep],
        speeds[keep],
        chosen.notes,
        float(np.nanmin(clock.times_s)),
        float(np.nanmax(clock.times_s)),
        clock.wall_clock,
        own_layout=own_layout,
        doubt_of_seconds=doubt,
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
    table: Table, indices: list[int], headings: list[str], heading_rows: list[list[str]]
) -> Callable[..., Column]:
    """Gives the wanted columns alone, since a logger may write hundreds. All are of one vehicle."""
    vehicles = [index for index, heading in enumerate(table.header) if names_vehicle(heading)]
    units = [index for index, heading in enumerate(table.header) if heads_units(heading)]
    units += [index + 1 for index in indices if table.header[index + 1 : index + 2] == [""]]
    wanted = sorted({*indices, *vehicles, *units})  # at least a time and a speed
    pick, picked, lines, width = itemgetter(*wanted), list[str](), array("q"), len(table.header)
    for line, cells in table.rows():
        if cells in heading_rows or cells[0].startswith("#"):
            continue
        if len(cells) > width and (overflow := table.overflow(cells)):
            raise LvqstreamError(f"{table.path}, line {line}: {overflow}")
        lines.append(line)
        picked += pick(cells)
    cells_of = {index: picked[place :: len(wanted)] for place, index in enumerate(wanted)}
    require(lines, f"{table.path}: holds a header but no readings")
    for index in vehicles:
        names = sorted({cell.strip().casefold() for cell in set(cells_of[index][:-1])} - {"", "-"})
        is_voltage = headings[index].casefold() == "vin" and max(map(len, names), default=0) < 10
        if names[1:] and not is_voltage:
            raise LvqstreamError(
                f"{table.path}: holds several vehicles, {listed(names, 3)} under "
                f"{quoted(headings[index])}; save the rows of the recorded one as their own log"
            )

    def column(index: int, fits: Callable[[str], object] = lambda _: False) -> Column:
        found = unit_column(table.header, table.header[index], lambda i: cells_of.get(i, ()), fits)
        its_units = () if found is None else cells_of[found]
        return Column(table, headings[index], cells_of[index], lines, its_units)

    return column
