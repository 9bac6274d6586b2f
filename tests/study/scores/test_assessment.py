from dataclasses import astuple, replace
from pathlib import Path

import numpy as np
import pytest

from lvqstream.model import Costs
from lvqstream.sources.manifest import Recording
from lvqstream.status import ACCEPTED, AMBIGUOUS, OUT_OF_RANGE, UNFAMILIAR
from lvqstream.stream import Decisions, Verdict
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
    joined = Decisions.join(drives)
    return Outcomes(recordings, truths, verdicts, verdicts, joined, index, COSTS, summaries=[])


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


def given(label, probability):
    return Verdict(label, "accepted", label, 1.0, 9.0, None, probability)


def undecided(reason, nearest=None, probability=None):
    return Verdict(None, "undecided", nearest, 0.0, 0.0, reason, probability)


def of_verdicts(drives, verdicts):
    recordings = outcomes(drives).recordings
    return Outcomes.of(recordings, [0] * len(drives), drives, verdicts, COSTS)


def test_coverage_counts_the_drives_that_were_out_of_range_too():
    drives = [windows([0], [ACCEPTED])] + [windows([0], [OUT_OF_RANGE])] * 3
    found = assess(of_verdicts(drives, [given("a", 0.9)] + [undecided("speed_out_of_range")] * 3))
    assert (found.drives.count, found.drives.coverage, found.drives.accuracy) == (4, 0.25, 1)
    assert found.drive_confusion[0] == [1, 0, 3]
    assert found.undecided == {"speed_out_of_range": 3}
    assert found.by_column["label"][0].drives.count == 4


def test_the_reliability_diagram_matches_a_count_by_hand():
    drive = windows([0, 0, 0, 1, 1, 1], [ACCEPTED] * 4 + [AMBIGUOUS, UNFAMILIAR])
    drive = replace(drive, reliability=np.array([1.0, 0.98, 0.96, 0.98, 0.55, 0.99]))
    verdicts = [given("a", 0.91), given("b", 0.93), undecided("ambiguous", "a", 0.65)]
    made = of_verdicts([drive] * 4, [*verdicts, undecided("unfamiliar", "a", 0.99)])
    found = assess(made, "probability")
    by_hand = [(0.5, 0.6, 4, 0.55, 0), (0.95, 1, 16, 0.98, 0.75)]
    np.testing.assert_allclose([astuple(each) for each in found.window_reliability], by_hand)
    by_hand = [(0.6, 0.7, 1, 0.65, 1), (0.9, 0.95, 2, 0.92, 0.5)]
    np.testing.assert_allclose([astuple(each) for each in found.drive_reliability], by_hand)
    assert assess(made, "rho3").window_reliability == []


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("1.5|1.9|8.2|3", {"1–2": 2, "3–4": 1, "8–9": 1}),
        ("1,5|1,9||8,2|3,0|3,25|n/a", {"1–2": 2, "3–4": 2, "8–9": 1, "": 1, "n/a": 1}),
        ("0.3 mm|0.35 mm|1.0 mm", {"0.3–0.4 mm": 2, "1–1.1 mm": 1}),
        ("-7.5|0|22.5", {"-10 to -5": 1, "0 to 5": 1, "20 to 25": 1}),
        ("|".join(map(str, range(40))), {f"{low}–{low + 5}": 5 for low in range(0, 40, 5)}),
        ("2|1|2|30", {"2": 2, "1": 1, "30": 1}),
        ("1.5.2024|2.5.2024", {"1.5.2024": 1, "2.5.2024": 1}),
        ("1.6 TDI|2.0 GTI|van", {"1.6 TDI": 1, "2.0 GTI": 1, "van": 1}),
    ],
)
def test_a_column_of_numbers_is_scored_in_ranges_and_any_other_by_value(cells, expected):
    cells = cells.split("|")
    made = outcomes([windows([0], [ACCEPTED])] * len(cells))
    rows = [replace(row, extra={"x": x}) for row, x in zip(made.recordings, cells, strict=True)]
    slices = assess(replace(made, recordings=rows)).by_column["x"]
    assert [(part.value, part.drives.count) for part in slices] == list(expected.items())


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
