"""Where a spectrum lies along a continuum of prototypes, such as tyres of every tread depth.

The continuum passes through three anchors, at the positions −1, 0 and 1: the least, middle and
greatest trained value. It is a parabola between them, and goes straight on beyond.
"""

import math

import numpy as np

from lvqstream.arrays import Floats
from lvqstream.kernels.jit import as_input, kernel, step

ANCHORS = 3
REACH = 2.0  # positions are sought this far either way: half the trained range beyond each end
STEPS = 64


def nearest_positions(gaps: Floats) -> Floats:
    """For each (anchor, row) table of Ω·(x − anchor), the position of the nearest prototype."""
    positions = np.empty(len(gaps))
    _nearest_positions(as_input(gaps, float), positions)
    return positions


def anchor_weights(positions: Floats) -> Floats:
    """A row for each position: its prototype as a mix of the anchors."""
    weights = np.empty((len(positions), ANCHORS))
    _anchor_weights(as_input(positions, float), weights)
    return weights


@step
def weights_at(position: float) -> tuple[float, float, float]:
    bend = position**2 if abs(position) <= 1 else 2 * abs(position) - 1
    return (bend - position) / 2, 1 - bend, (bend + position) / 2


@step
def distance_at(gaps: Floats, position: float) -> float:
    low, middle, high = weights_at(position)
    total = 0.0
    for row in range(gaps.shape[1]):
        total += (low * gaps[0, row] + middle * gaps[1, row] + high * gaps[2, row]) ** 2
    return total


@step
def nearest_position(gaps: Floats) -> float:
    """The best of a grid, refined by the parabola through it and its neighbours."""
    spacing, best, least = 2 * REACH / STEPS, -REACH, distance_at(gaps, -REACH)
    for index in range(1, STEPS + 1):
        distance = distance_at(gaps, index * spacing - REACH)
        if distance < least:
            best, least = index * spacing - REACH, distance
    if not math.isfinite(least):
        return math.nan
    if abs(best) == REACH:
        return best
    before, after = distance_at(gaps, best - spacing), distance_at(gaps, best + spacing)
    curvature = before + after - 2 * least
    return best + spacing * (before - after) / (2 * curvature) if curvature > 0 else best


@kernel
def _nearest_positions(gaps: Floats, positions: Floats) -> None:
    for i in range(len(positions)):
        positions[i] = nearest_position(gaps[i])


@kernel
def _anchor_weights(positions: Floats, weights: Floats) -> None:
    for i in range(len(positions)):
        weights[i, 0], weights[i, 1], weights[i, 2] = weights_at(positions[i])
