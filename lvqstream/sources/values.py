"""A manifest's column of measured values, such as tread depth: its heading, unit and cells."""

import re
import shlex
import unicodedata
from collections import Counter
from collections.abc import Sequence

from lvqstream.errors import LvqstreamError
from lvqstream.sources.tables.quantities import decimal_mark, split_quantity, to_number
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
    "in": r"in|inch(es)?|\"|′′|”",
    "32nds": r"32nds?",
    "%": r"%|pct|percent",
    "bar": r"bar",
    "kPa": r"kpa",
    "psi": r"psi",
    "kg": r"kg",
    "°C": r"°c|degc",
    "h": r"h|hrs?|hours?",
    "days": r"days?",
}
_LARGEST = 1e15  # loggers write 3.4e38 for "none"


def _known_unit(text: str) -> str | None:
    plain = unicodedata.normalize("NFKC", text).casefold().strip().removesuffix(".")
    return next((unit for unit, spelt in _SPELLINGS.items() if re.fullmatch(spelt, plain)), None)


def _unit(text: str) -> str:
    return _known_unit(text) or text.strip()


def split_heading(heading: str) -> tuple[str, str]:
    """`Tread depth (mm)` or `tread_depth_mm` as the name `treaddepth` and the unit, if any."""
    heading = unicodedata.normalize("NFKC", heading).strip()
    if match := re.fullmatch(r"(.+)[(\[](?:in )?([^()\[\]]+)[)\]]", heading):
        return "".join(words(match[1])), _unit(match[2])
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z%°])", " ", heading)
    *name, last = re.split(r"[\s_,/-]+", spaced)
    if name and (unit := _known_unit(last)):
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


def value_option(heading: str) -> str:
    """`--value` with this heading, as it is typed in a shell."""
    plain = shlex.quote(heading) == heading
    return f"--value {heading if plain else quoted(heading)}"


class ValueColumn:
    """Reads the cells of one column, all in `unit`."""

    def __init__(self, heading: str, cells: Sequence[str], delimiter: str) -> None:
        self._heading, self._delimiter = heading, delimiter
        marks = {decimal_mark([cell]) for cell in cells} - {None}
        self._mark = marks.pop() if len(marks) == 1 else None
        suffixes = [_unit(suffix) for digits, suffix in map(split_quantity, cells) if digits]
        headed = split_heading(heading)[1]
        # An unknown word is a unit only if every row has it: "3 approx" is a remark.
        stated = [
            suffix
            for suffix, count in Counter(suffixes).most_common()
            if _known_unit(suffix) or (count == len(cells) and _is_word(suffix))
        ]
        self.unit: str = headed
        if stated and not _known_unit(headed):  # the brackets of "Depth (inner)" hold no unit
            self.unit = stated[0]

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
        if not self.is_number(text):
            if _known_unit(suffix):
                raise LvqstreamError(
                    f"{cell} is not in the column's unit, {quoted(self.unit)}; convert it"
                )
            raise LvqstreamError(f"{cell} is not one number; give the measured value, such as 3.1")
        value = to_number(digits, self._mark, below_1000=False, delimiter=self._delimiter)
        if abs(value) > _LARGEST:
            raise LvqstreamError(f"{cell} is too large for a measurement; mend or remove the row")
        return value


def _is_word(text: str) -> bool:
    return bool(re.fullmatch(r"°|°?[^\W\d_]+(/[^\W\d_]+)?[23]?", text))
