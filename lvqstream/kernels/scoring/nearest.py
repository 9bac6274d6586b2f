"""The squared distance d = ‖Ω(c)·(x − w(c))‖² to each class's nearest prototype.

With Ω(c) = Σₘ ψₘ(c)·Ωₘ and w(c) = Σ_b φ_b(c)·W_b, every Ωₘ·W_b is projected once. A sample then
costs one projection and a few multiply-adds per prototype.
"""

import math
from typing import NamedTuple

import numpy as np

from lvqstream.arrays import Floats, Ints
from lvqstream.kernels import lanes
from lvqstream.kernels.jit import as_input, borrow, kernel, step
from lvqstream.kernels.lanes import LANES, broadcast, constant, load, padded, store

_ROWS = 4  # rows of Ω summed side by side, so that no addition waits for the one before


class _Tables(NamedTuple):
    centre: Floats  # subtracted from features and prototypes alike
    omega: Floats  # flat
    diagonal: bool
    projected: Floats  # Ωₘ·W_b as (prototype, row, each m with each b)
    owners: Ints
    width_tag: np.integer = lanes.WIDTH_TAG


class Search:
    """Distances to fixed prototypes. It holds no state, so threads may share it.

    `coefficients` is (prototype, basis, feature). `omega` is (term, feature) for a diagonal metric
    and (term, row, feature) for a matrix.
    """

    def __init__(self, coefficients: Floats, owners: Ints, omega: Floats) -> None:
        # Far from the origin, Ωx − Ωw would cancel in float32.
        centre = coefficients[:, 0].mean(axis=0).astype(np.float32)
        centred = coefficients.copy()
        centred[:, 0] -= centre
        diagonal = omega.ndim == 2
        if diagonal:
            projected = np.einsum("mr,pbr->prmb", omega, centred)
        else:
            omega = _with_whole_rows(omega)
            projected = np.einsum("mrf,pbf->prmb", omega, centred)
        projected = projected.reshape(*projected.shape[:2], -1)
        self._tables = _Tables(
            centre=centre,
            omega=as_input(omega.reshape(-1), np.float32),
            diagonal=diagonal,
            projected=as_input(_with_whole_rows(projected), np.float32),
            owners=as_input(owners, np.int64),
        )
        self._classes = int(owners.max()) + 1
        _, rows, terms = self._tables.projected.shape
        self._scratch_size = (padded(len(centre)) + rows + terms + len(centre) + 3) * LANES

    def __call__(self, features: Floats, phi: Floats, psi: Floats) -> Floats:
        """One row per class, one column per column of `phi`, padding included."""
        tables = self._tables
        if features.dtype != np.float32:  # subtract before precision is lost
            features, tables = features - tables.centre, tables._replace(centre=0 * tables.centre)
        scratch = np.empty(self._scratch_size, np.float32)
        distances = np.empty((self._classes, phi.shape[1]), np.float32)
        _search(as_input(features, np.float32), phi, psi, tables, scratch, distances)
        return distances


def _with_whole_rows(stack: Floats) -> Floats:
    """Each matrix with rows of zeros added, up to a multiple of `_ROWS`."""
    count, rows, columns = stack.shape
    return np.concatenate([stack, np.zeros((count, -rows % _ROWS, columns))], axis=1)


@kernel
def _search(
    features: Floats, phi: Floats, psi: Floats, tables: _Tables, scratch: Floats, distances: Floats
) -> None:
    features, centre = borrow(features), borrow(tables.centre)
    omega, projected = borrow(tables.omega), borrow(tables.projected)
    count, width = features.shape
    prototypes, rows, terms = projected.shape
    columns = phi.shape[1]
    x = borrow(scratch)[-np.int64(scratch.ctypes.data) % 64 // 4 :]  # on a cache line
    z = x[(width + LANES - 1) // LANES * LANES * LANES :]
    products = z[rows * LANES :]
    tail = products[terms * LANES :]

    for first in range(0, count, LANES):
        _gather(features, first, centre, tail, x)
        for at in range(0, rows * LANES, LANES):
            store(z, at, constant(0.0))
        for m in range(len(psi)):
            weight = load(psi, m * columns + first)
            for b in range(len(phi)):
                store(products, (m * len(phi) + b) * LANES, weight * load(phi, b * columns + first))
            if tables.diagonal:
                for f in range(width):
                    scaled = broadcast(omega, m * width + f) * load(x, f * LANES)
                    _add(z, f * LANES, weight * scaled)
            else:
                _project(omega, m * rows * width, rows, width, x, weight, z)

        for k in range(len(distances)):
            store(distances, k * columns + first, constant(math.inf))
        for p in range(prototypes):
            at = tables.owners[p] * columns + first
            distance = _distance(z, projected, p, products)
            store(distances, at, lanes.lesser(load(distances, at), distance))


@step
def _gather(features: Floats, first: int, centre: Floats, tail: Floats, x: Floats) -> None:
    """Transpose the next rows to one row per lane, and subtract the centre."""
    count, width = features.shape
    if (count - first - LANES) * width >= -width % LANES:
        for f in range(0, width, LANES):
            lanes.transpose(features, first * width + f, width, x, f * LANES, LANES)
    else:  # whole tiles would be read past the array's end
        for lane in range(LANES):
            row, copy = features[min(first + lane, count - 1)], tail[lane * width :]
            for f in range(width):
                copy[f] = row[f]
        for f in range(0, width, LANES):
            lanes.transpose(tail, f, width, x, f * LANES, LANES)
    for f in range(width):
        lanes.prefetch(features, (first + 2 * LANES) * width + f * LANES)
        store(x, f * LANES, load(x, f * LANES) - broadcast(centre, f))


@step
def _add(array: Floats, at: int, vector: lanes.Vector) -> None:
    store(array, at, load(array, at) + vector)


@step
def _project(
    omega: Floats, start: int, rows: int, width: int, x: Floats, weight: lanes.Vector, z: Floats
) -> None:
    """z += ψₘ·Ωₘ·x"""
    for r in range(0, rows, _ROWS):
        a = b = c = d = constant(0.0)
        for f in range(width):
            value, at = load(x, f * LANES), start + r * width + f
            a = a + broadcast(omega, at) * value
            b = b + broadcast(omega, at + width) * value
            c = c + broadcast(omega, at + 2 * width) * value
            d = d + broadcast(omega, at + 3 * width) * value
        _add(z, r * LANES, weight * a)
        _add(z, (r + 1) * LANES, weight * b)
        _add(z, (r + 2) * LANES, weight * c)
        _add(z, (r + 3) * LANES, weight * d)


@step
def _distance(z: Floats, projected: Floats, prototype: int, products: Floats) -> lanes.Vector:
    _, rows, terms = projected.shape
    total = constant(0.0)
    for r in range(0, rows, _ROWS):
        a, b = load(z, r * LANES), load(z, (r + 1) * LANES)
        c, d = load(z, (r + 2) * LANES), load(z, (r + 3) * LANES)
        for term in range(terms):
            weight, at = load(products, term * LANES), (prototype * rows + r) * terms + term
            a = a - broadcast(projected, at) * weight
            b = b - broadcast(projected, at + terms) * weight
            c = c - broadcast(projected, at + 2 * terms) * weight
            d = d - broadcast(projected, at + 3 * terms) * weight
        total = total + ((a * a + b * b) + (c * c + d * d))
    return total
