"""What every kind of speed log is read into, and the options that steer the reading."""

from dataclasses import dataclass
from pathlib import Path

from lvqstream.arrays import Floats


@dataclass(frozen=True)
class SpeedOptions:
    """How to read speed logs."""

    unit: str = "km/h"  # the model's
    column: str | None = None  # --speed-column
    log_unit: str | None = None  # --log-unit
    time_column: str | None = None  # --time-column
    dbc: Path | None = None  # --dbc
    signal: str | None = None  # --signal


@dataclass(frozen=True)
class Readings:
    """A log on its own clock and in its file's order, with speeds in the model's unit."""

    times_s: Floats
    speeds: Floats  # NaN: invalid from here on
    first_s: float  # of the log's rows or frames, with a speed or without
    last_s: float
    wall_clock: bool  # times of day or dates, which say nothing of where the recording starts
    notes: list[str]
