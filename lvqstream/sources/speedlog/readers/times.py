"""A speed log's time column as seconds."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np

from lvqstream.arrays import Floats
from lvqstream.errors import LvqstreamError
from lvqstream.sources.speedlog.readers.columns import Column
from lvqstream.sources.speedlog.speed_unit import at_times
from lvqstream.sources.tables.stated_units import title_time_unit
from lvqstream.sources.units import per_second, words
from lvqstream.text import quoted

DAY_S = 86400.0
PACKED = "hhmmss"

_UNITS = f"s, ms, us, ns, min, h or {PACKED}"
_ASK = f'give --time-unit ({_UNITS}), or put the unit in the heading, as in "time_ms"'
_UNIX_2100 = 4.1e9
_OTHER_STEPS = re.compile(r"(?i)[(\[]([^)\]]*(10|0[.,]0*1)0*\s*[mµμu]?s|tick|frame|sample)")
_CLOCK = re.compile(r"(?<!\d)(\d{1,3}):(\d\d?):(\d\d?)(?:[.,:](\d{1,9}))?(?!\d)")
_MINUTES_SECONDS = re.compile(r"(\d{1,4}):(\d\d(?:[.,]\d+)?)")


class Clock(NamedTuple):
    column: Column
    times_s: Floats  # NaN where a row has none
    wall_clock: bool
    unit_assumed: bool = False  # bare numbers, read as seconds


def read_times(column: Column, unit: str | None = None) -> Clock:
    """Seconds for each cell. `unit` is that of numbers, in place of what the heading says."""
    if unit is not None and not (per_second(unit) or unit.casefold() == PACKED):
        raise LvqstreamError(f"--time-unit {quoted(unit)} is none of {_UNITS}")
    filled = [cell for cell in column.cells[:1000] + column.cells[-1000:] if cell.strip()]
    if 2 * sum(":" in cell for cell in filled) > len(filled):
        clock = _from_iso(column) or _from_text(column)
    else:
        clock = _from_numbers(column, unit)
    if np.isnan(clock.times_s).all():
        raise LvqstreamError(f"{column.where}: holds no times; choose another with --time-column")
    return clock


def doubt_of_seconds(where: str, times_s: Floats, speeds: Floats) -> str | None:
    """A message, if bare times would make as good a drive as milliseconds.

    No speed changes by a tenth of its top within 100 ms, except rarely. Within 100 s it does.
    """
    known = ~np.isnan(times_s + speeds)
    if not known.any() or np.ptp(times_s[known]) < 2000 or _step(times_s) < 0.5:
        return None
    changes = np.abs(at_times(times_s + 100, times_s, speeds) - speeds)
    if np.mean(changes[known] > 0.1 * np.abs(speeds[known]).max()) >= 0.02:
        return None
    return f"{where}: states no unit, and its times could be seconds or milliseconds; {_ASK}"


def _stated_unit(column: Column) -> str:
    """In the heading, where "mS" is one word, or elsewhere in the table."""
    if _OTHER_STEPS.search(column.heading):
        raise LvqstreamError(
            f"{column.where}: counts in steps that are none of {_UNITS}; save it in one of these"
        )
    clues = words(re.sub(r"(?<![A-Za-z])([mµμun])S", r"\1s", column.heading))
    headed = PACKED if PACKED in clues else next(filter(per_second, reversed(clues)), None)
    return column.stated_unit(headed, per_second) or title_time_unit(column.table.title)


def _from_numbers(column: Column, given: str | None) -> Clock:
    unit = (given or _stated_unit(column)).casefold()
    scale = per_second(unit)
    values = column.numbers(below_1000=False, suffixes=lambda s: per_second(s) == (scale or 1))
    known = values[~np.isnan(values)]
    if known.size == 0:
        return Clock(column, values, False)
    if unit == PACKED:
        if (times_s := _unpacked(values % 1e6)) is None:
            raise LvqstreamError(f"{column.where}: holds numbers that are no time as HHMMSS")
        return Clock(column, times_s, True)
    typical, step = float(np.sort(known)[known.size // 2]), _step(known)
    unix = 1000.0 ** min(3, int(np.log10(typical / 1e9) // 3)) if typical > 1e9 else None
    if not scale and unix and typical / unix < _UNIX_2100 and step / unix <= 600:
        scale = unix  # its size tells its unit
    # Receivers' HHMMSS is often headed as seconds. Our own heading and the user are believed.
    doubted = scale == 1 and 1e4 < typical < 24e4 and not given and column.heading != "time_s"
    if (doubted or not scale) and (times_s := _found_packed(values)) is not None:
        return Clock(column, times_s, True)
    in_days = not scale and 0 < step < 5e-4 and float(np.ptp(known)) < 1
    if in_days and 36526 < typical < 73051:  # a spreadsheet's, from 2000 to 2100
        return Clock(column, values * DAY_S, True)
    if in_days or (not scale and step >= 10):
        raise LvqstreamError(
            f"{column.where}: rows are {step:g} apart, which does not look like seconds; {_ASK}"
            + ". If these are a spreadsheet's fractions of a day, format them as times" * in_days
        )
    times_s, known_s = values / (scale or 1), known / (scale or 1)
    if (np.abs(np.diff(known_s)) > 0.9 * DAY_S).any() and known_s.max() <= DAY_S:  # since midnight
        return Clock(column, _unwrapped(times_s, DAY_S), True)
    return Clock(column, times_s, typical / (scale or 1) > 1e9, not scale and not unix)


def _step(values: Floats) -> float:
    """The usual distance between distinct values; 0 if there is only one."""
    steps = np.diff(np.unique(values[~np.isnan(values)]))
    return float(np.sort(steps)[steps.size // 2]) if steps.size else 0.0


def _unpacked(values: Floats) -> Floats | None:
    """HHMMSS as seconds; None if any value is no time of day."""
    hours, minutes, seconds = values // 10000, values // 100 % 100, values % 100
    if ((values < 0) | (hours > 23) | (minutes > 59) | (seconds >= 61)).any():
        return None
    return _unwrapped(3600 * hours + 60 * minutes + seconds, DAY_S)


def _found_packed(values: Floats) -> Floats | None:
    """The seconds of HHMMSS, with or without a date in front, if the values show that form.

    They then skip from 59 to 100. Within one minute, either reading gives the same steps.
    """
    dated = np.nanmin(values) > 1e10
    times_s = _unpacked(values % 1e6 if dated else values)
    if times_s is None or not 0 < (step := _step(times_s)) < 20:
        return None
    known = ~np.isnan(values)
    new_minute = np.diff(values[known] // 100) != 0
    on_time = np.abs(np.diff(times_s[known]))[new_minute] <= max(3 * step, 2)
    return times_s if on_time.any() else None


def _from_iso(column: Column) -> Clock | None:
    """The quick way, for a column of nothing but ISO 8601 times."""
    if not _CLOCK.search(column.cells[0]):
        return None
    try:
        hour = datetime.fromisoformat(column.cells[0]).replace(minute=0, second=0, microsecond=0)
        moments = map(datetime.fromisoformat, column.cells)
        seconds = ((each - hour).total_seconds() for each in moments)
        return Clock(column, np.fromiter(seconds, float), True)
    except (ValueError, TypeError):  # TypeError: only some have a time zone
        return None


def _from_text(column: Column) -> Clock:
    seconds = np.full(len(column.cells), np.nan)
    # Dates are slow to parse and change seldom, so each distinct hour is parsed once.
    hours: dict[tuple[str, str, str], int] = {}
    hour_of_row = np.zeros(len(seconds), np.intp)
    short_rows = 0
    for row, cell in enumerate(column.cells):
        if match := _CLOCK.search(cell):
            hour, minute, second, fraction = match.groups("0")
            seconds[row] = 60 * int(minute) + float(f"{second}.{fraction}")
            key = cell[: match.start()], hour, cell[match.end() :]
            hour_of_row[row] = hours.setdefault(key, len(hours))
        elif match := _MINUTES_SECONDS.fullmatch(cell.strip()):
            seconds[row] = 60 * int(match[1]) + float(match[2].replace(",", "."))
            hour_of_row[row] = hours.setdefault(("", "0", ""), len(hours))
            short_rows += 1
        elif re.search(r"\d:\d\d", cell) and row < len(seconds) - 1:
            raise column.fault(row, "has no seconds; save the log with its full times")
        else:
            column.require_missing(row, "is not a time")
    if not hours:
        return Clock(column, seconds, False)
    if short_rows > 20 and 10 * np.unique(seconds).size < short_rows:
        raise column.fault(0, "looks like hours and minutes; save the log with its seconds")

    dated = [(before, after) for before, _, after in hours if re.search(r"\d", before + after)]
    starts = _dated_hours(list(hours)) if len(set(dated)) > 1 else None
    if starts is not None:
        return Clock(column, starts[hour_of_row] + seconds, True)
    times_s = np.array([_hour_of_day(*key) * 3600.0 for key in hours])[hour_of_row] + seconds
    if short_rows and np.nanmax(times_s) < 3600:  # a spreadsheet shows mm:ss.0 and drops the hour
        times_s = _unwrapped(times_s, 3600.0)
    elif np.nanmax(times_s) < DAY_S + 1:
        times_s = _unwrapped(times_s, DAY_S)
    stopwatch = not dated and 0 <= np.nanmin(times_s) < 60
    return Clock(column, times_s, not stopwatch)


def _hour_of_day(before: str, hour: str, after: str) -> int:
    if half := re.search(r"\b([ap])\.?\s?m\b", f"{before} {after}", re.IGNORECASE):
        return int(hour) % 12 + (12 if half[1] in "pP" else 0)
    return int(hour)


def _dated_hours(hours: Sequence[tuple[str, str, str]]) -> Floats | None:
    """When each hour starts; None where the dates are in a language that dateutil lacks."""
    from dateutil.parser import parse

    def start_s(before: str, hour: str, after: str, day_first: bool) -> float:
        # dateutil reads GMT+01:00 the POSIX way, as behind Greenwich; loggers mean ahead.
        after = re.sub(r"(GMT|UTC)(?=[-+])", "", after)
        moment = parse(f"{before}{hour}:00:00{after}", dayfirst=day_first, tzinfos=lambda _, s: s)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()

    readings = []
    for day_first in (False, True):
        try:
            readings.append(np.array([start_s(*key, day_first) for key in hours]))
        except (ValueError, OverflowError):
            continue
    # Only the time between rows matters, and 01/02 to 02/02 is a night, not a month.
    return min(readings, key=lambda starts: float(np.ptp(starts)), default=None)


def _unwrapped(times_s: Floats, period_s: float) -> Floats:
    """Times that go on counting where the clock went back to zero."""
    known = ~np.isnan(times_s)
    laps = np.cumsum(np.round(np.diff(times_s[known], prepend=times_s[known][0]) / period_s))
    result = times_s.copy()
    result[known] -= period_s * (laps - laps.max())
    return result
