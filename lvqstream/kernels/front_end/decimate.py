"""Half-band filters that halve the sample rate of a hop, with successive outputs in the lanes.

A filter with p pairs of taps gives y[m] = ½·x[2m − 2p + 1] + Σᵢ tapᵢ·(x[2m − 2p + 2 + 2i] +
x[2m − 2p − 2i]). The last halving needs the steep filter, and the short one serves before it.
"""

import math

import numpy as np

from lvqstream.arrays import Floats
from lvqstream.kernels import lanes
from lvqstream.kernels.jit import step
from lvqstream.kernels.lanes import LANES, LINE, Vector, broadcast, constant, load, store

PASSBAND = 93 / 256  # of the lowered rate: enough for 4 kHz from 44.1 kHz audio
MAX_DECIMATION = 16

# Equiripple, from the centre outward, with a gain of exactly 1 at 0 Hz. What folds into the
# passband is 72 and 66 dB down. lvq_decimate.h has the same numbers.
SHORT = tuple(tap / 2**17 for tap in (38978, -7340, 1130))
STEEP = tuple(tap / 2**17 for tap in (41163, -12319, 5912, -2981, 1394, -564, 163))

HISTORY = 16  # of the hop before, at the start of each line
_AHEAD = 2048  # samples that are fetched before they are needed


def impulse_responses(decimation: int) -> list[Floats]:
    """Of each halving in turn."""
    halvings = decimation.bit_length() - 1
    responses: list[Floats] = []
    for taps in ([SHORT] * halvings + [STEEP])[1:]:
        response = np.zeros(4 * len(taps) - 1)
        response[::2], response[len(response) // 2] = (*taps[::-1], *taps), 0.5
        responses.append(response)
    return responses


def lines_for(hop: int, decimation: int) -> Floats:
    """Each halving's even and odd inputs: the end of the hop before, and then this hop's."""
    width = HISTORY + hop // 2
    rows = 2 * (decimation.bit_length() - 1)
    return lanes.scratch(rows * width // LANES).reshape(rows, width)


@step
def decimate_hop(
    samples: Floats, start: int, lines: Floats, restart: bool, target: Floats, to: int
) -> tuple[Vector, Vector, Vector]:
    """Filter the hop at `start` into `target`. Returns its lows, highs and sums of squares.

    With `restart`, the audio before this hop is taken to have been constant at its first sample.
    """
    rows, width = lines.shape
    count = width - HISTORY
    for row in range(rows):
        for at in range(row * width, row * width + HISTORY, LANES):
            before = load(lines, at + (count >> (row // 2)))
            store(lines, at, broadcast(samples, start) if restart else before)

    low, high, squares = constant(math.inf), constant(-math.inf), constant(0.0)
    for m in range(0, count, LANES):
        for ahead in range(_AHEAD, _AHEAD + 2 * LANES, LINE):
            lanes.prefetch(samples, start + 2 * m + ahead)
        a, b = load(samples, start + 2 * m), load(samples, start + 2 * m + LANES)
        low = lanes.lesser(low, lanes.lesser(a, b))
        high = lanes.greater(high, lanes.greater(a, b))
        squares = squares + (a * a + b * b)
        _split(a, b, lines, HISTORY + m, width)

    even = HISTORY
    for _ in range(rows // 2 - 1):
        count //= 2
        for m in range(0, count, LANES):
            a = _filtered(lines, even + 2 * m, width, SHORT)
            b = _filtered(lines, even + 2 * m + LANES, width, SHORT)
            _split(a, b, lines, even + 2 * width + m, width)
        even += 2 * width
    for m in range(0, count, LANES):
        store(target, to + m, _filtered(lines, even + m, width, STEEP))
    return low, high, squares


@step
def _split(a: Vector, b: Vector, lines: Floats, at: int, width: int) -> None:
    store(lines, at, lanes.evens(a, b))
    store(lines, at + width, lanes.odds(a, b))


@step
def _filtered(lines: Floats, at: int, width: int, taps: tuple[float, ...]) -> Vector:
    middle = at - len(taps)
    total = constant(0.5) * load(lines, middle + width)
    for i in range(len(taps)):
        total = total + constant(taps[i]) * (load(lines, middle + 1 + i) + load(lines, middle - i))
    return total
