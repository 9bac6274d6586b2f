"""Which of a table's columns is its clock: one that runs forward, and agrees with the others."""

import re

import numpy as np

from lvqstream.errors import LvqstreamError
from lvqstream.sources.speedlog.headings import QUALIFIED_TIME, time_rank
from lvqstream.sources.speedlog.readers.choice import named
from lvqstream.sources.speedlog.readers.columns import Column
from lvqstream.sources.speedlog.readers.times import Clock, read_times
from lvqstream.sources.speedlog.readings import SpeedOptions
from lvqstream.sources.tables.table import Table
from lvqstream.text import listed, quoted

_MOST_CLOCKS = 4
_SLACK_S = 2.0  # a receiver's clock ticks once a second, and a row may be written a little late
_ADVICE = "name a column of times with --time-column, or export the log again with its times"


def time_indices(table: Table, options: SpeedOptions) -> list[int]:
    """The column that the user named, or else the likeliest few."""
    if options.time_column is not None:
        found = named(table.header, options.time_column)[:1]
        problem = f"has no column {quoted(options.time_column)}"
    else:
        ranks = [time_rank(heading) for heading in table.header]
        found = sorted((i for i, rank in enumerate(ranks) if rank), key=lambda i: -ranks[i])
        problem = "has no clock"
    if not found:
        raise LvqstreamError(
            f"{table.path}: {problem} among {listed(table.header)}; {_ADVICE}. A log without a "
            "header needs one, such as seconds,speed_kmh"
        )
    return found[:_MOST_CLOCKS]


def choose_clock(columns: list[Column], unit: str | None) -> Clock:
    """The finest of the clocks that agree with the most trusted one."""
    clocks, errors = [], []
    for column in columns:
        try:
            clocks.append(_running(read_times(column, unit)))
        except LvqstreamError as error:
            errors.append(error)
    if not clocks:
        raise errors[0]

    def trust(clock: Clock) -> tuple[int, bool, bool]:
        return time_rank(clock.column.heading), clock.wall_clock, not clock.unit_assumed

    best, agreeing = max(clocks, key=trust), []
    for other in clocks:
        if other is best or _agree(best, other):
            agreeing.append(other)
        elif trust(other) == trust(best) or other.wall_clock > best.wall_clock:
            raise LvqstreamError(
                f"{best.column.table.path}: its clocks {quoted(best.column.heading)} and "
                f"{quoted(other.column.heading)} disagree; choose one with --time-column"
            )
    return max(agreeing, key=lambda clock: (np.unique(clock.times_s).size, trust(clock)[::2]))


def _running(clock: Clock) -> Clock:
    """Rows may be in any order only where the heading or a date leaves no doubt of the clock."""
    column, rows = clock.column, np.flatnonzero(~np.isnan(clock.times_s))
    times_s = clock.times_s[rows]
    steps_s, rank = np.diff(times_s), time_rank(column.heading)
    if steps_s.size > 1 and not steps_s.any():
        raise LvqstreamError(
            f"{column.where}: stands still, as do times that a spreadsheet has rounded; {_ADVICE}"
        )
    if steps_s.size > 1 and not rank and clock.unit_assumed and (steps_s == 1).all():
        raise LvqstreamError(
            f"{column.where}: counts the rows, so it is no clock; {_ADVICE}. Only if the rows are "
            "truly a second apart, give --time-unit s"
        )
    dated = clock.wall_clock and re.search(r"\d{4}", column.cells[rows[0]])
    behind_s = np.maximum.accumulate(times_s) - times_s
    back = np.flatnonzero(behind_s > min(_SLACK_S, float(np.ptp(times_s)) / 2))
    if back.size and rank <= QUALIFIED_TIME and not dated:
        problem = f"runs backward, so it is no clock, unless the rows only need sorting; {_ADVICE}"
        raise column.fault(rows[back[0]], problem)
    return clock


def _agree(first: Clock, second: Clock) -> bool:
    """Whether they keep their distance in the rows where both tick. One may stall in between."""
    times_s = np.array([first.times_s, second.times_s])
    times_s = times_s[:, ~np.isnan(times_s).any(axis=0)]
    ticks = np.diff(times_s).all(axis=0)
    if not ticks.any():
        return False
    low, high = np.percentile(np.subtract(*times_s)[1:][ticks], [5, 95])
    return bool(high - low <= _SLACK_S)
