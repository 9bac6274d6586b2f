"""SavvyCAN's CSV: a table with a row for each frame."""

import math
from collections.abc import Iterator
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

from lvqstream.errors import LvqstreamError
from lvqstream.sources.limits import MAX_TABLE_BYTES
from lvqstream.sources.speedlog.readings import import_extra
from lvqstream.sources.tables.table import read_table
from lvqstream.sources.units import words
from lvqstream.text import quoted

_NEEDED = ("timestamp", "id", "extended", "bus", "len", "d1")


def savvycan_frames(path: Path) -> Iterator[Any]:
    """Each row as a `can.Message`. Its time stamp is in microseconds."""
    message = import_extra("can").Message
    table = read_table(path, lambda cells: len(_keys(cells).keys() & _NEEDED), MAX_TABLE_BYTES)
    keys = _keys(table.header)
    if absent := [name for name in _NEEDED if name not in keys]:
        raise LvqstreamError(
            f"{path}: this SavvyCAN log has no {absent[0]} column; export it again"
        )
    stamp, identifier, extended, bus, length, _ = (keys[name] for name in _NEEDED)
    data = [keys[f"d{n}"] for n in range(1, 65) if f"d{n}" in keys]
    for (line, cells), (next_line, _) in pairwise(chain(table.rows(), [(0, [])])):
        try:
            digits = [cells[index].strip() for index in data[: int(cells[length])]]
            if not math.isfinite(time_s := float(cells[stamp]) / 1e6):
                raise ValueError(cells[stamp])
            frame = message(
                timestamp=time_s,
                arbitration_id=int(cells[identifier], 16),
                is_extended_id=cells[extended].strip().lower() in ("true", "1"),
                channel=cells[bus].strip(),
                data=[int(each, 16) for each in digits],
            )
        except ValueError as error:
            if not next_line:  # a last row that was cut short
                return
            raise LvqstreamError(
                f"{path}, line {line}: is not a frame as SavvyCAN writes it "
                f"({quoted(str(error))}); mend or remove the row"
            ) from error
        if next_line or all(len(each) == 2 for each in digits):
            yield frame


def _keys(header: list[str]) -> dict[str, int]:
    return {"".join(words(cell)): index for index, cell in enumerate(header)}
