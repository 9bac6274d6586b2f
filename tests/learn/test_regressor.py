import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import RidgeCV
from sklearn.utils.estimator_checks import parametrize_with_checks

from lvqstream import LVQRegressor, LvqstreamError
from lvqstream.learn.intervals import fit_errors
from lvqstream.model import Quantity

DEPTH = Quantity("depth", "mm", 0.0, 10.0)


def true_prototypes(t, speed):
    return np.c_[np.sin(4 * speed) + t * speed, t**2 + 3 * speed**2, t - np.cos(5 * speed)]


def worn(count, seed):
    rng = np.random.default_rng(seed)
    t, speed = rng.uniform(1, 3, count), rng.uniform(-1, 1, count)
    return np.c_[true_prototypes(t, speed) + rng.normal(0, 0.05, (count, 3)), speed], t


@parametrize_with_checks([LVQRegressor(), LVQRegressor(value_degree=1)])
def test_scikit_learns_checks_pass(estimator, check):
    check(estimator)


def test_it_finds_the_prototypes_and_beats_a_linear_model_when_context_bends_them():
    (x, t), (x_new, t_new) = worn(2000, 0), worn(500, 1)
    model = LVQRegressor(context=[-1], degree=9).fit(x, t)
    expected = true_prototypes(np.array([1.5, 2.5]), np.full(2, 0.3))
    np.testing.assert_allclose(model.prototypes([1.5, 2.5], 0.3), expected, atol=0.02)
    errors = [np.abs(m.predict(x_new) - t_new).mean() for m in (model, RidgeCV().fit(x, t))]
    assert errors[0] < 0.015 < 0.05 < errors[1]


def test_context_is_taken_by_name_and_predictions_stay_in_the_trained_range():
    x, t = worn(500, 0)
    table = pd.DataFrame(x[:, [0, 3, 1, 2]], columns=["a", "speed", "b", "c"])
    model = LVQRegressor(context=["speed"], degree=9).fit(table, t)
    far = np.insert(true_prototypes(np.array([0.0, 4.0]), np.zeros(2)), 1, 0, axis=1)
    assert model.predict(pd.DataFrame(far, columns=table.columns)).tolist() == [t.min(), t.max()]
    assert model.prototypes([2], {"speed": [0.1, 0.2]}).shape == (2, 1, 3)


def test_a_constant_target_is_predicted_and_bad_parameters_are_named():
    x, t = worn(50, 0)
    np.testing.assert_allclose(LVQRegressor().fit(x, np.full(50, 7)).predict(x), 7)
    with pytest.raises(LvqstreamError, match="value_degree"):
        LVQRegressor(value_degree=3).fit(x, t)


def covered(quantity, estimates, values):
    readings, _ = quantity.read(estimates)
    return (readings.low <= values) & (values <= readings.high)


def test_the_interval_follows_the_value_where_the_error_does():
    rng = np.random.default_rng(0)
    values = rng.uniform(0, 10, 8000)
    estimates = values + rng.normal(0, 0.1 + 0.03 * values)
    errors = fit_errors(DEPTH, estimates[:4000], values[:4000], np.arange(4000))
    hit = covered(DEPTH.replace(window=errors), estimates[4000:], values[4000:])
    assert errors.high_width > 3 * errors.low_width
    for rows in (values[4000:] < 3, values[4000:] > 7):
        assert 0.87 < hit[rows].mean() < 0.93


@pytest.mark.parametrize("groups", [5, 12])
def test_intervals_from_few_groups_still_cover_new_ones(groups):
    rng, shares = np.random.default_rng(0), []
    for _ in range(200):
        values = rng.uniform(0, 10, groups + 50)
        estimates = values + rng.normal(0, 0.5, len(values))
        known = (np.repeat(each[:groups], 10) for each in (estimates, values, np.arange(groups)))
        quantity = DEPTH.replace(window=fit_errors(DEPTH, *known))
        shares.append(covered(quantity, estimates[groups:], values[groups:]).mean())
    assert 0.87 < np.mean(shares) < 0.98


def test_many_good_tyres_do_not_flatter_the_few_worn_ones():
    rng = np.random.default_rng(0)
    values = np.concatenate([rng.uniform(7, 8, 1900), rng.uniform(1, 3, 100)])
    errors = fit_errors(DEPTH, values + rng.normal(0, 0.8, 2000), values, np.arange(2000))
    assert errors.offset + errors.slope * 2 < 2.4
