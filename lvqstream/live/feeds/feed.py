"""Speed as it happens: a constant, lines of text, or readings from the caller's own code."""

import math
import os
import sys
import threading
import time
from collections import deque

from lvqstream.errors import LvqstreamError
from lvqstream.sources.tables.quantities import split_quantity, to_number
from lvqstream.sources.units import convert, is_road_unit
from lvqstream.text import quoted

Reading = tuple[float, float]  # time.monotonic() when it was true, and the speed

_MOST_WAITING = 100_000
_LONGEST_LINE = 1024


class SpeedFeed:
    """Readings on their way to a drive. Call `put` from any thread."""

    name = "the speed feed"

    def __init__(self) -> None:
        self.notes: deque[str] = deque(maxlen=100)  # lines for the user
        self._readings: deque[Reading] = deque(maxlen=_MOST_WAITING)

    def put(self, speed: float, *, age_s: float = 0.0) -> None:
        """The speed in the model's unit as it was `age_s` ago. NaN says that it is unknown."""
        known = abs(speed) < 1e30  # beyond that lie loggers' stand-ins for "none"
        clock_s = time.monotonic() - max(0.0, age_s)
        self._readings.append((clock_s, float(speed) if known else math.nan))

    def take(self, start_clock_s: float, end_clock_s: float) -> list[Reading]:
        """Hand over what a block of audio needs: all readings from before its end."""
        taken = []
        while self._readings and self._readings[0][0] < end_clock_s:
            taken.append(self._readings.popleft())
        return taken

    def close(self) -> None:
        """Let go of the source."""


class ConstantSpeed(SpeedFeed):
    """One speed, confirmed every second so that it never goes stale."""

    name = "the constant"

    def __init__(self, speed: float) -> None:
        super().__init__()
        if not abs(speed) < 1e30:
            raise LvqstreamError(f"a constant speed must be a finite number, not {speed}")
        self._speed, self._confirmed_clock_s = float(speed), -math.inf

    def take(self, start_clock_s: float, end_clock_s: float) -> list[Reading]:
        if abs(start_clock_s - self._confirmed_clock_s) < 1.0:
            return []
        self._confirmed_clock_s = start_clock_s
        return [(start_clock_s, self._speed)]


def speed_in(text: str, unit: str, bare_unit: str | None = None) -> float:
    """`80`, `80,5` or `22 m/s` as a speed in `unit`. A bare number is in `bare_unit`."""
    digits, suffix = split_quantity(text) or ("", "")
    if not digits:
        raise LvqstreamError(f"{quoted(text.strip(), 40)} is not a number")
    stated = suffix or bare_unit or unit
    return convert(to_number(digits, None, small=is_road_unit(stated)), stated, unit)


class LineSpeed(SpeedFeed):
    """A speed on each line of standard input, true at the moment when the line arrives."""

    name = "standard input"

    def __init__(self, unit: str, log_unit: str | None = None) -> None:
        super().__init__()
        if sys.__stdin__ is None:  # its descriptor would go to the next file that is opened
            raise LvqstreamError("--speed - reads standard input, which is closed")
        convert(1.0, log_unit or unit, unit)  # refuses a unit that no line could be read in
        self._units = unit, log_unit
        self._closed = self._complained = False
        threading.Thread(target=self._read, daemon=True).start()

    def close(self) -> None:
        self._closed = True

    def _read(self) -> None:
        # A thread that waits inside sys.stdin holds its lock, which aborts Python at exit.
        rest = b""
        try:
            while (chunk := os.read(0, 1 << 16)) and not self._closed:
                *lines, rest = (rest[:_LONGEST_LINE] + chunk).replace(b"\r", b"\n").split(b"\n")
                # Lines that arrive together are a backlog, of which the last is the newest.
                self._take_line(next(filter(bytes.strip, reversed(lines)), b""))
        except OSError as error:
            self.notes.append(f"cannot read standard input: {error.strerror}")
        else:
            self._take_line(rest)
            self.notes.append("standard input has ended, so no more speeds will come")

    def _take_line(self, line: bytes) -> None:
        if not (text := line[:_LONGEST_LINE].decode("utf-8-sig", "replace").strip()):
            return
        try:
            self.put(speed_in(text, *self._units))
        except LvqstreamError as error:
            self.put(math.nan)
            if not self._complained and text.casefold() not in ("nan", "null", "none", "-"):
                self._complained = True
                self.notes.append(f"standard input: {error}; such lines count as no speed")
