"""A folder per label and no speeds, through every command."""

import json
import subprocess

import numpy as np
import pandas as pd
import pytest
import soundfile

import lvqstream
from tests import needs
from tests.cli.running import run, table
from tests.factories import LABELS, RATE, hum
from tests.recordings import OPTIONS, SETTINGS


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The folders `seen` and `unseen`, and m.json, which is trained on the first."""
    folder = tmp_path_factory.mktemp("static")
    for k, label in enumerate(LABELS):
        for n in range(5):
            path = folder / ("seen" if n < 4 else "unseen") / label / f"{label}{n}" / "a.wav"
            path.parent.mkdir(parents=True)
            soundfile.write(path, hum(label, 4, seed=[k, n]), RATE)
    done = run("train", "seen", "-o", "m.json", *OPTIONS, cwd=folder)
    assert "No speeds were given" in done.stdout + done.stderr
    assert "km/h" not in done.stdout
    return folder


def test_the_model_is_static_and_ignores_any_speed(folder):
    model = lvqstream.load(folder / "m.json")
    assert (model.uses_speed, model.codebook.basis.size) == (False, 1)
    for speed in (None, 0, 300, np.nan):
        stream = lvqstream.Stream(model)
        stream.report_speed([1], [np.nan])
        decisions = stream.push(hum("worn", 5, seed=7), speed)
        assert decisions.accepted.mean() > 0.8
        assert np.isnan(decisions.speed).all()
        assert stream.verdict.label == "worn"


def test_it_classifies_and_is_evaluated_without_a_speed(folder):
    rows = table(run("classify", "m.json", "unseen", "--summary", cwd=folder).stdout)
    assert [row["label"] for row in rows] == sorted(LABELS)
    rows = table(run("classify", "m.json", "unseen/new/new4/a.wav", cwd=folder).stdout)
    assert {(row["speed"], row["nearest"]) for row in rows} == {("", "new")}
    found = json.loads(run("evaluate", "m.json", "unseen", "--json", cwd=folder).stdout)
    assert (found["held_out"]["windows"]["accuracy"], found["held_out"]["by_speed"]) == (1, [])
    assert found["unseen_groups"]


def test_its_report_shows_no_speeds(folder):
    run("calibrate", "m.json", "seen", "-o", "c.json", "--report", "r.html", cwd=folder)
    page = (folder / "r.html").read_text()
    assert "How the classes differ" in page
    assert not any(words in page for words in ("km/h", "against speed", "by speed"))


@pytest.mark.parametrize("fixed", [[], ["--fixed"]], ids=["float", "fixed"])
def test_its_export_decides_without_a_speed(folder, tmp_path, fixed):
    gcc, audio = needs.program("gcc"), folder / "unseen/worn/worn4/a.wav"
    run("export", folder / "m.json", "-o", tmp_path, *fixed)
    on_host = "--target", "host", "--cc", f"{gcc} -O0", "--json"
    found = json.loads(run("verify", folder / "m.json", tmp_path, audio, *on_host).stdout)
    assert found["statuses"]["accepted"] > 12
    strict = "-Wall", "-Wextra", "-Werror"
    subprocess.run([gcc, *strict, "m_example.c", "-o", "example"], cwd=tmp_path, check=True)
    samples = soundfile.read(audio, dtype="int16")[0].tobytes()
    said = subprocess.run([tmp_path / "example"], input=samples, capture_output=True, check=True)
    assert said.stdout.endswith(b"verdict: worn\n")


def test_arrays_train_the_same_model_as_their_files(folder):
    paths = sorted((folder / "seen").rglob("*.wav"))
    frame = pd.DataFrame(
        {
            "file": [path.name for path in paths],
            "audio": [soundfile.read(path)[0] for path in paths],
            "sample_rate": RATE,
            "label": [path.parts[-3] for path in paths],
            "group": [path.parts[-2] for path in paths],
        }
    )
    model = lvqstream.train(frame, lvqstream.Settings(**SETTINGS)).model
    assert model.to_json() == (folder / "m.json").read_bytes()
    assert lvqstream.evaluate(model, folder / "seen").held_out is None


def test_a_value_is_learnt_and_adapted_without_a_speed():
    def recording(depth, seed, seconds=4):
        samples = depth / 8 * hum("new", seconds, seed=seed) + hum("worn", seconds, seed=seed + 99)
        return lvqstream.Recording.from_array(samples, RATE, group=f"{seed}", value=depth)

    rows = [recording(depth, seed) for seed, depth in enumerate(np.linspace(2, 8, 12))]
    model = lvqstream.train(rows, lvqstream.Settings(value="depth", **SETTINGS)).model
    adapted = lvqstream.adapt(model, [recording(7, seed, 20) for seed in (30, 31)]).model
    for each in (model, adapted):
        [result] = lvqstream.classify_files(each, [recording(5, 50)])
        assert result.verdict.value == pytest.approx(5, abs=0.5)


def test_options_that_need_speeds_are_refused(folder):
    done = run("train", "seen", "-o", "x.json", "--degree", 2, cwd=folder, status=1)
    assert "--degree needs speeds" in done.stderr
