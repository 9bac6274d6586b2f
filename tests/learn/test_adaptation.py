"""Prototypes and metrics that follow context, and the results that users read."""

import numpy as np
import pytest
from scipy.stats import entropy
from sklearn.datasets import load_breast_cancer
from sklearn.preprocessing import scale

from lvqstream.learn import GLVQ, GMLVQ, GRLVQ
from lvqstream.simulate.papers import fading_sensors
from tests.learn.sets import blobs, drifting

SPEEDS = np.linspace(25, 115, 10)


def true_means(slopes, gap=4.0):
    return gap * np.eye(3, 5) + np.multiply.outer(SPEEDS - 70, slopes)[..., None]


def test_the_first_phase_is_least_squares_per_class():
    X, y = drifting(slopes=(-0.1, 0, 0.3))
    prototypes = GLVQ(context=[-1], degree=3, margin_weight=0).fit(X, y).prototypes(SPEEDS)
    for k in range(3):
        fitted = np.vander(SPEEDS, 4) @ np.polyfit(X[y == k, -1], X[y == k, :-1], 3)
        np.testing.assert_allclose(prototypes[:, k], fitted, atol=1e-3)


@pytest.mark.parametrize("family", [GLVQ, GRLVQ, GMLVQ])
@pytest.mark.parametrize("basis", ["polynomial", "network"])
def test_prototypes_stay_near_the_class_means_although_classes_overlap(family, basis):
    slopes = (0.1, 0.11, 0.12)
    X, y = drifting(rows=3000, slopes=slopes, gap=1.5)
    model = family(context=[-1], basis=basis, random_state=0).fit(X, y)
    assert np.std(model.prototypes(SPEEDS) - true_means(slopes, gap=1.5)) < 0.25  # noise is 1


def test_a_heavier_auxiliary_loss_holds_prototypes_closer():
    X, y = blobs(rows=900, gap=1.5)
    means = [X[y == k].mean(axis=0) for k in range(3)]
    drifts = [
        np.std(GLVQ(auxiliary_weight=w).fit(X, y).prototypes() - means) for w in (0.1, 1, 100)
    ]
    assert drifts[0] > 2 * drifts[1] > 20 * drifts[2]


@pytest.mark.parametrize("basis", ["polynomial", "network"])
def test_full_shrinkage_leaves_one_trend_after_both_phases(basis):
    X, y = drifting(slopes=(0.1, 0.2, 0.3))
    model = GMLVQ(context=[-1], basis=basis, shrinkage=1, random_state=0).fit(X, y)
    changes = np.diff(model.prototypes(SPEEDS), axis=0)
    np.testing.assert_allclose(changes, changes[:, [0, 0, 0]], atol=1e-6)
    assert model.n_iter_ > 0 and changes.mean() == pytest.approx(0.2 * 10, rel=0.1)


def test_half_shrinkage_halves_each_classs_own_slope():
    X, y = drifting(rows=6000, slopes=(0.1, 0.2, 0.3))
    ends = GMLVQ(context=[-1], degree=1, shrinkage=0.5).fit(X, y).prototypes([30, 110])
    np.testing.assert_allclose((ends[1] - ends[0]).mean(axis=1) / 80, [0.15, 0.2, 0.25], atol=0.01)


@pytest.mark.parametrize("heard", [[60.0], [60.0, 62.0], [50.0, 90.0], np.linspace(100, 104, 200)])
@pytest.mark.parametrize("basis", ["polynomial", "network"])
def test_a_class_heard_at_few_contexts_follows_the_shared_trend(heard, basis):
    X, y = drifting(rows=1200)
    speeds = np.resize(heard, 400)
    quirk = 0.3 * np.sign(speeds - speeds.mean())  # between recordings, and no effect of speed
    X[y == 2, :-1] += (0.2 * (speeds - X[y == 2, -1]) + quirk)[:, None]
    X[y == 2, -1] = speeds
    model = GMLVQ(context=[-1], basis=basis, degree=3, random_state=0).fit(X, y)
    rise = 0.2 * np.ptp(SPEEDS)
    assert np.abs(model.prototypes(SPEEDS) - true_means((0.2,) * 3)).max() < rise / 10


def test_two_contexts_give_a_straight_line_whatever_the_degree():
    X, y = blobs(rows=600)
    speed = np.repeat([600.0, 1200.0], 300)
    model = GMLVQ(context=[-1], degree=3).fit(np.c_[X + speed[:, None] / 100, speed], y)
    bend = np.diff(model.prototypes(np.linspace(600, 1200, 7)), 2, axis=0)
    assert np.abs(bend).max() < 1e-3


def test_degree_0_ignores_the_context_column():
    X, y = drifting()
    ignoring, static = GMLVQ(context=[-1], degree=0).fit(X, y), GMLVQ().fit(X[:, :-1], y)
    np.testing.assert_allclose(ignoring.distances(X), static.distances(X[:, :-1]), rtol=0.01)


@pytest.mark.parametrize("basis", ["polynomial", "network"])
def test_prototypes_follow_several_factors(basis):
    X, y = blobs(rows=1200)
    a, b = np.random.default_rng(5).uniform(-1, 1, (2, 1200))
    X[:, 0] += 15 * a
    X[:, 1] += 15 * b**2
    X = np.c_[a, X, b]
    model = GLVQ(context=[0, -1], basis=basis, random_state=0).fit(X[:900], y[:900])
    assert model.score(X[900:], y[900:]) > 0.97
    np.testing.assert_allclose(model.prototypes([0.4, 0.6])[2], [6, 5.4, 4, 0, 0], atol=0.8)


@pytest.mark.parametrize("family", [GRLVQ, GMLVQ])
@pytest.mark.parametrize("degree", [0, 2])
def test_an_adaptive_metric_uses_whichever_sensor_is_quiet(family, degree):
    fixed, adaptive = (
        family(context=[-1], degree=degree, metric_degree=m).fit(*fading_sensors(0)) for m in (0, 1)
    )
    unseen = fading_sensors(1)
    assert 1 - adaptive.score(*unseen) < 0.6 * (1 - fixed.score(*unseen))
    first_sensor = adaptive.relevances([0.05, 0.95])[:, :4].sum(axis=1)
    assert first_sensor[0] > 0.9 and first_sensor[1] < 0.1


def test_the_regulariser_stops_relevances_collapsing():
    X, y = load_breast_cancer(return_X_y=True)
    free, held = (
        GRLVQ(activation="identity", max_iter=200, **settings).fit(scale(X), y).relevances()
        for settings in ({"regularization": 0}, {})
    )
    assert np.exp(entropy(free)) < 3 and np.exp(entropy(held)) > 2 * np.exp(entropy(free))


def test_the_regulariser_stops_a_matrix_collapsing():
    X, y = blobs(rows=3000, classes=2, gap=2)
    free, held = (
        np.linalg.eigvalsh(GMLVQ(max_iter=200, **settings).fit(X, y).relevance_matrix())[-1]
        for settings in ({"regularization": 0}, {})
    )
    assert free > 0.99 and held < 0.8


@pytest.mark.parametrize("family", [GRLVQ, GMLVQ])
def test_a_learned_metric_does_not_depend_on_the_features_units(family):
    X, y = blobs(gap=2)
    units = np.array([1e-6, 1, 1e6, 3, 1])
    plain, scaled = family().fit(X, y), family().fit(X * units + 1e3, y)
    np.testing.assert_allclose(scaled.distances(X * units + 1e3), plain.distances(X), rtol=0.02)
    expected = plain.relevances() / units**2
    np.testing.assert_allclose(scaled.relevances(), expected / expected.sum(), rtol=0.02)


@pytest.mark.parametrize(("rank", "rows"), [(None, 8), (2, 2), ("full", 12), (99, 12)])
def test_the_relevance_matrix_has_trace_1_and_the_rank_asked_for(rank, rows):
    model = GMLVQ(rank=rank).fit(*blobs(features=12))
    matrix = model.relevance_matrix()
    assert np.trace(matrix) == pytest.approx(1) and np.linalg.matrix_rank(matrix) == rows
    np.testing.assert_allclose(matrix.diagonal(), model.relevances())


@pytest.mark.parametrize(("classes", "rank"), [(2, 8), (4, 9), (6, 15), (9, 20)])
def test_the_default_rank_grows_with_the_classes_up_to_the_features(classes, rank):
    X = np.random.default_rng(0).normal(size=(300, 20))
    assert GMLVQ(max_iter=0).fit(X, np.arange(300) % classes).transform(X).shape[1] == rank


def test_levels_that_sum_to_zero_leave_the_overall_level_without_relevance():
    X, y = blobs(rows=3000, features=16, gap=2)
    X = (X - X.mean(axis=1, keepdims=True)).astype(np.float32)
    model = GMLVQ().fit(X, y)
    assert model.score(X, y) > 0.85 and model.relevance_matrix().sum() / 16 < 0.01


def test_transform_keeps_distances_and_puts_the_separating_axis_first():
    X, y = drifting()
    model = GMLVQ(context=[-1], metric_degree=1).fit(X, y)
    X[:, -1] = 70
    prototypes = model.transform(np.c_[model.prototypes(70), np.full(3, 70)])
    distances = np.square(model.transform(X)[:, None] - prototypes).sum(axis=2)
    np.testing.assert_allclose(distances, model.distances(X), rtol=1e-3)
    assert prototypes.var(axis=0)[:2].sum() > 0.95 * prototypes.var(axis=0).sum()
