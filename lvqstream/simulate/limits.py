"""What the simulator accepts."""

from numbers import Integral, Real

from lvqstream.errors import LvqstreamError

TOP_SPEED_KMH = 160.0
SHORTEST_DRIVE_S = 0.1
LONGEST_DRIVE_S = 3600.0
STRONGEST_WEAR = 3.0
MOST_DRIVES = 100_000


def check_number(name: str, value: object, low: float, high: float) -> None:
    if not isinstance(value, Real) or not low <= float(value) <= high:
        raise LvqstreamError(f"{name} is {value!r}; give a number from {low:g} to {high:g}")


def check_count(name: str, value: object, low: int, high: int) -> None:
    if not isinstance(value, Integral) or not low <= int(value) <= high:
        raise LvqstreamError(f"{name} is {value!r}; give a whole number from {low} to {high}")
