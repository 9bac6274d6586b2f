"""Speed from lines of text on standard input."""

import math
import os
import sys
import threading

from lvqstream.errors import LvqstreamError
from lvqstream.live.feeds.feed import SpeedFeed
from lvqstream.sources.speed import parse_speed
from lvqstream.sources.units import convert

_LONGEST_LINE = 1024


class LineSpeed(SpeedFeed):
    """A speed on each line of standard input, true at the moment when the line arrives."""

    name = "standard input"

    def __init__(self, unit: str, log_unit: str | None = None) -> None:
        super().__init__()
        if sys.__stdin__ is None:  # its descriptor would go to the next file that is opened
            raise LvqstreamError("--speed - reads standard input, which is closed")
        convert(1.0, log_unit or unit, unit)  # refuses a unit that no line could be read in
        self._unit, self._log_unit = unit, log_unit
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
            self.put(parse_speed(text, self._unit, self._log_unit, signed=True))
        except LvqstreamError as error:
            self.put(math.nan)
            if not self._complained and text.casefold() not in ("nan", "null", "none", "-"):
                self._complained = True
                self.notes.append(f"standard input: {error}; such lines count as no speed")
