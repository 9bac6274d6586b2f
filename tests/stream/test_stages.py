"""Decide and accumulate, each on its own, over windows that no stream made."""

import numpy as np
import pytest

from lvqstream.model import Gate, RejectRule, VerdictRule
from lvqstream.status import ACCEPTED, AMBIGUOUS, CLIPPED, SILENT, UNFAMILIAR, USABLE
from lvqstream.stream import AccumulateStage, DecideStage
from tests.factories import scored


def test_decide_asks_for_familiarity_then_reliability_and_keeps_faults():
    distances = np.array([[1, 4], [4, 1], [1, 4], [1, 4], [np.nan, np.nan]])
    faults = np.array([USABLE, USABLE, USABLE, CLIPPED, SILENT], np.uint8)
    scores = scored(np.c_[[3, 3, 3.1, 0, np.nan]], distances=distances, faults=faults)
    stage = DecideStage(Gate(window_limit=3.0), RejectRule("rho3", 1.0, [0.5, 0.8]), bands=1)
    decided = stage.push(scores)
    assert decided.statuses.tolist() == [ACCEPTED, AMBIGUOUS, UNFAMILIAR, CLIPPED, SILENT]
    assert decided.nearest.tolist() == [0, 1, 0, 0, -1]
    np.testing.assert_array_equal(decided.reliability, [0.5, 0.5, 0.5, 0.5, np.nan])
    assert faults[1] == USABLE


@pytest.mark.parametrize("cut", [0, 2, 4])
def test_accumulate_counts_familiar_windows_dilutes_with_unfamiliar_and_skips_faults(cut):
    stage = AccumulateStage(VerdictRule([2.0, 2.0], prior_windows=1.0, memory_windows=1e30), None)
    distances = np.array([[1.0, 4.0], [1.0, 7.0], [9.0, 0.0], [9.0, 0.0]])
    statuses = np.array([ACCEPTED, AMBIGUOUS, CLIPPED, UNFAMILIAR], np.uint8)
    first = stage.push(distances[:cut], statuses[:cut], np.ones(cut)).verdicts
    second = stage.push(distances[cut:], statuses[cut:], np.ones(4 - cut)).verdicts
    assert [*first.margins, *second.margins] == [3 / 2, 9 / 3, 9 / 3, 9 / 4]
    assert [*first.given, *second.given] == [-1, 0, 0, 0]
    assert stage.verdict(("a", "b"), window_s=2.0)[:6] == ("a", "accepted", "a", 9 / 4, 6.0, None)
