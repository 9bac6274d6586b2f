"""Whether a wheel needs attention, why, and how urgently."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lvqstream.study.history.wheel import Outlook, Point, Wheel
from lvqstream.text import counted

_SOON_MEMORIES = 0.25
_STALE_MEMORIES = 0.5
_LEAP_MEMORIES = 5.0
_LONE_STEPS = 4.0
_WORN, _UNKNOWN, _FINE = range(3)


class Attention(NamedTuple):
    rank: tuple[float, ...]  # the least comes first
    why: str


def attention(wheel: Wheel, newest: float) -> Attention:
    """`newest` is its car's last position. A wheel that falls silent keeps its last worry."""
    trend, outlook = wheel.trend, wheel.outlook
    unknown, last = _why_unknown(wheel, newest), np.flatnonzero(trend.current)[-1:]
    if not len(last):
        return Attention((_UNKNOWN,), unknown)
    point = next(wheel.points(int(last[0])))
    worry = _of_value(outlook, point) if outlook.model.quantity else _of_class(outlook, point)
    left = (point.present.value or 0) * (-1 if outlook.rising else 1)
    if worry is None:
        return Attention((_UNKNOWN if unknown else _FINE, left), unknown)
    why = worry.why + " when last heard" * (not trend.current[-1])
    return Attention((_WORN, *worry.rank, left), "; ".join(filter(None, [why, unknown])))


def _of_value(outlook: Outlook, point: Point) -> Attention | None:
    *_, value, low, high = point.present
    assert outlook.model.quantity and value is not None and low is not None and high is not None
    side, sign = ("above", -1) if outlook.rising else ("below", 1)
    unit = f" {outlook.model.quantity.unit}".rstrip()
    best, worst = (low, high) if outlook.rising else (high, low)
    soon = _SOON_MEMORIES * outlook.memory
    for rank, limit in enumerate(reversed(outlook.limits)):
        doubts = {"is": best, "is probably": value, "may be": worst}
        for doubt, (words, reading) in enumerate(doubts.items()):
            if sign * reading < sign * limit:
                return Attention((rank, doubt), f"{words} {side} {limit:g}{unit}")
        crossing = point.crossings[-1]
        if not rank and crossing and crossing[0] <= point.drive.position + soon:
            within = outlook.axis.length_text(float(f"{soon:.2g}"))
            return Attention((rank, len(doubts)), f"may reach {limit:g}{unit} within {within}")
    return None


def _of_class(outlook: Outlook, point: Point) -> Attention | None:
    present = point.present
    if present.label in outlook.watch:
        return Attention((0, outlook.watch.index(present.label)), f"is {present.label}")
    for maybe in (present.nearest, point.own.label) if present.label is None else ():
        if maybe in outlook.watch:
            return Attention((1, outlook.watch.index(maybe)), f"may be {maybe}")
    return None


def leaps(wheel: Wheel, first: int = 0) -> list[str]:
    """Steps between drives that are so long that a digit may be wrong."""
    text, longest = wheel.outlook.axis.text, _LEAP_MEMORIES * wheel.outlook.memory
    positions = pairwise(drive.position for drive in wheel.drives[first:])
    return [f"from {text(a)} to {text(b)}" for a, b in positions if b - a > longest]


def _step(positions: list[float]) -> float:
    return float(np.median(np.diff(positions[1:])))


def _why_unknown(wheel: Wheel, newest: float) -> str:
    trend, outlook, last = wheel.trend, wheel.outlook, wheel.drives[-1]
    if not trend.current[-1]:
        unheard = int(np.argmax([*trend.heard[::-1], True]))
        return f"the last {counted(unheard, 'drive')} told nothing ({last.why})"
    if leap := leaps(wheel, len(wheel.drives) - 2):  # a slip would make an old drive the latest
        return f"its last drive leaps {leap[0]}: is that right?"
    positions = [drive.position for drive in wheel.drives]
    if newest - last.position > _STALE_MEMORIES * outlook.memory:
        return f"no drive since {outlook.axis.text(last.position)}"
    for first in trend.changes[-1:]:
        if positions[first - 1] == last.position:
            return f"its drives at {outlook.axis.text(last.position)} disagree: which came last?"
    if trend.changes[:1] == [1] and positions[1] - positions[0] > _LONE_STEPS * _step(positions):
        return (
            f"its first drive, at {outlook.axis.text(positions[0])}, stands apart: is that right?"
        )
    if trend.doubted[-1]:
        return "its last drive is unlike those before: other tyres?"
    return ""
