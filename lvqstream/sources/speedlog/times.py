"""A speed log's time column as seconds."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime

import numpy as np

from lvqstream.arrays import Floats
from lvqstream.errors import LvqstreamError
from lvqstream.sources.tables.columns import Column
from lvqstream.sources.units import words

DAY_S = 86400.0

_PER_SECOND = {
    **dict.fromkeys(["s", "sec", "secs", "second", "seconds", "sekunden"], 1.0),
    **dict.fromkeys(["ms", "msec", "millis", "milliseconds"], 1e3),
    **dict.fromkeys(["us", "μs", "usec", "micros", "microseconds"], 1e6),
    **dict.fromkeys(["ns", "nanos", "nanoseconds"], 1e9),
    **dict.fromkeys(["min", "minutes"], 1 / 60),
    **dict.fromkeys(["h", "hours"], 1 / 3600),
}
_CLOCK = re.compile(r"(?<!\d)(\d{1,3}):(\d\d?):(\d\d?)(?:[.,:](\d{1,9}))?(?!\d)")
_MINUTES_SECONDS = re.compile(r"(\d{1,4}):(\d\d(?:[.,]\d+)?)")


def read_times(column: Column) -> tuple[Floats, bool]:
    """Seconds for each cell (NaN where it has none), and whether they are clock times."""
    filled = [cell for cell in column.cells[:1000] + column.cells[-1000:] if cell.strip()]
    if 2 * sum(":" in cell for cell in filled) > len(filled):
        times_s, wall_clock = _from_iso(column) or _from_text(column)
    else:
        times_s, wall_clock = _from_numbers(column)
    if np.isnan(times_s).all():
        raise LvqstreamError(f"{column.where}: holds no times; choose another with --time-column")
    return times_s, wall_clock


def _from_numbers(column: Column) -> tuple[Floats, bool]:
    values = column.numbers(below_1000=False, suffixes=lambda text: text in ("s", "sec"))
    known = values[~np.isnan(values)]
    if known.size == 0:
        return values, False
    typical = float(np.sort(known)[known.size // 2])
    steps = np.diff(np.sort(known))
    step = float(np.sort(steps[steps > 0])[np.count_nonzero(steps) // 2]) if steps.any() else 0.0
    if known.size > 2 and typical > 1e9 and not step:
        raise LvqstreamError(f"{column.where}: a spreadsheet has rounded these times to one value")
    units = [_PER_SECOND[word] for word in words(column.heading) if word in _PER_SECOND]
    if units:
        per_second = units[-1]
    elif typical > 1e9:  # Unix time, whose size tells its unit
        per_second = 1000.0 ** min(3, int(np.log10(typical / 1e9) // 3))
    elif 36526 < typical < 73051 and 0 < step < 1e-4:  # a spreadsheet's days, 2000 to 2100
        return values * DAY_S, True
    elif step >= 10:
        raise LvqstreamError(
            f"{column.where}: rows are {step:g} apart, which does not look like seconds; "
            'put the unit in the heading, as in "time_ms" or "time_s"'
        )
    else:
        per_second = 1.0
    times_s = values / per_second
    leaps = np.abs(np.diff(known)) > 0.9 * DAY_S * per_second
    if leaps.any() and known.max() <= DAY_S * per_second:  # seconds since midnight
        return _unwrapped(times_s, DAY_S), True
    return times_s, typical / per_second > 1e9


def _from_iso(column: Column) -> tuple[Floats, bool] | None:
    """The quick way, for a column of nothing but ISO 8601 times."""
    if not _CLOCK.search(column.cells[0]):
        return None
    try:
        first = datetime.fromisoformat(column.cells[0])
        moments = map(datetime.fromisoformat, column.cells)
        return np.fromiter(((each - first).total_seconds() for each in moments), float), True
    except (ValueError, TypeError):  # TypeError: only some have a time zone
        return None


def _from_text(column: Column) -> tuple[Floats, bool]:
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
        return seconds, False
    if short_rows > 20 and 10 * np.unique(seconds).size < short_rows:
        raise column.fault(0, "looks like hours and minutes; save the log with its seconds")

    dated = [(before, after) for before, _, after in hours if re.search(r"\d", before + after)]
    starts = _dated_hours(list(hours)) if len(set(dated)) > 1 else None
    if starts is not None:
        return starts[hour_of_row] + seconds, True
    times_s = np.array([_hour_of_day(*key) * 3600.0 for key in hours])[hour_of_row] + seconds
    if short_rows and np.nanmax(times_s) < 3600:  # a spreadsheet shows mm:ss.0 and drops the hour
        times_s = _unwrapped(times_s, 3600.0)
    elif np.nanmax(times_s) < DAY_S + 1:
        times_s = _unwrapped(times_s, DAY_S)
    stopwatch = not dated and 0 <= np.nanmin(times_s) < 60
    return times_s, not stopwatch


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
