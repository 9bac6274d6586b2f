"""Whether a wheel needs attention, why, and how urgently."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lvqstream.study.history.order import not_overruled
from lvqstream.study.history.wheel import Answer, Point, TrackSettings, Wheel
from lvqstream.text import counted

NONE_LATER = "no drive is known to be later"
_SOON_MEMORIES = 0.25
_STALE_MEMORIES = 0.5
_LEAP_MEMORIES = 5.0
_WORN, _UNKNOWN, _FINE = range(3)
_IS, _PROBABLY, _MAYBE, _SOON = range(4)
_VERBS = ("is", "is probably", "may be", "may reach")


class Attention(NamedTuple):
    rank: tuple[float, ...]  # the least comes first
    why: str
    disputing: int | None = None  # a drive that may be the latest, and is far more worn


class _Worry(NamedTuple):
    rank: tuple[int, int]
    doubt: int
    what: str


def attention(wheel: Wheel, newest: float) -> Attention:
    """`newest` is its car's last position. A wheel that falls silent keeps its last worry."""
    trend, outlook = wheel.trend, wheel.outlook
    unknown, last = _why_unknown(wheel, newest), np.flatnonzero(trend.current)[-1:]
    if not len(last):
        return Attention((_UNKNOWN,), unknown)
    point = next(wheel.points(int(last[0])))
    worry = _of_trend(outlook, point)
    left = (point.present.value or 0) * (-1 if outlook.rising else 1)
    when = " when last heard" * (not trend.current[-1])
    whys, disputing = [f"{_VERBS[worry.doubt]} {worry.what}{when}"] if worry else [], None
    if (worst := _worst_drive(wheel, point.present)) and (not worry or worst[0] < worry):
        own, drive = worst
        graver = not worry or own.rank[0] < worry.rank[0]
        disputing = drive if graver or trend.doubted[last[0]] else None
        worry, whys = own, [*whys * (not graver), _of_drive(wheel, drive, own)]
    rank = (_WORN, *worry.rank) if worry else (_UNKNOWN if unknown else _FINE,)
    return Attention((*rank, left), "; ".join(filter(None, [*whys, unknown])), disputing)


def _of_trend(outlook: TrackSettings, point: Point) -> _Worry | None:
    present, soon = point.present, _SOON_MEMORIES * outlook.memory
    if not outlook.model.quantity:
        return _of_class(outlook, present.label, present.nearest, point.own.label)
    worry = _of_value(outlook, present, _IS, _PROBABLY, _MAYBE)
    for crossing in point.crossings[-1:]:
        if crossing and crossing[0] <= point.drive.position + soon and (not worry or worry.rank[0]):
            within = outlook.axis.length_text(float(f"{soon:.2g}"))
            limit = f"{outlook.limits[-1]:g} {outlook.model.quantity.unit}".rstrip()
            return _Worry((0, _SOON), _SOON, f"{limit} within {within}")
    return worry


def _worst_drive(wheel: Wheel, present: Answer) -> tuple[_Worry, int] | None:
    """Of the drives that may be the latest, by its own reading.

    One that is out of its place has no weight in the trend, so its whole interval counts.
    """
    outlook, heard, found = wheel.outlook, wheel.trend.heard, []
    end = wheel.drives[np.flatnonzero(heard)[-1]].position
    for drive in not_overruled(wheel.drives, heard):
        own, apart = wheel.own_answer(drive), wheel.drives[drive].position < end
        if own.low is None or own.high is None:
            worry = _of_class(outlook, own.label, *[own.nearest] * apart)
        else:
            apart |= not own.low <= (present.value or 0) <= own.high
            worry = _of_value(outlook, own, _PROBABLY, *[_MAYBE] * apart)
        found += [(worry, drive)] if worry else []
    return min(found, key=lambda each: (each[0], -each[1]), default=None)


def _of_drive(wheel: Wheel, index: int, worry: _Worry) -> str:
    drive, verb = wheel.drives[index], "may be" if worry.doubt == _MAYBE else "reads"
    why = f"{drive.base_name} at {wheel.outlook.axis.text(drive.position)} {verb} {worry.what}"
    return why + f", and {NONE_LATER}" * bool(wheel.trend.heard[index + 1 :].any())


def _of_value(outlook: TrackSettings, answer: Answer, *doubts: int) -> _Worry | None:
    *_, value, low, high = answer
    assert outlook.model.quantity and value is not None and low is not None and high is not None
    side, sign = ("above", -1) if outlook.rising else ("below", 1)
    readings = (low, value, high) if outlook.rising else (high, value, low)
    for rank, limit in enumerate(reversed(outlook.limits)):
        for doubt in doubts:
            if sign * readings[doubt] < sign * limit:
                what = f"{side} {limit:g} {outlook.model.quantity.unit}".rstrip()
                return _Worry((rank, doubt), doubt, what)
    return None


def _of_class(outlook: TrackSettings, label: str | None, *maybe: str | None) -> _Worry | None:
    doubt = _IS if label else _MAYBE
    for name in [label] if label else maybe:
        if name in outlook.watch:
            return _Worry((doubt, outlook.watch.index(name)), doubt, name)
    return None


def leaps(wheel: Wheel, first: int = 0) -> list[str]:
    """Steps between drives that are so long that a digit may be wrong."""
    text, longest = wheel.outlook.axis.text, _LEAP_MEMORIES * wheel.outlook.memory
    positions = pairwise(drive.position for drive in wheel.drives[first:])
    return [f"from {text(a)} to {text(b)}" for a, b in positions if b - a > longest]


def _why_unknown(wheel: Wheel, newest: float) -> str:
    trend, outlook, last = wheel.trend, wheel.outlook, wheel.drives[-1]
    if not trend.current[-1]:
        unheard = int(np.argmax([*trend.heard[::-1], True]))
        return f"the last {counted(unheard, 'drive')} told nothing ({last.why})"
    if leap := leaps(wheel, len(wheel.drives) - 2):  # a slip would make an old drive the latest
        return f"its last drive leaps {leap[0]}: is that right?"
    if guessed := wheel.drives[np.flatnonzero(trend.heard)[-1]].why:
        return f"its last drive is a guess: {guessed}"
    if newest - last.position > _STALE_MEMORIES * outlook.memory:
        return f"no drive since {outlook.axis.text(last.position)}"
    if trend.doubted[-1]:
        return "its last drive is unlike those before: other tyres?"
    return ""
