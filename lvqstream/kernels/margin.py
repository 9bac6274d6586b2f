"""Margin training's two passes over the samples: their distances, and the gradient back from them.

Samples come in tiles of one class, a sample per lane. With z = Ω(c)·x, the gap to prototype p
is z − Σ table[p]·products, as in `nearest.py`.
"""

import math
from typing import NamedTuple

import numpy as np

from lvqstream.arrays import Floats, Ints
from lvqstream.kernels.jit import borrow, kernel, step
from lvqstream.kernels.lanes import (
    LANES,
    WIDTH_TAG,
    Vector,
    broadcast,
    constant,
    lesser,
    load,
    store,
)

ROWS = 4  # of Ω, summed side by side; it is padded to a multiple of this
Rows = tuple[Vector, Vector, Vector, Vector]
_RUN = 16  # tiles whose gradient by Ω is summed in registers, while they are still in cache


class Tiles(NamedTuple):
    """Each array is (tile, column, lane)."""

    features: Floats  # ψₘ·x_f
    products: Floats  # ψₘ·φ_b
    labels: Ints  # one per tile
    width_tag: np.integer = WIDTH_TAG


class Projection(NamedTuple):
    omega: Floats  # (row, column of `features`), or (row, m) if it is diagonal
    diagonal: bool
    table: Floats  # Ωₘ·W_b as (prototype, row, column of `products`)
    owners: Ints


class Distances(NamedTuple):
    projected: Floats  # z as (tile, row, lane)
    every: Floats  # by tile, prototype and lane; flat
    least: Floats  # each sample's d⁺, and then each sample's d⁻


@kernel
def arrange(table: Floats, rows: Ints, tiles: Floats) -> None:
    """Fill `tiles`, as (tile, column, lane), with these rows of `table`."""
    count, width, lanes = tiles.shape
    for tile in range(count):
        for lane in range(lanes):
            row = np.uint64(rows[tile * lanes + lane])
            for column in range(width):
                tiles[tile, column, lane] = table[row, column]


@kernel
def measure(tiles: Tiles, model: Projection, out: Distances) -> None:
    """Fill `out`."""
    features, products = borrow(tiles.features), borrow(tiles.products)
    omega, table = borrow(model.omega), borrow(model.table)
    z, every, least = borrow(out.projected), borrow(out.every), borrow(out.least)
    prototypes, rows, _ = table.shape
    for tile in range(len(tiles.labels)):
        if model.diagonal:
            _scale(features, omega, tile, z)
        elif tile % 2 == 0:
            _project(features, omega, tile, min(tile + 1, len(z) - 1), z)
        plus = minus = constant(math.inf)
        for p in range(prototypes):
            distance = constant(0.0)
            for r in range(0, rows, ROWS):
                a, b, c, d = _gaps(z, products, table, tile, p, r)
                distance = distance + ((a * a + b * b) + (c * c + d * d))
            store(every, (tile * prototypes + p) * LANES, distance)
            if model.owners[p] == tiles.labels[tile]:
                plus = lesser(plus, distance)
            else:
                minus = lesser(minus, distance)
        store(least, tile * LANES, plus)
        store(least, len(least) // 2 + tile * LANES, minus)


@kernel
def pull_back(
    tiles: Tiles,
    model: Projection,
    found: Distances,
    by_least: Floats,
    by_table: Floats,
    by_omega: Floats,
) -> None:
    """From a gradient by d⁺ and d⁻, add half of those by the table and by Ω, a sum in each lane.

    Only a sample's two nearest prototypes have any. `found` serves as scratch space.
    """
    features, products, table = borrow(tiles.features), borrow(tiles.products), borrow(model.table)
    z, every, least = borrow(found.projected), borrow(found.every), borrow(found.least)
    by_least, by_table, by_omega = borrow(by_least), borrow(by_table), borrow(by_omega)
    (prototypes, rows, terms), count = table.shape, len(tiles.labels)
    pulling = [0] * prototypes
    for tile in range(count):
        pulls = 0
        for p in range(prototypes):
            side, nearest = int(model.owners[p] != tiles.labels[tile]), False
            at, sample = (tile * prototypes + p) * LANES, side * count * LANES + tile * LANES
            for lane in range(LANES):
                own, other = np.uint64(at + lane), np.uint64(sample + lane)  # so not negative
                is_least = every[own] == least[other]
                every[own] = by_least[other] if is_least else 0
                nearest |= is_least
            pulling[pulls] = p
            pulls += nearest

        for r in range(0, rows, ROWS):
            by_z = _zeros()
            for index in range(pulls):
                p = pulling[index]
                weight = load(every, (tile * prototypes + p) * LANES)
                gaps = _gaps(z, products, table, tile, p, r)
                by_z, weight = _plus(by_z, gaps, weight), constant(0.0) - weight
                for term in range(terms):
                    factor = weight * load(products, (tile * terms + term) * LANES)
                    at, stride = ((p * rows + r) * terms + term) * LANES, terms * LANES
                    _put(by_table, at, stride, _plus(_get(by_table, at, stride), gaps, factor))
            _put(z, (tile * rows + r) * LANES, LANES, by_z)

        if model.diagonal:
            _scale_back(features, z, tile, by_omega)
        elif tile % _RUN == _RUN - 1 or tile == count - 1:
            _project_back(features, z, tile - tile % _RUN, tile + 1, by_omega)


@step
def _zeros() -> Rows:
    return constant(0.0), constant(0.0), constant(0.0), constant(0.0)


@step
def _get(array: Floats, at: int, stride: int) -> Rows:
    a, b = load(array, at), load(array, at + stride)
    return a, b, load(array, at + 2 * stride), load(array, at + 3 * stride)


@step
def _put(array: Floats, at: int, stride: int, rows: Rows) -> None:
    store(array, at, rows[0])
    store(array, at + stride, rows[1])
    store(array, at + 2 * stride, rows[2])
    store(array, at + 3 * stride, rows[3])


@step
def _plus(sums: Rows, rows: Rows, factor: Vector) -> Rows:
    (a, b, c, d), (e, f, g, h) = sums, rows
    return a + e * factor, b + f * factor, c + g * factor, d + h * factor


@step
def _gaps(z: Floats, products: Floats, table: Floats, tile: int, p: int, r: int) -> Rows:
    """Rows of Ω(c)·(x − w(c)), from row `r` on."""
    _, rows, terms = table.shape
    a, b, c, d = _get(z, (tile * rows + r) * LANES, LANES)
    for term in range(terms):
        product, at = load(products, (tile * terms + term) * LANES), (p * rows + r) * terms + term
        a = a - broadcast(table, at) * product
        b = b - broadcast(table, at + terms) * product
        c = c - broadcast(table, at + 2 * terms) * product
        d = d - broadcast(table, at + 3 * terms) * product
    return a, b, c, d


@step
def _project(features: Floats, omega: Floats, tile: int, other: int, z: Floats) -> None:
    """Two tiles at once, since it takes eight sums to keep a processor's multipliers busy."""
    rows, width = omega.shape
    for r in range(0, rows, ROWS):
        first = second = _zeros()
        for f in range(width):
            at = r * width + f
            column = (
                broadcast(omega, at),
                broadcast(omega, at + width),
                broadcast(omega, at + 2 * width),
                broadcast(omega, at + 3 * width),
            )
            first = _plus(first, column, load(features, (tile * width + f) * LANES))
            second = _plus(second, column, load(features, (other * width + f) * LANES))
        _put(z, (tile * rows + r) * LANES, LANES, first)
        _put(z, (other * rows + r) * LANES, LANES, second)


@step
def _project_back(features: Floats, by_z: Floats, start: int, stop: int, by_omega: Floats) -> None:
    """Two features at once, for the same reason."""
    rows, width, _ = by_omega.shape
    for r in range(0, rows, ROWS):
        for f in range(0, width, 2):
            g, stride = min(f + 1, width - 1), width * LANES
            first = _get(by_omega, (r * width + f) * LANES, stride)
            second = _get(by_omega, (r * width + g) * LANES, stride)
            for tile in range(start, stop):
                pulls = _get(by_z, (tile * rows + r) * LANES, LANES)
                first = _plus(first, pulls, load(features, (tile * width + f) * LANES))
                second = _plus(second, pulls, load(features, (tile * width + g) * LANES))
            _put(by_omega, (r * width + f) * LANES, stride, first)
            _put(by_omega, (r * width + g) * LANES, stride, second)


@step
def _scale(features: Floats, omega: Floats, tile: int, z: Floats) -> None:
    rows, terms = omega.shape
    bands = features.shape[1] // terms
    for r in range(rows):
        total = constant(0.0)
        for m in range(terms if r < bands else 0):
            x = load(features, ((tile * terms + m) * bands + r) * LANES)
            total = total + broadcast(omega, r * terms + m) * x
        store(z, (tile * rows + r) * LANES, total)


@step
def _scale_back(features: Floats, by_z: Floats, tile: int, by_omega: Floats) -> None:
    rows, terms, _ = by_omega.shape
    bands = features.shape[1] // terms
    for r in range(bands):
        for m in range(terms):
            x, at = load(features, ((tile * terms + m) * bands + r) * LANES), r * terms + m
            pull = load(by_z, (tile * rows + r) * LANES) * x
            store(by_omega, at * LANES, load(by_omega, at * LANES) + pull)
