"""A wheel's value or class after each drive, from that drive and those before it."""

import copy
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from lvqstream.arrays import Bools, Floats, Ints, assign, select
from lvqstream.kernels.accumulate import LEAST_DOUBT
from lvqstream.kernels.deciding.reliability import NONE
from lvqstream.model import Model
from lvqstream.model.quantity import (
    COVERAGE,
    NORMAL_QUANTILE,
    Readings,
    likeliest,
    probability_below,
)
from lvqstream.model.rules import NEVER
from lvqstream.study.history.forecast import FEWEST_DRIVES, LevelAndRate
from lvqstream.study.history.lines import Lines, changes_seen, follow
from lvqstream.study.history.readings import log_odds_per_margin
from lvqstream.study.history.records import Drive, Scale
from lvqstream.study.history.series import ReadingSeries

MOST_UNHEARD = 3  # drives in a row that the trend is carried over; other tyres may be the cause
_MOST_UNHEARD_MEMORIES = 0.5
_BISECTIONS = 32


class DriveAnswers(NamedTuple):
    """One entry per drive. Classes are indices, with −1 for none."""

    readings: Readings
    nearest: Ints
    probability: Floats
    given: Ints


class WheelTrend(NamedTuple):
    """One entry per drive, except for `changes`."""

    present: DriveAnswers  # from all drives so far
    own: DriveAnswers  # from that drive alone
    heard: Bools
    current: Bools  # whether a drive was heard recently enough for `present` to say anything
    drives: Ints  # heard on the present tyres
    doubted: Bools  # whether the latest heard drive is unlike those before, as on other tyres
    noticed: Bools  # whether this drive made a change of tyres sure
    course: LevelAndRate  # of a value
    changes: list[int]  # in hindsight, the first drive on each new set of tyres


class _Followed(NamedTuple):
    lines: Lines
    changes: tuple[Ints, list[int]]
    present: DriveAnswers
    own: DriveAnswers
    course: LevelAndRate


def trend_of(
    model: Model,
    drives: Sequence[Drive],
    scales: Mapping[str, Scale],
    memory: float,
    *,
    rising: bool,
) -> WheelTrend:
    """`drives` are in order of position, and `scales` has their models'. One fades over `memory`.

    `rising` is whether wear raises a value.
    """
    positions = np.array([each.position for each in drives]) / memory
    heard, index = np.array([each.reading is not None for each in drives]), np.arange(len(drives))
    latest = np.maximum.accumulate(np.where(heard, index, -1))
    current = (latest >= 0) & (index - latest <= MOST_UNHEARD)
    current &= positions - positions[latest] <= _MOST_UNHEARD_MEMORIES
    series = ReadingSeries.of(model, drives, scales)
    if model.quantity is None:
        found = _follow_classes(model, positions, series)
    else:
        found = _follow_value(model, positions, series, 1 if rising else -1)
    lines, (since, noticed), present, own, course = found
    counts = np.r_[0, np.cumsum(heard)]
    last = select(own, latest)
    present, contradicted = _allowing_for(last, present)
    restarted = (lines.shares * (lines.starts == latest[:, None])).sum(axis=1)
    changes = [len(drives)]
    while (start := int(since[changes[0] - 1])) > 0:
        changes.insert(0, start)
    return WheelTrend(
        present=_blanked(present, current),
        own=_blanked(own, heard),
        heard=heard,
        current=current,
        drives=counts[1:] - counts[since],
        doubted=current & (contradicted | ((restarted > 0.5) & (counts[1:] > 1))),
        noticed=np.isin(index, noticed),
        course=course._replace(
            rate=course.rate / memory,
            covariance=course.covariance / memory,
            rate_variance=course.rate_variance / memory**2,
        ),
        changes=changes[:-1],
    )


def with_last_in_doubt(trend: WheelTrend, drive: int) -> WheelTrend:
    """The last answer allows for this drive too, which may be the latest despite its position."""
    present, doubted = copy.deepcopy((trend.present, trend.doubted))
    wider, outside = _allowing_for(select(trend.own, np.r_[drive]), select(present, np.r_[-1]))
    assign(present, np.r_[-1], wider)
    doubted[-1] |= outside[0]
    return trend._replace(present=present, doubted=doubted)


def _follow_value(model: Model, positions: Floats, series: ReadingSeries, way: int) -> _Followed:
    quantity = model.quantity
    assert quantity is not None
    middle, centres = (quantity.low + quantity.high) / 2, series.values
    heard, reach, shifts = centres - middle, quantity.high - middle, series.shifts
    lines = follow(positions, heard, series.own_variances, shifts, reach, way)
    levels = middle + lines.levels[..., 0]
    variances = lines.level_variances + series.lasting_variances(levels)
    present = _mixed(model, series, lines.shares, levels, np.sqrt(variances))
    own = _mixed(model, series, np.ones_like(centres), centres, series.errors[:, None])
    each = LevelAndRate(
        levels, lines.rates[..., 0], variances, lines.covariances, lines.rate_variances
    )
    told = np.flatnonzero(np.isfinite(centres))
    apart = told[np.diff(positions[told], prepend=-np.inf) > 0]  # segments of one drive are not
    counts = apart.searchsorted(np.arange(len(centres) + 1))
    has_rate = counts[1:, None] - counts[lines.starts] >= FEWEST_DRIVES
    course = each.mixed(lines.shares * has_rate)
    return _Followed(lines, changes_seen(lines, heard, shifts, reach), present, own, course)


def _mixed(
    model: Model, series: ReadingSeries, shares: Floats, centres: Floats, errors: Floats
) -> DriveAnswers:
    """The median and the interval of several lines together, all given as (drive, line)."""
    quantity, widths = model.quantity, NORMAL_QUANTILE * errors
    assert quantity is not None

    def below(points: Floats) -> Floats:
        each = probability_below(points[..., None], centres[:, None], widths[:, None])
        return (each * shares[:, None]).sum(axis=2)

    wanted = np.array([0.5, (1 - COVERAGE) / 2, (1 + COVERAGE) / 2])
    lowest = np.where(shares > 1e-6, centres - 2 * widths, np.inf).min(axis=1, keepdims=True)
    highest = np.where(shares > 1e-6, centres + 2 * widths, -np.inf).max(axis=1, keepdims=True)
    with np.errstate(invalid="ignore"):  # before the first drive that was heard
        points, step = np.tile((lowest + highest) / 2, 3), (highest - lowest) / 2
        for _ in range(_BISECTIONS):
            step = step / 2
            points += np.where(below(points) < wanted, step, -step)
    stretches = np.diff(below(quantity.limits[None]), prepend=0, append=1, axis=1)
    nearest, probability = likeliest(stretches)
    capped = np.nan_to_num(probability, nan=0.5).clip(LEAST_DOUBT, 1 - LEAST_DOUBT)
    sure = np.log(capped / (1 - capped)) >= model.verdict.thresholds[nearest]
    return DriveAnswers(
        series.bounded(quantity, points), nearest, probability, np.where(sure, nearest, NONE)
    )


def _follow_classes(model: Model, positions: Floats, series: ReadingSeries) -> _Followed:
    """Models differ in how sure they are, so log odds count as a share of their model's range."""
    ranges, slope = series.high, log_odds_per_margin(model)
    series = series.over(ranges)
    lines = follow(positions, series.values, series.own_variances, shifts := series.shifts, 1.0)

    # Log odds grow as the variance falls.
    variances = lines.level_variances + series.lasting_variances(lines.levels[..., 0])
    gains = (series.errors**2 * ranges)[:, None] / variances
    present = _leading(model, lines.shares, -lines.levels * gains[..., None] / slope)
    alone = -np.nan_to_num(series.values) * ranges[:, None] / slope
    own = _leading(model, np.ones((len(positions), 1)), alone[:, None])
    no_course = LevelAndRate(*np.full((5, len(positions)), np.nan))
    return _Followed(
        lines, changes_seen(lines, series.values, shifts, 1.0), present, own, no_course
    )


def _leading(model: Model, shares: Floats, distances: Floats) -> DriveAnswers:
    """The likeliest class over several lines. `distances` are as (drive, line, class)."""
    rule, least = model.verdict, np.sort(distances, axis=2)
    leads = distances == least[..., :1]
    margins = np.where(leads, least[..., 1:2], least[..., :1]) - distances
    with np.errstate(over="ignore"):
        probabilities = (rule.probability(margins) * shares[..., None]).sum(axis=1)
    nearest = (leads * shares[..., None]).sum(axis=1).argmax(axis=1)
    probability = probabilities[np.arange(len(nearest)), nearest]
    needed = np.where(rule.thresholds < NEVER, rule.probability(rule.thresholds), np.inf)
    given = np.where(probability >= needed[nearest], nearest, NONE)
    return DriveAnswers(Readings.blank(len(nearest)), nearest, probability, given)


def _allowing_for(last: DriveAnswers, present: DriveAnswers) -> tuple[DriveAnswers, Bools]:
    """No answer stands against the latest drive, which may be the first after a rotation.

    Also returns where that drive's interval excludes the present value.
    """
    (value, low, high), (_, own_low, own_high) = present.readings, last.readings
    outside = (value < own_low) | (value > own_high)
    low = np.where(outside, np.minimum(low, own_low), low)
    high = np.where(outside, np.maximum(high, own_high), high)
    opposed = (outside | (last.given != NONE)) & (last.given != present.given)
    given = np.where(opposed, NONE, present.given)
    return present._replace(readings=Readings(value, low, high), given=given), outside


def _blanked(answers: DriveAnswers, known: Bools) -> DriveAnswers:
    return DriveAnswers(
        Readings(*np.where(known, answers.readings, np.nan)),
        np.where(known, answers.nearest, NONE),
        np.where(known, answers.probability, np.nan),
        np.where(known, answers.given, NONE),
    )
