"""When other tyres were fitted to a wheel."""

from statistics import median
from typing import NamedTuple

from lvqstream.sources.manifest import label_key
from lvqstream.study.history.heads import Head
from lvqstream.study.history.records import Drive
from lvqstream.tuning import TYRE_CHANGE_SHARE

_RECENT = 3  # the fewest values whose median is safe from one odd drive


class Changes(NamedTuple):
    """What one drive shows to be new."""

    fitted: float | None  # the position of the first drive on other tyres, once that is sure
    other_make: bool
    new_gauge: bool


class Fittings:
    """Goes by the drives' rough values, which no reference moves and another make does not hide."""

    def __init__(self, head: Head) -> None:
        self._head, self._make = head, ""
        self._gauge: float | None = None  # of the drive before
        self._recent: list[float] = []
        self._leapt_at: float | None = None  # the position of a drive that awaits a second

    def add(self, drive: Drive) -> Changes:
        # A table may repeat the last reading in every row, which would hold the value there.
        gauge, self._gauge = None if drive.gauge == self._gauge else drive.gauge, drive.gauge
        make, self._make = self._make, label_key(drive.make) or self._make
        other_make = make not in ("", self._make)
        told = [value for value in (drive.rough, gauge) if value is not None]
        leaps = bool(told and self._recent) and all(map(self._leaps, told))
        fitted = None
        if other_make or (leaps and (gauge is not None or self._leapt_at is not None)):
            fitted = drive.position if other_make or self._leapt_at is None else self._leapt_at
            self._recent, leaps = [], False
        if told or other_make:
            self._leapt_at = drive.position if leaps else None
        if drive.rough is not None and not leaps:
            self._recent = [*self._recent, drive.rough][-_RECENT:]
        return Changes(fitted, other_make, new_gauge=gauge is not None)

    def _leaps(self, value: float) -> bool:
        less_worn = self._head.direction * (median(self._recent) - value)
        return less_worn >= TYRE_CHANGE_SHARE * self._head.span
