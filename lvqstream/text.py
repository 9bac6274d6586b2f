"""Formatting names and numbers for messages."""

import math
from collections.abc import Sequence
from typing import Protocol

# Control characters and direction overrides in a label or a file name must not steer the terminal.
_CONTROLS = (*range(0x20), *range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A))
ESCAPES = {code: repr(chr(code))[1:-1] for code in _CONTROLS}
ESCAPES_IN_LINES = {code: text for code, text in ESCAPES.items() if chr(code) not in "\t\n"}


class ValueRange(Protocol):
    """What is measured, and its trained range: a `Quantity`, or the scores of one."""

    @property
    def name(self) -> str: ...
    @property
    def unit(self) -> str: ...
    @property
    def low(self) -> float: ...
    @property
    def high(self) -> float: ...


def quoted(text: str, width: int = 120) -> str:
    """The user's `text` in quotes, on one line and harmless to a terminal."""
    shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text[:width])
    return f'"{shown}…"' if len(text) > width else f'"{shown}"'


def listed(names: Sequence[str], most: int = 12) -> str:
    """The first few `names`, quoted."""
    shown = ", ".join(quoted(name, 60) for name in names[:most])
    return f"{shown} and {len(names) - most} more" if len(names) > most else shown


def percent(value: float | None) -> str:
    return "–" if value is None else f"{value:.1%}"


def probability(value: float) -> str:
    """To two places, but never as a certainty."""
    return f"{min(value, 0.99):.2f}"


def hertz(value: float) -> str:
    return format(value, ".0f" if value >= 50 else ".3g")


def number_format(quantity: ValueRange, more_digits: int = 0, *, fine: bool = False) -> str:
    """Its last digit takes at least 30 steps over the range, or 100 if `fine`, as for scores."""
    steps = (100 if fine else 30) * 10**more_digits
    decimals = math.ceil(math.log10(steps / (quantity.high - quantity.low)))
    return f"z.{max(0, decimals)}f" if -4 <= decimals <= 6 else "z.4g"


def amount(quantity: ValueRange, value: float, *, fine: bool = False, sign: str = "") -> str:
    """`3.4 mm`. `sign` may be "+"."""
    return f"{value:{sign}{number_format(quantity, fine=fine)}} {quantity.unit}".rstrip()


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some(names: Sequence[str], most: int = 5) -> str:
    """The first few `names`, unquoted."""
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
