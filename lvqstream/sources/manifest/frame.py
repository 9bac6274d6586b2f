"""A table in memory, read as a manifest. Its recordings and speed logs may be arrays."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np

from lvqstream.errors import LvqstreamError, require
from lvqstream.sources.audio.memory import Sound
from lvqstream.sources.limits import MAX_MANIFEST_CELLS, MAX_MANIFEST_ROWS
from lvqstream.sources.manifest.headings import HEADINGS, find_columns
from lvqstream.sources.manifest.recording import Speeds
from lvqstream.sources.manifest.sheet import Row, Sheet
from lvqstream.sources.units import words
from lvqstream.text import quoted

_NAME = "the table"
_SOUND_HEADINGS = (*HEADINGS["file"], "samples", "sound", "signal", "waveform", "array")
_RATE_HEADINGS = ("samplerate", "sampleratehz", "samplingrate", "rate", "sr", "fs")


def rows_sheet(rows: Sequence[Mapping[str, Any]], unit: str) -> Sheet:
    """From a dict for each row."""
    names = dict.fromkeys(name for row in rows for name in row)
    return columns_sheet({name: [row.get(name) for row in rows] for name in names}, unit)


def columns_sheet(table: Any, unit: str) -> Sheet:
    """From a DataFrame or a dict of columns. Rows are named by the DataFrame's index."""
    index = getattr(table, "index", None)
    named = [name for name in getattr(index, "names", ()) if name and name not in table]
    pairs = [*((name, table.index.get_level_values(name)) for name in named), *table.items()]
    header, columns = [str(name).strip() for name, _ in pairs], _columns(pairs)
    count = len(columns[0]) if columns else 0
    row_names = [f"row {each}" for each in (range(count) if index is None else index)]
    arrays = _pop(header, columns, _SOUND_HEADINGS, arrays=True)
    rates = _pop(header, columns, _RATE_HEADINGS, arrays=False) if arrays else []
    require(
        rates or not arrays, f'{_NAME}: holds arrays, so it needs a "sample_rate" column, in Hz'
    )
    if arrays and "file" not in find_columns(header, unit):
        header.append("file")
        columns.append([each if not _is_array(each) else None for each in arrays])

    roles, rows = find_columns(header, unit), []
    sounds: dict[tuple[int, str], Sound] = {}  # the segments of an array share it
    for line, cells in enumerate(zip(*columns, strict=True)):
        row = Row(line, f"{_NAME}, {row_names[line]}", [_text(cell) for cell in cells])
        try:
            if arrays and _is_array(arrays[line]):
                file, key = roles["file"][0], (id(arrays[line]), str(rates[line]))
                if key not in sounds:
                    name = row.cells[file] or row_names[line]
                    sounds[key] = Sound.of(arrays[line], rates[line], name)
                row.cells[file] = row.cells[file] or str(sounds[key].path)
                row = row._replace(sound=sounds[key])
            if "speed" in roles and _is_array(speeds := cells[roles["speed"][0]]):
                row = row._replace(speeds=Speeds.of(speeds))
        except LvqstreamError as error:
            row = row._replace(fault=str(error))
        if row.fault or any(row.cells):
            rows.append(row)
    return Sheet(_NAME, _NAME, header, rows, Path(), "from the current folder")


def _columns(pairs: list[tuple[Any, Any]]) -> list[list[Any]]:
    """A single value stands for every row."""
    sizes = {str(name): len(cells) for name, cells in pairs if _is_array(cells)}
    count = min(sizes.values(), default=1)
    if longer := [name for name, size in sizes.items() if size > count]:
        raise LvqstreamError(
            f"{_NAME}: {quoted(longer[0])} has {sizes[longer[0]]} rows and "
            f"{quoted(min(sizes, key=sizes.__getitem__))} has {count}; give each column one per row"
        )
    most = min(MAX_MANIFEST_ROWS, MAX_MANIFEST_CELLS // max(1, len(pairs)))
    require(count <= most, f"{_NAME}: is over the limit of {most} rows of this width; split it")
    # A Series' own array keeps a float32's digits as they were typed.
    return [
        list(getattr(cells, "array", cells)) if _is_array(cells) else [cells] * count
        for _, cells in pairs
    ]


def _pop(
    header: list[str], columns: list[list[Any]], headings: Sequence[str], *, arrays: bool
) -> list[Any]:
    """Take out the first column under one of `headings` that holds arrays, or that does not."""
    for index, heading in enumerate(header):
        if "".join(words(heading)) in headings and any(map(_is_array, columns[index])) == arrays:
            del header[index]
            return columns.pop(index)
    return []


def _is_array(cell: Any) -> bool:
    is_text = isinstance(cell, str | bytes | Mapping)
    sized = isinstance(cell, Iterable) and hasattr(cell, "__len__")
    return sized and not is_text and getattr(cell, "ndim", 1) > 0


def _text(cell: Any) -> str:
    """As the cell would stand in a manifest."""
    pandas = sys.modules.get("pandas")  # its missing values can only be there if it is loaded
    if cell is None or _is_array(cell) or (pandas and pandas.isna(cell) is True):
        return ""
    if isinstance(cell, float | np.floating):  # one blank turns a column's integers into floats
        return "" if np.isnan(cell) else str(cell).removesuffix(".0")
    if isinstance(cell, timedelta):
        return f"{cell.total_seconds()} s"
    return str(cell)
