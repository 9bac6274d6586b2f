"""A tracked wheel: a point for each drive, with the forecasts that its drives support."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lvqstream.arrays import select
from lvqstream.model import Model
from lvqstream.sources.positions import Axis
from lvqstream.study.history.forecast import FARTHEST_MEMORIES, FEWEST_DRIVES
from lvqstream.study.history.records import Drive
from lvqstream.study.history.trend import DriveAnswers, WheelTrend

Range = tuple[float, float]


@dataclass(frozen=True)
class TrackSettings:
    """What every wheel of a fleet is followed with."""

    model: Model
    axis: Axis
    memory: float  # in the axis's unit
    limits: tuple[float, ...]  # in the order in which wear reaches them
    rising: bool
    watch: tuple[str, ...]  # the classes that need attention


class Answer(NamedTuple):
    """`label` repeats `nearest` only when that is sure enough for the model's costs."""

    label: str | None
    nearest: str | None
    probability: float | None
    value: float | None  # with its 90% interval from `low` to `high`
    low: float | None
    high: float | None


class Point(NamedTuple):
    """A wheel after one drive. No later drive has a part in it."""

    drive: Drive
    present: Answer  # from that drive and those before it
    own: Answer  # from that drive alone
    drives: int  # heard on the present tyres
    changed: bool  # whether this drive made a change of tyres sure
    rate: float | None  # per `Axis.step`
    rate_range: Range | None
    crossings: tuple[Range | None, ...]  # the positions at which each limit will be reached
    declined: int  # the drives in a row, up to this one, that told nothing


@dataclass(frozen=True)
class Wheel:
    name: str
    key: tuple[str, ...]  # a cell for each column that tells wheels apart
    channel: str
    drives: list[Drive]
    trend: WheelTrend
    outlook: TrackSettings
    attention: str = ""  # why it needs some
    disputed_by: Answer | None = None  # a drive that may be the latest, and is far more worn

    @property
    def latest(self) -> Point:
        return next(self.points(len(self.drives) - 1))

    def points(self, first: int = 0) -> Iterator[Point]:
        trend, outlook, rows = self.trend, self.outlook, slice(first, None)
        course, drives = select(trend.course, rows), self.drives[rows]
        supported = (trend.current & ~trend.doubted & (trend.drives >= FEWEST_DRIVES))[rows]
        rates = course.rate + np.outer([0, -1, 1], course.rate_reach)
        rates = np.where(supported, outlook.axis.step * rates, np.nan).T.tolist()
        crossings = np.empty((len(drives), len(outlook.limits), 2))
        for k, limit in enumerate(outlook.limits):
            ahead = np.array(course.crossing(limit, rising=outlook.rising)).T
            useful = supported & (ahead[:, 1] > 0)
            useful &= ahead[:, 1] <= FARTHEST_MEMORIES * outlook.memory
            crossings[:, k] = np.where(useful[:, None], ahead.clip(min=0), np.nan)
        crossings += np.array([each.position for each in drives])[:, None, None]
        index = np.arange(len(self.drives))
        declined = index - np.maximum.accumulate(np.where(trend.heard, index, -1))
        return map(
            Point,
            drives,
            self._answers(select(trend.present, rows)),
            self._answers(select(trend.own, rows)),
            trend.drives[rows].tolist(),
            trend.noticed[rows].tolist(),
            [_known(rate[0]) for rate in rates],
            [_range(*rate[1:]) for rate in rates],
            [tuple(_range(*ends) for ends in row) for row in crossings.tolist()],
            declined[rows].tolist(),
        )

    def own_answer(self, drive: int) -> Answer:
        return next(self._answers(select(self.trend.own, slice(drive, drive + 1))))

    def _answers(self, answers: DriveAnswers) -> Iterator[Answer]:
        names = (*self.outlook.model.labels, None)
        classes = ([names[k] for k in each.tolist()] for each in (answers.given, answers.nearest))
        numbers = (map(_known, each.tolist()) for each in (answers.probability, *answers.readings))
        return map(Answer, *classes, *numbers)


def _known(number: float) -> float | None:
    return None if math.isnan(number) else number


def _range(low: float, high: float) -> Range | None:
    return None if math.isnan(low) else (low, high)
