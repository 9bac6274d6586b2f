"""What every estimator promises, whatever its settings."""

import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from lvqstream.errors import LvqstreamError
from lvqstream.learn import GLVQ, GMLVQ, GRLVQ, LVQ1, RejectOption
from tests.learn.sets import blobs, drifting

ADAPTIVE = [
    GLVQ(context=[-1]),
    GRLVQ(context=[-1], metric_degree=1),
    GMLVQ(context=[-1], metric_degree=2, prototypes_per_class=2, shrinkage=0.5, random_state=0),
    GMLVQ(context=[-1], basis="network", hidden_layers=(4, 4), random_state=0),
]
VARIANTS = [LVQ1(random_state=0), GLVQ(), GRLVQ(), GMLVQ(), *ADAPTIVE]
every_variant = pytest.mark.parametrize("model", VARIANTS, ids=repr)


@parametrize_with_checks(
    [LVQ1(), GLVQ(), GRLVQ(), GMLVQ(), GMLVQ(prototypes_per_class=2), RejectOption(GMLVQ(), cv=2)]
)
def test_scikit_learns_checks_pass(estimator, check):
    check(estimator)


@pytest.mark.parametrize("model", ADAPTIVE, ids=repr)
def test_context_columns_work_in_pipelines_cross_validation_and_pickles(model):
    X, y = drifting()
    pipeline = make_pipeline(StandardScaler(), clone(model))
    assert np.mean(cross_val_predict(pipeline, X, y, cv=2) == y) > 0.97
    copy = pickle.loads(pickle.dumps(pipeline.fit(X, y)))
    assert np.array_equal(copy.decision_function(X), pipeline.decision_function(X))


def test_a_grid_search_finds_that_context_matters():
    X, y = drifting(slopes=(-0.3, 0, 0.3), gap=1)
    search = GridSearchCV(GLVQ(context=[-1]), {"degree": [0, 1]}, scoring="balanced_accuracy")
    assert search.fit(X, y).best_params_ == {"degree": 1}


def test_context_may_be_named_and_may_stand_between_the_features():
    X, y = drifting()
    frame = pd.DataFrame(X, columns=[*"abcde", "speed"])[["a", "b", "speed", "c", "d", "e"]]
    labels = np.array(["new", "half", "worn"])[y]
    named = GMLVQ(context=["speed"]).fit(frame, labels)
    assert np.array_equal(named.distances(frame), GMLVQ(context=[-1]).fit(X, labels).distances(X))
    assert named.score(frame, labels) > 0.97


def test_named_contexts_are_matched_by_name_in_any_order():
    X, y = drifting()
    frame = pd.DataFrame(X, columns=[*"abcd", "load", "speed"])
    model = GRLVQ(context=["speed", "load"], metric_degree=1).fit(frame, y)
    for result in (model.prototypes, model.relevances):
        assert np.array_equal(result(frame[:4]), result(X[:4, [5, 4]]))
        for named in ({"load": 2, "speed": 90}, pd.Series({"load": 2, "speed": 90})):
            assert np.array_equal(result(named), result([90, 2]))
    with pytest.raises(LvqstreamError, match=r"lacks a value for \['load'\]"):
        model.prototypes({"speed": 90, "lode": 2})


def test_a_failed_refit_leaves_no_model_that_reads_the_wrong_columns():
    X, y = drifting()
    model = GMLVQ(context=[-1]).fit(X, y)
    with pytest.raises(LvqstreamError, match="shrinkage"):
        model.set_params(context=[0], shrinkage=5).fit(X, y)
    with pytest.raises(NotFittedError):
        model.predict(X)


@every_variant
def test_distances_follow_the_formula_in_the_users_units(model):
    X, y = drifting()
    X = X * [1, 10, 0.1, 1, 1, 1] + 500
    model = clone(model).fit(X, y)
    book, context = model.codebook_, X[:, model.context_columns_]
    gaps = X[:, None, model.feature_columns_] - model.prototypes(context)
    omega = book.omega_at(context)
    projected = gaps * omega[:, None] if omega.ndim == 2 else gaps @ omega.mT
    each = np.square(projected).sum(axis=2)
    expected = np.array([each[:, model.prototype_labels_ == k].min(axis=1) for k in range(3)]).T
    np.testing.assert_allclose(model.distances(X), expected, rtol=2e-3, atol=2e-3)
    assert 1 < expected.min(axis=1).mean() < 100


@every_variant
def test_the_order_of_rows_changes_nothing(model):
    X, y = drifting(rows=150)
    forward, backward = clone(model).fit(X, y), clone(model).fit(X[::-1], y[::-1])
    assert np.array_equal(forward.distances(X), backward.distances(X))


def test_fits_in_threads_equal_fits_in_turn():
    def fit(seed):
        X, y = drifting(rows=3000, seed=seed)
        model = GMLVQ(context=[-1], prototypes_per_class=2, random_state=seed)
        return model.fit(X.astype(np.float32), y).distances(X)

    with ThreadPoolExecutor(3) as pool:
        assert np.array_equal(list(pool.map(fit, range(6))), list(map(fit, range(6))))


@every_variant
def test_constant_features_and_constant_context_do_no_harm(model):
    X, y = blobs()
    X = np.c_[X, np.full((len(X), 2), 7.0)]
    assert clone(model).fit(X, y).score(X, y) > 0.97


@every_variant
def test_nothing_but_constants_still_gives_an_answer(model):
    X, y = np.ones((12, 3)), np.arange(12) % 2
    assert clone(model).fit(X, y).score(X, y) == 0.5


@every_variant
def test_more_features_than_rows_work(model):
    X, y = blobs(rows=60, features=3000, gap=0)
    X += 3 * np.repeat(np.eye(3), 1000, axis=1)[y]
    assert clone(model).fit(X[:30], y[:30]).score(X[30:], y[30:]) > 0.9


@every_variant
def test_a_class_of_one_sample_is_learned(model):
    X, y = blobs()
    X[0, :-1], y[0] = -8, 3
    assert clone(model).fit(X, y).predict(X[:1]) == [3]


@pytest.mark.parametrize("family", [LVQ1, GLVQ, GRLVQ, GMLVQ])
def test_a_class_without_weight_is_absent(family):
    X, y = blobs()
    assert family().fit(X, y, sample_weight=y != 1).classes_.tolist() == [0, 2]


def test_balanced_weights_stop_a_large_class_outweighing_a_small_one():
    X, y = blobs(rows=4000, classes=2, gap=1.2)
    kept = (y == 0) | (np.arange(len(y)) < 200)
    plain, balanced = (
        np.mean(GMLVQ(class_weight=weight).fit(X[kept], y[kept]).predict(X[~kept]) == 1)
        for weight in (None, "balanced")
    )
    assert plain < 0.5 and balanced > 0.7  # the Bayes rule for equal priors recalls 0.80


@pytest.mark.parametrize("family", [LVQ1, GLVQ, GRLVQ, GMLVQ])
def test_two_prototypes_per_class_solve_xor(family):
    random = np.random.default_rng(0)
    corners = random.choice([-3, 3], (400, 2))
    X, y = random.normal(corners), corners.prod(axis=1) > 0
    assert family(prototypes_per_class=2, random_state=0).fit(X, y).score(X, y) > 0.98


@pytest.mark.parametrize("counts", [{"b": 3}, [1, 3, 1], pd.Series({"b": 3, "a": 1, "c": 1})])
def test_each_class_may_have_its_own_number_of_prototypes(counts):
    X, y = blobs()
    model = GLVQ(prototypes_per_class=counts).fit(X, np.array([*"abc"])[y])
    assert model.prototype_labels_.tolist() == [*"abbbc"]


def test_lvq1_stays_near_data_that_it_cannot_separate():
    X, y = blobs(rows=5000, features=2, classes=10, gap=0)
    assert np.abs(LVQ1(learning_rate=0.5, random_state=0).fit(X, y).prototypes()).max() < 10


@pytest.mark.parametrize("context", [None, [-1], [7]])
def test_predicting_float32_rows_does_not_copy_them(context):
    X, y = blobs(rows=200_000, features=33)
    X = X.astype(np.float32)
    model = GMLVQ(context=context).fit(X[:300], y[:300])
    model.predict(X[:10])
    tracemalloc.start()
    model.predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 2


@pytest.mark.parametrize("column", [0, 4, 5])
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_rows_that_are_not_finite_are_refused_even_in_an_ignored_column(column, value):
    X, y = drifting()
    X[:, 4] = 1
    model = GMLVQ(context=[-1], degree=0).fit(X, y)
    X[-1, column] = value
    with pytest.raises(ValueError, match=r"NaN|infinity"):
        model.predict(X)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"context": [9]}, "context column must be a whole number from -6 to 5"),
        ({"context": [5, -1]}, "twice"),
        ({"context": ["speed"]}, "no column names"),
        ({"context": [True, False]}, "not a mask"),
        ({"context": range(6)}, "all are context"),
        ({"basis": "spline"}, "basis must be one of"),
        ({"basis": "network"}, "needs context"),
        ({"basis": "network", "context": -1, "hidden_layers": ()}, "at least one width"),
        ({"degree": 1.5}, "degree must be a whole number"),
        ({"shrinkage": 2}, "shrinkage must be a number from 0 to 1"),
        ({"rank": 0}, "rank must be"),
        ({"activation": "tanh"}, "activation must be one of"),
        ({"prototypes_per_class": [1, 2]}, "1 or 3 counts"),
        ({"prototypes_per_class": {7: 2}}, "classes that y lacks"),
        ({"class_weight": "even"}, "class_weight must be"),
        ({"class_weight": np.ones(3)}, "class_weight must be"),
    ],
)
def test_a_bad_setting_is_named(settings, message):
    with pytest.raises(LvqstreamError, match=message):
        GMLVQ(**settings).fit(*drifting(rows=30))
