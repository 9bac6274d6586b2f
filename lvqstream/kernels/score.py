"""Score: average the frames' distances over each window, and find the window's residual and fault.

Sums run frame by frame, so they do not depend on how the audio is cut into blocks.
"""

import math
from typing import NamedTuple

import numpy as np

from lvqstream import status
from lvqstream.arrays import Floats, Ints
from lvqstream.kernels.jit import kernel, step
from lvqstream.kernels.lanes import LANES, load, store
from lvqstream.status import CLIPPED, DROPOUT, NO_SPEED, OUT_OF_RANGE, SILENT, USABLE

_has_signal = step(status.has_signal)

# Rows of the sums. A flawed frame has a signal and a speed, but is clipped or out of range.
_USABLE_ROW, _FLAWED_ROW = range(2)
_FRAMES, _COMPARED, _SPEEDS, _SPEED_SUM = range(4)  # entries of `Sums.totals`


class ComparedFrames(NamedTuple):
    levels: Floats  # a row per frame
    faults: Ints
    speeds: Floats
    phi: Floats  # a column per frame
    distances: Floats  # a column per frame


class Scoring(NamedTuple):
    window_frames: int
    lowest_speed: float
    highest_speed: float
    coefficients: Floats  # (prototype, term, band)
    owners: Ints


class Sums(NamedTuple):
    """The window in progress. The kernel updates it in place."""

    totals: Floats
    faults: Ints  # frames of each status
    distances: Floats
    phi: Floats
    levels: Floats

    @classmethod
    def zeros(cls, classes: int, terms: int, bands: int) -> "Sums":
        return cls(
            totals=np.zeros(4),
            faults=np.zeros(len(status.STATUSES), np.int64),
            distances=np.zeros((2, classes)),
            phi=np.zeros((2, terms)),
            levels=np.zeros((2, bands), np.float32),
        )


class Scores(NamedTuple):
    """One entry per window. Values are NaN where no frame had a signal and a speed."""

    distances: Floats  # mean squared distance to each class
    residual_db: Floats  # RMS over bands of the mean spectrum less the winning prototype
    speed: Floats
    faults: Ints

    @classmethod
    def empty(cls, windows: int, classes: int) -> "Scores":
        distances, faults = np.empty((windows, classes)), np.empty(windows, np.uint8)
        return cls(distances, np.empty(windows), np.empty(windows), faults)


@kernel
def score(frames: ComparedFrames, scoring: Scoring, sums: Sums, out: Scores) -> None:
    """Close as many windows as `out` has room for, and leave the remaining frames in `sums`."""
    first = 0
    for window in range(len(out.faults) + 1):
        stop = min(len(frames.faults), first + scoring.window_frames - int(sums.totals[_FRAMES]))
        _add_frames(frames, first, stop, scoring, sums)
        first = stop
        if window < len(out.faults):
            _close_window(scoring, sums, out, window)


@step
def _add_frames(
    frames: ComparedFrames, first: int, stop: int, scoring: Scoring, sums: Sums
) -> None:
    for i in range(first, stop):
        fault, speed = np.int64(frames.faults[i]), frames.speeds[i]
        if math.isfinite(speed):
            sums.totals[_SPEED_SUM] += speed
            sums.totals[_SPEEDS] += 1
            if fault == USABLE and not scoring.lowest_speed <= speed <= scoring.highest_speed:
                fault = np.int64(OUT_OF_RANGE)
            if _has_signal(fault):
                row = _USABLE_ROW if fault == USABLE else _FLAWED_ROW
                sums.totals[_COMPARED] += 1
                for k in range(len(frames.distances)):
                    sums.distances[row, k] += frames.distances[k, i]
                for b in range(len(frames.phi)):
                    sums.phi[row, b] += frames.phi[b, i]
                _add_levels(sums.levels, row, frames.levels, i)
        elif fault == USABLE:
            fault = np.int64(NO_SPEED)
        sums.faults[fault] += 1
        sums.totals[_FRAMES] += 1


@step
def _add_levels(sums: Floats, row: int, levels: Floats, frame: int) -> None:
    bands = levels.shape[1]
    in_vectors = bands // LANES * LANES
    for f in range(0, in_vectors, LANES):
        at = row * bands + f
        store(sums, at, load(sums, at) + load(levels, frame * bands + f))
    for f in range(in_vectors, bands):
        sums[row, f] += levels[frame, f]


@step
def _close_window(scoring: Scoring, sums: Sums, out: Scores, window: int) -> None:
    fault = _window_fault(sums.faults, scoring.window_frames)
    used = float(sums.faults[USABLE])
    if fault != USABLE:  # too few usable frames, so the flawed ones help to find the nearest class
        used = sums.totals[_COMPARED]
        _include_flawed(sums.distances)
        _include_flawed(sums.phi)
        _include_flawed(sums.levels)
    nearest = 0
    for k in range(sums.distances.shape[1]):
        out.distances[window, k] = sums.distances[_USABLE_ROW, k] / used
        if sums.distances[_USABLE_ROW, k] < sums.distances[_USABLE_ROW, nearest]:
            nearest = k
    squares = math.inf
    for p in range(len(scoring.owners)):
        if scoring.owners[p] == nearest:
            squares = min(squares, _squared_residual(sums, scoring.coefficients[p]))
    out.residual_db[window] = math.sqrt(squares / sums.levels.shape[1]) / used
    out.speed[window] = sums.totals[_SPEED_SUM] / sums.totals[_SPEEDS]
    out.faults[window] = fault
    sums.totals[:] = sums.faults[:] = sums.distances[:] = sums.phi[:] = sums.levels[:] = 0


@step
def _window_fault(counts: Ints, frames: int) -> np.int64:
    """Any lost audio, or else the first fault that leaves under half the window's frames."""
    unclipped = counts[USABLE] + counts[OUT_OF_RANGE] + counts[NO_SPEED]
    if counts[DROPOUT]:
        return np.int64(DROPOUT)
    if 2 * (unclipped + counts[CLIPPED]) < frames:
        return np.int64(SILENT)
    if 2 * unclipped < frames:
        return np.int64(CLIPPED)
    if 2 * (unclipped - counts[NO_SPEED]) < frames:
        return np.int64(NO_SPEED)
    return np.int64(OUT_OF_RANGE if 2 * counts[USABLE] < frames else USABLE)


@step
def _include_flawed(sums: Floats) -> None:
    for i in range(sums.shape[1]):
        sums[_USABLE_ROW, i] += sums[_FLAWED_ROW, i]


@step
def _squared_residual(sums: Sums, coefficients: Floats) -> float:
    """‖Σx − Σw(c)‖², which needs only the sum of the basis since w is linear in it."""
    difference = sums.levels[_FLAWED_ROW]  # that row has served, and is scratch space now
    for f in range(len(difference)):
        difference[f] = sums.levels[_USABLE_ROW, f]
    for b in range(len(coefficients)):
        weight = np.float32(sums.phi[_USABLE_ROW, b])
        for f in range(len(difference)):
            difference[f] -= weight * coefficients[b, f]
    total = 0.0
    for f in range(len(difference)):
        total += difference[f] * difference[f]
    return total
