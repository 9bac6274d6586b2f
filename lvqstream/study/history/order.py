"""Which of a wheel's drives are known to be later than others. A position may be mistyped."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from lvqstream.arrays import Bools, Ints
from lvqstream.study.history.records import Drive

_STEPS_PER_BREAK = 4  # with fewer, rows that break their order twice or more count as shuffled
_LONE_STEPS = 4.0


def in_order(drives: Iterable[Drive]) -> list[Drive]:
    return sorted(drives, key=lambda d: (d.position, d.date or 0, _by_number(d.file), d.start_s))


def _by_number(name: str) -> str:
    """Sorts run9 before run10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)


def breaks_before(rows: Sequence[Drive]) -> Ints:
    """For a wheel's drives as they were listed: how often the position fell back before each.

    All are 0 unless the rows are evidently in order of time, oldest or newest first.
    """
    order, files = np.arange(len(rows)), [each.file for each in rows]
    if files == sorted(files):  # a folder's listing, which has run10 before run9
        order = np.argsort([*map(_by_number, files)], kind="stable")
    positions = np.array([each.position for each in rows])
    if np.sign(np.diff(positions[order])).sum() < 0:
        order = order[::-1]
    steps = np.diff(positions[order], prepend=positions[order[0]])
    forward, breaks = (steps > 0).sum(), np.zeros(len(rows), int)
    if forward >= 2 and (steps < 0).sum() <= max(1, forward // _STEPS_PER_BREAK):
        breaks[order] = np.cumsum(steps < 0)
    return breaks


def first_gap(drives: Sequence[Drive]) -> tuple[float, float]:
    """From the least position to the next, and the usual step after that (0 if there is none)."""
    steps = np.diff(np.unique([each.position for each in drives]))
    return float(steps[:1].sum()), float(np.median(steps[1:])) if len(steps) > 1 else 0.0


def not_overruled(drives: Sequence[Drive], heard: Bools) -> list[int]:
    """The heard drives than which no heard drive is known to be later.

    Two different dates settle which is later. Otherwise that takes a greater position, and either
    the same arrival or a later one that goes beyond all that had arrived by then.
    """
    positions = np.array([each.position for each in drives])
    dates = np.array([each.date for each in drives], float)
    arrivals = np.array([each.arrival for each in drives], float)
    gap, step = first_gap(drives)
    if gap > _LONE_STEPS * step > 0:  # as a lost digit would put it, so it may be its run's last
        arrivals[positions == positions[0]] += 0.5

    order = np.lexsort((-positions, arrivals))  # the furthest of each arrival comes first
    reached = np.empty(len(drives))
    reached[order] = np.maximum.accumulate(positions[order])

    def later(these: Ints | int, those: Ints | int) -> Bools:
        onward = (positions[these] > positions[those]) & (arrivals[these] == arrivals[those])
        onward |= (positions[these] > reached[those]) & (arrivals[these] > arrivals[those])
        return (dates[these] > dates[those]) | (onward & ~(dates[these] < dates[those]))

    told = np.flatnonzero(heard)
    left = told[~later(told[-1], told)]  # the last one overrules most
    return [drive for drive in left.tolist() if not later(told, drive).any()]
