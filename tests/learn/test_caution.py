import numpy as np
import pytest

from lvqstream.learn.caution import HeldOutAnswers, thresholds_for_costs
from lvqstream.model.rules import Costs


@pytest.mark.parametrize(
    ("groups", "sure", "answers"), [(12, 3, False), (12, 5, True), (60, 4, False), (60, 6, True)]
)
def test_a_few_lucky_groups_among_many_earn_no_answers(groups, sure, answers):
    group = np.repeat(np.arange(groups), 10)
    truth = group % 2
    reliability = np.where(group < sure, 0.99, 0.5)
    held_out = HeldOutAnswers(reliability, truth, truth, np.ones(len(group)), group)
    thresholds = thresholds_for_costs(held_out, Costs.uniform(2))
    assert (thresholds <= 0.99).all() == answers
