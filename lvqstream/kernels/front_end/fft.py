"""A complex FFT of one frame per lane: decimation in frequency, radix 8, never reordered.

A point takes `POINT` floats: its real vector, then its imaginary one. The first pass leaves eight
blocks that finish independently, each small enough for the first-level cache.
"""

import numpy as np

from lvqstream.arrays import Floats, Ints
from lvqstream.kernels.jit import step
from lvqstream.kernels.lanes import LANES, Vector, broadcast, constant, load, store

POINT = 2 * LANES
Complex = tuple[Vector, Vector]


def twiddles(points: int) -> Floats:
    """Row n holds exp(−2πi·nk/points) for k = 0…7, as real and imaginary pairs."""
    turns = np.outer(np.arange(points // 8), np.arange(8)) / points
    return np.exp(-2j * np.pi * turns).astype(np.complex64).view(np.float32)


def block_stride(points: int) -> int:
    """Floats from one block to the next. The spare point keeps them in different cache sets."""
    return (points // 8 + 1) * POINT


def places(points: int) -> Ints:
    """Where each bin ends up: at its digits reversed."""
    digits, low = np.divmod(np.arange(points), 8)
    place, length = low * block_stride(points), points // 8
    while length > 1:
        radix = min(length, 8)
        length //= radix
        digits, low = np.divmod(digits, radix)
        place += low * length * POINT
    return place


@step
def get(work: Floats, at: int) -> Complex:
    return load(work, at), load(work, at + LANES)


@step
def put(work: Floats, at: int, z: Complex) -> None:
    store(work, at, z[0])
    store(work, at + LANES, z[1])


@step
def rotate(z: Complex, table: Floats, at: int) -> Complex:
    cos, sin = broadcast(table, at), broadcast(table, at + 1)
    return z[0] * cos - z[1] * sin, z[0] * sin + z[1] * cos


@step
def _dft2(a: Complex, b: Complex) -> tuple[Complex, Complex]:
    return (a[0] + b[0], a[1] + b[1]), (a[0] - b[0], a[1] - b[1])


@step
def _dft4(a: Complex, b: Complex, c: Complex, d: Complex) -> tuple[Complex, ...]:
    p, q = _dft2(a, c)
    r, s = _dft2(b, d)
    y0, y2 = _dft2(p, r)
    return y0, (q[0] + s[1], q[1] - s[0]), y2, (q[0] - s[1], q[1] + s[0])


@step
def dft8(x: tuple[Complex, ...]) -> tuple[Complex, ...]:
    even = _dft4(x[0], x[2], x[4], x[6])
    odd = _dft4(x[1], x[3], x[5], x[7])
    y0, y4 = _dft2(even[0], odd[0])
    e, o = even[2], odd[2]  # times −i
    y2, y6 = (e[0] + o[1], e[1] - o[0]), (e[0] - o[1], e[1] + o[0])
    y1, y5 = _add_diagonal(even[1], odd[1][0] + odd[1][1], odd[1][1] - odd[1][0])  # (1 − i)/√2
    y7, y3 = _add_diagonal(even[3], odd[3][0] - odd[3][1], odd[3][0] + odd[3][1])  # (1 + i)/√2
    return y0, y1, y2, y3, y4, y5, y6, y7


@step
def _add_diagonal(e: Complex, real: Vector, imaginary: Vector) -> tuple[Complex, Complex]:
    """e ± (real + i·imaginary)/√2, written so that each of the four parts is one fused step."""
    up, down = constant(0.5**0.5), constant(-(0.5**0.5))
    return (e[0] + up * real, e[1] + up * imaginary), (e[0] + down * real, e[1] + down * imaginary)


@step
def _get8(work: Floats, at: int, gap: int) -> tuple[Complex, ...]:
    return (
        get(work, at),
        get(work, at + gap),
        get(work, at + 2 * gap),
        get(work, at + 3 * gap),
        get(work, at + 4 * gap),
        get(work, at + 5 * gap),
        get(work, at + 6 * gap),
        get(work, at + 7 * gap),
    )


@step
def put8_rotated(
    work: Floats, at: int, gap: int, y: tuple[Complex, ...], table: Floats, row: int
) -> None:
    put(work, at, y[0])
    put(work, at + gap, rotate(y[1], table, 16 * row + 2))
    put(work, at + 2 * gap, rotate(y[2], table, 16 * row + 4))
    put(work, at + 3 * gap, rotate(y[3], table, 16 * row + 6))
    put(work, at + 4 * gap, rotate(y[4], table, 16 * row + 8))
    put(work, at + 5 * gap, rotate(y[5], table, 16 * row + 10))
    put(work, at + 6 * gap, rotate(y[6], table, 16 * row + 12))
    put(work, at + 7 * gap, rotate(y[7], table, 16 * row + 14))


@step
def _put4(work: Floats, at: int, y: tuple[Complex, ...]) -> None:
    put(work, at, y[0])
    put(work, at + POINT, y[1])
    put(work, at + 2 * POINT, y[2])
    put(work, at + 3 * POINT, y[3])


@step
def finish_block(work: Floats, start: int, points: int, table: Floats) -> None:
    """All passes after the first, on the block at `start`."""
    length, skip = points // 8, 8
    end = start + length * POINT
    while length > 8:
        gap = length // 8 * POINT
        for first in range(start, end, length * POINT):
            for n in range(length // 8):
                at = first + n * POINT
                put8_rotated(work, at, gap, dft8(_get8(work, at, gap)), table, n * skip)
        length //= 8
        skip *= 8
    if length == 8:
        for at in range(start, end, 8 * POINT):
            y = dft8(_get8(work, at, POINT))
            _put4(work, at, (y[0], y[1], y[2], y[3]))
            _put4(work, at + 4 * POINT, (y[4], y[5], y[6], y[7]))
    elif length == 4:
        for at in range(start, end, 4 * POINT):
            a, b = get(work, at), get(work, at + POINT)
            _put4(work, at, _dft4(a, b, get(work, at + 2 * POINT), get(work, at + 3 * POINT)))
    else:
        for at in range(start, end, 2 * POINT):
            a, b = _dft2(get(work, at), get(work, at + POINT))
            put(work, at, a)
            put(work, at + POINT, b)
