"""One column of a speed log, and its text as numbers, speeds or positions."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from lvqstream.arrays import Floats
from lvqstream.errors import LvqstreamError
from lvqstream.sources.speedlog.readers.choice import Series
from lvqstream.sources.speedlog.readings import SpeedOptions
from lvqstream.sources.speedlog.speed_unit import Positions
from lvqstream.sources.tables.quantities import decimal_mark, split_quantity, to_number
from lvqstream.sources.tables.stated_units import title_unit
from lvqstream.sources.tables.table import Table
from lvqstream.sources.units import (
    canonical_unit,
    is_road_unit,
    is_speed_unit,
    road_unit_in_prose,
    split_unit,
)
from lvqstream.text import listed, quoted

_MISSING = re.compile(r"[-–—?∞]*|[-+]?(nan|inf(inity)?)|n\.?/?a\.?|null|none|no ?data|#.*", re.I)


@dataclass(frozen=True)
class Column:
    table: Table
    heading: str
    cells: list[str]
    lines: Sequence[int]  # of each cell, for messages
    units: Sequence[str] = ()  # of each cell, from another column

    @property
    def where(self) -> str:
        return f"{self.table.path}, column {quoted(self.heading)}"

    def fault(self, row: int, problem: str) -> LvqstreamError:
        cell = f"{quoted(self.cells[row].strip())} under {quoted(self.heading)}"
        return LvqstreamError(f"{self.table.path}, line {self.lines[row]}: {cell} {problem}")

    def stated_unit(self, headed: str | None, unit_of: Callable[[str], object]) -> str | None:
        """The unit on which its heading, its column of units and its first cells agree.

        `unit_of` gives the same for all spellings of a fitting unit, and None for other text.
        """
        pairs = zip(self.units, self.cells, strict=False)
        written = {unit for unit, cell in pairs if cell.rstrip()[-1:].isdigit()}
        stated = sorted({unit.strip().strip("[]()") for unit in written} - {""})
        suffixes = (split_quantity(cell)[1] for cell in self.cells[:100])
        stated += [*filter(unit_of, [headed or ""]), *islice(filter(unit_of, suffixes), 1)]
        if len({unit_of(each) or each for each in stated}) > 1:
            names = listed(sorted(set(stated)))
            raise LvqstreamError(f"{self.where}: changes between {names}; save it in one unit")
        return stated[0] if stated else headed

    def require_missing(self, row: int, problem: str) -> None:
        """Raise unless the cell says "no value", or is the last one, which may be cut short."""
        if row < len(self.cells) - 1 and not _MISSING.fullmatch(self.cells[row].strip()):
            raise self.fault(row, f"{problem}; mend or remove the row")

    def numbers(self, *, below_1000: bool, suffixes: Callable[[str], bool]) -> Floats:
        """The cells' values, NaN where there is none. `suffixes` says which may follow a number."""
        mark = decimal_mark(self.cells[:2000])
        # Without a thousands separator to think about, float() alone reads nearly every cell.
        direct = below_1000 or mark == "." or (mark is None and self.table.delimiter != ";")
        values: list[float] = []
        for cell in self.cells:
            try:
                if mark == "," and "." not in cell:
                    values.append(float(cell.replace(",", ".")))
                elif direct or "." not in cell:
                    values.append(float(cell))
                else:
                    values.append(self._number(len(values), mark, below_1000, suffixes))
            except ValueError:
                values.append(
                    self._number(len(values), mark, below_1000, suffixes) if cell else np.nan
                )
        numbers = np.array(values)
        numbers[~(np.abs(numbers) < 1e30)] = np.nan  # infinities, and loggers' FLT_MAX for "none"
        return numbers

    def as_series(self, times_s: Floats, options: SpeedOptions) -> Series:
        return Series(self.heading, lambda: (times_s, *self._speeds(options)))

    def _speeds(self, options: SpeedOptions) -> tuple[Floats, str | None]:
        stated = self.stated_unit(
            split_unit(self.heading, options.unit)[1],
            lambda text: canonical_unit(text) if is_speed_unit(text, options.unit) else None,
        )
        if not (stated or options.log_unit) and is_road_unit(options.unit):
            try:
                stated = title_unit(self.table.title, self.heading, road_unit_in_prose)
            except LvqstreamError as error:
                raise LvqstreamError(f"{self.table.path}: {error}") from error
        own = canonical_unit(stated or options.log_unit or options.unit)
        values = self.numbers(
            below_1000=is_road_unit(options.unit), suffixes=lambda s: canonical_unit(s) == own
        )
        return values, stated

    def _number(
        self, row: int, mark: str | None, below_1000: bool, suffixes: Callable[[str], bool]
    ) -> float:
        digits, suffix = split_quantity(self.cells[row])
        if not digits or (suffix and not suffixes(suffix)):
            self.require_missing(row, "is not a number in the column's unit")
            return np.nan
        try:
            return to_number(digits, mark, below_1000=below_1000, delimiter=self.table.delimiter)
        except LvqstreamError as error:
            raise LvqstreamError(f"{self.table.path}, line {self.lines[row]}: {error}") from error


def read_positions(
    columns: list[Column], times_s: Floats, per_degree: float = 1.0
) -> Positions | None:
    """None if there are none, or they are not plain numbers: they serve only as a check."""
    try:
        axes = [each.numbers(below_1000=True, suffixes=lambda s: s == "°") for each in columns]
    except LvqstreamError:
        return None
    return Positions(times_s, axes[0] / per_degree, axes[1] / per_degree) if axes else None
