"""What `train`, `plan`, `calibrate`, `adapt` and `classify` advise works when it is followed."""

import re
import shlex

import numpy as np
import pytest
import soundfile

import lvqstream
from tests.cli.running import run
from tests.recordings import OPTIONS, record, write_manifest


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def manifest(tmp_path):
    """Writes a manifest of new recordings, `without` some columns."""

    def write(name, *, without=(), **sound):
        rows = record(tmp_path, **sound)
        rows = [{key: row[key] for key in row if key not in without} for row in rows]
        return write_manifest(tmp_path / name, rows)

    return write


def refusal(*arguments, status=1):
    return " ".join(run(*arguments, status=status).stderr.replace("│", " ").split())


def next_step(done):
    return shlex.split(done.stdout.splitlines()[-1])[1:]


def test_training_again_after_calibrate_hears_as_the_baseline_did(manifest):
    normal = manifest("m.csv", labels=["normal"], speeds=(1500, 1530), strength=0)
    hearing = "--speed-unit", "rpm", "--min-speed", 900, "--calibrated", "--features", "envelope"
    run(
        "train", normal, "-o", "first.json", "--baseline", *hearing, "--frame", 256, "--window", 0.5
    )
    step = next_step(run("calibrate", "first.json", normal, "-o", "again.json"))
    assert step[0] == "train" and step[step.index("--window") + 1] == "0.5"
    run(*step)
    first, again = lvqstream.load("first.json"), lvqstream.load("again.json")
    assert again.front_end.calibrated and again.features == ("spectrum", "envelope")
    assert (again.min_speed, again.window_frames) == (900, first.window_frames)


def test_the_plan_after_calibrate_keeps_the_slow_recordings(manifest):
    slow = manifest("m.csv", speeds=(8, 12))
    run("train", slow, "-o", "m.json", "--min-speed", 5, *OPTIONS)
    step = next_step(run("calibrate", "m.json", slow, "-o", "c.json"))
    assert step[0] == "plan"
    assert "in 12 groups" in run(*step).stdout


def test_one_new_training_serves_a_slower_recorder(manifest):
    train = "train", manifest("m.csv", groups=3), "-o", "m.json", "--frame", 256, "--window", 0.5
    train += "--features", "spectrum,envelope", "--high", 3000, "--degree", 0, "--prototypes", 1
    soundfile.write("slow.wav", np.random.default_rng(0).normal(0, 0.02, 8000), 4000)
    classify = "classify", "m.json", "slow.wav", "--speed", 70
    run(*train)
    run(*train, *re.search("train with (.*)", refusal(*classify))[1].split())
    run(*classify)


def test_too_little_audio_is_mended_by_two_recordings_of_every_class(manifest):
    train = "train", "m.csv", "-o", "m.json", "--frame", 256, "--bands", 24
    manifest("m.csv", groups=1, speeds=[70], seconds=1.2)
    assert "two recordings of every class" in refusal(*train)
    manifest("m.csv", groups=2, speeds=[70], seconds=1.2)
    run(*train)


def test_a_baseline_adapts_to_another_label_once_that_is_left_out(manifest):
    run("train", manifest("m.csv", labels=["normal"]), "-o", "m.json", "--baseline", *OPTIONS)
    adapt = "adapt", "m.json", "other.csv", "-o", "a.json"
    manifest("other.csv", labels=["healthy"], seed=1)
    assert "list only them, without labels" in refusal(*adapt)
    manifest("other.csv", labels=["healthy"], seed=1, without=["label"])
    run(*adapt)

    few = manifest("few.csv", labels=["normal"], groups=1, speeds=[70], seed=2)
    assert "unless it was adapted" in refusal("calibrate", "a.json", few, "-o", "c.json")


def test_an_option_that_a_command_lacks_comes_with_the_command_that_has_it(manifest, whines):
    one_class = manifest("m.csv", labels=["new"], speeds=[5])
    assert "`train --baseline`" in refusal("plan", one_class)
    for command in ("adapt", "calibrate"):
        given = command, whines / "model.json", one_class, "-o", "x.json"
        assert "train's --min-speed" in refusal(*given)


@pytest.mark.parametrize("kind", [{"baseline": True}, {"value": "depth_mm"}])
@pytest.mark.parametrize(
    "options", [{"layers": (4,)}, {"variant": "glvq", "rank": 2}, {"variant": "lvq1", "degree": 2}]
)
def test_no_option_is_asked_for_that_the_kind_of_model_refuses(kind, options):
    with pytest.raises(lvqstream.LvqstreamError, match="is for classes, not for"):
        lvqstream.Settings(**kind, **options)


def test_limits_on_a_baseline_say_that_it_must_go():
    given = "train", "m.csv", "-o", "m.json", "--baseline", "--limits", 3
    assert "in place of --baseline" in refusal(*given, status=2)


def test_the_envelope_names_a_sample_rate_that_stands_in_its_way(manifest):
    train = "train", manifest("m.csv", groups=1), "-o", "m.json", "--features", "envelope"
    assert "no --sample-rate above" in refusal(*train, "--sample-rate", 96000)
    run(*train, "--window", 0.5, "--frame", 256)


def test_a_files_name_is_escaped_in_an_error_that_python_gets():
    with pytest.raises(lvqstream.LvqstreamError) as refused:
        lvqstream.load("\x1b[2J.json")
    assert str(refused.value).startswith(r"\x1b[2J.json")
