"""Margin training's two passes over the samples: their distances, and the gradient back from them.

Samples come in tiles of 16 of one class, a sample per lane. With z = Ω(c)·x, the gap to prototype p
is z − Σ table[p]·products, as in `nearest.py`.
"""

import math
from typing import NamedTuple

from lvqstream.arrays import Floats, Ints
from lvqstream.kernels.jit import borrow, kernel, step
from lvqstream.kernels.lanes import LANES, broadcast, constant, lesser, load, store

ROWS = 4  # of Ω, summed side by side; it is padded to a multiple of this
_RUN = 8  # tiles whose gradient by Ω is summed in registers, while they are still in cache


class Tiles(NamedTuple):
    """Each array is (tile, column, lane)."""

    features: Floats  # ψₘ·x_f
    products: Floats  # ψₘ·φ_b
    labels: Ints  # one per tile


class Projection(NamedTuple):
    omega: Floats  # (row, column of `features`), or (row, m) if it is diagonal
    diagonal: bool
    table: Floats  # Ωₘ·W_b as (prototype, row, column of `products`)
    owners: Ints


class Distances(NamedTuple):
    projected: Floats  # z as (tile, row, lane)
    every: Floats  # (tile, prototype, lane)
    least: Floats  # d⁺ and d⁻ as (2, sample)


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
        else:
            _project(features, omega, tile, z)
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
        store(least, least.shape[1] + tile * LANES, minus)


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
            for lane in range(LANES):
                is_least = every[tile, p, lane] == least[side, tile * LANES + lane]
                every[tile, p, lane] = is_least * by_least[side, tile * LANES + lane]
                nearest |= is_least
            pulling[pulls] = p
            pulls += nearest

        for r in range(0, rows, ROWS):
            by_a = by_b = by_c = by_d = constant(0.0)
            for index in range(pulls):
                p = pulling[index]
                weight = load(every, (tile * prototypes + p) * LANES)
                a, b, c, d = _gaps(z, products, table, tile, p, r)
                a, b, c, d = a * weight, b * weight, c * weight, d * weight
                by_a, by_b, by_c, by_d = by_a + a, by_b + b, by_c + c, by_d + d
                for term in range(terms):
                    product = load(products, (tile * terms + term) * LANES)
                    at = (p * rows + r) * terms + term
                    for gap in (a, b, c, d):
                        store(by_table, at * LANES, load(by_table, at * LANES) - gap * product)
                        at += terms
            _put(z, (tile * rows + r) * LANES, (by_a, by_b, by_c, by_d))

        if model.diagonal:
            _scale_back(features, z, tile, by_omega)
        elif tile % _RUN == _RUN - 1 or tile == count - 1:
            _project_back(features, z, tile - tile % _RUN, tile + 1, by_omega)


@step
def _put(array: Floats, at: int, vectors: tuple[Floats, ...]) -> None:
    for vector in vectors:
        store(array, at, vector)
        at += LANES


@step
def _gaps(
    z: Floats, products: Floats, table: Floats, tile: int, p: int, r: int
) -> tuple[Floats, Floats, Floats, Floats]:
    """Four rows of Ω(c)·(x − w(c))."""
    _, rows, terms = table.shape
    at = (tile * rows + r) * LANES
    a, b = load(z, at), load(z, at + LANES)
    c, d = load(z, at + 2 * LANES), load(z, at + 3 * LANES)
    for term in range(terms):
        product, at = load(products, (tile * terms + term) * LANES), (p * rows + r) * terms + term
        a = a - broadcast(table, at) * product
        b = b - broadcast(table, at + terms) * product
        c = c - broadcast(table, at + 2 * terms) * product
        d = d - broadcast(table, at + 3 * terms) * product
    return a, b, c, d


@step
def _project(features: Floats, omega: Floats, tile: int, z: Floats) -> None:
    rows, width = omega.shape
    for r in range(0, rows, ROWS):
        a = b = c = d = constant(0.0)
        for f in range(width):
            x, at = load(features, (tile * width + f) * LANES), r * width + f
            a = a + broadcast(omega, at) * x
            b = b + broadcast(omega, at + width) * x
            c = c + broadcast(omega, at + 2 * width) * x
            d = d + broadcast(omega, at + 3 * width) * x
        _put(z, (tile * rows + r) * LANES, (a, b, c, d))


@step
def _project_back(features: Floats, by_z: Floats, first: int, stop: int, by_omega: Floats) -> None:
    rows, width, _ = by_omega.shape
    for r in range(0, rows, ROWS):
        for f in range(width):
            a = b = c = d = constant(0.0)
            for tile in range(first, stop):
                x, at = load(features, (tile * width + f) * LANES), (tile * rows + r) * LANES
                a = a + load(by_z, at) * x
                b = b + load(by_z, at + LANES) * x
                c = c + load(by_z, at + 2 * LANES) * x
                d = d + load(by_z, at + 3 * LANES) * x
            at = (r * width + f) * LANES
            for total in (a, b, c, d):
                store(by_omega, at, load(by_omega, at) + total)
                at += width * LANES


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
