"""Ways in which a worn tyre could pass for a good one, on simulated tyres and default settings."""

from dataclasses import replace

import numpy as np
import pytest
import soundfile

import lvqstream
from lvqstream import Evidence, LvqstreamError, Settings, Stream
from lvqstream.simulate import SAMPLE_RATE, microphone_colour, write_fleet
from lvqstream.sources.manifest import read_manifest
from tests.cli.running import run, table
from tests.factories import RATE
from tests.model.test_version_2 import FOLDER
from tests.recordings import SETTINGS, whine, write_manifest
from tests.tyres import drive_on, fainter, heard, saved


@pytest.fixture(scope="module")
def campaign(tmp_path_factory):
    folder = tmp_path_factory.mktemp("campaign")
    manifest, _ = write_fleet(folder, seed=7, depths=(1, 8.5), train_sets=32, test_sets=0)
    return read_manifest(manifest, value="depth_mm")


@pytest.fixture(scope="module")
def model(campaign):
    return lvqstream.train(campaign, Settings(value="depth_mm", high_hz=4000)).model


@pytest.fixture(scope="module")
def drives():
    return [(mm, drive_on(mm, 8, seed)) for seed, mm in enumerate(np.linspace(1.2, 8.2, 24))]


@pytest.fixture(params=["depth", "classes"])
def either_kind(request, model):
    return model if request.param == "depth" else lvqstream.load(FOLDER / "classes.json")


def answers(verdict):
    return verdict.value is not None or verdict.label is not None


def test_evidence_of_new_tyres_gives_no_verdict_on_a_wet_drive_after_a_change(
    either_kind, tmp_path
):
    _, before, stream = heard(either_kind, drive_on(8.0, 9, seconds=120))
    assert answers(before)
    stream.evidence.save(tmp_path / "wheel.json")
    evidence = Evidence.load(tmp_path / "wheel.json")
    assert not answers(Stream(either_kind, evidence=evidence).verdict)
    wet = drive_on(1.2, 10, seconds=30, wet=True)
    decisions, verdict, stream = heard(either_kind, wet, evidence)
    assert verdict.reason == "unfamiliar"
    assert np.isnan(decisions.verdict_value).all()
    assert (decisions.verdict_index == -1).all()

    _, after, _ = heard(either_kind, drive_on(1.2, 11), stream.evidence)
    assert after.label == "worn" or after.value < 2.5


def test_evidence_of_a_tyre_just_above_a_limit_does_not_lift_a_bald_one_over_it(model, campaign):
    model = lvqstream.recalibrate(model, campaign, limits=[2.5]).model
    _, before, stream = heard(model, drive_on(3.4, 17, seconds=120))
    assert before.value > 2.5
    alone = [(drive, heard(model, drive)[1]) for drive in (drive_on(1.8, 18, n) for n in range(12))]
    below = [drive for drive, verdict in alone if verdict.nearest == "below 2.5"]
    assert len(below) >= 8
    assert {heard(model, drive, stream.evidence)[1].nearest for drive in below} == {"below 2.5"}


def test_a_stream_that_ran_through_a_change_of_tyres_goes_by_the_new_ones(model):
    stream, bald = heard(model, drive_on(8.0, 9, seconds=120))[2], drive_on(1.2, 13)
    for _ in range(6):
        stream.push(np.zeros(60 * SAMPLE_RATE, np.float32), speed=0)
    assert stream.verdict.value > 6
    stream.report_speed(stream.time_s + bald.times_s, bald.speed_kmh)
    stream.push(bald.samples)
    assert stream.verdict.value < 2.5


def test_a_neighbours_sound_gets_no_value_and_a_lower_gain_changes_nothing(model, drives):
    plain = [heard(model, drive)[0] for _, drive in drives]
    assert sum(np.isfinite(each.verdict_value[-1]) for each in plain) >= 20
    for decisions, (_, drive) in zip(plain, drives, strict=True):
        assert list(heard(model, fainter(drive, 12))[0].status) == list(decisions.status)
    leaked = [heard(model, fainter(drive, 24))[1] for _, drive in drives]
    assert sum(map(answers, leaked)) <= 2
    assert sum("too faint" in (verdict.why or "") for verdict in leaked) >= 20


def test_too_faint_follows_speed_when_each_training_recording_has_one_speed(tmp_path):
    rng, rows = np.random.default_rng(0), []

    def sound(k, speed):
        return whine(k, speed, 2, rng) * (speed / 100) ** 1.5

    for k, group, speed in np.ndindex(2, 4, 3):
        file, speed = f"{k}-{group}-{speed}.wav", (25, 50, 100)[speed]
        soundfile.write(tmp_path / file, sound(2 * k, speed), RATE, "FLOAT")
        rows.append({"file": file, "label": "ab"[k], "speed": speed, "group": f"{k}-{group}"})
    model = lvqstream.train(write_manifest(tmp_path / "m.csv", rows), Settings(**SETTINGS)).model
    for speed in (25, 100):
        lower, leaked = (Stream(model).push(sound(0, speed) / by, speed) for by in (4, 16))
        assert lower.accepted.mean() > 0.7
        assert set(leaked.cause) == {"faint"}
    # Real motors wander by a decibel at one speed.
    wandering = np.concatenate([sound(0, 50) * 10 ** (db / 20) for db in (0, 1.2, 2.4, 1.2, 0)])
    assert "unsteady" not in set(Stream(model).push(wandering, 50).cause)


def test_channels_without_a_sound_of_their_own_are_named_and_get_no_value(model, tmp_path):
    first = drive_on(7.5, 8, 1)
    second, third = (drive_on(mm, 12, n, speed_kmh=first.speed_kmh) for n, mm in enumerate((5, 3)))
    hiss = np.random.default_rng(0).normal(0, 1e-5, len(first.samples))
    channels = first.samples, first.samples / -4 + hiss, second.samples, np.roll(second.samples, 1)
    samples = np.column_stack([*channels, third.samples])
    log = saved(replace(first, samples=samples), tmp_path / "car.wav").speed
    model.save(tmp_path / "m.json")
    names = "--channel", "all", "--channel-names", "FL,FR,RL,RR,trailer"
    given = "classify", "m.json", "car.wav", "--speed", log, "--summary", *names
    done = run(*given, cwd=tmp_path, status=1)
    assert [row["channel_name"] for row in table(done.stdout)] == ["FL", "trailer"]
    assert "(FR): holds only the sound of FL, 12 dB fainter" in done.stderr
    assert "(RL): carries the same signal as RR" in done.stderr
    assert "(RR): carries the same signal as RL" in done.stderr
    rows = [lvqstream.Recording(tmp_path / "car.wav", "car.wav", "", log)]
    results = lvqstream.classify_files(model, rows, channel="all")
    assert [bool(each.error) for each in results] == [False, True, True, True, False]


def test_adapting_to_worn_tyres_that_are_listed_as_new_is_refused(either_kind, tmp_path):
    def listed_as_new(depth_mm):
        return [
            saved(drive_on(depth_mm, 13, n), tmp_path / f"{n}.wav", "new", 8.0) for n in range(4)
        ]

    with pytest.raises(
        LvqstreamError, match=r"knows this sound already.* listed as (8|new), heard"
    ):
        lvqstream.adapt(either_kind, listed_as_new(3.0))
    assert lvqstream.adapt(either_kind, listed_as_new(8.0)).correction_db.std() < 1.5


@pytest.mark.parametrize("microphone_db", [0, 3])
def test_adapting_to_a_wet_drive_is_refused(either_kind, tmp_path, microphone_db):
    def on_the_road(wet):
        colour_db = microphone_colour(14, microphone_db)
        drive = drive_on(8.0, 14, seconds=120, wet=wet, colour_db=colour_db)
        return [saved(drive, tmp_path / "drive.wav", "new", 8.0)]

    with pytest.raises(LvqstreamError, match="such as a wet road's"):
        lvqstream.adapt(either_kind, on_the_road(wet=True))
    assert lvqstream.adapt(either_kind, on_the_road(wet=False)).notes == []


def test_a_tyre_far_below_the_trained_depths_is_never_put_above_the_legal_limit(campaign, tmp_path):
    deep = [row for row in campaign if row.value > 3.2]
    model = lvqstream.train(deep, Settings(value="depth_mm", high_hz=4000)).model
    bald = [drive_on(1.2, 15, seed) for seed in range(24)]
    given = [verdict for drive in bald if (verdict := heard(model, drive)[1]).value is not None]
    assert len(given) >= 8
    assert max(verdict.low for verdict in given) < 1.2

    model.save(tmp_path / "m.json")
    drive = next(each for each in bald if answers(heard(model, each)[1]))
    command = "classify", "m.json", "a.wav", "--speed", saved(drive, tmp_path / "a.wav").speed
    [row] = table(run(*command, "--summary", cwd=tmp_path).stdout)
    assert float(row["low"]) == 0


def test_a_constant_speed_on_a_varying_drive_gets_no_value(model, drives):
    verdicts = []
    for _, drive in drives:
        stream = Stream(model, sample_rate=SAMPLE_RATE)
        stream.push(drive.samples, 0.9 * drive.speed_kmh.mean())
        verdicts.append(stream.verdict)
    assert sum(map(answers, verdicts)) <= 1
    declined = [verdict.why for verdict in verdicts if verdict.reason == "unfamiliar"]
    assert len(declined) >= 12
    assert np.mean(["log" in why for why in declined]) >= 0.9


def test_a_constant_speed_on_a_steady_drive_is_not_taken_for_a_wrong_one(model):
    for seed, speed in enumerate((40, 60, 80, 100, 120)):
        stream, drive = Stream(model), drive_on(5.0, 16, seed, speed_kmh=speed)
        assert "unsteady" not in set(stream.push(drive.samples, speed).cause)
