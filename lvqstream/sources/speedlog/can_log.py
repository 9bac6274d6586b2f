"""Raw CAN logs as speed logs."""

import io
import math
import re
from array import array
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from lvqstream.errors import LvqstreamError
from lvqstream.sources.files import opened
from lvqstream.sources.limits import MAX_CAN_SPEEDS
from lvqstream.sources.speedlog.dbc import SpeedSignal, import_extra
from lvqstream.sources.speedlog.readings import Readings, SpeedOptions
from lvqstream.text import quoted

# Each format's reader in python-can, and a pattern in its first bytes. A file's name does not
# tell, since ".log" and ".asc" are also the names of plain tables.
_FORMATS = {
    "candump": ("CanutilsLogReader", rb"(?m)^\s*\(\d+\.\d+\)\s+\S+\s+[0-9A-Fa-f]+#"),
    "ASC": ("ASCReader", rb"(?mi)^base\s+(hex|dec)\b"),
    "TRC": ("TRCReader", rb"(?m)^;\$FILEVERSION|^;.*Message Number"),
    "BLF": ("BLFReader", rb"\ALOGG"),
    "MDF4": ("MF4Reader", rb"\A(MDF {5}|UnFinMF )"),
}


def can_format_of(head: bytes) -> str | None:
    """The format of the CAN log that starts with `head`; None if it is not one."""
    return next((name for name, (_, pattern) in _FORMATS.items() if re.search(pattern, head)), None)


def read_can_log(path: Path, can_format: str, options: SpeedOptions) -> Readings:
    """The speed signal's readings, and the times of the first and last frame of any kind."""
    if options.dbc is None:
        raise LvqstreamError(
            f"{path}: is a CAN log ({can_format}); say how to read it with --dbc FILE --signal NAME"
        )
    signal = SpeedSignal(options.dbc, options.signal, options.unit, options.log_unit)
    notes = list(signal.notes)
    times_s, speeds = array("d"), array("d")
    first_s, last_s = math.inf, -math.inf
    buses = []
    for frame in _frames(path, can_format, notes):
        first_s, last_s = min(first_s, frame.timestamp), max(last_s, frame.timestamp)
        if (speed := signal.decode(frame)) is None:
            continue
        times_s.append(frame.timestamp)
        speeds.append(speed)
        buses.append(frame.channel)
        if len(speeds) > MAX_CAN_SPEEDS:
            raise LvqstreamError(f"{path}: is over the limit of {MAX_CAN_SPEEDS} speeds; split it")
    if not speeds:
        raise LvqstreamError(
            f"{path}: holds no frame {signal.frame_ids[0]:#x} with {signal.name}; "
            "check --signal, and that the DBC is this vehicle's"
        )
    _check_one_bus(path, signal.name, buses, np.array(speeds))
    is_unix_time = first_s > 1e8
    return Readings(np.array(times_s), np.array(speeds), first_s, last_s, is_unix_time, notes)


def _check_one_bus(path: Path, signal: str, buses: list[Any], speeds: Any) -> None:
    """A gateway may repeat a frame on a second bus, but the same ID may also mean another thing."""
    names = sorted(set(buses), key=str)
    if len(names) == 1:
        return
    known = np.nan_to_num(speeds)
    means = [known[[bus == name for bus in buses]].mean() for name in names[:16]]
    if np.ptp(means) > 0.05 * np.abs(means).max():
        raise LvqstreamError(
            f"{path}: {signal} differs between the buses "
            f"{', '.join(quoted(str(name)) for name in names[:16])}; export the speed's bus alone"
        )


def _frames(path: Path, can_format: str, notes: list[str]) -> Iterator[Any]:
    reader_name, _ = _FORMATS[can_format]
    reader = getattr(import_extra("can"), reader_name)
    if can_format == "MDF4":
        import_extra("asammdf", "mdf")
    count, elapsed_s = 0, 0.0
    with opened(path) as file:
        size = path.stat().st_size
        # python-can leaves an ASC file's relative stamps as the time since the frame before.
        relative = can_format == "ASC" and re.search(rb"timestamps\s+relative", file.read(4096))
        file.seek(0)
        binary = can_format in ("BLF", "MDF4")
        try:
            for frame in reader(file if binary else _CompleteLines(file)):
                if relative:
                    frame.timestamp = elapsed_s = elapsed_s + frame.timestamp
                count += 1
                yield frame
        except Exception as error:  # the readers raise whatever their parsing runs into
            if not (binary and count and not file.closed and file.tell() >= size):
                raise LvqstreamError(
                    f"{path}: cannot read this {can_format} log past frame {count} "
                    f"({quoted(str(error))}); export it again"
                ) from error
            notes.append(f"{path}: the log is cut short; reading the {count} frames that it holds")


class _CompleteLines(io.TextIOWrapper):
    """Leaves out an unfinished last line, whose half-written byte would read as another speed."""

    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file, "latin-1")

    def __next__(self) -> str:  # type: ignore[override]
        line = super().__next__()
        if not line.endswith("\n"):
            raise StopIteration
        return line
