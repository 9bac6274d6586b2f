"""Racelogic's VBOX files: sections of text, the last of them a table split by spaces."""

import re
from array import array
from pathlib import Path

import numpy as np

from lvqstream.errors import LvqstreamError
from lvqstream.sources.files import opened
from lvqstream.sources.limits import MAX_TABLE_BYTES
from lvqstream.sources.speedlog.readers.choice import candidates, choose, named, numbered
from lvqstream.sources.speedlog.readers.columns import (
    position_indices,
    read_positions,
    speed_series,
)
from lvqstream.sources.speedlog.readers.times import PACKED, read_times
from lvqstream.sources.speedlog.readings import SpeedOptions, SpeedReadings
from lvqstream.sources.tables.columns import Column

_MINUTES_PER_DEGREE = 60.0


def read_vbox(path: Path, options: SpeedOptions) -> SpeedReadings:
    with opened(path, MAX_TABLE_BYTES) as file:
        lines = enumerate((line.decode("latin-1").strip() for line in file), 1)
        sections: dict[str, list[str]] = {}
        section: list[str] = []
        for _, line in lines:
            if line.lower() == "[data]":
                break
            if re.fullmatch(r"\[.+\]", line):
                section = sections.setdefault(line.lower(), [])
            elif line:
                section.append(line)
        headings = _headings(sections)
        if not (time := named(headings, options.time_column or "time")[:1]):
            raise LvqstreamError(f"{path}: has no column of times; choose it with --time-column")
        found, axes = (
            candidates(path, dict(enumerate(headings)), options),
            position_indices(headings),
        )
        cells: dict[int, list[str]] = {index: [] for index in (*time, *found, *axes)}
        numbers, width = array("q"), 0
        for number, line in lines:
            row = line.split()
            width = width or len(row)
            if len(row) >= max(width, max(cells) + 1):  # a power cut leaves the last row short
                numbers.append(number)
                for index, column in cells.items():
                    column.append(row[index])
    if not numbers:
        raise LvqstreamError(f"{path}: this VBOX file holds no complete rows under [data]")
    columns = {index: Column(path, headings[index], cells[index], numbers) for index in cells}
    times_s = read_times(columns[time[0]], options.time_unit or PACKED).times_s
    positions = read_positions([columns[i] for i in axes], times_s, _MINUTES_PER_DEGREE)
    series = [speed_series(columns[index], times_s, options) for index in found]
    chosen = choose(path, series, options, positions)
    keep = ~np.isnan(times_s + chosen.values)
    first_s, last_s = float(np.nanmin(times_s)), float(np.nanmax(times_s))
    return SpeedReadings(times_s[keep], chosen.values[keep], first_s, last_s, True, chosen.notes)


def _headings(sections: dict[str, list[str]]) -> list[str]:
    """[header] has a line for each column, with the velocity's unit; [column names] a word."""
    long, short = sections.get("[header]", []), " ".join(sections.get("[column names]", [])).split()
    if not short or len(long) == len(short):
        return numbered(long)
    velocity = next((name for name in long if name.startswith("velocity ")), "velocity")
    return numbered([velocity if name == "velocity" else name for name in short])
