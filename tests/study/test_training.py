import numpy as np
import pytest
import soundfile

import lvqstream
from lvqstream.errors import LvqstreamError
from lvqstream.simulate import make_tyres, simulate_drive, write_fleet
from lvqstream.study.evaluation import evaluate
from lvqstream.study.settings import Settings
from lvqstream.study.training import train
from tests.factories import RATE
from tests.recordings import SETTINGS, record, whine, write_manifest


def trained(folder, rows, **settings):
    return train(write_manifest(folder / "m.csv", rows), Settings(**SETTINGS | settings))


def test_prototypes_follow_speed_where_that_pays_and_the_baselines_show_it(whines):
    result = train(whines / "train.csv", Settings(**SETTINGS))
    assert result.model.codebook.basis.degree >= 1
    assert result.baselines["this model"] > 0.97 > 0.8 > result.baselines["static GMLVQ"]
    assert result.baselines["LDA given speed"] > 0.5
    assert result.model.training.caveats == []
    assert result.model.speed_range == (38, 102)


def test_the_same_seed_gives_the_same_bytes_on_any_number_of_threads(whines):
    settings = Settings(**SETTINGS, prototypes=2, degree=1)
    first, second = (train(whines / "train.csv", settings, jobs=n).model for n in (1, 2))
    assert first.to_json() == second.to_json()


@pytest.mark.parametrize(
    ("options", "least"),
    [
        ({"variant": "lvq1", "prototypes": 3}, 0.4),
        ({"variant": "glvq", "degree": 2}, 0.95),
        ({"variant": "grlvq", "degree": 2, "metric_degree": 1}, 0.95),
        ({"basis": "network", "layers": (6, 4), "shrinkage": 0.0}, 0.95),
        ({"degree": 2, "rank": 3, "metric_degree": 2, "prototypes": 2}, 0.95),
        ({"degree": 2, "scale": "mel", "low_hz": 300, "high_hz": 3500, "calibrated": True}, 0.95),
        ({"degree": 2, "sample_rate": 6000, "window_s": 0}, 0.8),
    ],
    ids=str,
)
def test_every_variant_is_saved_and_runs_through_a_stream(whines, tmp_path, options, least):
    train(whines / "train.csv", Settings(**SETTINGS | options)).model.save(tmp_path / "m.json")
    found = evaluate(lvqstream.load(tmp_path / "m.json"), whines / "train.csv")
    assert found.seen.windows.accuracy > least


def test_a_class_with_more_audio_does_not_outweigh_the_other(tmp_path):
    common = {"labels": ("a", "b"), "speeds": (60,), "strength": 0.25}
    long = record(tmp_path, seconds=20, **common)[:4]
    short = record(tmp_path, seconds=2, seed=1, **common)[4:]
    model = trained(tmp_path, long + short, window_s=0, degree=0).model
    unseen = write_manifest(tmp_path / "t.csv", record(tmp_path, groups=10, seed=2, **common))
    first, second = (
        part.windows.accuracy for part in evaluate(model, unseen).main.by_column["label"]
    )
    assert abs(first - second) < 0.15
    assert 0.55 < first < 0.9


@pytest.mark.parametrize(
    ("groups", "speeds", "grouped", "words", "validated"),
    [
        (3, (50, 80), True, "9 groups", True),
        (2, (50, 80), True, "6 groups", False),
        (1, (50, 80), True, "6 recordings", False),
        (3, (50,), False, "9 recordings", False),
        (1, (50,), True, "blocks of time", False),
    ],
)
def test_the_split_is_as_strict_as_the_data_allows(
    tmp_path, groups, speeds, grouped, words, validated
):
    rows = record(tmp_path, groups=groups, speeds=speeds)
    rows = [{k: v for k, v in row.items() if grouped or k != "group"} for row in rows]
    training = trained(tmp_path, rows, degree=1).model.training
    assert words in training.split
    assert ("not validated on unseen groups" in training.caveats) != validated


def test_classes_that_sound_alike_get_no_answers(tmp_path):
    result = trained(tmp_path, record(tmp_path, groups=6, strength=0))
    assert result.held_out.windows.accuracy < 0.55
    assert result.held_out.windows.coverage < 0.1
    assert result.held_out.drives.accepted == 0


def test_what_would_mislead_is_named(tmp_path):
    rows = record(tmp_path, groups=3)
    rows = [row for row in rows if row["label"] != "worn" or row["speed"] > 40]
    for row in rows:
        row["rig"] = "B" if row["label"] == "worn" else "A"
        row["serial"] = row["group"]
        row["group"] = "only" if row["label"] == "new" else row["group"]
    loud = whine(0, 40, 2, np.random.default_rng(5))
    loud[:4000] *= 50
    soundfile.write(tmp_path / rows[0]["file"], loud.clip(-1, 1), RATE)
    soundfile.write(tmp_path / "copy.flac", soundfile.read(tmp_path / rows[1]["file"])[0], RATE)
    soundfile.write(tmp_path / "blip.wav", loud[:100], RATE)
    rows += [rows[1] | {"file": "copy.flac"}, rows[1] | {"file": "blip.wav"}]
    warnings = "\n".join(trained(tmp_path, rows, degree=1).model.training.warnings)
    assert 'Only one group of "new"' in warnings
    assert 'from 40 to 70 km/h are covered only by "new", "half-worn"' in warnings
    assert '"rig" gives the class away: "worn"' in warnings
    assert "serial" not in warnings
    assert f"Clipping in {rows[0]['file']}" in warnings
    assert "duplicate audio: copy.flac" in warnings
    assert "shorter than a frame (see train's --frame): blip.wav" in warnings


@pytest.mark.parametrize(
    ("keep", "settings", "message"),
    [
        (lambda row: row["label"] == "new", {}, "only one class"),
        (lambda row: (row["label"] == "new") == (row["speed"] == 40), {}, "no speed is shared"),
        (lambda row: True, {"min_speed": 200}, "never above train's --min-speed"),
        (lambda row: True, {"window_s": 30}, "shorter --window"),
        (lambda row: True, {"frame": 1000}, "power of two"),
        (lambda row: True, {"high_hz": 9000}, "holds 0 to 4000 Hz"),
        (lambda row: True, {"variant": "lvq1", "degree": 2}, "lvq1 is static"),
        (lambda row: True, {"reject_cost": float("nan")}, "costs must be finite"),
    ],
)
def test_training_that_cannot_work_says_why(tmp_path, keep, settings, message):
    with pytest.raises(LvqstreamError, match=message):
        trained(tmp_path, list(filter(keep, record(tmp_path, groups=2))), **settings)


def test_a_simulated_drive_gets_no_label_while_the_car_stands(tmp_path):
    manifest, _ = write_fleet(tmp_path, train_sets=4, test_sets=0, seconds=10)
    model = train(manifest, Settings(degree=1, high_hz=4000, reject_cost=15)).model
    rng = np.random.default_rng(0)
    profile = np.interp(np.arange(401), [190, 200], [0, 90])
    drive = simulate_drive(make_tyres("worn", rng), rng, speed_kmh=profile)
    stream = lvqstream.Stream(model)
    stream.report_speed(drive.times_s, drive.speed_kmh)
    decisions = stream.push(drive.samples)
    assert set(decisions.status[decisions.time_s < 18]) == {"speed_out_of_range"}
    assert decisions.accepted[decisions.time_s > 20].any()
    assert model.training.simulated


def test_a_glitch_in_the_logs_does_not_widen_the_answered_speeds(tmp_path):
    rows = record(tmp_path)
    (tmp_path / "log.csv").write_text("time_s,speed_kmh\n0,40\n1,255\n1.3,40\n")
    for row in rows[::12]:
        row["speed"] = "log.csv"
    model = trained(tmp_path, rows, degree=1).model
    assert model.speed_range == (38, 102)
    assert "255 at 1 s of s0-c0-g0-40.wav" in model.training.warnings[0]


def test_a_shared_opening_tone_is_no_duplicate_and_two_labels_for_one_sound_both_go(tmp_path):
    rows = record(tmp_path, speeds=(50,), seconds=5)
    for row in rows:
        samples = soundfile.read(tmp_path / row["file"])[0]
        samples[:17000] = 0.1 * np.sin(np.arange(17000))
        soundfile.write(tmp_path / row["file"], samples, RATE)
    soundfile.write(tmp_path / "cut.wav", samples[:34000], RATE)
    training = trained(tmp_path, [*rows, rows[0] | {"file": "cut.wav"}], degree=0).model.training
    assert [each.name for each in training.recordings] == [row["file"] for row in rows[:-1]]
    assert "under two labels: cut.wav" in training.warnings[0]


def test_a_verdict_that_no_held_out_drive_backs_is_never_given(tmp_path):
    result = trained(tmp_path, record(tmp_path, groups=1, speeds=(50,)), degree=0)
    assert result.held_out.drives.accepted == 0
    verdicts = [each.verdict for each in lvqstream.classify_files(result.model, tmp_path / "m.csv")]
    assert [(v.label, v.nearest) for v in verdicts] == [(None, k) for k in result.model.labels]


@pytest.mark.parametrize(("high_hz", "decimation"), [(1400, 2), (1500, 1)])
def test_training_decimates_where_the_bands_allow_and_the_file_says_so(
    whines, tmp_path, high_hz, decimation
):
    settings = Settings(**SETTINGS, high_hz=high_hz, degree=1)
    train(whines / "train.csv", settings).model.save(tmp_path / "model.json")
    assert lvqstream.load(tmp_path / "model.json").front_end.decimation == decimation
