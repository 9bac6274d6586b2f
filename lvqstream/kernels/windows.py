"""Frames to windows. Sums run frame by frame, so they do not depend on how audio is cut."""

import math
from typing import NamedTuple

import numpy as np

from lvqstream.arrays import Floats, Ints
from lvqstream.kernels.jit import as_input, kernel, step
from lvqstream.kernels.lanes import LANES, load, store
from lvqstream.status import CLIPPED, DROPOUT, NO_SPEED, OUT_OF_RANGE, SILENT, USABLE

_USABLE_ROW, _HEARD = (
    0,
    1,
)  # heard frames have a signal and a speed, but may be clipped or out of range
_SPEED_SUM, _SPEED_COUNT, _FRAMES, _HEARD_COUNT = range(4)


class Windows(NamedTuple):
    """One entry per window. Values are NaN where no frame had what they need."""

    distances: Floats  # mean squared distance to each class
    residual_db: Floats  # RMS over bands of the mean spectrum less the winning prototype
    speed: Floats
    faults: Ints


class WindowSums:
    """Running sums of the window in progress."""

    def __init__(
        self, frames: int, speed_range: tuple[float, float], coefficients: Floats, owners: Ints
    ) -> None:
        _, terms, bands = coefficients.shape
        self._frames, self._classes = frames, int(owners.max()) + 1
        rule = (frames, float(speed_range[0]), float(speed_range[1]))
        prototypes = (as_input(coefficients, np.float32), as_input(owners, np.int64))
        self._totals = np.zeros(4)
        self._settings = (
            *rule,
            *prototypes,
            self._totals,
            np.zeros(DROPOUT + 1, np.int64),
            np.zeros((2, self._classes)),
            np.zeros((2, terms)),
            np.zeros((2, bands), np.float32),
            np.zeros(bands, np.float32),
        )
        self._none = self._room_for(0)

    def _room_for(self, count: int) -> Windows:
        table, codes = np.empty((count, self._classes)), np.empty(count, np.uint8)
        return Windows(table, np.empty(count), np.empty(count), codes)

    def add(
        self,
        levels: Floats,
        faults: Ints,
        speeds: Floats,
        phi: Floats,
        distances: Floats,
        *,
        last: bool = False,
    ) -> Windows:
        """The windows that these frames complete. With `last`, half a window is enough.

        The arrays are as the other kernels made them.
        """
        count, left = divmod(int(self._totals[_FRAMES]) + len(faults), self._frames)
        count += last and 2 * left >= self._frames
        windows = self._room_for(count) if count else self._none
        _add(levels, faults, speeds, phi, distances, *self._settings, *windows)
        return windows


@kernel
def _add(
    levels: Floats,
    faults: Ints,
    speeds: Floats,
    phi: Floats,
    distances: Floats,
    frames: int,
    lowest: float,
    highest: float,
    coefficients: Floats,
    owners: Ints,
    totals: Floats,
    counts: Ints,
    distance_sums: Floats,
    phi_sums: Floats,
    level_sums: Floats,
    difference: Floats,
    out_distances: Floats,
    out_residual: Floats,
    out_speed: Floats,
    out_faults: Ints,
) -> None:
    window, i = 0, 0
    while i < len(faults) or window < len(out_faults):
        while i < len(faults) and totals[_FRAMES] < frames:
            fault, speed = np.int64(faults[i]), speeds[i]
            if math.isfinite(speed):
                totals[_SPEED_SUM] += speed
                totals[_SPEED_COUNT] += 1
                if fault == USABLE and not lowest <= speed <= highest:
                    fault = np.int64(OUT_OF_RANGE)
                if fault < SILENT:
                    kind = _USABLE_ROW if fault == USABLE else _HEARD
                    totals[_HEARD_COUNT] += 1
                    for k in range(len(distances)):
                        distance_sums[kind, k] += distances[k, i]
                    for b in range(len(phi)):
                        phi_sums[kind, b] += phi[b, i]
                    _add_row(level_sums, kind, levels, i)
            elif fault == USABLE:
                fault = np.int64(NO_SPEED)
            counts[fault] += 1
            totals[_FRAMES] += 1
            i += 1
        if window == len(out_faults):
            return

        fault = _window_fault(counts, frames)
        used = float(counts[USABLE])
        if fault != USABLE:  # too few usable frames: the nearest class comes from all heard ones
            used = totals[_HEARD_COUNT]
            _merge(distance_sums)
            _merge(phi_sums)
            _merge(level_sums)
        nearest = 0
        for k in range(len(distances)):
            out_distances[window, k] = distance_sums[_USABLE_ROW, k] / used
            if distance_sums[_USABLE_ROW, k] < distance_sums[_USABLE_ROW, nearest]:
                nearest = k
        squares = math.inf
        for p in range(len(owners)):
            if owners[p] == nearest:
                own = _squares(
                    level_sums[_USABLE_ROW], phi_sums[_USABLE_ROW], coefficients[p], difference
                )
                squares = min(squares, own)
        out_residual[window] = math.sqrt(squares / len(difference)) / used
        out_speed[window] = totals[_SPEED_SUM] / totals[_SPEED_COUNT]
        out_faults[window] = fault
        window += 1
        totals[:], counts[:], distance_sums[:], phi_sums[:], level_sums[:] = 0, 0, 0, 0, 0


@step
def _add_row(sums: Floats, kind: int, levels: Floats, frame: int) -> None:
    bands = levels.shape[1]
    whole = bands // LANES * LANES
    for f in range(0, whole, LANES):
        at = kind * bands + f
        store(sums, at, load(sums, at) + load(levels, frame * bands + f))
    for f in range(whole, bands):
        sums[kind, f] += levels[frame, f]


@step
def _window_fault(counts: Ints, frames: int) -> np.int64:
    """Any lost audio, or else the first fault that leaves under half the window's frames."""
    if counts[DROPOUT]:
        return np.int64(DROPOUT)
    left = counts[USABLE] + counts[OUT_OF_RANGE] + counts[NO_SPEED] + counts[CLIPPED]
    for fault in (SILENT, CLIPPED, NO_SPEED, OUT_OF_RANGE):
        if 2 * left < frames:
            return np.int64(fault)
        left -= counts[fault - 1]
    return np.int64(USABLE)


@step
def _merge(sums: Floats) -> None:
    for i in range(sums.shape[1]):
        sums[_USABLE_ROW, i] += sums[_HEARD, i]


@step
def _squares(level_sum: Floats, phi_sum: Floats, coefficients: Floats, difference: Floats) -> float:
    """‖Σx − Σw(c)‖², which needs only the sum of the basis since w is linear in it."""
    for f in range(len(difference)):
        difference[f] = level_sum[f]
    for b in range(len(phi_sum)):
        weight, row = np.float32(phi_sum[b]), coefficients[b]
        for f in range(len(difference)):
            difference[f] -= weight * row[f]
    total = 0.0
    for f in range(len(difference)):
        total += difference[f] * difference[f]
    return total
