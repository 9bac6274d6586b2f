"""Both training phases of the GLVQ family, from samples to a codebook."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from lvqstream.arrays import Floats, Ints
from lvqstream.learn.solver.clusters import split_classes
from lvqstream.learn.solver.margin import Activation, Margin
from lvqstream.learn.solver.metrics import Metric, Scatter
from lvqstream.learn.solver.objective import Objective
from lvqstream.learn.solver.samples import Samples
from lvqstream.learn.solver.trend import Trend, fit_trend, orthonormaliser
from lvqstream.model import Basis, Codebook

_PROBES = 32
_SCALE_ROWS = 1024
_TYPICAL_DISTANCE = 8.0  # from a sample to its own prototype
_CLOSEST = 1e-6  # of the prototypes' spread: samples that lie on their prototypes set no scale


@dataclass(frozen=True)
class SolverSettings:
    """The settings of one fit, as the estimators document them."""

    basis: Basis
    metric: Callable[[Scatter], Metric]
    metric_degree: int
    prototypes: Ints
    shrinkage: float
    margin_weight: float
    auxiliary_weight: float
    regularization: float
    activation: Activation
    slope: float
    max_iter: int


def train(
    samples: Samples, recipe: SolverSettings, random: np.random.Generator
) -> tuple[Codebook, int]:
    """The codebook, and the number of L-BFGS iterations that the second phase took."""
    features, weights = samples.features, samples.weights
    basis = recipe.basis
    phi, to_basis = _orthonormal(basis, samples)
    psi, to_metric_basis = _orthonormal(Basis(basis.low, basis.high, recipe.metric_degree), samples)

    members = samples.classes()
    owners: Ints = np.arange(len(members))
    trend = fit_trend(features, phi, weights, members, recipe.shrinkage)
    if recipe.prototypes.max() > 1:
        points = trend.residuals / _scatter(trend, samples).spread
        members, owners = split_classes(points, weights, members, recipe.prototypes, random)
        trend = fit_trend(features, phi, weights, members, recipe.shrinkage)

    scatter = _scatter(trend, samples)
    metric = recipe.metric(scatter)
    objective = Objective(
        Margin(samples, phi, psi, owners, len(metric.start), recipe.activation, recipe.slope),
        trend,
        metric,
        psi[_spread_rows(len(psi), _PROBES if recipe.metric_degree else 1)],
        recipe.margin_weight,
        recipe.auxiliary_weight,
        recipe.regularization,
    )
    vector, iterations = objective.start, 0
    if recipe.max_iter and recipe.margin_weight:
        options = {"maxiter": recipe.max_iter, "maxls": 8, "ftol": 1e-6}
        result = minimize(objective, vector, jac=True, method="L-BFGS-B", options=options)
        vector, iterations = result.x, result.nit

    coefficients, omega = objective.decode(vector)
    omega = _standardised(omega, psi, scatter)
    omega = np.tensordot(to_metric_basis.T, omega, axes=1)
    codebook = samples.codebook(
        basis, to_basis.T @ coefficients, owners, omega, recipe.metric_degree
    )
    return codebook, iterations


def _orthonormal(basis: Basis, samples: Samples) -> tuple[Floats, Floats]:
    """The basis at the samples, made orthonormal over them, and the matrix that did it."""
    values = basis(samples.context).astype(float)
    if basis.layers:  # a unit that swings from −1 to 1
        nominal = np.ones(basis.size - 1)
    else:  # over an even spread, the Legendre polynomial of degree n has variance 1/(2n + 1)
        nominal = np.tile(1 / (2 * np.arange(1, basis.degree + 1) + 1), len(basis.low))
    matrix = orthonormaliser(values, samples.weights, nominal)
    return values @ matrix.T, matrix


def _scatter(trend: Trend, samples: Samples) -> Scatter:
    apart = trend.coefficients - np.tensordot(trend.shares, trend.coefficients, axes=1)
    between = (np.sqrt(trend.shares)[:, None, None] * apart).reshape(-1, len(samples.span))
    return Scatter(
        trend.residuals, samples.weights, between, samples.span, samples.labels.max() + 1
    )


def _standardised(omega: Floats, psi: Floats, scatter: Scatter) -> Floats:
    """Ω at a known scale and, if a matrix, turned to put the most discriminating row first.

    Neither changes any decision.
    """
    rows = _spread_rows(len(psi), _SCALE_ROWS)
    residuals = scatter.residuals[rows]
    if omega.ndim == 2:
        projected, apart = psi[rows] @ omega * residuals, scatter.between * omega[0]
    else:
        apart = scatter.between @ omega[0].T
        omega = np.linalg.eigh(apart.T @ apart)[1][:, ::-1].T @ omega
        projected = np.einsum("nm,mnr->nr", psi[rows], residuals @ omega.mT)
    own = np.average(np.square(projected).sum(axis=1), weights=scatter.weights[rows])
    typical = max(own, _CLOSEST * np.square(apart).sum())
    return omega * np.sqrt(_TYPICAL_DISTANCE / typical) if typical > 0 else omega


def _spread_rows(count: int, most: int) -> Ints:
    return np.linspace(0, count - 1, min(count, most)).astype(int)
