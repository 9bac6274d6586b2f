from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from lvqstream.model import Costs
from lvqstream.sources.manifest import Recording
from lvqstream.status import ACCEPTED, AMBIGUOUS, OUT_OF_RANGE
from lvqstream.stream import Decisions
from lvqstream.study.scores.assessment import assess
from lvqstream.study.scores.outcomes import Outcomes
from tests.study.made_up import windows

COSTS = Costs.uniform(2)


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


@pytest.mark.parametrize(
    ("low", "high", "first", "last"),
    [
        (23, 131, "20–40", "120–140"),
        (900, 1490, "900–1000", "1400–1500"),
        (0.11, 0.47, "0.1–0.15", "0.45–0.5"),
    ],
)
def test_many_speeds_are_scored_in_round_ranges(low, high, first, last):
    drive = replace(windows([0] * 99, [ACCEPTED] * 99), speed=np.linspace(low, high, 99))
    by_speed = assess(outcomes([drive])).by_speed
    assert (by_speed[0].value, by_speed[-1].value) == (first, last)
    assert sum(part.windows.count for part in by_speed) == 99


def test_a_score_that_some_resamples_leave_undefined_still_gets_an_interval():
    answered = [windows([0], [ACCEPTED]), windows([1], [ACCEPTED])]
    scores = assess(outcomes(answered + [windows([0], [AMBIGUOUS])] * 6)).windows
    assert scores.intervals["accuracy_accepted"] == (0, 1)
