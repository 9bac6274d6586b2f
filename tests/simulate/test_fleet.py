import csv
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile

from lvqstream.errors import LvqstreamError
from lvqstream.simulate import LABELS, ROADS, write_fleet

SMALL = {"train_sets": 2, "test_sets": 1, "drives": 2, "seconds": 0.3}


def fleet(folder, **options):
    return write_fleet(folder, **SMALL | options)


def rows(table):
    return list(csv.DictReader(table.read_text().splitlines()))


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_manifests_list_readable_recordings_marked_as_simulated(tmp_path):
    train, test = fleet(tmp_path / "not" / "yet" / "there")
    assert Counter(row["label"] for row in rows(train)) == dict.fromkeys(LABELS, 4)
    assert Counter(row["label"] for row in rows(test)) == dict.fromkeys(LABELS, 2)
    for row in rows(train) + rows(test):
        assert list(row) == ["file", "label", "speed", "group", "road", "simulated", "depth_mm"]
        assert row["simulated"] == "yes" and row["road"] in ROADS
        info = soundfile.info(train.parent / row["file"])
        assert (info.samplerate, info.frames, info.subtype) == (48_000, 14_400, "PCM_16")
        assert 1e-4 < np.abs(soundfile.read(train.parent / row["file"])[0]).max() < 1
        log = rows(train.parent / row["speed"])
        assert list(log[0]) == ["time_s", "speed_kmh"]
        assert [entry["time_s"] for entry in log] == ["0.0", "0.1", "0.2"]


def test_no_group_or_recording_is_shared_between_splits_or_seeds(tmp_path):
    tables = [table for n in (0, 1) for table in fleet(tmp_path / str(n), seed=n, wear_strength=0)]
    assert len({row["group"] for table in tables for row in rows(table)}) == 18
    assert len({file.read_bytes() for file in tmp_path.glob("*/*.wav")}) == 36


def test_bytes_do_not_depend_on_threads(tmp_path):
    fleet(tmp_path / "one", threads=1)
    fleet(tmp_path / "four", threads=4)
    assert contents(tmp_path / "one") == contents(tmp_path / "four")


def test_test_drives_do_not_depend_on_the_size_of_the_training_set(tmp_path):
    fleet(tmp_path / "both")
    _, test = fleet(tmp_path / "alone", train_sets=0)
    for name in ["test.csv", *(row["file"] for row in rows(test))]:
        assert (test.parent / name).read_bytes() == (tmp_path / "both" / name).read_bytes()


def test_progress_counts_every_drive(tmp_path):
    calls = []
    fleet(tmp_path, progress=lambda *call: calls.append(call))
    assert calls == [(done, 18) for done in range(1, 19)]


def test_running_again_replaces_its_own_files_and_leaves_others(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    train, _ = fleet(tmp_path)
    fleet(tmp_path, seconds=0.5)
    assert soundfile.info(tmp_path / rows(train)[0]["file"]).duration == 0.5
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("ran_before", [False, True])
@pytest.mark.parametrize("name", ["train.csv", "seed0-test-worn-01-drive2.wav", ".simulated"])
def test_a_foreign_or_edited_file_stops_it_before_anything_changes(tmp_path, name, ran_before):
    if ran_before:
        fleet(tmp_path)
    (tmp_path / name).write_text("my own work")
    before = contents(tmp_path)
    with pytest.raises(LvqstreamError, match=f"{name}: the simulator did not write"):
        fleet(tmp_path, wet=True)
    assert contents(tmp_path) == before


def test_an_interrupted_run_leaves_no_manifest_and_can_be_repeated(tmp_path):
    def interrupt(done, total):
        raise KeyboardInterrupt

    fleet(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        fleet(tmp_path, wet=True, progress=interrupt)
    assert not (tmp_path / "train.csv").exists()
    assert len(rows(fleet(tmp_path, wet=True)[0])) == 12


def test_a_file_in_place_of_the_folder_is_refused(tmp_path):
    (tmp_path / "taken").write_text("mine")
    with pytest.raises(LvqstreamError, match="is a file"):
        fleet(tmp_path / "taken" / "inside")


def test_a_fleet_too_large_for_the_disk_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda path: SimpleNamespace(free=1_000_000))
    with pytest.raises(LvqstreamError, match="need 35 MB"):
        fleet(tmp_path, seconds=20)


@pytest.mark.parametrize(
    "options",
    [
        {"seed": -1},
        {"seed": 1.5},
        {"train_sets": -1},
        {"train_sets": 0, "test_sets": 0},
        {"train_sets": 90_000},
        {"drives": 0},
        {"seconds": float("inf")},
        {"wear_strength": float("nan")},
        {"threads": 0},
        {"depths": (8, 1)},
        {"depths": (0, 8)},
        {"depths": (1, 80)},
        {"depths": (1, float("nan"))},
        {"depths": (1, 2, 3)},
        {"depths": 3},
    ],
)
def test_invalid_arguments_write_nothing(tmp_path, options):
    with pytest.raises(LvqstreamError):
        fleet(tmp_path / "fleet", **options)
    assert not (tmp_path / "fleet").exists()
