"""Units that a table states away from their numbers: in a column of units, or in its title."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

from lvqstream.errors import require
from lvqstream.sources.units import per_second, words
from lvqstream.text import listed, quoted

_UNIT_WORD = re.compile(r"(unit[sé]?|uom|einheit)\b( of\b)?")
_TIME_UNIT = re.compile(r"(?i)\b(?:time(?:stamp)?s?|zeit(?:en)?|temps)\W+(?:in|en|units?)\W+(\w+)")


def heads_units(heading: str) -> bool:
    return bool(_UNIT_WORD.search(" ".join(words(heading))))


def unit_column(
    header: Sequence[str],
    heading: str,
    cells: Callable[[int], Iterable[str]],
    fits: Callable[[str], object],
) -> int | None:
    """The column that holds the units of the one under `heading`, such as `depth_unit`.

    One that is named after no column, such as a bare `unit`, counts if any of its `cells` `fits`.
    So does the next column, if it has no heading.
    """
    names = [set(words(each)) for each in header if not heads_units(each)]
    unnamed = []
    for index, (before, each) in enumerate(pairwise(["", *header])):
        if heads_units(each) or (before == heading and not each):
            name = set(_UNIT_WORD.sub("", " ".join(words(each))).split())
            if name and name <= set(words(heading)) and each != heading:
                return index
            if not (name and any(name <= other for other in names)):
                unnamed.append(index)
    return next((i for i in unnamed if any(fits(cell.strip()) for cell in set(cells(i)))), None)


def title_unit(title: str, heading: str, unit_of: Callable[[str], str | None]) -> str | None:
    """The unit in "All speeds in mph", for a column that states none. "At 80 km/h" states none."""
    title = title.replace(" per ", "/")
    tokens = ["", *(each.strip(".:") for each in re.split(r'[\s,;|="()\[\]]+', title))]
    named = (token for before, token in pairwise(tokens) if not re.fullmatch(r"[\d.]+", before))
    units = sorted(set(filter(None, map(unit_of, named))))
    require(
        len(units) < 2,
        f"{quoted(heading)} states no unit, and the table's title names {listed(units)}; put the "
        f"unit in the heading, as in {quoted(f'{heading} ({units and units[0]})')}",
    )
    return units[0] if units else None


def title_time_unit(title: str) -> str:
    """The unit in "Times in ms". Alone, such a word is more often a duration's or a period's."""
    return next(filter(per_second, _TIME_UNIT.findall(title)), "").casefold()
