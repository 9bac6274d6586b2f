import json
import time

import numpy as np
import pytest

from lvqstream import Evidence, LvqstreamError, Stream
from lvqstream.model import Gate
from tests.factories import hum, hum_model
from tests.stream.test_value import value_model

WINDOW, HOP = 16 * 128, 128  # samples


def heard(model, label="worn", seconds=10, speed=60):
    stream = Stream(model)
    stream.push(hum(label, seconds), speed)
    return stream


@pytest.mark.parametrize("model", [hum_model(), value_model([3.0, 6.0])], ids=["class", "value"])
def test_a_drive_split_by_saving_and_restoring_decides_as_an_unbroken_one(model, tmp_path):
    model = model.replace(gate=Gate(window_limit=3.5, recent_limit=0.5, recent_windows=8.0))
    sound = np.r_[hum("worn", 4), hum("worn", 3) + 0.2 * hum("new", 3, seed=1), hum("worn", 6)]
    whole, before, cut = Stream(model), Stream(model), 20 * WINDOW
    expected = whole.push(sound, 60).select(slice(20, None))
    before.push(sound[: cut + HOP], 60)
    before.evidence.save(tmp_path / "wheel.json")
    after = Stream(model, evidence=Evidence.load(tmp_path / "wheel.json"))
    assert after.verdict[:7] == before.verdict[:7]
    assert not any(after.counts.values())
    decisions = after.push(sound[cut:], 60)
    np.testing.assert_array_equal(decisions.recent_novelty, expected.recent_novelty)
    np.testing.assert_array_equal(decisions.verdict_margin, expected.verdict_margin)
    assert after.verdict == whole.verdict


@pytest.mark.parametrize("model", [hum_model(), value_model()], ids=["class", "value"])
def test_saved_evidence_fades_with_the_days_since(model, tmp_path, monkeypatch):
    model = model.replace(verdict=model.verdict.replace(least_windows=5.0))
    stream, now = heard(model), time.time()
    stream.evidence.save(tmp_path / "wheel.json")

    def after(days):
        monkeypatch.setattr(time, "time", lambda: now + days * 86400 + 60)
        return Stream(model, evidence=Evidence.load(tmp_path / "wheel.json")).verdict

    assert after(1).status == "accepted"
    assert after(7).evidence_s == pytest.approx(stream.verdict.evidence_s / np.e)
    assert (after(60).status, after(60).value, after(-60).status) == (
        "undecided",
        None,
        "undecided",
    )


def test_weekly_drives_follow_the_wear_that_one_long_stream_misses():
    model = hum_model(verdict=hum_model().verdict.replace(memory_windows=2000.0))
    unbroken, weekly = Stream(model), Stream(model)
    for label in ["half-worn"] * 12 + ["worn"] * 3:
        weekly.reset(weekly.evidence.aged(7))
        for stream in (unbroken, weekly):
            stream.push(hum(label, 3), 60)
    assert (unbroken.verdict.label, weekly.verdict.label) == ("half-worn", "worn")


@pytest.mark.parametrize(
    ("samples", "speed", "why"),
    [
        (hum("worn", 3) + 0.5 * np.sin(np.arange(24000)), 60, "unlike anything"),
        (hum("worn", 3), 150, "the model answers from 20 to 120"),
    ],
    ids=["unfamiliar", "too fast"],
)
def test_restored_evidence_without_a_verdict_says_why(samples, speed, why):
    stream = Stream(hum_model())
    stream.push(samples, speed)
    assert Stream(hum_model(), evidence=stream.evidence).verdict.why.startswith(why)


def test_evidence_suits_new_limits_and_no_other_model():
    evidence = heard(value_model()).evidence
    assert Stream(value_model([3.0, 6.0]), evidence=evidence).verdict.label == "6 and above"
    book = value_model().codebook
    other = value_model().replace(codebook=book.replace(coefficients=book.coefficients + 1))
    with pytest.raises(LvqstreamError, match="another model"):
        Stream(other, evidence=evidence)
    with pytest.raises(LvqstreamError, match="does not fit"):
        Stream(value_model(), evidence=evidence.replace(recent=[0.0]))


def test_a_changed_digit_is_noticed_and_indenting_is_harmless(tmp_path):
    path, stream = tmp_path / "wheel.json", heard(hum_model())
    stream.evidence.save(path)
    text = path.read_text()
    path.write_text(text.replace(",", ",\r\n  "), newline="")
    assert Stream(hum_model(), evidence=Evidence.load(path)).verdict == stream.verdict
    for damaged in (text.replace('"sums":[', '"sums":[1'), text[:-40], "", "[]"):
        path.write_text(damaged)
        with pytest.raises(LvqstreamError, match=r"wheel\.json: not a file of evidence"):
            Evidence.load(path)
    path.write_text(json.dumps(json.loads(text) | {"version": 2}))
    with pytest.raises(LvqstreamError, match="newer lvqstream"):
        Evidence.load(path)


@pytest.mark.parametrize("model", [hum_model(), value_model([3.0, 6.0])], ids=["class", "value"])
def test_evidence_from_other_tyres_does_not_outvote_the_drive_being_heard(model):
    alone, stream = (
        heard(model, "worn", 2),
        Stream(model, evidence=heard(model, "new", 20).evidence),
    )
    decisions = stream.push(hum("worn", 2), 60)
    assert stream.verdict == alone.verdict
    assert model.labels[decisions.verdict_index[-1]] == alone.verdict.label
    np.testing.assert_array_equal(stream.evidence.sums, alone.evidence.sums)


def test_faded_evidence_from_other_tyres_does_not_carry_a_value_across_a_limit():
    model = value_model([heard(value_model(), "half-worn", 2).verdict.value + 0.01])
    model = model.replace(verdict=model.verdict.replace(thresholds=[0.0, 0.0]))
    alone, earlier = heard(model, "half-worn", 2).verdict, heard(model, "worn", 20).evidence
    assert alone.label == model.labels[0]
    for days in range(0, 70, 5):
        stream = Stream(model, evidence=earlier.aged(days))
        stream.push(hum("half-worn", 2), 60)
        assert stream.verdict.label == alone.label
