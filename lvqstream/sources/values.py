"""A manifest's column of measured values, such as tread depth: its heading, unit and cells."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from lvqstream.errors import LvqstreamError
from lvqstream.sources.tables.quantities import decimal_mark, split_quantity, to_number
from lvqstream.sources.tables.stated_units import title_unit
from lvqstream.sources.units import words
from lvqstream.text import quoted

# Outside brackets, only these are told from the last word of a name.
_SPELLINGS = {
    "mm": r"mm|millimet(er|re)s?",
    "cm": r"cm|centimet(er|re)s?",
    "µm": r"[uμ]m|microns?|micromet(er|re)s?",
    "m": r"m|met(er|re)s?",
    "km": r"km|kilomet(er|re)s?",
    "mi": r"mi|miles?",
    "in": r"in|inch(es)?|zoll|pouces?|\"|′′|”",
    "32nds": r"(1?/32(nds?)?|32nds?) ?((of an )?(in|inch)|\"|′′|”)?",
    "%": r"%|pct|percent",
    "bar": r"bar",
    "kPa": r"kpa",
    "psi": r"psi",
    "kg": r"kg",
    "°C": r"°c|degc",
    "h": r"h|hrs?|hours?",
    "days": r"days?",
}
_MM_PER = {"mm": 1.0, "cm": 10.0, "µm": 0.001, "in": 25.4, "32nds": 25.4 / 32}
# In a title, "in" is inches only where it stands alone, as in "Depth (in)" and "Unit: in".
_PREPOSITION = re.compile(r"\bI[nN]\b|(?<=\w )in\b|\bin(?= +\w)")
_WORD = re.compile(r"°|°?[^\W\d_]+(/[^\W\d_]+)?[23]?")
_LARGEST = 1e15  # loggers write 3.4e38 for "none"


def known_unit(text: str) -> str | None:
    plain = unicodedata.normalize("NFKC", text).casefold().strip().removesuffix(".")
    return next((unit for unit, spelt in _SPELLINGS.items() if re.fullmatch(spelt, plain)), None)


def _unit(text: str) -> str:
    return known_unit(text) or text.strip()


def depth_unit(text: str) -> str | None:
    return unit if (unit := known_unit(text)) in _MM_PER else None


def depth_factor(from_unit: str, to_unit: str) -> float | None:
    """What converts a depth; None unless both are units of one."""
    source, target = depth_unit(from_unit), depth_unit(to_unit)
    return _MM_PER[source] / _MM_PER[target] if source and target else None


def with_unit(cell: str, unit: str) -> str:
    """A number with the unit from another column. If it has another itself, it is no number."""
    digits, suffix = split_quantity(cell)
    return f"{cell} {unit}" if digits and unit and _unit(suffix) != _unit(unit) else cell


def split_heading(heading: str) -> tuple[str, str]:
    """`Tread depth (mm)` or `tread_depth_mm` as the name `treaddepth` and the unit, if any."""
    heading = unicodedata.normalize("NFKC", heading).strip()
    if not re.search(r"[(\[]", heading):
        heading = re.sub(f"(?i)( in )?(?:{_SPELLINGS['32nds']})", "(32nds)", heading)
    match = re.fullmatch(r"(.+)[(\[](?:in )?([^()\[\]]+)[)\]](.*)", heading)
    if match and (known_unit(match[2]) or not match[3]):
        return "".join(words(f"{match[1]} {match[3]}")), _unit(match[2])
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z%°])", " ", heading)
    *name, last = re.split(r"[\s_,/-]+", spaced)
    if name and (unit := known_unit(last)):
        return "".join(words(" ".join(name).removesuffix(" in"))), unit
    return "".join(words(heading)), ""


def find_value(header: Sequence[str], wanted: str) -> list[int]:
    """The columns that `wanted` names best. The unit may be left out on either side."""
    name, unit = split_heading(wanted)
    letters = "".join(words(wanted))

    def likeness(heading: str) -> int:
        its_name, its_unit = split_heading(heading)
        same_unit = its_unit.casefold() == unit.casefold()
        if its_name == name and same_unit:
            return 3
        if its_name == name and not (unit and its_unit):
            return 1
        return 2 if "".join(words(heading)) == letters else 0

    scores = [likeness(heading) if letters else 0 for heading in header]
    best = max(scores)
    return [index for index, score in enumerate(scores) if score == best > 0]


class ValueColumn:
    """Reads the cells of one column, all in `unit`."""

    def __init__(self, heading: str, cells: Sequence[str], delimiter: str, title: str = "") -> None:
        """`title` is the text above the table."""
        self._heading, self._delimiter = heading, delimiter
        marks = {decimal_mark([cell]) for cell in cells} - {None}
        self._mark = marks.pop() if len(marks) == 1 else None
        written = [suffix for digits, suffix in map(split_quantity, cells) if digits]
        # Beside 6/32, a bare number may as well be inches or millimetres.
        has_bare = "" in written
        suffixes = [_unit(each) for each in written if not (has_bare and each.startswith("/"))]
        headed = split_heading(heading)[1]
        # An unknown word is a unit only if every row has it: "3 approx" is a remark.
        stated = [
            suffix
            for suffix, count in Counter(suffixes).most_common()
            if known_unit(suffix) or (count == len(cells) and _WORD.fullmatch(suffix))
        ]
        self.unit: str = headed
        if stated and not known_unit(headed):  # the brackets of "Depth (inner)" hold no unit
            self.unit = stated[0]
        if title and not self.unit:
            title = re.sub(f"(?i){_SPELLINGS['32nds']}", " 32nds ", title)
            self.unit = title_unit(_PREPOSITION.sub("", title), heading, depth_unit) or ""

    def is_number(self, text: str) -> bool:
        digits, suffix = split_quantity(text)
        return bool(digits) and (not suffix or _unit(suffix).casefold() == self.unit.casefold())

    def read(self, text: str) -> float:
        if not text:
            raise LvqstreamError(
                f"{quoted(self._heading)} is blank; give every row a number, or remove the row"
            )
        digits, suffix = split_quantity(text)
        cell = f"{quoted(text)} under {quoted(self._heading)}"
        factor = 1.0
        if suffix.startswith("/") and (inches := depth_factor(suffix, self.unit)):  # 6/32
            factor = inches
        elif not self.is_number(text):
            if known_unit(suffix) and not self.unit:
                raise LvqstreamError(
                    f"{cell} stands beside bare numbers; put their unit in the heading"
                )
            if known_unit(suffix):
                raise LvqstreamError(
                    f"{cell} is not in the column's unit, {quoted(self.unit)}; convert it"
                )
            raise LvqstreamError(f"{cell} is not one number; give the measured value, such as 3.1")
        value = to_number(digits, self._mark, below_1000=False, delimiter=self._delimiter)
        if abs(value) > _LARGEST:
            raise LvqstreamError(f"{cell} is too large for a measurement; mend or remove the row")
        return value * factor
