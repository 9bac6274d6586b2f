"""A manifest's `start` and `end`: times in the file, in seconds or on a clock."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from lvqstream.errors import LvqstreamError, require
from lvqstream.sources.manifest.sheet import Row, Sheet
from lvqstream.sources.tables.quantities import decimal_mark, split_quantity, to_number
from lvqstream.sources.tables.stated_units import title_time_unit
from lvqstream.sources.units import PER_SECOND, words
from lvqstream.text import quoted

ROLES = ("start", "end", "duration")

_HEADING = re.compile(
    r"(?:(?:segment|seg|clip|time|t) ?)?(start|begin|end|stop|duration)(?: ?time| offset)?(?: in)?"
    r"( .+)?"
)
# These may as well be distances or speeds, so they are neither read nor passed over.
_LIKE_A_START = re.compile(r"(from|onset|t0|von|anfang|beginn|startzeit|d[eé]but)( s| sec)?")
_LIKE_AN_END = re.compile(r"(to|until|finish|length|dur|t1|bis|ende|endzeit|dauer|fin)( s| sec)?")
_IN_MINUTES, _IN_HOURS = ("mss", "mmss", "minsec"), ("hmmss", "hhmmss", "hms", "hmm", "hhmm")
_RANGE_HEADING = re.compile(rf"(?:segments?|time range) ?({'|'.join(PER_SECOND)}|[hms ]*)")
_RANGE_MARK = re.compile(r"\s*(?:[-–—]|\.\.+|\bto\b)\s*")
_COUNTS = ("sample", "samples", "frame", "frames", "index")
_CLOCK = re.compile(r"(\d{1,6}):([0-5]\d)(?::([0-5]\d))?([.,]\d+)?\s*(?:([AP])\.?M\.?)?", re.I)
# Spreadsheets put a time without a date on a day in 1899 or 1900, so those are no dates.
_DATE = re.compile(r"(?!.*\b(1899|1900)\b)\d{1,4}([-/.])\w{1,9}\2\d{2,4}(\b|T)")
_DAY_FRACTION = re.compile(r"0[.,]\d{0,3}[1-9]\d{5,}")
_FIRST_HOUR, _NOTED_WITHIN_S = 5, 120  # of times of day, which people note to the minute
_FORMS = 'write it as in "90 s" or 1:30, or rename the column if it is no time in the file'


def _role_and_unit(heading: str) -> tuple[str, str] | None:
    if match := _HEADING.fullmatch(" ".join(words(heading))):
        unit = (match[2] or "").replace(" ", "")
        if unit in ("", *PER_SECOND, *_IN_MINUTES, *_IN_HOURS, *_COUNTS):
            return match[1].replace("begin", "start"), unit
    return None


def may_head_a_segment(heading: str) -> bool:
    return _role_and_unit(heading) is not None


def with_ranges_split(sheet: Sheet) -> Sheet:
    """A lone `segment` column of ranges, such as 0:30-4:15, as a start and an end."""
    names = [" ".join(words(heading)) for heading in sheet.header]
    index = next((i for i, name in enumerate(names) if _RANGE_HEADING.fullmatch(name)), None)
    if index is None or {"start", "end"} & set(map(_role, sheet.header)):
        return sheet
    if all(map(_is_date_or_word, sheet.cells(index))):
        return sheet
    unit, rows = _RANGE_HEADING.sub(r"\1", names[index]), []
    for row in sheet.rows:
        cell = row.cells[index].strip()
        ends = _RANGE_MARK.split(cell.replace("the end", "")) if cell else ["", ""]
        fault = (
            f"{quoted(cell)} under {quoted(sheet.header[index])} is no range of times; write it as "
            "in 0:30-4:15, or rename the column if it is no part of the file"
        )
        if len(ends) != 2:
            row, ends = row._replace(fault=row.fault or fault), ["", ""]
        elif ends[0] and ":" not in cell and not split_quantity(ends[0])[1]:  # 2-3 min
            ends[0] += f" {split_quantity(ends[1])[1]}"
        rows.append(row._replace(cells=[*row.cells[:index], *ends, *row.cells[index + 1 :]]))
    header = [*sheet.header[:index], f"start {unit}", f"end {unit}", *sheet.header[index + 1 :]]
    return sheet._replace(header=header, rows=rows)


def segment_columns(sheet: Sheet, but: Sequence[int]) -> dict[str, list[int]]:
    """The columns of each role. One that holds only dates or words, such as towns, has none."""
    found: dict[str, list[int]] = {}
    for index, heading in enumerate(sheet.header):
        if index not in but and (role := _role(heading)):
            cells = sheet.cells(index)
            if not (cells and all(map(_is_date_or_word, cells))):
                found.setdefault(role, []).append(index)
    _refuse_other_words(sheet, found.pop("start?", []), found.pop("end?", []), found)
    # Without a start, these are something else: a count of stops, or the length of the file.
    stop, duration = found.pop("stop", None), found.pop("duration", None)
    if "start" in found and "end" not in found and (stop or duration):
        found["end" if stop else "duration"] = stop or duration or []
    return found


def _role(heading: str) -> str | None:
    if headed := _role_and_unit(heading):
        return headed[0]
    name = " ".join(words(heading))
    return "start?" if _LIKE_A_START.fullmatch(name) else _LIKE_AN_END.fullmatch(name) and "end?"


def _refuse_other_words(
    sheet: Sheet, starts: list[int], ends: list[int], found: dict[str, list[int]]
) -> None:
    """A pair of times of which only one, or neither, is headed as we would."""
    known_start = found.get("start")
    known_end = found.get("end") or found.get("stop") or found.get("duration")
    offsets = [i for i, heading in enumerate(sheet.header) if words(heading)[:1] == ["offset"]]
    if not ends and any(words(sheet.header[index])[0] == "onset" for index in starts):
        ends = offsets
    start, end = known_start or starts, known_end or ends
    if start and end and not (known_start and known_end):
        first, second = quoted(sheet.header[start[0]]), quoted(sheet.header[end[0]])
        raise LvqstreamError(
            f'{sheet.where}: {first} and {second} look like a segment; head them "start" and "end" '
            'or "duration", or rename them if they are no times in the file'
        )


def _is_date_or_word(cell: str) -> bool:
    is_word = cell[0].isalpha() and not re.search(r"\d", cell)
    return (is_word and cell.casefold() not in ("start", "end")) or bool(_DATE.match(cell))


class _Clock(NamedTuple):
    """A time with colons, as a count of its first field in sixtieths: 1:30 is 90."""

    sixtieths: float
    three_fields: bool
    may_be_minutes: bool  # a spreadsheet takes 1:30 for hours and minutes, and saves 01:30:00

    @classmethod
    def of(cls, text: str) -> "_Clock | None":
        if not (match := _CLOCK.fullmatch(text)):
            return None
        first, second, third = int(match[1]), int(match[2]), int(match[3] or 0)
        if match[5]:
            first = first % 12 + 12 * (match[5].upper() == "P")
        fraction = float((match[4] or "0").replace(",", "."))
        rest = (third + fraction) / 60 if match[3] else fraction
        return cls(60 * first + second + rest, bool(match[3]), match[3] == "00" and not match[4])


class Segments:
    """Reads the rows' times. `length_s` gives the length of a row's file, if it can be read."""

    def __init__(
        self,
        sheet: Sheet,
        columns: dict[str, int],
        cell: Callable[[Row, str], str],
        length_s: Callable[[Row], float | None],
    ) -> None:
        self._cell, self._delimiter = cell, sheet.delimiter
        self._units: dict[str, str] = {}
        for role in (role for role in ROLES if role in columns):
            heading = sheet.header[columns[role]]
            _, unit = _role_and_unit(heading) or ("", "")
            self._units[role] = unit or title_time_unit(sheet.title)
            fault = f'{quoted(heading)} counts samples; give seconds, under "{role}"'
            require(unit not in _COUNTS, f"{sheet.where}: {fault}")
        stated = set(self._units.values())
        cells = [(row, text) for row in sheet.rows for role in ROLES if (text := cell(row, role))]
        self._mark = decimal_mark(text for _, text in cells if ":" not in text)
        if not any(stated) and _are_fractions_of_a_day([text for _, text in cells]):
            raise LvqstreamError(
                f"{sheet.where}: the segments' times look like a spreadsheet's fractions of a day; "
                'format them as times, or head the column "start (s)" if they are seconds'
            )
        if not any(stated) and _are_times_of_day(sheet.rows, cell, length_s):
            heading = quoted(sheet.header[columns["start"]])
            raise LvqstreamError(
                f"{sheet.where}: {heading} looks like the time of day; rename it and any end, "
                'as to "began" and "ended", or head it "start (m:ss)" for times in the file'
            )
        # One heading that states the clock settles it for the other too.
        self._hours = bool(stated.intersection(_IN_HOURS))
        self._resaved = bool(stated.intersection(_IN_MINUTES))
        if not (self._hours or self._resaved):
            self._resaved = _were_minutes(cells, length_s)

    def read(self, row: Row) -> tuple[float | None, float | None]:
        """The row's start and end in seconds. None stands for the file's own."""
        start_s, end_s, duration_s = (self._seconds(row, role) for role in ROLES)
        if duration_s is not None:
            end_s = (start_s or 0) + duration_s
        if end_s is not None and end_s <= (start_s or 0):
            raise LvqstreamError(
                f"the segment ends at {end_s:g} s, which is not after its start at {start_s or 0:g}"
                " s; leave the end blank for the end of the file"
            )
        return start_s, end_s

    def _seconds(self, row: Row, role: str) -> float | None:
        text = self._cell(row, role)
        if text.casefold() in ("", role):
            return None
        unit = self._units[role]
        if clock := _Clock.of(text):
            resaved = self._resaved and clock.may_be_minutes
            in_hours = not resaved if clock.three_fields else unit in ("hmm", "hhmm")
            return round(clock.sixtieths * (60 if in_hours else 1), 9)
        digits, suffix = split_quantity(text)
        # Under "m:ss", 1.30 may well be a minute and a half.
        per_second = PER_SECOND.get(suffix.casefold() or unit or "s")
        if digits and not digits.startswith("-"):
            number = to_number(digits, self._mark, below_1000=False, delimiter=self._delimiter)
            if per_second or not (number or suffix):
                return round(number / (per_second or 1), 9)
        raise LvqstreamError(f"the {role} {quoted(text)} is not understood; {_FORMS}")


def _are_fractions_of_a_day(cells: list[str]) -> bool:
    below_one = all(re.fullmatch(r"0([.,]\d*)?", cell) for cell in cells)
    return below_one and any(map(_DAY_FRACTION.fullmatch, cells))


def _are_times_of_day(
    rows: list[Row], cell: Callable[[Row, str], str], length_s: Callable[[Row], float | None]
) -> bool:
    """Whether every row starts in the daytime, and any end lies the file's length after that."""

    def fits(row: Row) -> bool:
        start, end = (_Clock.of(cell(row, role)) for role in ("start", "end"))
        if not (start and _FIRST_HOUR * 60 <= start.sixtieths < 24 * 60):
            return False
        if not end:
            return not (cell(row, "end") or cell(row, "duration"))
        return abs(60 * (end.sixtieths - start.sixtieths) - (length_s(row) or 0)) <= _NOTED_WITHIN_S

    timed = [row for row in rows if cell(row, "start")]
    return bool(timed) and all(map(fits, timed))


def _were_minutes(cells: list[tuple[Row, str]], length_s: Callable[[Row], float | None]) -> bool:
    """Whether times such as 01:30:00 were typed as m:ss, judged by the lengths of their files."""
    clocks = [(row, text, _Clock.of(text)) for row, text in cells]
    long = [(row, text, clock) for row, text, clock in clocks if clock and clock.three_fields]
    if not all(clock.may_be_minutes for *_, clock in long):
        return False
    past_end = [
        (60 * clock.sixtieths > length + 1, row, text, clock.sixtieths)
        for row, text, clock in long
        if clock.sixtieths and (length := length_s(row)) is not None
    ]
    # A majority, so that one mistyped hour does not shrink all the other segments.
    if not past_end or 2 * sum(past for past, *_ in past_end) > len(past_end):
        return bool(past_end)
    _, row, text, count = next(each for each in past_end if not each[0])
    raise LvqstreamError(
        f"{row.where}: {quoted(text)} may be {count:g} min, or {count:g} s that a spreadsheet took "
        'for minutes; head the column "start (h:mm:ss)" for the first, or "start (m:ss)"'
    )
