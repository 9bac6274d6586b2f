import itertools
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lvqstream.errors import LvqstreamError
from lvqstream.learn.thresholds import (
    accuracy_reject_curve,
    fit_reject_rule,
    improvement,
    performance,
    performance_curve,
)
from lvqstream.model import Costs
from lvqstream.model.rules import REJECT_ALL, RHO_MEASURES

COSTS = Costs.uniform(2)
RELIABILITY = np.array([0.1, 0.2, 0.2, 0.6, 0.9])
TRUTH, NEAREST = np.array([0, 0, 1, 1, 1]), np.array([1, 1, 1, 1, 1])


def naive_performance(truth, nearest, accepted, costs, weights):
    gains = [
        -costs.reject if not yes else 1 if true == answer else -costs.errors[true, answer]
        for true, answer, yes in zip(truth, nearest, accepted, strict=True)
    ]
    return np.average(gains, weights=weights)


def naive_reliabilities(distances):
    own, other = np.sqrt(np.sort(distances, axis=1)[:, :2]).T
    return [1 - own / own.max(), (other - own) / ((other - own).max() or 1), 1 - own / other]


@given(st.integers(0, 10**6), st.booleans())
def test_the_rule_equals_a_brute_force_search(seed, uniform):
    random = np.random.default_rng(seed)
    distances = random.integers(1, 7, (12, 3)).astype(float)  # small whole numbers, so many tie
    nearest, weights = distances.argmin(axis=1), random.integers(1, 4, 12)
    truth = np.where(random.random(12) < 0.7, nearest, random.integers(3, size=12))
    table = random.integers(1, 20, (1, 1) if uniform else (3, 3)) * (1 - np.eye(3))
    costs = Costs(float(random.integers(4)), table)

    best = -np.inf
    for rho in naive_reliabilities(distances):
        if uniform:
            candidates = [[threshold] * 3 for threshold in [*rho, 2]]
        else:
            candidates = itertools.product(*({*rho[nearest == k], 2} for k in range(3)))
        for thresholds in candidates:
            accepted = rho >= np.array(thresholds)[nearest]
            best = max(best, naive_performance(truth, nearest, accepted, costs, weights))

    rule = fit_reject_rule(distances, truth, costs, weights=weights, measures=RHO_MEASURES)
    accepted = rule.rank(distances)[1] >= rule.thresholds[nearest]
    assert naive_performance(truth, nearest, accepted, costs, weights) == pytest.approx(best)
    assert not uniform or len(set(rule.thresholds)) == 1


def test_the_threshold_lies_midway_between_neighbours():
    distances = np.array([[0.9, 1], [0.6, 1], [0.1, 1]]) ** 2  # ρ3 is 0.1, 0.4 and 0.9
    rule = fit_reject_rule(distances, [1, 0, 0], COSTS, measures=["rho3"])
    np.testing.assert_allclose(rule.thresholds, 0.25)


@pytest.mark.parametrize("measure", RHO_MEASURES)
@pytest.mark.parametrize(("truth", "threshold"), [([0, 1], 0), ([1, 0], REJECT_ALL)])
def test_rejecting_nothing_and_everything_are_candidates(measure, truth, threshold):
    rule = fit_reject_rule([[1, 4], [9, 0]], truth, COSTS, measures=[measure])
    assert rule.thresholds.tolist() == [threshold] * 2


def test_a_class_that_never_wins_gets_the_pooled_threshold():
    distances = np.array([[0.9, 1, 2], [0.5, 1, 2], [1, 0.7, 2], [1, 0.1, 2]]) ** 2
    costs = Costs(1.0, np.array([[0, 9, 9], [8, 0, 9], [9, 9, 0]]))
    rule = fit_reject_rule(distances, [1, 0, 0, 1], costs, measures=["rho3"])
    np.testing.assert_allclose(rule.thresholds, [0.3, 0.6, 0.4])


def test_neighbouring_floats_are_still_told_apart():
    reliability = np.array([0.5, np.nextafter(0.5, 1)])
    thresholds, _ = performance_curve(reliability, np.array([0, 1]), np.array([1, 1]), COSTS)
    assert (reliability >= thresholds[1]).tolist() == [False, True]


def test_p_and_i_follow_the_papers_definitions():
    accepted = RELIABILITY > 0.5
    assert performance(TRUTH, NEAREST, accepted, COSTS) == pytest.approx((2 - 3 * 3) / 5)
    plain, ideal = (3 - 2 * 15) / 5, (3 - 2 * 3) / 5
    expected = (-7 / 5 - plain) / (ideal - plain)
    assert improvement(TRUTH, NEAREST, accepted, COSTS) == pytest.approx(expected)
    assert np.isnan(improvement(TRUTH, TRUTH, accepted, COSTS))


def test_the_curves_step_once_per_distinct_reliability():
    thresholds, scores = performance_curve(RELIABILITY, TRUTH, NEAREST, COSTS)
    np.testing.assert_allclose(thresholds, [0, 0.15, 0.4, 0.75, REJECT_ALL])
    np.testing.assert_allclose(5 * scores, [-27, -15, -7, -11, -15])
    rejected, accuracy = accuracy_reject_curve(RELIABILITY, TRUTH == NEAREST, [1, 1, 2, 4, 0])
    np.testing.assert_allclose(rejected, [0, 1 / 8, 4 / 8])
    np.testing.assert_allclose(accuracy, [6 / 8, 6 / 7, 1])


@pytest.mark.parametrize(
    ("distances", "truth", "weights", "message"),
    [
        ([[1, np.nan]], [0], None, "finite"),
        ([[1, 2, 3]], [0], None, "a column per class"),
        (np.empty((0, 2)), [], None, "no samples"),
        ([[1, 2]], [0], [0], "not all zero"),
        ([[1, 2]], [-1], None, "class indices"),
    ],
)
def test_unusable_input_is_refused(distances, truth, weights, message):
    with pytest.raises(LvqstreamError, match=message):
        fit_reject_rule(distances, truth, COSTS, weights=weights)


def test_thresholds_load_without_scikit_learn():
    code = "import sys, lvqstream.learn.thresholds; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
