"""No window or drive may be scored by thresholds that were fitted on it.

An odd recording is put among plain ones. Thresholds that had seen it would treat it
differently from thresholds fitted on the others alone.
"""

from pathlib import Path

import numpy as np
import pytest

from lvqstream.model import Costs, FrontEnd
from lvqstream.sources.manifest import Recording
from lvqstream.stream import Decisions
from lvqstream.study.corpus.corpus import Corpus
from lvqstream.study.corpus.features import RecordingFeatures
from lvqstream.study.corpus.folds import Span
from lvqstream.study.fit.calibration import calibrate, residual_limit

LABELS, WINDOWS = ("a", "b"), 20


def windows(nearest, next_distance, residual_db=1.0):
    """Equal windows, at a distance of 1 from the nearest class."""
    distances = np.full((WINDOWS, 2), float(next_distance))
    distances[:, nearest] = 1
    zeros = np.zeros(WINDOWS)
    return Decisions(
        labels=LABELS,
        time_s=zeros,
        speed=zeros,
        status_code=zeros.astype(np.uint8),
        nearest_index=np.full(WINDOWS, nearest),
        reliability=zeros,
        distances=distances,
        residual_db=zeros + residual_db,
        verdict_index=np.full(WINDOWS, -1),
        verdict_margin=zeros,
    )


def calibrated(odd, *, group="g{}", file="{}.wav", plain=8, copies=1):
    """`copies` odd recordings of class "a" in one group, then plain ones of each class in turn."""
    drives = [(0, 0, odd)] * copies + [(n + 1, n % 2, windows(n % 2, 4)) for n in range(plain)]
    recordings, held_out = [], []
    for index, (number, truth, decisions) in enumerate(drives):
        path = Path(file.format(index))
        row = Recording(path, path.name, LABELS[truth], 50.0, group and group.format(number))
        recordings.append(RecordingFeatures(row, truth, None, None, None, []))
        held_out.append((Span(index, 0, WINDOWS), decisions))
    corpus = Corpus(recordings, LABELS, FrontEnd.design(8000), 1, "km/h", None, Costs.uniform(2))
    return calibrate(corpus, held_out, memory_s=600)


def first_statuses(calibration):
    return set(calibration.outcomes.windows.status[:WINDOWS])


GROUPINGS = pytest.mark.parametrize(
    "grouping",
    [
        pytest.param({"copies": 2}, id="groups"),
        pytest.param({"group": None}, id="no groups"),
        pytest.param({"group": "only"}, id="one group"),
        pytest.param({"group": "only", "file": "channels.wav"}, id="one group and one file"),
    ],
)


@GROUPINGS
def test_wrong_windows_cannot_raise_the_threshold_that_judges_them(grouping):
    odd = windows(nearest=1, next_distance=2)
    calibration = calibrated(odd, **grouping)
    assert first_statuses(calibration) == {"accepted"}
    # The saved rule did see them, and declines them.
    nearest, reliability = calibration.reject.rank(odd.distances)
    assert (reliability < calibration.reject.thresholds[nearest]).all()


@GROUPINGS
def test_strange_windows_cannot_widen_the_gate_that_judges_them(grouping):
    calibration = calibrated(windows(nearest=0, next_distance=4, residual_db=5), **grouping)
    assert first_statuses(calibration) == {"unfamiliar"}
    assert calibration.reject.residual_limit_db == 5


@pytest.mark.parametrize("copies", [1, 2])
def test_a_wrong_drive_cannot_raise_the_threshold_of_its_own_verdict(copies):
    calibration = calibrated(windows(nearest=1, next_distance=4), copies=copies)
    # One error in nine groups forbids every verdict, so only the eight others can have allowed it.
    assert calibration.outcomes.verdicts.tolist() == [1] * copies + [-1] * 8


def test_a_drive_is_not_among_the_five_groups_that_its_verdict_needs():
    right = windows(nearest=0, next_distance=4)
    assert (calibrated(right, plain=4).outcomes.verdicts == -1).all()
    enough = calibrated(right, plain=5).outcomes
    assert (enough.verdicts == enough.truths).all()


def test_an_odd_drive_does_not_widen_the_gate_but_a_broad_class_does():
    residual, weights = np.tile(np.linspace(1, 2, 100), 20), np.ones(2000)
    truth = np.repeat(np.arange(20), 100)
    assert residual_limit(residual, truth, weights) == pytest.approx(1.99, abs=0.01)
    residual[:100] += 5
    assert residual_limit(residual, truth, weights) > 6
    assert residual_limit(residual, np.zeros(2000, int), weights) < 2.5
