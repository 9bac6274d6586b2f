"""Reading a speed log of any kind, and placing it on the recording's clock."""

import math
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import numpy as np

from lvqstream.arrays import Floats
from lvqstream.errors import LvqstreamError
from lvqstream.holding import HOLD_S, expiry_s, held_for_s
from lvqstream.sources.audio import Audio
from lvqstream.sources.files import opened
from lvqstream.sources.speedlog.can_log import can_format_of, read_can_log
from lvqstream.sources.speedlog.readings import Readings, SpeedOptions
from lvqstream.sources.speedlog.table import read_speed_table

__all__ = ["SpeedLog", "SpeedOptions", "read_log", "speed_log_for"]

_SAME_LENGTH_S = 2.0
_STEADY = 0.1  # of the speed: within this, a wrong shift changes little


@dataclass(frozen=True)
class SpeedLog:
    """Speeds in the model's unit, at rising times counted from the recording's start."""

    times_s: Floats
    speeds: Floats  # NaN: invalid from here on
    notes: list[str] = field(default_factory=list)  # lines for the user


def speed_log_for(
    audio: Audio, log: Path, offset: float | Literal["auto"] | None, options: SpeedOptions
) -> SpeedLog:
    """Read `log` and place it: `offset` is the time in the recording of the log's first row."""
    readings = read_log(log, options)
    start_s, notes = _start(audio, log, readings, offset)
    times_s = readings.times_s
    if start_s != readings.first_s:
        times_s = times_s - readings.first_s + start_s
    valid_s = times_s[~np.isnan(readings.speeds)]
    if not ((expiry_s(valid_s) > 0) & (valid_s < audio.duration_s)).any():
        raise LvqstreamError(
            f"{log}: covers none of {audio.path}: its speeds lie from {valid_s[0]:.1f} to "
            f"{valid_s[-1]:.1f} s and the recording lasts {audio.duration_s:.1f} s; "
            "check the log and --speed-offset"
        )
    spans_s = held_for_s(times_s, audio.duration_s)
    covered_s = float(spans_s[~np.isnan(readings.speeds)].sum())
    if audio.duration_s - covered_s > max(HOLD_S, 0.1 * audio.duration_s):
        notes.append(
            f"{log}: gives a speed for only {covered_s:.0f} s of the {audio.duration_s:.0f} s "
            f"of {audio.path.name}"
        )
    return SpeedLog(times_s, readings.speeds, readings.notes + notes)


def read_log(log: Path, options: SpeedOptions) -> Readings:
    """A table, GPX track or CAN log on its own clock, sorted, with one reading per time."""
    with opened(log) as file:
        head = file.read(4096)
    if log.suffix.lower() == ".gpx" or b"<gpx" in head:
        from lvqstream.sources.speedlog.gpx import read_gpx

        readings = read_gpx(log, options)
    elif can_format := can_format_of(head):
        readings = read_can_log(log, can_format, options)
    else:
        readings = read_speed_table(log, options)
    if np.isnan(readings.speeds).all():
        raise LvqstreamError(f"{log}: holds no valid speed; check that the logger had a signal")
    return _in_order(log, readings)


def _in_order(log: Path, readings: Readings) -> Readings:
    times_s, speeds = readings.times_s, readings.speeds
    steps = np.diff(times_s)
    if (steps > 0).all():
        return readings
    order = np.argsort(times_s, kind="stable")
    # Sorting stray rows smooths the speed. Sorting two drives into each other makes it jump.
    jumps_sorted = np.nansum(np.abs(np.diff(speeds[order])))
    jumps_as_written = np.nansum(np.abs(np.diff(speeds)))
    if jumps_sorted > 3 * jumps_as_written and 0 < 5 * np.count_nonzero(steps < 0) < steps.size:
        raise LvqstreamError(
            f"{log}: its clock starts again after {times_s[steps.argmin()] - times_s[0]:g} s, "
            "so it holds more than one drive; split it there"
        )
    times_s, speeds = times_s[order], speeds[order]
    ticks, firsts, counts = np.unique(times_s, return_index=True, return_counts=True)
    if (ticks == np.round(ticks)).all() and np.median(counts) > 1:
        # A clock in whole seconds, and a faster logger: spread each second's rows over it.
        place = np.arange(times_s.size) - np.repeat(firsts, counts)
        return replace(readings, times_s=times_s + place / np.repeat(counts, counts), speeds=speeds)
    return replace(readings, times_s=ticks, speeds=speeds[firsts + counts - 1])


def _start(
    audio: Audio, log: Path, readings: Readings, offset: float | Literal["auto"] | None
) -> tuple[float, list[str]]:
    """The time in the recording of the log's first row, and what to tell the user about it."""
    if offset is not None and offset != "auto":
        if not math.isfinite(offset):
            raise LvqstreamError(f'--speed-offset {offset} is neither seconds nor "auto"')
        return float(offset), []
    if offset is None:
        if not readings.wall_clock and readings.first_s < audio.duration_s and readings.last_s >= 0:
            return readings.first_s, []
        if abs(readings.last_s - readings.first_s - audio.duration_s) <= _SAME_LENGTH_S:
            return 0.0, [f"{log}: is as long as {audio.path.name}, so they start together"]
    from lvqstream.sources.speedlog.alignment import find_start

    start_s = find_start(audio, readings.times_s - readings.first_s, readings.speeds)
    if start_s is not None:
        return start_s, [
            f"{log}: aligned with {audio.path.name} by loudness: --speed-offset {start_s:.2f}"
        ]
    low, middle, high = np.nanpercentile(readings.speeds, [1, 50, 99])
    if high - low <= _STEADY * abs(middle):
        return 0.0, [f"{log}: the speed is steady, so it is taken to start with {audio.path.name}"]
    raise LvqstreamError(
        f"{log}: cannot tell from the loudness of {audio.path} where the log starts; give the "
        "time in the recording of the log's first row with --speed-offset SECONDS "
        '(or the manifest\'s "offset" column)'
    )
