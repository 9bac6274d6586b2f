"""What the self-test must compute.

Plain float64 and not the kernels, whose last bits depend on the processor: the same model must
give the same header on every machine.
"""

from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.polynomial.legendre import legvander

from lvqstream.arrays import Floats
from lvqstream.model import Basis, FrontEnd, Model


class KnownAnswers(NamedTuple):
    speed: float
    distances: Floats  # unsquared, to each class
    reliability: float


def known_answers(model: Model) -> KnownAnswers:
    """For the two frames of noise that lvq_self_test.h makes."""
    book, rule = model.codebook, model.reject
    speed = float(np.float32(0.3 * book.basis.low[0] + 0.7 * book.basis.high[0]))
    prototypes = np.einsum("b,pbf->pf", _basis(book.basis, speed), book.coefficients)
    omega = np.tensordot(_basis(book.metric_basis, speed), book.omega, axes=1)
    gaps = _noise_levels(model.front_end)[:, None] - prototypes
    squares = np.sum((gaps * omega if omega.ndim == 1 else gaps @ omega.T) ** 2, axis=2)
    per_class = [squares[:, book.owners == k].min(axis=1).mean() for k in range(book.n_classes)]
    distances = np.sqrt(per_class)
    own, other = np.sort(distances)[:2]
    reference = rule.scale if rule.measure == "rho1" else other
    divisor = other if rule.measure == "rho3" else rule.scale
    reliability = np.clip((reference - own) / divisor, 0, 1) if divisor else 0.0
    return KnownAnswers(speed, distances.astype(np.float32), round(float(reliability), 6))


def _noise_levels(front_end: FrontEnd) -> Floats:
    frame, hop, edges = front_end.frame, front_end.hop, front_end.edges
    states = accumulate(range(3 * hop), lambda x, _: (x * 1664525 + 1013904223) % 2**32, initial=1)
    samples = ((np.array(list(states))[1:] >> 18) - 8192) / 32768
    hann = np.sin(np.pi * np.arange(frame) / frame) ** 2
    power = np.abs(np.fft.rfft(np.array([samples[:frame], samples[hop:]]) * hann)) ** 2
    sums = np.add.reduceat(power, edges, axis=1)[:, :-1]
    levels = 10 * np.log10(sums * front_end.gains)
    return levels if front_end.calibrated else levels - levels.mean(axis=1, keepdims=True)


def _basis(basis: Basis, speed: float) -> Floats:
    span = basis.high - basis.low
    values = 2 * (speed - basis.low) / span - 1 if span[0] else np.zeros(1)
    values = values.clip(-1, 1)
    if not basis.layers:
        return legvander(values, basis.degree)[0]
    for layer in basis.layers:
        values = values @ layer.weights + layer.biases
        values /= 1 + np.abs(values)
    return np.append(1.0, values)
