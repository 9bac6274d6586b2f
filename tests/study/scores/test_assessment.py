from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit, logit
from scipy.stats import chi2

from lvqstream.model import Costs
from lvqstream.model.rules import NEVER
from lvqstream.sources.manifest import Recording
from lvqstream.status import ACCEPTED, AMBIGUOUS, OUT_OF_RANGE
from lvqstream.stream import Decisions
from lvqstream.study.fit.calibration import residual_limit
from lvqstream.study.fit.verdicts import prior_windows, verdict_thresholds
from lvqstream.study.scores.assessment import assess
from lvqstream.study.scores.outcomes import Outcomes

COSTS = Costs.uniform(2)


def windows(nearest, statuses, distances=None):
    zeros, nearest = np.zeros(len(nearest)), np.array(nearest)
    distances = np.zeros((len(zeros), 2)) if distances is None else distances
    columns = np.array(statuses), nearest, zeros, distances, zeros, nearest, zeros
    return Decisions(("a", "b"), zeros, zeros + 50, *columns)


def outcomes(drives):
    """Each drive is of class "a" and in a group of its own. Its first window gives the verdict."""
    recordings = [Recording(Path(f"{i}"), "", "a", 50.0, f"g{i}") for i in range(len(drives))]
    verdicts = np.array([drive.nearest_index[0] for drive in drives])
    index = np.repeat(range(len(drives)), [len(drive) for drive in drives])
    truths = np.zeros(len(drives), int)
    return Outcomes(recordings, truths, verdicts, verdicts, Decisions.join(drives), index, COSTS)


def test_scores_match_a_count_by_hand():
    nearest = [0] * 6 + [1] + [0] + [1, 1] + [1]
    statuses = [ACCEPTED] * 7 + [AMBIGUOUS] * 3 + [OUT_OF_RANGE]
    found = assess(outcomes([windows(nearest, statuses)]))
    scores = found.windows
    assert (scores.count, scores.accuracy, scores.coverage) == (10, 0.7, 0.7)
    assert scores.accuracy_accepted == pytest.approx(6 / 7)
    assert scores.p == pytest.approx((6 - 15 - 3 * 3) / 10)
    assert scores.p_without_reject == pytest.approx((7 - 3 * 15) / 10)
    assert scores.improvement == pytest.approx((-1.8 + 3.8) / ((7 - 3 * 3) / 10 + 3.8))
    assert found.window_confusion == [[6, 1, 3], [0, 0, 0]]
    assert found.statuses["speed_out_of_range"] == 1
    assert scores.intervals == {}


def test_intervals_follow_the_number_of_groups_and_not_of_windows():
    def interval(groups, length):
        drives = [windows([i % 2] * length, [ACCEPTED] * length) for i in range(groups)]
        return assess(outcomes(drives)).windows.intervals["accuracy"]

    assert interval(100, 1) == interval(100, 50) == pytest.approx((0.4, 0.6), abs=0.011)
    assert interval(10, 500) == pytest.approx((0.2, 0.8))


def test_no_wrong_verdict_among_few_is_not_a_promise_of_none():
    found = outcomes([windows([0], [ACCEPTED])] * 10)
    assert assess(found).wrong_verdicts_at_most == pytest.approx(1 - 0.05 ** (1 / 10))
    one_group = [replace(recording, group="g") for recording in found.recordings]
    assert assess(replace(found, recordings=one_group)).wrong_verdicts_at_most == pytest.approx(
        0.95
    )


def test_the_verdict_is_given_from_where_answering_pays():
    rng = np.random.default_rng(0)
    margins = rng.exponential(1, 100_000)
    right = rng.random(len(margins)) < expit(2 * margins)
    costs = Costs(3.0, [[0, 7], [39, 0]])  # answering "a" needs p ≥ 0.9, and "b" p ≥ 0.5
    thresholds = verdict_thresholds(margins, right, np.ones(len(margins)), costs)
    np.testing.assert_allclose(thresholds, [np.log(9) / 2, 0], rtol=0.03)


def test_fewer_groups_ask_for_a_wider_margin():
    def threshold(groups, right=True):
        return verdict_thresholds(np.ones(groups), np.full(groups, right), np.ones(groups), COSTS)[
            0
        ]

    assert threshold(4) == threshold(30, right=False) == NEVER
    for groups in (5, 10, 100):  # all right: the limit is where groups·log p falls by χ²/2
        least = logit(np.exp(-chi2.ppf(0.8, 1) / 2 / groups))
        assert threshold(groups) == pytest.approx(logit(0.75) / least, rel=1e-3)


def test_the_prior_is_the_ratio_of_spread_within_drives_to_spread_between_them():
    rng = np.random.default_rng(0)
    distances = rng.normal(0, 1, (2000, 1, 2)) + rng.normal(0, 3, (2000, 40, 2))
    drives = [windows([0] * 40, [ACCEPTED] * 40, each) for each in distances]
    assert prior_windows(drives, np.zeros(2000, int), 600) == pytest.approx(9, rel=0.1)


def test_an_odd_drive_does_not_widen_the_gate_but_a_broad_class_does():
    residual, weights = np.tile(np.linspace(1, 2, 100), 20), np.ones(2000)
    truth = np.repeat(np.arange(20), 100)
    assert residual_limit(residual, truth, weights) == pytest.approx(1.99, abs=0.01)
    residual[:100] += 5
    assert residual_limit(residual, truth, weights) > 6
    assert residual_limit(residual, np.zeros(2000, int), weights) < 2.5
