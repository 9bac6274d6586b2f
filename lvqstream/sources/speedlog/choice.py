"""Choosing among a table's speeds, and settling the unit of the one chosen."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from lvqstream.arrays import Floats
from lvqstream.errors import LvqstreamError
from lvqstream.sources.speedlog.headings import mentions_speed, names_speed, speed_rank
from lvqstream.sources.speedlog.readings import SpeedOptions
from lvqstream.sources.tables.columns import Column
from lvqstream.sources.tables.quantities import split_quantity
from lvqstream.sources.units import (
    canonical_unit,
    convert,
    convertible,
    is_road_unit,
    split_unit,
    words,
)
from lvqstream.text import listed, quoted

_HOW_TO_CHOOSE = "choose with --speed-column NAME, and give its unit with --log-unit UNIT"
_MOST_CANDIDATES = 8


@dataclass(frozen=True)
class Series:
    """A column that may be the speed, with the table's other clues to its unit."""

    column: Column
    times_s: Floats
    row_units: list[str] | None = None
    phone_app: str | None = None


def named(headings: list[str], name: str | None) -> list[int]:
    """The headings that the user means by `name`: exactly, or ignoring case, spaces and unit."""
    if name is None:
        return []
    wanted = words(name)
    return (
        [index for index, heading in enumerate(headings) if heading == name]
        or [index for index, heading in enumerate(headings) if words(heading) == wanted]
        or [index for index, each in enumerate(headings) if split_unit(each, "s")[0] == wanted]
    )


def candidates(path: Path, headings: dict[int, str], options: SpeedOptions) -> list[int]:
    """The keys of the headings that may be the speed, likeliest first."""
    keys, names = list(headings), list(headings.values())
    if options.column is not None:
        found = named(names, options.column)
        if len(found) == 1:
            return [keys[found[0]]]
        problem = f"has {'more than one' if found else 'no'} column {quoted(options.column)}"
    else:
        ranks = {key: _rank(heading, options) for key, heading in headings.items()}
        if likely := sorted(filter(ranks.__getitem__, keys), key=lambda key: -ranks[key]):
            return likely[:_MOST_CANDIDATES]
        problem = f"cannot tell which column is a speed in {options.unit}"
    names.sort(key=lambda name: not mentions_speed(name, options.unit))
    among = f" among {listed(names)}" if names else ""
    raise LvqstreamError(f"{path}: {problem}{among}; {_HOW_TO_CHOOSE}")


def choose(series: list[Series], options: SpeedOptions) -> tuple[Series, Floats, list[str]]:
    """The likeliest series that holds readings, its speeds in the model's unit, and notes."""
    path = series[0].column.path
    read = cache(lambda index: _speeds(series[index], options))
    indices = range(len(series))
    # An adapter that is not connected leaves its column blank or at zero.
    best = next((index for index in indices if (read(index)[0] > 0).any()), 0)
    speeds, notes = read(best)
    ranks = [_rank(each.column.heading, options) for each in series]
    rivals = [index for index in indices if index > best and ranks[index] == ranks[best]]
    if not all(_agree(speeds, read(index)[0]) for index in rivals):
        names = listed([each.column.heading for each in series])
        raise LvqstreamError(f"{path}: the speed could be any of {names}; {_HOW_TO_CHOOSE}")
    if len(series) > 1 or not (options.column or names_speed(words(series[0].column.heading))):
        notes = [f"{path}: taking the speed from {quoted(series[best].column.heading)}", *notes]
    return series[best], speeds, notes


def _rank(heading: str, options: SpeedOptions) -> int:
    parts, unit = split_unit(heading, options.unit)
    if not parts and unit is None:
        return 0
    if unit in ("m/s", "kn") and "/" not in heading and not names_speed(parts):
        return 0  # milliseconds and kilonewtons
    if options.log_unit and unit and unit != "rpm" and not convertible(unit, options.unit):
        unit = None  # a spelling that we do not know, which the user has explained
    return speed_rank(" ".join(parts), unit, options.unit)


def _agree(speeds: Floats, others: Floats) -> bool:
    """Whether `others` is empty, or the same reading again, perhaps from another unit."""
    if not (others > 0).any():
        return True
    if speeds.shape != others.shape or not (both := ~np.isnan(speeds + others)).any():
        return False
    return bool(np.abs(speeds - others)[both].mean() <= 0.01 * np.abs(speeds[both]).mean())


def _speeds(series: Series, options: SpeedOptions) -> tuple[Floats, list[str]]:
    column, notes = series.column, []
    in_cells = (split_quantity(cell) for cell in column.cells[:100])
    cell_unit = next((suffix for _, suffix in in_cells if suffix), None)
    if cell_unit and not (is_road_unit(cell_unit) or convertible(cell_unit, options.unit)):
        cell_unit = None
    stated = split_unit(column.heading, options.unit)[1] or cell_unit
    if stated is None and series.row_units is not None:
        stated = _one_unit(series, options.unit)

    if options.log_unit:
        unit = options.log_unit
        if stated and is_road_unit(stated) and canonical_unit(stated) != canonical_unit(unit):
            notes.append(f"{column.where}: read in {unit} as --log-unit says, not in {stated}")
    elif stated:
        unit = stated
    elif series.phone_app:
        unit = "m/s"
        notes.append(f"{column.where}: read in m/s, as {series.phone_app} writes it")
    else:
        unit = options.unit
        notes.append(
            f"{column.where}: states no unit, so it is read in the model's, {unit} "
            "(--log-unit gives another)"
        )
    if not convertible(unit, options.unit):
        raise LvqstreamError(
            f"{column.where}: is in {quoted(unit)}, but the model's speed is in "
            f"{quoted(options.unit)}; {_HOW_TO_CHOOSE}"
        )
    own = canonical_unit(stated or unit)
    values = column.numbers(
        below_1000=is_road_unit(unit), suffixes=lambda s: canonical_unit(s) == own
    )
    if series.phone_app:
        values[values < 0] = np.nan  # iOS writes -1 without a fix
    return convert(values, unit, options.unit), notes


def _one_unit(series: Series, model_unit: str) -> str | None:
    """The unit that a units column gives to the rows that hold a speed."""
    pairs = zip(series.row_units or [], series.column.cells, strict=True)
    units = sorted({canonical_unit(unit) for unit in {unit for unit, cell in pairs if cell}} - {""})
    if len(units) > 1:
        raise LvqstreamError(
            f"{series.column.where}: changes between {listed(units)}; save it in {model_unit} alone"
        )
    return units[0] if units else None
