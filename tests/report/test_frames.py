"""A DataFrame holds what the matching CSV holds."""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import soundfile

import lvqstream
from lvqstream import LvqstreamError, to_frame
from tests.cli.running import run
from tests.factories import RATE
from tests.recordings import SETTINGS, record, write_manifest

KINDS = {
    "classes": {},
    "values": {"value": "size", "limits": [1.5]},
    "baseline": {"baseline": True},
}


@pytest.fixture(scope="module")
def drives(tmp_path_factory):
    """One car's drives, of which the last is silent."""
    folder = tmp_path_factory.mktemp("frames")
    rows = record(folder, groups=2, speeds=(55, 85), seed=2)
    soundfile.write(folder / rows[-1]["file"], np.zeros(2 * RATE), RATE)
    for k, row in enumerate(rows):
        row |= {"car": "van", "km": 1000 * (k + 1), "date": f"2025-{k + 1:02}-01"}
        row |= {"status": "=old", "load": f"{k}.5" * (k > 0), "start_s": 0.5, "end_s": 2}
    return write_manifest(folder / "drives.csv", rows)


@pytest.fixture(scope="module", params=KINDS)
def model(request, whines, drives):
    rows = lvqstream.read_manifest(whines / "train.csv")
    rows = [replace(row, value=float(row.name[4])) for row in rows]
    settings = lvqstream.Settings(**SETTINGS, **KINDS[request.param])
    model = lvqstream.train(rows[:12] if settings.baseline else rows, settings).model
    model.save(drives.with_name("model.json"))
    return model


def assert_is_the_csv(frame, drives, command, *options):
    output = drives.with_name(f"{command}.csv")
    run(command, drives.with_name("model.json"), drives, *options, "-o", output)
    # A wheel's channel is its name, even where that is a number.
    written = pd.read_csv(output, dtype={"channel": str} if command == "track" else None)
    assert list(frame) == list(written) and len(frame) == len(written)
    for name, column in written.items():
        if frame[name].dtype == bool:
            assert frame[name].tolist() == (column == "yes").tolist()
            continue
        assert frame[name].isna().tolist() == column.isna().tolist(), name
        ours, theirs = frame[name].dropna(), column.dropna()
        if frame[name].dtype.kind == "M":
            assert ours.tolist() == [*map(pd.Timestamp, theirs)]
        elif len(theirs) and theirs.dtype.kind in "if":
            assert ours.dtype.kind in "if", name
            np.testing.assert_allclose(
                ours, theirs, rtol=5e-3, atol=0.051 if "_s" in name else 6e-3
            )
        else:
            assert ours.tolist() == [text.removeprefix("'") for text in theirs], name


@pytest.mark.parametrize("summary", [False, True])
def test_results_have_the_columns_and_cells_of_classify(model, drives, summary):
    frame = to_frame(lvqstream.classify_files(model, drives), summary=summary)
    assert_is_the_csv(frame, drives, "classify", *["--summary"] * summary)
    assert frame["manifest_status"].eq("=old").all() and frame["nearest"].isna().any()


@pytest.mark.parametrize("along", ["km", "date"])
def test_a_fleet_has_the_columns_and_cells_of_track(model, drives, along):
    fleet = lvqstream.track(model, drives, along=along, by="car")
    assert_is_the_csv(to_frame(fleet), drives, "track", "--along", along, "--by", "car")
    pd.testing.assert_frame_equal(to_frame(fleet.wheels[0]), to_frame(fleet).drop(columns="car"))


def test_bare_decisions_and_verdicts_give_the_same_cells(model, drives):
    results = list(lvqstream.classify_files(model, drives))
    windows, summary = to_frame(results), to_frame(results, summary=True)
    in_runs = to_frame(each.decisions for each in results)
    pd.testing.assert_frame_equal(in_runs, windows.loc[:, "time_s":"start_s"].iloc[:, :-1])
    pd.testing.assert_frame_equal(to_frame(d for each in results for d in each.decisions), in_runs)
    verdicts = to_frame({each.recording.name: each.verdict for each in results})
    expected = summary.set_index("file").loc[:, :"start_s"].iloc[:, :-1]
    expected = expected.drop(columns=["windows", "accepted_windows"])
    pd.testing.assert_frame_equal(verdicts, expected, check_names=False)


def test_answers_that_are_all_blank_still_have_their_columns_of_numbers(model):
    stream = lvqstream.Stream(model)
    silence = stream.push(np.zeros(RATE), 60)
    own = {"classes": [], "values": ["value", "low", "high"], "baseline": ["novelty"]}[model.kind]
    for answers in (silence, silence[:0], list(silence), silence[0], stream.verdict, []):
        numbers = to_frame(answers)[own]
        assert numbers.isna().all(axis=None) and set(numbers.dtypes) <= {np.dtype(float)}
    assert len(to_frame(silence)) == len(silence) > 0


def test_an_evaluation_and_a_training_give_their_recordings_rows(whines, drives):
    model, rows = lvqstream.load(whines / "model.json"), lvqstream.read_manifest(drives)[:-1]
    classified = to_frame(lvqstream.classify_files(model, rows))
    pd.testing.assert_frame_equal(to_frame(lvqstream.evaluate(model, rows)), classified)
    rows = [replace(row, value=float(row.name[4])) for row in rows]
    trained = lvqstream.train(rows, lvqstream.Settings(**SETTINGS, value="size"))
    summary = to_frame(trained, summary=True)
    error = (summary["value"] - summary["manifest_value"]).abs().mean()
    assert error == pytest.approx(trained.held_out.values.drives.mean_error)
    assert to_frame(trained)["time_s"].min() == 0.5  # on the file's clock


def test_a_file_that_failed_is_warned_of(whines):
    model = lvqstream.load(whines / "model.json")
    good = lvqstream.read_manifest(whines / "test.csv")[0]
    gone = lvqstream.Recording(whines / "gone.wav", "gone.wav", "new", 50)
    with pytest.warns(UserWarning, match="no rows for 1 recording.*gone.wav") as warned:
        frame = to_frame(lvqstream.classify_files(model, [gone, good]), summary=True)
    assert frame["file"].tolist() == [good.name] and warned[0].filename == __file__
    with pytest.raises(LvqstreamError, match=r"gone\.wav"):
        to_frame(lvqstream.classify_files(model, [gone]))


def test_that_warning_escapes_the_files_name(whines):
    model = lvqstream.load(whines / "model.json")
    good = lvqstream.read_manifest(whines / "test.csv")[0]
    gone = lvqstream.Recording(whines / "\x1b[2J\x9b.wav", "gone", "new", 50)
    with pytest.warns(UserWarning, match=r"\\x1b\[2J\\x9b\.wav") as warned:
        to_frame(lvqstream.classify_files(model, [gone, good]))
    assert str(warned[0].message).isprintable()


def test_live_decisions_keep_their_channel():
    heard = [lvqstream.Decision(0, 50, "new", "accepted", "new", 0.9, channel=c) for c in "AB"]
    assert to_frame(heard)["channel"].tolist() == ["A", "B"]


@pytest.mark.parametrize("given", ["drives.csv", None, [1.5], {"a": None}, pd.DataFrame()])
def test_anything_else_is_refused_with_what_is_taken(given):
    with pytest.raises(LvqstreamError, match="to_frame takes decisions"):
        to_frame(given)


def test_without_pandas_the_error_says_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(LvqstreamError, match="pip install pandas"):
        to_frame([])
