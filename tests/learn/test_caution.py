import numpy as np
import pytest

from lvqstream.learn.caution import HeldOutAnswers, thresholds_for_costs
from lvqstream.model.rules import Costs


@pytest.mark.parametrize(
    ("groups", "sure_percent", "answers"),
    [(12, 10, False), (12, 30, True), (60, 3, False), (60, 10, True)],
)
def test_rare_answers_from_few_groups_cannot_make_up_for_one_odd_group(
    groups, sure_percent, answers
):
    group = np.repeat(np.arange(groups), 100)
    truth = group % 2
    reliability = np.where(np.arange(len(group)) % 100 < sure_percent, 0.99, 0.5)
    held_out = HeldOutAnswers(reliability, truth, truth, np.ones(len(group)), group)
    thresholds = thresholds_for_costs(held_out, Costs.uniform(2))
    assert (thresholds <= 0.99).all() == answers
