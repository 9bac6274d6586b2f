"""Speed over time: a made-up driver, or the caller's own profile."""

import math
from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from lvqstream.arrays import Floats
from lvqstream.errors import LvqstreamError
from lvqstream.simulate.limits import (
    LONGEST_DRIVE_S,
    SHORTEST_DRIVE_S,
    TOP_SPEED_KMH,
    check_number,
)

LOG_RATE = 10
DEFAULT_SECONDS = 30.0

_TOWN_KMH = 55.0
_CRUISE_KMH = (20.0, 130.0)
_JERK_M_S3 = 2.0


def plan_speed(
    rng: np.random.Generator, seconds: float | None, speed_kmh: ArrayLike | None
) -> tuple[float, Floats]:
    """The drive's length, and its speed in km/h at every tenth of a second from 0."""
    given = None if speed_kmh is None else _checked(speed_kmh)
    if seconds is None:
        seconds = len(given) / LOG_RATE if given is not None and given.ndim else DEFAULT_SECONDS
    check_number("seconds", seconds, SHORTEST_DRIVE_S, LONGEST_DRIVE_S)
    rows = math.ceil(round(seconds * LOG_RATE, 6))
    if given is None:
        return seconds, np.fromiter(islice(_driver(rng), rows), float).round(2)
    if given.ndim == 0:
        return seconds, np.full(rows, given)
    if len(given) < rows:
        raise LvqstreamError(
            f"the speed profile has {len(given)} values, but {seconds:g} s need {rows}; "
            f"give {LOG_RATE} a second"
        )
    return seconds, given[:rows]


def _checked(speed_kmh: ArrayLike) -> Floats:
    advice = f"give one speed or a row of speeds, from 0 to {TOP_SPEED_KMH:g} km/h"
    try:
        speeds = np.array(speed_kmh, dtype=float)
    except (TypeError, ValueError) as error:
        raise LvqstreamError(f"the speed is not made of numbers; {advice}") from error
    if speeds.ndim > 1 or speeds.size == 0:
        raise LvqstreamError(f"the speed profile has the shape {speeds.shape}; {advice}")
    outside = speeds[~((speeds >= 0) & (speeds <= TOP_SPEED_KMH))]
    if outside.size:
        raise LvqstreamError(f"cannot simulate {outside[0]:g} km/h; {advice}")
    return speeds


def _driver(rng: np.random.Generator) -> Iterator[float]:
    """Endless speeds in km/h: pick a target, approach it, stay a while, pick the next."""
    speed = rng.uniform(*_CRUISE_KMH)
    acceleration = 0.0  # m/s²
    while True:
        target = _next_target(rng, speed)
        effort = rng.uniform(0.5, 1.0)
        stay_s = rng.uniform(2, 6)
        while stay_s > 0:
            yield speed
            # Comfort limits acceleration in town, and the engine's 30 W/kg on the open road.
            strongest = effort * min(2.2, 30 / max(speed / 3.6, 1))
            # Aiming below zero makes a stop end, instead of creeping for ever.
            wanted = min(max(((target or -5) - speed) / 3.6 / 1.5, -3 * effort), strongest)
            step = _JERK_M_S3 / LOG_RATE
            acceleration += min(max(wanted - acceleration, -step), step)
            speed = max(speed + 3.6 * acceleration / LOG_RATE, 0.0)
            if abs(speed - target) < 1:
                stay_s -= 1 / LOG_RATE


def _next_target(rng: np.random.Generator, speed_kmh: float) -> float:
    if 1 < speed_kmh < _TOWN_KMH and rng.random() < 0.6:
        return 0.0
    slowest, fastest = _CRUISE_KMH
    return rng.uniform(max(speed_kmh - 40, slowest), min(max(speed_kmh, slowest) + 40, fastest))
