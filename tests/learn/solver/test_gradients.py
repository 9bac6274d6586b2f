from dataclasses import replace

import numpy as np
import pytest

from lvqstream.learn.solver.margin import ACTIVATIONS, Margin
from lvqstream.learn.solver.metrics import Diagonal, Euclidean, Matrix, Scatter
from lvqstream.learn.solver.network import Misfit
from lvqstream.learn.solver.objective import Objective
from lvqstream.learn.solver.samples import Samples
from lvqstream.learn.solver.trend import fit_trend

OWNERS = np.array([0, 0, 1, 2])
METRICS = {
    "euclidean": Euclidean,
    "diagonal": Diagonal,
    "matrix": lambda s: Matrix(s, len(s.span) - 2),
}


def problem(rows=48, features=4, terms=3, metric_terms=2):
    """Samples in float64, which finite differences need, with φ, ψ and each prototype's rows."""
    random = np.random.default_rng(0)
    prototype = np.arange(rows) % len(OWNERS)
    X = random.normal(size=(rows, features)) + random.normal(size=(4, features))[prototype]
    weights, span = random.dirichlet(np.full(rows, 5)), random.uniform(1, 2, features)
    samples = Samples(X, np.empty((rows, 0)), OWNERS[prototype], weights, 0 * span, span)
    phi, psi = (
        np.c_[np.ones(rows), random.normal(size=(rows, n - 1))] for n in (terms, metric_terms)
    )
    return samples, phi, psi, [np.flatnonzero(prototype == p) for p in range(4)]


def papers_margin(samples, phi, psi, activation, slope):
    """The loss alone, in float64 and straight from its definition."""

    def margin(coefficients, omega):
        matrices = omega[:, None] * np.eye(omega.shape[1]) if omega.ndim == 2 else omega
        gaps = samples.features[:, None] - np.einsum("nb,pbf->npf", phi, coefficients)
        distances = np.square(np.einsum("nm,mrf,npf->npr", psi, matrices, gaps)).sum(axis=2)
        own = samples.labels[:, None] == OWNERS
        plus, minus = (np.where(mask, distances, np.inf).min(axis=1) for mask in (own, ~own))
        values = activation((plus - minus) / (plus + minus), slope)
        return samples.weights @ values, 0 * coefficients, 0 * omega

    return margin


def objective(metric, activation="sigmoid", shrinkage=0.4, **sizes):
    """The objective, and its twin whose loss is precise enough for finite differences."""
    samples, phi, psi, members = problem(**sizes)
    trend = fit_trend(samples.features, phi, samples.weights, members, shrinkage)
    scatter = Scatter(trend.residuals, samples.weights, trend.coefficients[:, 0], samples.span, 3)
    metric = METRICS[metric](scatter)
    margin = Margin(samples, phi, psi, OWNERS, len(metric.start), activation, 3.0)
    loss = Objective(margin, trend, metric, psi[:5], 1.3, 0.7, 0.1)
    precise = papers_margin(samples, phi, psi, lambda *mu: ACTIVATIONS[activation](*mu)[0], 3.0)
    return loss, replace(loss, margin=precise)


def assert_gradient(function, precise, vector, free=slice(None)):
    steps = 1e-6 * np.eye(len(vector))[free]
    numeric = [(precise(vector + step)[0] - precise(vector - step)[0]) / 2e-6 for step in steps]
    np.testing.assert_allclose(function(vector)[1][free], numeric, rtol=1e-4, atol=1e-7)


def nudged(vector):
    return vector + np.random.default_rng(1).normal(0, 0.1, len(vector))


@pytest.mark.parametrize("metric_terms", [1, 3])
@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("metric", ["diagonal", "matrix"])
def test_the_gradient_agrees_with_finite_differences(metric, activation, metric_terms):
    loss, precise = objective(metric, activation, metric_terms=metric_terms)
    assert_gradient(loss, precise, nudged(loss.start))


def test_the_gradient_agrees_with_more_features_than_rows():
    loss, precise = objective("matrix", rows=8, features=20, terms=1)
    assert_gradient(loss, precise, nudged(loss.start))


@pytest.mark.parametrize("metric", ["diagonal", "matrix"])
def test_the_gradient_agrees_over_many_tiles_and_rows_of_the_metric(metric):
    loss, precise = objective(metric, rows=301, features=7)
    assert_gradient(loss, precise, nudged(loss.start))


def test_the_euclidean_gradient_moves_only_prototypes():
    loss, precise = objective("euclidean", metric_terms=1)
    assert_gradient(loss, precise, nudged(loss.start), free=slice(-4))
    assert not loss(nudged(loss.start))[1][-4:].any()


def test_the_networks_gradient_agrees_with_finite_differences():
    samples, phi, _, _ = problem()
    misfit = Misfit(phi[:, 1:], samples.features, samples.labels, samples.weights, (4, 3, 5))
    assert_gradient(misfit, misfit, misfit.start(np.random.default_rng(0)))


def test_the_margin_is_the_papers_sum_over_many_tiles():
    samples, phi, psi, _ = problem(rows=4000)
    random = np.random.default_rng(2)
    coefficients, omega = random.normal(size=(4, 3, 4)), random.normal(size=(2, 3, 4))
    paper = papers_margin(samples, phi, psi, lambda mu, slope: 1 / (1 + np.exp(-slope * mu)), 5)
    expected = paper(coefficients, omega)[0]
    margin = Margin(samples, phi, psi, OWNERS, 3, "sigmoid", 5.0)
    assert margin(coefficients, omega)[0] == pytest.approx(expected)


def test_a_step_adds_its_squared_length_to_the_auxiliary_loss():
    samples, phi, _, members = problem(rows=400)
    trend = fit_trend(samples.features, phi, samples.weights, members, shrinkage=0)
    step = np.random.default_rng(3).normal(size=trend.coefficients.shape)

    def error(coefficients):
        return sum(
            samples.weights[rows] @ np.square(samples.features[rows] - phi[rows] @ own).sum(axis=1)
            for rows, own in zip(members, coefficients, strict=True)
        )

    rise = error(trend.coefficients + trend.own @ step) - error(trend.coefficients)
    assert rise == pytest.approx(np.square(step).sum(), rel=1e-5)
