"""Raw CAN logs as speed logs."""

import math
from array import array
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np

from lvqstream.errors import LvqstreamError
from lvqstream.sources.limits import MAX_CAN_SPEEDS
from lvqstream.sources.speedlog.can.signal import Filter, Frame, SpeedSignal
from lvqstream.sources.speedlog.readings import SpeedOptions, SpeedReadings
from lvqstream.sources.speedlog.speed_unit import check_bare_speeds
from lvqstream.text import listed, quoted

_MOST_DISPUTED = 0.05  # of the readings: a wheel that spins sets two senders apart for a moment


def read_can_log(
    path: Path,
    can_format: str,
    frames: Callable[[Sequence[Filter], list[str]], Iterable[Frame]],
    options: SpeedOptions,
) -> SpeedReadings:
    """The speed signal's readings, and the times of the first and last frame of any kind.

    `frames` gives those that pass the filters, and may add notes for the user.
    """
    if options.dbc is None:
        raise LvqstreamError(
            f"{path}: is a CAN log ({can_format}); say how to read it with --dbc FILE --signal NAME"
        )
    signal = SpeedSignal(
        options.dbc, options.signal, options.unit, options.log_unit, options.bare_unit
    )
    notes = list(signal.notes)
    times_s, speeds = array("d"), array("d")
    first_s, last_s = math.inf, -math.inf
    for frame in frames(signal.filters, notes):
        time_s = frame[0]
        first_s = time_s if time_s < first_s else first_s
        last_s = time_s if time_s > last_s else last_s
        if (speed := signal.speed(frame)) is None:
            continue
        times_s.append(time_s)
        speeds.append(speed)
        if len(speeds) > MAX_CAN_SPEEDS:
            raise LvqstreamError(f"{path}: is over the limit of {MAX_CAN_SPEEDS} speeds; split it")
    if not speeds:
        exported = ", and that the log was exported with numeric IDs" * (can_format == "ASC")
        problem = (
            f"{path}: holds no frame {signal.frame_id:#x} with {quoted(str(options.signal))}; "
            f"check --signal, and that the DBC is this vehicle's{exported}"
        )
        raise LvqstreamError("\n".join([*notes[len(signal.notes) :], problem]))
    columns = np.array(times_s), np.array(speeds)
    readings = SpeedReadings(*columns, notes, first_s, last_s, wall_clock=first_s > 1e8)
    _check(path, signal, readings)
    if not signal.states_unit:
        check_bare_speeds(f"{path}: {signal.name}", readings.speeds, options.unit)
    return readings


def _check(path: Path, signal: SpeedSignal, readings: SpeedReadings) -> None:
    count = readings.speeds.size
    if signal.disagreements > _MOST_DISPUTED * count:
        raise LvqstreamError(f"{path}: {signal.disagreement}")
    if np.isnan(readings.speeds).all():
        by_flag = f" or by {listed(signal.flags)}" if signal.flags else ""
        raise LvqstreamError(
            f"{path}: holds no valid speed: every frame marks {signal.name} as invalid, by its "
            f"value{by_flag}; check the DBC, or choose another --signal"
        )
    if (
        count > 20
        and np.count_nonzero(np.diff(readings.times_s) <= 0) > count / 4
        and (readings.last_s - readings.first_s < count / 1000 + 1)
    ):
        raise LvqstreamError(
            f"{path}: its time stamps do not rise, as when each counts from the frame before; "
            "record it with candump -l, or export it with absolute times"
        )
