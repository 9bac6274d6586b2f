"""A verdict from one ignition cycle to the next."""

import numpy as np
import pytest

from firmware_export.verify.probe import Command
from lvqstream import Stream, status
from tests.factories import hum, hum_model, plain_gate
from tests.firmware.continua import ringing, value_model
from tests.firmware.drives import pcm, wary_model
from tests.firmware.test_load import sealed

HOP, WINDOW = 128, 16 * 128
KINDS = pytest.mark.parametrize("kind", ["classes", "values"])


def model_of(kind):
    model = hum_model() if kind == "classes" else value_model()
    return model.replace(verdict=model.verdict.replace(memory_windows=200.0, least_windows=2.5))


def sound(kind, worn, windows, seed=0):
    """As long as these windows, and the hop that their first frame begins with."""
    seconds = (windows * WINDOW + HOP) / 8000
    if kind == "classes":
        return pcm(hum("worn" if worn else "new", seconds, seed=seed))
    return pcm(ringing(-0.9 if worn else 0.8, seconds, seed))


def drive(workshop, model, fixed, samples, saved=None, hours=0):
    """One ignition cycle: its answers, and what it saved."""
    with workshop.probe(model, fixed) as probe:
        assert saved is None or probe.restore(saved, hours) == "restored"
        assert probe.self_test() == "passed"
        probe.push(samples, 80.0)
        probe.send(Command.FINISH)
        return probe.answers, probe.save()


def verdicts(answers):
    names = [name for name in answers._fields if name.startswith("verdict_")]
    return np.array([getattr(answers, name) for name in names]).T


@KINDS
def test_a_split_drive_ends_in_the_verdict_of_an_unbroken_one(workshop, fixed, kind):
    model, samples = model_of(kind), sound(kind, False, 30)
    whole, _ = drive(workshop, model, fixed, samples)
    saved = None
    for first, last in [(0, 11), (11, 12), (12, 30)]:
        part = samples[first * WINDOW : last * WINDOW + HOP]
        split, saved = drive(workshop, model, fixed, part, saved)
    assert whole.verdict_index[-1] >= 0
    np.testing.assert_allclose(verdicts(split)[2:], verdicts(whole)[14:], rtol=1e-5)
    assert split.verdict_index[:2].tolist() == [-1, -1]  # until this drive has 2.5 windows
    assert len(saved) <= 88


@KINDS
@pytest.mark.parametrize("hours", [0, 36, 7 * 24, 30 * 24, 2**32 - 1])
@pytest.mark.parametrize("swapped", [False, True])
def test_evidence_ages_and_yields_to_other_tyres_as_in_python(
    workshop, fixed, kind, hours, swapped
):
    model, before, after = model_of(kind), sound(kind, False, 40), sound(kind, swapped, 6, seed=1)
    c, _ = drive(workshop, model, fixed, after, drive(workshop, model, fixed, before)[1], hours)
    stream = Stream(model)
    stream.push(before, 80.0)
    stream = Stream(model, evidence=stream.evidence.aged(hours / 24))
    python = stream.push(after, 80.0)
    assert c.verdict_index.tolist() == python.verdict_index.tolist()
    np.testing.assert_allclose(c.verdict_margin[-1], stream.verdict.margin, rtol=2e-3)
    assert c.verdict_windows[-1] * model.window_s == pytest.approx(stream.verdict.evidence_s, 1e-3)


@KINDS
def test_evidence_of_other_tyres_never_gives_their_label_at_any_age(workshop, fixed, kind):
    model, worn = model_of(kind), sound(kind, True, 6, seed=1)
    _, of_new = drive(workshop, model, fixed, sound(kind, False, 40))
    alone, of_worn = drive(workshop, model, fixed, worn)
    right = alone.verdict_index[-1]
    assert right == (2 if kind == "classes" else 0)
    for days in range(0, 50, 3):
        after, saved = drive(workshop, model, fixed, worn, of_new, 24 * days)
        assert after.verdict_index[-1] in (right, -1), days
        if days == 0:  # the worn tyres are heard, and they are what is saved
            assert (after.verdict_index[-1], saved) == (right, of_worn)


@KINDS
def test_restored_evidence_gives_no_verdict_on_a_drive_that_tells_nothing(workshop, fixed, kind):
    model, whistle = model_of(kind), pcm(0.5 * np.sin(np.arange(8 * WINDOW + HOP)))
    before, saved = drive(workshop, model, fixed, sound(kind, False, 40))
    strange, saved = drive(workshop, model, fixed, whistle, saved)
    assert before.verdict_index[-1] >= 0
    assert set(strange.verdict_index) == {-1}
    assert not strange.verdict_has_value.any()
    assert strange.verdict_reason[-1] == status.UNFAMILIAR
    again, _ = drive(workshop, model, fixed, sound(kind, False, 4, seed=1), saved)
    assert again.verdict_windows[-1] > 40  # and the earlier drive is not lost


@KINDS
def test_a_periodic_self_test_changes_no_decision_and_no_verdict(workshop, fixed, kind):
    model = wary_model() if kind == "classes" else model_of(kind)
    samples = sound(kind, True, 12)
    with workshop.probe(model, fixed) as plain, workshop.probe(model, fixed) as tested:
        plain.push(samples, 80.0)
        for first in (0, 4, 8):
            tested.push(samples[first * WINDOW : (first + 4) * WINDOW + HOP], 80.0)
            assert tested.self_test() == "passed"
    assert plain.answers.recent_novelty.all()
    assert tested.words.tolist() == plain.words.tolist()


@KINDS
def test_self_tests_in_every_window_do_not_keep_an_old_verdict_alive(workshop, fixed, kind):
    model, half = model_of(kind), sound(kind, True, 1)[: WINDOW // 2 + HOP]
    with workshop.probe(model, fixed) as probe:
        probe.push(sound(kind, False, 5), 80.0)
        assert probe.self_test() == "passed"
        for _ in range(6):
            probe.push(half, 80.0)
            assert probe.self_test() == "passed"
    assert probe.answers.status_code[5:].tolist() == [status.DROPOUT] * 3
    faded = probe.answers.verdict_windows[4] * model.verdict.fade**3
    assert probe.answers.verdict_windows[-1] == pytest.approx(faded, rel=1e-3)


def test_only_whole_evidence_of_this_model_is_restored(workshop, fixed):
    model, samples = model_of("classes"), sound("classes", True, 4)
    _, saved = drive(workshop, model, fixed, samples)
    stricter = model.replace(reject=model.reject.replace(thresholds=[0.9] * 3))
    with workshop.probe(model, fixed, built_in=hum_model()) as probe:
        damaged = [saved[:-1], b"", bytes(len(saved)), b"\xff" * len(saved)]
        damaged.append(sealed(saved[:4] + b"\xff" * (len(saved) - 4)))
        for bit in range(8 * len(saved)):
            damaged.append((int.from_bytes(saved) ^ 1 << bit).to_bytes(len(saved)))
        empty = probe.save()
        assert {probe.restore(each) for each in damaged} == {"damaged"}
        assert probe.save() == empty != saved
        assert probe.restore(saved + b"\xff" * 40) == "restored"  # from a larger page
        assert probe.save() == saved
    for other, result in [(stricter, "restored"), (wary_model(), "other_model")]:
        with workshop.probe(other, fixed, built_in=hum_model()) as probe:
            assert probe.restore(saved) == result


@KINDS
def test_no_numbers_with_a_right_checksum_overflow(workshop, fixed, kind):
    rng, samples, restored = np.random.default_rng(0), sound(kind, True, 1)[:WINDOW], 0
    with workshop.probe(model_of(kind), fixed) as probe:
        key, size = probe.save()[:4], len(probe.save()) - 8
        for _ in range(60):
            powers = rng.choice(
                [0, 30, 56.5, 62.5], size // (8 if fixed else 4), p=[0.3, 0.3, 0.3, 0.1]
            )
            numbers = (2**powers).astype("i8") if fixed else (3.8**powers).astype("f4")
            restored += probe.restore(sealed(key + numbers.tobytes() + bytes(4))) == "restored"
            probe.push(samples, 80.0)
    assert 10 < restored < 60
    assert np.isfinite(probe.answers.verdict_windows).all()


@KINDS
@pytest.mark.parametrize("minutes", [4, 6])
def test_after_a_long_stop_the_tyres_may_be_others_as_in_python(workshop, fixed, kind, minutes):
    model, stop = model_of(kind), np.zeros(minutes * 60 * 8000, np.int16)
    model = model.replace(gate=plain_gate())
    stream, after = Stream(model), sound(kind, True, 4, seed=1)
    with workshop.probe(model, fixed) as probe:
        parked = zip(
            np.split(stop, [len(stop) // 2, len(stop) // 2 + 8000]), (0.0, np.nan, 0.0), strict=True
        )
        for samples, speed in ((sound(kind, False, 40), 80.0), *parked, (after, 80.0)):
            probe.push(samples, speed)
            stream.push(samples, speed)
    c = probe.answers
    assert c.verdict_index[-8] == c.verdict_index[39] >= 0  # it stands while the vehicle does
    assert (c.verdict_windows[-1] < 6) == (minutes > 5)
    assert c.verdict_windows[-1] * model.window_s == pytest.approx(stream.verdict.evidence_s, 1e-3)
