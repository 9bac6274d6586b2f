"""Samples to log band energies, a batch of half-overlapping Hann frames at a time, one per lane."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from lvqstream import status
from lvqstream.arrays import Floats, Ints
from lvqstream.kernels import lanes
from lvqstream.kernels.front_end import fft
from lvqstream.kernels.front_end.decimate import HISTORY, decimate_hop, lines_for
from lvqstream.kernels.front_end.faults import level_fault
from lvqstream.kernels.front_end.fft import (
    POINT,
    Complex,
    dft8,
    finish_block,
    get,
    put8_rotated,
    rotate,
)
from lvqstream.kernels.jit import as_input, borrow, kernel, step
from lvqstream.kernels.lanes import LANES, Vector, broadcast, constant, load, store

POWER_FLOOR = 1e-20  # −200 dB, far below any converter's noise, so no real level is changed
_TILE = LANES * LANES
_HALVINGS = LANES.bit_length() - 1
_HIGHS, _ENERGIES = 2 * LANES, 4 * LANES  # where these begin among the extremes, after the lows


class _Plan(NamedTuple):
    window: Floats
    twiddles: Floats
    block_stride: int
    pairs: Ints  # per pair of mirrored bins: the place of each, and the band of each
    pair_twiddles: Floats
    pair_ends: Ints  # where the pairs of blocks (0), (1, 7), (2, 6), (3, 5) and (4) end
    gains: Floats
    remove_level: bool
    width_tag: np.integer = lanes.WIDTH_TAG


class _Scratch(NamedTuple):
    tiles: Floats  # samples, transposed to one frame per lane
    work: Floats  # the FFT's points
    bands: Floats
    extremes: Floats  # each hop's lowest and highest sample, then each frame's first band
    hops: Floats  # a batch's decimated hops, or a copy of those that do not fill a batch
    lines: Floats  # the decimator's; no rows without one
    originals: Floats  # before decimation, each hop's lowest and highest sample and its energy


class Spectra(NamedTuple):
    """One entry per frame."""

    levels: Floats  # dB, a column per band
    faults: Ints  # status codes
    level_db: Floats  # the mean over the bands, before it is removed from `levels`


class Spectrum:
    """The band levels in dB of each whole frame in a run of samples. One instance per thread.

    Band b is `gains[b]` times the power summed over FFT bins `edges[b]` up to `edges[b + 1]`.
    With a `decimation`, the FFT is that many times shorter and takes filtered samples. Faults are
    those of the original ones.
    """

    def __init__(
        self, frame: int, edges: Ints, gains: Floats, *, remove_level: bool, decimation: int = 1
    ) -> None:
        self._hop, self._bands = frame // 2, len(gains)
        bands = tuple(edges.tolist()), tuple((gains * decimation**2).tolist())
        self._plan = _make_plan(frame // decimation, *bands, remove_level)
        self._levels: Floats = np.empty(0, np.float32)
        self._scratch = _Scratch(
            tiles=lanes.scratch(4 * LANES),
            work=lanes.scratch(8 * self._plan.block_stride // LANES),
            bands=lanes.scratch(lanes.padded(self._bands + 1)),
            extremes=lanes.scratch(5),
            hops=lanes.scratch((LANES + 2) * self._hop // decimation // LANES),
            lines=lines_for(self._hop, decimation),
            originals=lanes.scratch(6),
        )

    def __call__(self, samples: Floats, *, lead: int = 0, reuse: bool = False) -> Spectra:
        """The first `lead` samples, none or a hop, are there only for the filter to look back on.

        With `reuse`, the levels overwrite those of the call before, which saves page faults.
        """
        frames = max(0, (len(samples) - lead) // self._hop - 1)
        room = lanes.padded(frames)
        size = room * self._bands + LANES
        if not reuse or len(self._levels) < size:
            self._levels = lanes.scratch(lanes.padded(size) // LANES)
        levels, faults = self._levels, np.empty(frames, np.uint8)
        means = np.empty(room, np.float32)
        samples = as_input(samples, np.float32)
        _spectrum(samples, lead, self._plan, self._scratch, levels, faults, means)
        rows = levels[: frames * self._bands].reshape(frames, self._bands)
        return Spectra(rows, faults, means[:frames])


@lru_cache(maxsize=8)  # every recording of a campaign needs the same few
def _make_plan(
    frame: int, edges: tuple[int, ...], gains: tuple[float, ...], remove_level: bool
) -> _Plan:
    points, spare = frame // 2, len(gains)
    band = np.full(points, spare)  # bins outside every band are summed into a spare one
    band[edges[0] : edges[-1]] = np.repeat(np.arange(spare), np.diff(edges))
    k = np.arange(1, points // 2 + 1)
    place = fft.places(points)
    mirror_band = np.where(2 * k == points, spare, band[points - k])
    pairs = np.column_stack([place[k], place[points - k], band[k] * LANES, mirror_band * LANES])
    stage = np.minimum(k % 8, -k % 8)
    order = np.argsort(stage, kind="stable")
    order = order[(np.minimum(band[k], mirror_band) < spare)[order]]
    turn = -1j * np.exp(-2j * np.pi * k[order] / frame)
    return _Plan(
        window=(np.sin(np.pi * np.arange(frame) / frame) ** 2).astype(np.float32),
        twiddles=fft.twiddles(points),
        block_stride=fft.block_stride(points),
        pairs=pairs[order].astype(np.int64),
        pair_twiddles=turn.astype(np.complex64).view(np.float32),
        pair_ends=np.cumsum(np.bincount(stage[order], minlength=5)),
        gains=np.divide(gains, 4).astype(np.float32),  # `_add_powers` doubles each amplitude
        remove_level=remove_level,
    )


@kernel
def _spectrum(
    samples: Floats,
    lead: int,
    plan: _Plan,
    scratch: _Scratch,
    levels: Floats,
    faults: Ints,
    means: Floats,
) -> None:
    samples, levels = borrow(samples), borrow(levels)
    work, bands, extremes = borrow(scratch.work), borrow(scratch.bands), borrow(scratch.extremes)
    twiddles, gains = borrow(plan.twiddles), borrow(plan.gains)
    pairs, pair_twiddles = borrow(plan.pairs), borrow(plan.pair_twiddles)
    hops, lines, originals = borrow(scratch.hops), borrow(scratch.lines), borrow(scratch.originals)
    hop = len(plan.window) // 2
    long_hop = hop << (len(lines) // 2)
    for first in range(0, len(faults), LANES):
        frames, begin = min(LANES, len(faults) - first), lead + first * long_hop
        source, start = hops, 0
        if len(lines):
            _decimate(samples, begin, first > 0, frames, lines, hops, originals)
        elif frames < LANES:  # the other lanes must still have something to read
            for i in range(0, (frames + 1) * hop, LANES):
                store(hops, i, load(samples, begin + i))
        else:
            source, start = samples, begin
        _first_pass(source, start, plan, scratch)

        for at in range(0, (len(gains) + 1) * LANES, LANES):
            store(bands, at, constant(0.0))
        # The next batch is fetched a little at a time: half in the first pass, half here.
        done, ahead = 0, start + (LANES + 1 + LANES // 2) * hop
        for block in range(5):
            # Blocks b and 8 − b hold each other's mirrored bins: use them while they are in cache.
            for each in range(block, 8 if block % 4 else block + 1, max(1, 8 - 2 * block)):
                finish_block(work, each * plan.block_stride, hop, twiddles)
            for pair in range(done, plan.pair_ends[block]):
                lanes.prefetch(source, ahead + pair * LANES)
                _add_powers(work, pairs, pair_twiddles, pair, bands)
            done = plan.pair_ends[block]

        store(extremes, _ENERGIES, load(bands, 0))  # a NaN in a frame reaches all its bands
        store(means, first, _decibels(bands, gains, plan.remove_level))
        _write_rows(bands, len(gains), levels, first)
        if len(lines):
            energies = load(originals, _ENERGIES) + load(originals, _ENERGIES + 1)
            store(extremes, _ENERGIES, load(extremes, _ENERGIES) + energies)
            for at in range(0, _ENERGIES, LANES):
                store(extremes, at, load(originals, at))
        for lane in range(frames):
            faults[first + lane] = _fault(
                samples, begin + lane * long_hop, long_hop, extremes, lane
            )


@step
def _decimate(
    samples: Floats,
    begin: int,
    follows: bool,
    frames: int,
    lines: Floats,
    hops: Floats,
    originals: Floats,
) -> None:
    """Fill `hops` and `originals` for the frames from `begin`, which may follow a batch.

    The filter starts afresh after a hop with a lost sample, so that it spoils no further frame.
    """
    long_hop = 2 * (lines.shape[1] - HISTORY)
    hop = long_hop >> (len(lines) // 2)
    first, restart = -1 if begin else 0, True
    if follows:
        for i in range(0, hop, LANES):
            store(hops, i, load(hops, LANES * hop + i))
        for at in (0, _HIGHS, _ENERGIES):
            originals[at] = originals[at + LANES]
        first, restart = 1, not originals[_ENERGIES] < math.inf
    for index in range(first, frames + 1):
        at = max(index, 0)  # the lead's results are overwritten
        low, high, energy = decimate_hop(
            samples, begin + index * long_hop, lines, restart, hops, at * hop
        )
        for _ in range(_HALVINGS):  # until every lane holds the result of all
            low = lanes.lesser(lanes.evens(low, low), lanes.odds(low, low))
            high = lanes.greater(lanes.evens(high, high), lanes.odds(high, high))
            energy = lanes.evens(energy, energy) + lanes.odds(energy, energy)
        store(originals, at, low)
        store(originals, _HIGHS + at, high)
        store(originals, _ENERGIES + at, energy)
        restart = not originals[_ENERGIES + at] < math.inf


@step
def _first_pass(source: Floats, start: int, plan: _Plan, scratch: _Scratch) -> None:
    """Transpose the hops to one per lane, window them, and do the first radix-8 pass.

    Even and odd samples are the real and imaginary parts of a half-length FFT. A frame's second
    half is the next lane's first, so only first halves are transposed.
    """
    window, twiddles = borrow(plan.window), borrow(plan.twiddles)
    tiles, work, extremes = borrow(scratch.tiles), borrow(scratch.work), borrow(scratch.extremes)
    hop = len(window) // 2
    eighth, last = hop // 4, start + LANES * hop
    low, high = constant(math.inf), constant(-math.inf)
    for offset in range(0, eighth, LANES):
        for part in range(4):
            lanes.transpose(source, start + part * eighth + offset, hop, tiles, part * _TILE, LANES)
        for i in range(0, min(LANES, eighth), 2):
            n, at = offset + i, i * LANES
            for line in range(0, 4 * LANES, lanes.LINE):
                lanes.prefetch(source, last + hop + 2 * n * LANES + line)
            a, b = get(tiles, at), get(tiles, at + _TILE)
            c, d = get(tiles, at + 2 * _TILE), get(tiles, at + 3 * _TILE)
            low, high = _widen(_widen(_widen(_widen((low, high), a), b), c), d)
            x0, x4 = _halves(a, source, last, window, n, hop)
            x1, x5 = _halves(b, source, last, window, n + eighth, hop)
            x2, x6 = _halves(c, source, last, window, n + 2 * eighth, hop)
            x3, x7 = _halves(d, source, last, window, n + 3 * eighth, hop)
            y = dft8((x0, x1, x2, x3, x4, x5, x6, x7))
            put8_rotated(work, n // 2 * POINT, plan.block_stride, y, twiddles, n // 2)

    if len(scratch.lines):
        return
    store(extremes, 0, low)  # of the frames' first halves; the last hop follows
    store(extremes, _HIGHS, high)
    low, high = constant(math.inf), constant(-math.inf)
    for at in range(last, last + hop, POINT):
        low, high = _widen((low, high), get(source, at))
    least, most = low, high
    for _ in range(LANES - 1):  # rotate every lane past the first
        low, high = lanes.shift(low, low), lanes.shift(high, high)
        least, most = lanes.lesser(least, low), lanes.greater(most, high)
    store(extremes, LANES, least)
    store(extremes, _HIGHS + LANES, most)


@step
def _widen(span: Complex, z: Complex) -> Complex:
    low, high = lanes.lesser(z[0], z[1]), lanes.greater(z[0], z[1])
    return lanes.lesser(span[0], low), lanes.greater(span[1], high)


@step
def _halves(
    z: Complex, source: Floats, last: int, window: Floats, n: int, hop: int
) -> tuple[Complex, Complex]:
    """Samples n and n + 1 of each frame's first half and of its second half, windowed."""
    real = lanes.shift(z[0], broadcast(source, last + n))
    imaginary = lanes.shift(z[1], broadcast(source, last + n + 1))
    return (
        (z[0] * broadcast(window, n), z[1] * broadcast(window, n + 1)),
        (real * broadcast(window, hop + n), imaginary * broadcast(window, hop + n + 1)),
    )


@step
def _add_powers(work: Floats, pairs: Ints, turns: Floats, pair: int, bands: Floats) -> None:
    """Split Z[k] and Z[M − k] into the real signal's bins, 2X = E ± O, and add their power."""
    row = np.uint64(pair)  # unsigned, so that Numba does not test for a negative index
    a, b = get(work, pairs[row, 0]), get(work, pairs[row, 1])
    even = a[0] + b[0], a[1] - b[1]
    odd = rotate((a[0] - b[0], a[1] + b[1]), turns, 2 * pair)
    _add_power(bands, pairs[row, 2], even[0] + odd[0], even[1] + odd[1])
    _add_power(bands, pairs[row, 3], even[0] - odd[0], even[1] - odd[1])


@step
def _add_power(bands: Floats, at: int, real: Vector, imaginary: Vector) -> None:
    store(bands, at, load(bands, at) + real * real + imaginary * imaginary)


@step
def _decibels(bands: Floats, gains: Floats, remove_level: bool) -> Vector:
    """Turn the bands' powers into levels, and return the mean level."""
    total, one = constant(0.0), constant(1.0)
    for band in range(len(gains)):
        power = load(bands, band * LANES) * broadcast(gains, band) + constant(POWER_FLOOR)
        mantissa, exponent = lanes.frexp(power)
        # ln m = 2·artanh s, and |s| < 0.172 leaves the next term below float32's rounding.
        s = (mantissa - one) / (mantissa + one)
        q = s * s
        series = one + q * (constant(1 / 3) + q * (constant(1 / 5) + q * constant(1 / 7)))
        level = constant(20 / math.log(10)) * s * series + constant(10 * math.log10(2)) * exponent
        store(bands, band * LANES, level)
        total = total + level
    mean = total / constant(float(len(gains)))
    if remove_level:
        for at in range(0, len(gains) * LANES, LANES):
            store(bands, at, load(bands, at) - mean)
    return mean


@step
def _write_rows(bands: Floats, count: int, levels: Floats, first: int) -> None:
    # A short last tile spills into the next row, so it goes first and is then overwritten.
    for band in range((count - 1) // LANES * LANES, -1, -LANES):
        lanes.transpose(bands, band * LANES, LANES, levels, first * count + band, count)


@step
def _fault(source: Floats, start: int, hop: int, extremes: Floats, lane: int) -> int:
    if not extremes[_ENERGIES + lane] < math.inf:
        return status.DROPOUT
    low = min(extremes[lane], extremes[lane + 1])
    high = max(extremes[_HIGHS + lane], extremes[_HIGHS + lane + 1])
    return level_fault(source, start, 2 * hop, low, high)
