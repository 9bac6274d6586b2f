import numpy as np
import pytest

from lvqstream.stream import Stream
from tests.factories import hum, hum_model


def test_the_margin_is_a_faded_mean_shrunk_by_the_prior():
    stream = Stream(hum_model())
    distances = stream.push(hum("worn", 4), 60).distances
    weights = np.exp(-np.arange(len(distances))[::-1] / 40)
    least, second = np.sort(weights @ distances)[:2]
    assert stream.verdict.margin == pytest.approx((second - least) / (weights.sum() + 2))
    assert stream.verdict[:2] == ("worn", "accepted")


def test_more_windows_of_a_doubtful_drive_do_not_make_it_certain():
    stream = Stream(hum_model())
    stream.push(hum("new", 60) + 1.1 * hum("worn", 60, seed=1), 60)
    verdict = stream.verdict
    assert (verdict.status, verdict.nearest, verdict.reason) == ("undecided", "worn", "ambiguous")


def test_evidence_fades_with_driving_and_not_with_standing():
    stream = Stream(hum_model())
    stream.push(hum("worn", 10.24), 60)
    stream.push(hum("worn", 1), 0)
    before = stream.verdict
    stream.push(hum("new", 60), 0)
    assert stream.verdict == before
    stream.push(hum("new", 30), 60)
    assert (before.label, stream.verdict.label) == ("worn", "new")


def test_a_mostly_unfamiliar_drive_stays_undecided():
    stream = Stream(hum_model())
    stream.push(hum("worn", 20) + 0.5 * np.sin(np.arange(160000)), 60)
    stream.push(hum("worn", 1), 60)
    assert (stream.verdict.status, stream.verdict.reason) == ("undecided", "unfamiliar")


def test_a_drive_without_evidence_says_why():
    stream = Stream(hum_model())
    stream.push(hum("worn", 2))
    assert stream.verdict == (None, "undecided", None, 0, 0, "no_speed")
