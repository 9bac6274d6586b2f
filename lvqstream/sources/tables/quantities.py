"""Numbers as spreadsheets and people write them."""

import math
import re
import unicodedata
from collections.abc import Iterable

from lvqstream.errors import LvqstreamError
from lvqstream.text import quoted

_SPELLING = str.maketrans({"−": "-"} | dict.fromkeys("'’ ", ""))
_NUMBER = re.compile(
    r"([-+−]?(?:\d|[.,]\d)(?:[\d.,'’]| (?=\d{3}))*(?:[eE][-+]?\d+)?)\s*(.*)", re.DOTALL
)
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}


def split_quantity(text: str) -> tuple[str, str]:
    """`80,5 km/h` as its digits and what follows them; both empty unless a number comes first."""
    match = _NUMBER.fullmatch(unicodedata.normalize("NFKC", text).strip().lstrip("'"))
    return (match[1].translate(_SPELLING), match[2]) if match else ("", "")


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark of a column; None if no cell settles it."""
    for cell in cells:
        digits, _ = split_quantity(cell)
        marks = re.findall("[.,]", digits)
        if marks and not _MAYBE_THOUSANDS.fullmatch(digits):
            repeated = marks.count(marks[-1]) > 1  # 1.234.567
            return {".": ",", ",": "."}[marks[-1]] if repeated else marks[-1]
    return None


def to_number(digits: str, mark: str | None, *, below_1000: bool, delimiter: str = ",") -> float:
    """The value of `digits` from `split_quantity`, in a column whose decimal mark is `mark`.

    `below_1000` says that the quantity never reaches a thousand, so "22,369" is a decimal.
    """
    plain = digits
    if ambiguous := _MAYBE_THOUSANDS.fullmatch(digits):
        # A point is a decimal point, except where semicolons show a locale that groups with it.
        if below_1000 or (mark is None and ambiguous[1] == "." and delimiter != ";"):
            mark = ambiguous[1]
        elif mark is None:
            whole, fraction = digits.split(ambiguous[1])
            raise LvqstreamError(
                f"{quoted(digits)} can be read two ways; write {whole}{fraction} "
                f"or {whole}.{fraction}0"
            )
    for decimal, pattern in _GROUPED.items():
        if pattern.fullmatch(digits) and (mark == decimal or not ambiguous):
            plain = digits.replace("," if decimal == "." else ".", "")
    try:
        value = float(plain.replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise LvqstreamError(f"{quoted(digits)} is not a number")
    return value
