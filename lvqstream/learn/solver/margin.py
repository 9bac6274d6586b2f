"""The margin loss Σ weight·f(μ), μ = (d⁺ − d⁻)/(d⁺ + d⁻) (Sato and Yamada), and its gradient."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from lvqstream.arrays import Floats, Ints
from lvqstream.learn.solver.samples import Samples

Activation = Literal["sigmoid", "softplus", "swish", "identity"]
# A block of samples stays in cache, and is small enough for BLAS to multiply without repacking it.
_MOST_ROWS, _FEWEST_ROWS, _MOST_GAPS = 1808, 64, 2**17
_FAR = 1e30


def _sigmoid(mu: Floats, slope: float) -> tuple[Floats, Floats]:
    value = 0.5 + 0.5 * np.tanh(slope / 2 * mu)
    return value, slope * value * (1 - value)


def _softplus(mu: Floats, slope: float) -> tuple[Floats, Floats]:
    return np.logaddexp(0, slope * mu) / slope, _sigmoid(mu, slope)[0]


def _swish(mu: Floats, slope: float) -> tuple[Floats, Floats]:
    gate, gate_slope = _sigmoid(mu, slope)
    return mu * gate, gate + mu * gate_slope


def _identity(mu: Floats, slope: float) -> tuple[Floats, Floats]:
    return mu, np.ones_like(mu)


# Each gives f(μ) and f′(μ).
ACTIVATIONS: dict[Activation, Callable[[Floats, float], tuple[Floats, Floats]]] = {
    "sigmoid": _sigmoid,
    "softplus": _softplus,
    "swish": _swish,
    "identity": _identity,
}


class _Block(NamedTuple):
    """Some samples, on the last axis of each array, where NumPy and BLAS vectorise."""

    features: Floats
    psi: Floats
    products: Floats  # ψₘ·φ_b
    labels: Ints
    weights: Floats


class Margin:
    """The loss as a function of the coefficients W and of Ω, in the precision of the features.

    Ω(c)·(x − w(c)) = Σₘ ψₘ·Ωₘx − Σₘ Σ_b ψₘφ_b·ΩₘW_b, so the samples meet only matrix products.
    """

    def __init__(
        self,
        samples: Samples,
        phi: Floats,
        psi: Floats,
        owners: Ints,
        rank: int,
        activation: Activation,
        slope: float,
    ) -> None:
        self._dtype = samples.features.dtype
        self._owners = owners[:, None]
        self._activation, self._slope = ACTIVATIONS[activation], float(slope)
        products = (psi[:, :, None] * phi[:, None]).reshape(len(phi), -1)
        size = max(_FEWEST_ROWS, min(_MOST_ROWS, _MOST_GAPS // (len(owners) * rank)))
        self._blocks = []
        for start in range(0, len(phi), size):
            rows = slice(start, start + size)
            x, terms, pairs, weights = (
                np.ascontiguousarray(values[rows].T, self._dtype)
                for values in (samples.features, psi, products, samples.weights)
            )
            self._blocks.append(_Block(x, terms, pairs, samples.labels[rows], weights))

    def __call__(self, coefficients: Floats, omega: Floats) -> tuple[float, Floats, Floats]:
        """The loss, and its gradients by `coefficients` and by `omega`."""
        metric, feature = ("mr", "r") if omega.ndim == 2 else ("mrf", "f")
        prototypes = f"pb{feature}"
        projected = np.einsum(f"{metric},{prototypes}->prmb", omega, coefficients)
        table = projected.reshape(*projected.shape[:2], -1).astype(self._dtype)
        narrow_omega = omega.astype(self._dtype)

        loss, by_table, by_omega = 0.0, np.zeros(table.shape), np.zeros(omega.shape)
        for block in self._blocks:
            gaps = np.dot(table.reshape(-1, table.shape[2]), block.products)
            gaps = gaps.reshape(*table.shape[:2], -1)
            gaps -= _project(narrow_omega, block)
            part, by_distance = self._by_distance(np.einsum("prn,prn->pn", gaps, gaps), block)
            loss += part
            gaps *= 2 * by_distance[:, None]
            by_table += gaps @ block.products.T
            by_omega -= _project_back(gaps.sum(axis=0), block, diagonal=omega.ndim == 2)

        by_projected = by_table.reshape(projected.shape)
        by_omega += np.einsum(f"prmb,{prototypes}->{metric}", by_projected, coefficients)
        return loss, np.einsum(f"prmb,{metric}->{prototypes}", by_projected, omega), by_omega

    def _by_distance(self, distances: Floats, block: _Block) -> tuple[float, Floats]:
        """The loss, and its gradient by each (prototype, sample) distance."""
        # Adding _FAR keeps the other prototypes out of each minimum.
        barred = (self._owners == block.labels) * self._dtype.type(_FAR)
        right, wrong = distances + (_FAR - barred), distances + barred
        plus, minus = right.min(axis=0), wrong.min(axis=0)
        total = plus + minus + 1e-12
        value, slope = self._activation((plus - minus) / total, self._slope)
        # ∂μ/∂d⁺ = 2d⁻/(d⁺ + d⁻)² and ∂μ/∂d⁻ = −2d⁺/(d⁺ + d⁻)²
        common = 2 * block.weights * slope / total / total
        gradient = (right == plus) * (common * minus) - (wrong == minus) * (common * plus)
        return float(block.weights @ value), gradient


def _project(omega: Floats, block: _Block) -> Floats:
    """Ω(c)·x"""
    if omega.ndim == 2:
        return np.dot(omega.T, block.psi) * block.features
    terms = omega @ block.features
    return terms[0] if len(omega) == 1 else np.einsum("mrn,mn->rn", terms, block.psi)


def _project_back(gradient: Floats, block: _Block, *, diagonal: bool) -> Floats:
    """A gradient by Ω(c)·x as one by each Ωₘ."""
    if diagonal:
        return block.psi @ (gradient * block.features).T
    return (block.psi[:, None] * gradient) @ block.features.T
