"""Score: average the frames' distances over each window, and find the window's residual and fault.

Sums run frame by frame, so they do not depend on how the audio is cut into blocks.
"""

import math
from typing import NamedTuple

import numpy as np

from lvqstream import status
from lvqstream.arrays import Floats, Ints
from lvqstream.kernels.deciding.reliability import two_least
from lvqstream.kernels.jit import borrow, kernel, step
from lvqstream.kernels.lanes import LANES, load, store
from lvqstream.kernels.scoring.estimate import ANCHORS, distance_at, nearest_position, weights_at
from lvqstream.status import CLIPPED, DROPOUT, NO_SPEED, OUT_OF_RANGE, SILENT, USABLE

_has_signal = step(status.has_signal)

# Rows of the sums. A flawed frame has a signal and a speed, but is clipped or out of range.
_USABLE_ROW, _FLAWED_ROW = range(2)
_FRAMES, _COMPARED, _SPEEDS, _SPEED_SUM, _LEVEL_SUM = range(5)  # entries of `Sums.totals`


class ComparedFrames(NamedTuple):
    levels: Floats  # a row per frame
    faults: Ints
    speeds: Floats
    level_db: Floats
    phi: Floats  # a column per frame
    distances: Floats  # a row per class and a column per frame


class Scoring(NamedTuple):
    window_frames: int
    lowest_speed: float
    highest_speed: float
    coefficients: Floats  # (prototype, term, band)
    owners: Ints
    spread_prototypes: Floats  # (class, band)
    spread_omega: Floats  # (row, band); no rows if the model does not use the spread
    value_omega: Floats  # (row, band); no rows unless the prototypes are a continuum of values
    middle_value: float
    half_range: float  # of the trained values


class Sums(NamedTuple):
    """The window in progress. The kernel updates it in place."""

    totals: Floats
    faults: Ints  # frames of each status
    distances: Floats
    phi: Floats
    levels: Floats
    anchor_gaps: Floats  # room for a value model's (anchor, row) table
    moments: Floats  # for the spread: each band's sum and then each band's sum of squares

    @classmethod
    def zeros(cls, scoring: Scoring, classes: int) -> "Sums":
        _, terms, bands = scoring.coefficients.shape
        return cls(
            totals=np.zeros(5),
            faults=np.zeros(len(status.STATUSES), np.int64),
            distances=np.zeros((2, classes)),
            phi=np.zeros((2, terms)),
            levels=np.zeros((2, bands), np.float32),
            anchor_gaps=np.zeros((ANCHORS, len(scoring.value_omega))),
            moments=np.zeros((2, 2 * bands)),
        )

    @property
    def frames(self) -> int:
        return int(self.totals[_FRAMES])


class Scores(NamedTuple):
    """One entry per window. Values are NaN where no frame had a signal and a speed."""

    distances: Floats  # mean squared distance to each class; a value model has one column
    estimate: Floats  # a value model's nearest value, before it is calibrated
    residuals: Floats  # the mean spectrum less the winning prototype, a column per band
    residual_db: Floats  # their RMS
    level_db: Floats  # the mean over the bands and the usable frames
    speed: Floats
    faults: Ints

    @classmethod
    def empty(cls, windows: int, classes: int, bands: int) -> "Scores":
        return cls(
            distances=np.empty((windows, classes)),
            estimate=np.empty(windows),
            residuals=np.empty((windows, bands), np.float32),
            residual_db=np.empty(windows),
            level_db=np.empty(windows),
            speed=np.empty(windows),
            faults=np.empty(windows, np.uint8),
        )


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
    levels, phi, distances = borrow(frames.levels), borrow(frames.phi), borrow(frames.distances)
    level_sums, phi_sums = borrow(sums.levels), borrow(sums.phi)
    distance_sums, moments = borrow(sums.distances), borrow(sums.moments)
    totals, counts = borrow(sums.totals), borrow(sums.faults)
    speed_sum, level_sum = totals[_SPEED_SUM], totals[_LEVEL_SUM]
    speeds = signals = 0
    for frame in range(first, stop):
        i = np.uint64(frame)  # unsigned, so that Numba does not test for a negative index
        fault, speed = np.int64(frames.faults[i]), frames.speeds[i]
        if math.isfinite(speed):
            speed_sum += speed
            speeds += 1
            if fault == USABLE and not scoring.lowest_speed <= speed <= scoring.highest_speed:
                fault = np.int64(OUT_OF_RANGE)
            if _has_signal(fault):
                row = _USABLE_ROW if fault == USABLE else _FLAWED_ROW
                signals += 1
                _add_column(distance_sums, row, distances, i)
                _add_column(phi_sums, row, phi, i)
                _add_levels(level_sums, row, levels, frame)
                if fault == USABLE:
                    level_sum += frames.level_db[i]
                if len(scoring.spread_omega):
                    _add_moments(moments, row, levels, frame)
        elif fault == USABLE:
            fault = np.int64(NO_SPEED)
        counts[fault] += 1
    totals[_SPEED_SUM], totals[_LEVEL_SUM] = speed_sum, level_sum
    totals[_SPEEDS] += speeds
    totals[_COMPARED] += signals
    totals[_FRAMES] += stop - first


@step
def _add_column(sums: Floats, row: int, table: Floats, column: np.uint64) -> None:
    k = 0
    while k < len(table):  # too short to gain from the vector code that `range` would get
        sums[row, np.uint64(k)] += table[np.uint64(k), column]
        k += 1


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
def _add_moments(moments: Floats, row: int, levels: Floats, frame: int) -> None:
    own, sums, squares = levels[frame], moments[row], moments[row, levels.shape[1] :]
    for f in range(len(own)):
        level = np.float64(own[f])
        sums[f] += level
        squares[f] += level * level


@step
def _close_window(scoring: Scoring, sums: Sums, out: Scores, window: int) -> None:
    fault = _window_fault(sums.faults, scoring.window_frames)
    used = np.float64(sums.faults[USABLE])
    out.level_db[window] = sums.totals[_LEVEL_SUM] / used
    if fault != USABLE:  # too few usable frames, so the flawed ones help to find the nearest class
        used = sums.totals[_COMPARED]
        _include_flawed(sums.distances)
        _include_flawed(sums.phi)
        _include_flawed(sums.levels)
        _include_flawed(sums.moments)
    if len(scoring.value_omega):
        _find_value(scoring, sums, used, out, window)
    else:
        _find_class(scoring, sums, used, out, window)
    out.speed[window] = sums.totals[_SPEED_SUM] / sums.totals[_SPEEDS]
    out.faults[window] = fault
    sums.totals[:] = sums.faults[:] = sums.distances[:] = 0
    sums.phi[:] = sums.levels[:] = sums.moments[:] = 0


@step
def _find_class(scoring: Scoring, sums: Sums, used: float, out: Scores, window: int) -> None:
    distances, out.estimate[window] = out.distances[window], math.nan
    for k in range(len(distances)):
        distances[k] = sums.distances[_USABLE_ROW, k] / used
    if len(scoring.spread_omega):
        _add_spread_distances(scoring, sums.moments[_USABLE_ROW], used, distances)
    nearest, _, _ = two_least(distances)
    out.residual_db[window] = out.residuals[window] = math.nan
    for p in range(len(scoring.owners)):
        if scoring.owners[p] == nearest:
            difference = _summed_residual(sums, scoring.coefficients[p])
            residual_db = _root_mean_square(difference) / used
            if not residual_db >= out.residual_db[window]:  # also while that is NaN
                out.residual_db[window] = residual_db
                for f in range(len(difference)):
                    out.residuals[window, f] = difference[f] / used


@step
def _find_value(scoring: Scoring, sums: Sums, used: float, out: Scores, window: int) -> None:
    """Only the window's mean spectrum is compared, since the prototypes are linear in the basis."""
    gaps, residual = sums.anchor_gaps, out.residuals[window]
    gaps[:] = 0
    for anchor in range(ANCHORS):
        difference = _summed_residual(sums, scoring.coefficients[anchor])
        for row in range(gaps.shape[1]):
            for f in range(len(difference)):
                gaps[anchor, row] += scoring.value_omega[row, f] * difference[f] / used
    position = nearest_position(gaps)
    out.estimate[window] = scoring.middle_value + position * scoring.half_range
    out.distances[window, 0] = distance_at(gaps, position)
    residual[:] = 0
    for anchor, weight in enumerate(weights_at(position)):
        difference = _summed_residual(sums, scoring.coefficients[anchor])
        for f in range(len(difference)):
            residual[f] += weight * difference[f] / used
    out.residual_db[window] = _root_mean_square(residual)


@step
def _add_spread_distances(
    scoring: Scoring, moments: Floats, frames: float, distances: Floats
) -> None:
    """`moments` is overwritten by the bands' standard deviations."""
    rows, bands = scoring.spread_omega.shape
    for f in range(bands):
        variance = moments[bands + f] / frames - (moments[f] / frames) ** 2
        moments[f] = math.sqrt(abs(variance))  # rounding can leave it just below 0
    for k in range(len(distances)):
        for row in range(rows):
            total = 0.0
            for f in range(bands):
                gap = moments[f] - scoring.spread_prototypes[k, f]
                total += scoring.spread_omega[row, f] * gap
            distances[k] += total * total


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
def _summed_residual(sums: Sums, coefficients: Floats) -> Floats:
    """Σx − Σw(c), which needs only the sum of the basis since w is linear in it."""
    difference = sums.levels[_FLAWED_ROW]  # that row has served, and is scratch space now
    for f in range(len(difference)):
        difference[f] = sums.levels[_USABLE_ROW, f]
    for b in range(len(coefficients)):
        weight = np.float32(sums.phi[_USABLE_ROW, b])
        for f in range(len(difference)):
            difference[f] -= weight * coefficients[b, f]
    return difference


@step
def _root_mean_square(values: Floats) -> float:
    total = 0.0
    for f in range(len(values)):
        total += values[f] * values[f]
    return math.sqrt(total / len(values))
