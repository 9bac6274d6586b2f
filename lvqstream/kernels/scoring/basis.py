"""The functions of context that prototypes and metrics are sums of. One column per sample."""

import numpy as np

from lvqstream.arrays import Floats
from lvqstream.kernels.jit import as_input, kernel
from lvqstream.kernels.lanes import padded


def legendre(context: Floats, low: Floats, high: Floats, degree: int) -> Floats:
    """A row of ones, then for each factor the Legendre polynomials of degree 1 to `degree`.

    Each factor is clamped to `low`…`high` and mapped to −1…1. NaN and constant factors map to 0.
    Columns are padded with zeros to a whole number of vectors.
    """
    values = np.zeros((1 + len(low) * degree, padded(len(context))), np.float32)
    _legendre(as_input(context, np.float64), low, high, degree, values)
    return values


def dense(inputs: Floats, weights: Floats, biases: Floats) -> Floats:
    """A row of ones, then softsign(weightsᵀ·inputs + biases). `inputs` also starts with ones."""
    values = np.empty((1 + len(biases), inputs.shape[1]), np.float32)
    _dense(inputs, weights, biases, values)
    return values


@kernel
def _legendre(context: Floats, low: Floats, high: Floats, degree: int, values: Floats) -> None:
    count = len(context)
    for i in range(count):
        values[0, i] = 1
    for factor in range(len(low) if degree else 0):
        middle, half = (high[factor] + low[factor]) / 2, (high[factor] - low[factor]) / 2
        scale = 1 / half if half > 0 else 0.0
        t = values[1 + factor * degree]
        for i in range(count):
            scaled = (context[i, factor] - middle) * scale
            t[i] = min(max(scaled, -1.0), 1.0) if scaled == scaled else 0.0
        before, last = values[0], t
        for n in range(2, degree + 1):  # n·Pₙ = (2n − 1)·t·Pₙ₋₁ − (n − 1)·Pₙ₋₂
            a, b = np.float32((2 * n - 1) / n), np.float32((n - 1) / n)
            this = values[factor * degree + n]
            for i in range(count):
                this[i] = a * t[i] * last[i] - b * before[i]
            before, last = last, this


@kernel
def _dense(inputs: Floats, weights: Floats, biases: Floats, values: Floats) -> None:
    count = inputs.shape[1]
    for i in range(count):
        values[0, i] = 1
    for unit in range(len(biases)):
        total = values[1 + unit]
        for i in range(count):
            total[i] = biases[unit]
        for source in range(len(weights)):
            weight, given = weights[source, unit], inputs[1 + source]
            for i in range(count):
                total[i] += weight * given[i]
        for i in range(count):
            total[i] /= np.float32(1) + abs(total[i])
