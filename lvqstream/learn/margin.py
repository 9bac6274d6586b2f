"""The margin loss Σ weight·f(μ), μ = (d⁺ − d⁻)/(d⁺ + d⁻) (Sato and Yamada), and its gradient."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from lvqstream.arrays import Floats, Ints

Activation = Literal["sigmoid", "softplus", "swish", "identity"]
_BLOCK = 2**17  # numbers in the largest temporary, which then stays in cache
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


class Margin:
    """The loss as a function of the coefficients W and of Ω, in the precision of `features`.

    Ω(c)·(x − w(c)) = Σₘ ψₘ·Ωₘx − Σₘ Σ_b ψₘφ_b·ΩₘW_b, so the samples meet only matrix products.
    Arrays have the samples on their last axis, where NumPy vectorises.
    """

    def __init__(
        self,
        features: Floats,
        phi: Floats,
        psi: Floats,
        labels: Ints,
        weights: Floats,
        owners: Ints,
        activation: Activation,
        slope: float,
    ) -> None:
        dtype = features.dtype
        self._features = features
        self._psi = np.ascontiguousarray(psi.T, dtype)
        self._products = (self._psi[:, None] * phi.T).reshape(-1, len(phi)).astype(dtype)
        self._weights = weights.astype(dtype)
        self._labels, self._owners = labels, owners[:, None]
        self._activation, self._slope = ACTIVATIONS[activation], float(slope)

    def __call__(self, coefficients: Floats, omega: Floats) -> tuple[float, Floats, Floats]:
        """The loss, and its gradients by `coefficients` and by `omega`."""
        diagonal, dtype = omega.ndim == 2, self._features.dtype
        prototypes, (terms, rows) = len(coefficients), omega.shape[:2]
        if diagonal:
            projected = np.einsum("mr,pbr->prmb", omega, coefficients)
        else:
            projected = np.einsum("mrf,pbf->prmb", omega, coefficients)
        table = projected.reshape(prototypes * rows, -1).astype(dtype)
        flat_omega = omega.reshape(terms * rows, -1).astype(dtype)

        loss, by_table, by_flat_omega = 0.0, np.zeros(table.shape), np.zeros(flat_omega.shape)
        step = max(64, _BLOCK // (max(prototypes, terms) * rows))
        for start in range(0, len(self._features), step):
            block = slice(start, start + step)
            x, psi, products = self._features[block], self._psi[:, block], self._products[:, block]
            if diagonal:
                z = np.dot(flat_omega.reshape(terms, rows).T, psi) * x.T
            else:
                z = flat_omega @ x.T
                z = z if terms == 1 else np.einsum("mrn,mn->rn", z.reshape(terms, rows, -1), psi)
            gaps = np.dot(table, products).reshape(prototypes, rows, -1)
            gaps -= z
            part, by_distance = self._by_distance(np.einsum("prn,prn->pn", gaps, gaps), block)
            loss += part
            gaps *= 2 * by_distance[:, None]
            by_table += gaps.reshape(len(table), -1) @ products.T
            pull = gaps.sum(axis=0)
            if diagonal:
                by_flat_omega -= (psi @ (pull * x.T).T).reshape(-1, 1)
            else:
                by_flat_omega -= (psi[:, None] * pull).reshape(terms * rows, -1) @ x

        by_projected, by_omega = (
            by_table.reshape(projected.shape),
            by_flat_omega.reshape(omega.shape),
        )
        if diagonal:
            by_omega += np.einsum("prmb,pbr->mr", by_projected, coefficients)
            return loss, np.einsum("prmb,mr->pbr", by_projected, omega), by_omega
        by_omega += np.einsum("prmb,pbf->mrf", by_projected, coefficients)
        return loss, np.einsum("prmb,mrf->pbf", by_projected, omega), by_omega

    def _by_distance(self, distances: Floats, block: slice) -> tuple[float, Floats]:
        """The loss, and its gradient by each (prototype, sample) distance."""
        own = self._owners == self._labels[block]
        far = distances.dtype.type(_FAR)
        right, wrong = distances + far * ~own, distances + far * own
        plus, minus = right.min(axis=0), wrong.min(axis=0)
        total = plus + minus + 1e-12
        value, slope = self._activation((plus - minus) / total, self._slope)
        # ∂μ/∂d⁺ = 2d⁻/(d⁺ + d⁻)² and ∂μ/∂d⁻ = −2d⁺/(d⁺ + d⁻)²
        common = 2 * self._weights[block] * slope / total / total
        gradient = (right == plus) * (common * minus) - (wrong == minus) * (common * plus)
        return float(np.sum(self._weights[block] * value, dtype=float)), gradient
