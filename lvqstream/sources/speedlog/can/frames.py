"""The frames of a CAN log. python-can reads them, from lines that are first put as it expects."""

import io
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from lvqstream.errors import LvqstreamError
from lvqstream.sources.files import opened
from lvqstream.sources.speedlog.can.savvycan import savvycan_frames
from lvqstream.sources.speedlog.readings import import_extra
from lvqstream.text import quoted

# A pattern in each format's first bytes. A file's name does not tell, since ".log", ".asc" and
# ".csv" are also the names of plain tables.
CAN_FORMATS = {
    "candump": rb"(?m)^\s*\(\d+\.\d+\)\s+\S+\s+[0-9A-Fa-f]+(#|\s+\[\d+\])",
    "ASC": rb"(?mi)^base\s+(hex|dec)\b",
    "TRC": rb"(?m)^;\$FILEVERSION|^;.*Message Number|^ *\d+\) +\d+ +[0-9A-F]{4,8} +\d ",
    "SavvyCAN": rb"(?mi)^(?=.{0,200}\bExtended\b)(?=.{0,200}\bD1\b).{0,200}Time.?Stamp",
    "BLF": rb"\ALOGG",
}
_SCREEN_LINE = re.compile(r"\s*(\(\S+\)\s+\S+)\s+(\w+)\s+\[\d+\]((?: +[0-9A-F]{2}\b)*)")
_ASC_EVENT = re.compile(r"\s*(-?\d+\.\d+)\s(.*)", re.DOTALL)
_ASC_NAMED_FRAME = re.compile(r"(\s*\d+\s+)\S+(\s+[RT]x\s.*\sID = (\d+)(x?).*)", re.DOTALL)


def read_frames(path: Path, can_format: str, notes: list[str]) -> Iterator[Any]:
    """Each frame as a `can.Message`. `can_format` is one of `CAN_FORMATS`, or "MDF4"."""
    can = import_extra("can")
    if can_format == "SavvyCAN":
        yield from savvycan_frames(path)
        return
    binary = {"BLF": "BLFReader", "MDF4": "MF4Reader"}.get(can_format)
    count = 0
    with opened(path) as file:
        size = path.stat().st_size
        try:
            for frame in (
                getattr(can, binary)(file) if binary else _LINES[can_format](file).frames()
            ):
                if not math.isfinite(frame.timestamp):
                    raise ValueError(f"its time is {frame.timestamp}")
                count += 1
                yield frame
        except Exception as error:  # the readers raise whatever their parsing runs into
            if not (binary and count and not file.closed and file.tell() >= size):
                how = " with numeric IDs" if can_format == "ASC" else ""
                raise LvqstreamError(
                    f"{path}: cannot read this {can_format} log past frame {count} "
                    f"({quoted(str(error))}); export it again{how}"
                ) from error
            notes.append(f"{path}: the log is cut short; reading the {count} frames that it holds")


class _Lines(io.TextIOWrapper):
    """Leaves out an unfinished last line, whose half-written byte would read as another speed."""

    reader = "TRCReader"

    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file, "latin-1")

    def frames(self) -> Iterator[Any]:
        return iter(getattr(import_extra("can"), self.reader)(self))

    def rewritten(self, line: str) -> str:
        return line

    def __next__(self) -> str:  # type: ignore[override]
        line = super().__next__()
        if not line.endswith("\n"):
            raise StopIteration
        return self.rewritten(line)


class _CandumpLines(_Lines):
    """Also as candump prints them to the screen."""

    reader = "CanutilsLogReader"

    def rewritten(self, line: str) -> str:
        if "[" in line and (shown := _SCREEN_LINE.match(line)):
            return f"{shown[1]} {shown[2]}#{shown[3].replace(' ', '')}"
        return line


class _AscLines(_Lines):
    """Keeps the time itself: python-can drops frames before zero, and never sums relative stamps.

    Those count from the event before, which need not be a CAN frame.
    """

    def __init__(self, file: BinaryIO) -> None:
        head = file.read(4096).lower()
        file.seek(0)
        super().__init__(file)
        self._relative = bool(re.search(rb"timestamps\s+relative", head))
        self._base = "dec" if re.search(rb"(?m)^base\s+dec", head) else "hex"
        self._time_s = 0.0

    def frames(self) -> Iterator[Any]:
        for frame in import_extra("can").ASCReader(self, base=self._base):
            frame.timestamp = self._time_s
            yield frame

    def rewritten(self, line: str) -> str:
        if not (event := _ASC_EVENT.match(line)):
            return ""  # which also ends the header, where python-can would swallow a frame
        self._time_s = float(event[1]) + self._relative * self._time_s
        rest = event[2]
        if "ID = " in rest and (named := _ASC_NAMED_FRAME.match(rest)):
            number = format(int(named[3]), "X" if self._base == "hex" else "d")
            rest = f"{named[1]}{number}{named[4]}{named[2]}"
        return f"0.0 {rest}"


_LINES = {"candump": _CandumpLines, "ASC": _AscLines, "TRC": _Lines}
