import numpy as np
import pytest
from scipy.special import expit, logit
from scipy.stats import chi2

from lvqstream.model import Costs
from lvqstream.model.rules import NEVER
from lvqstream.status import ACCEPTED
from lvqstream.study.fit.verdicts import prior_windows, verdict_thresholds
from tests.study.made_up import windows

COSTS = Costs.uniform(2)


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
