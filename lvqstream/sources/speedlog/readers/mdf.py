"""MDF files: of decoded signals, or of raw CAN frames."""

import gc
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from lvqstream.arrays import Floats
from lvqstream.errors import LvqstreamError
from lvqstream.sources.speedlog.can.log import read_can_log
from lvqstream.sources.speedlog.headings import mentions_speed
from lvqstream.sources.speedlog.readers.choice import Series, candidates, choose, numbered
from lvqstream.sources.speedlog.readings import SpeedOptions, SpeedReadings, import_extra
from lvqstream.sources.units import split_unit
from lvqstream.text import quoted


def read_mdf(path: Path, options: SpeedOptions) -> SpeedReadings:
    """Raw frames are decoded if there is a DBC, or no decoded speed beside them."""
    with _opened_mdf(path) as mdf:
        has_frames = any(name.startswith("CAN_DataFrame") for name in mdf.channels_db)
        if not has_frames:
            return _read_decoded(path, mdf, options)
        if not options.dbc and any(mentions_speed(name, options.unit) for name in mdf.channels_db):
            return _read_decoded(path, mdf, options)
    return read_can_log(path, "MDF4", options)


def _read_decoded(path: Path, mdf: Any, options: SpeedOptions) -> SpeedReadings:
    places = [
        (group, index)
        for group, each in enumerate(mdf.groups)
        for index in range(len(each.channels))
        if each.channel_group.cycles_nr and index != mdf.masters_db.get(group)
    ]
    headings = numbered([_heading(mdf, *place) for place in places])
    options = replace(options, column=options.column or options.signal)
    series = [
        Series(headings[index], partial(_read, mdf, *places[index], options.unit))
        for index in candidates(path, dict(enumerate(headings)), options)
    ]
    chosen = choose(path, series, options)
    keep = np.isfinite(chosen.times_s)
    times_s, speeds = chosen.times_s[keep], chosen.values[keep]
    first_s, last_s = float(times_s.min()), float(times_s.max())
    return SpeedReadings(times_s, speeds, first_s, last_s, first_s > 1e8, chosen.notes)


@contextmanager
def _opened_mdf(path: Path) -> Iterator[Any]:
    asammdf = import_extra("asammdf", "mdf")
    logging.getLogger("asammdf").setLevel(logging.CRITICAL)  # it prints what it also raises
    try:
        with asammdf.MDF(path, process_bus_logging=False) as mdf:
            yield mdf
        return
    except LvqstreamError:
        raise
    except Exception as error:  # asammdf raises whatever its parsing runs into
        problem = quoted(str(error))
        # Its half-built reader fails once more when it is collected, with a traceback.
        hook, sys.unraisablehook = sys.unraisablehook, lambda _: None
    gc.collect()
    sys.unraisablehook = hook
    raise LvqstreamError(f"{path}: cannot read this MDF file ({problem}); export it again")


def _heading(mdf: Any, group: int, index: int) -> str:
    name = mdf.groups[group].channels[index].name
    unit = mdf.get_channel_unit(group=group, index=index).strip(" -")
    return f"{name} ({unit})" if unit else name


def _read(mdf: Any, group: int, index: int, model_unit: str) -> tuple[Floats, Floats, str | None]:
    signal = mdf.get(group=group, index=index, ignore_invalidation_bits=True)
    values = np.full(len(signal), np.nan)
    # Where values have names, such as "SNA", asammdf gives NaN, or text if there are no others.
    if signal.samples.dtype.kind in "iuf" and signal.samples.ndim == 1:
        values = np.where(np.abs(signal.samples) < 1e30, signal.samples, np.nan).astype(float)
    if signal.invalidation_bits is not None:
        values[np.asarray(signal.invalidation_bits, bool)] = np.nan
    stated = split_unit(_heading(mdf, group, index), model_unit)[1]
    return np.array(signal.timestamps, float), values, stated
