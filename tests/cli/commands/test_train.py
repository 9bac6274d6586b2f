import json

import pytest

import lvqstream
from tests.cli.running import run
from tests.recordings import OPTIONS, record, write_manifest


def test_train_says_how_it_held_out_and_what_it_scored(whines, tmp_path):
    done = run("train", whines / "train.csv", "-o", tmp_path / "m.json", *OPTIONS)
    for words in ("12 groups in 4 folds", "Coverage", "Confusion", "LDA given speed", "verdict"):
        assert words in done.stdout
    assert "Choosing a model" in done.stderr
    assert (tmp_path / "m.json").read_bytes() == (whines / "model.json").read_bytes()


def test_a_failed_training_names_every_bad_file_and_keeps_the_old_model(tmp_path):
    rows = record(tmp_path, groups=2)
    for row in rows[:2]:
        (tmp_path / row["file"]).write_text("not audio")
    (tmp_path / "m.json").write_text("good")
    manifest = write_manifest(tmp_path / "m.csv", rows)
    errors = run("train", manifest, "-o", tmp_path / "m.json", status=1).stderr
    assert rows[0]["file"] in errors
    assert rows[1]["file"] in errors
    assert (tmp_path / "m.json").read_text() == "good"
    for output in (manifest, tmp_path / rows[3]["file"]):
        assert "is also an input" in run("train", manifest, "-o", output, status=1).stderr


@pytest.mark.parametrize("wrong", [["--variant", "svm"], ["--layers", "4,x"], ["--window", "-1"]])
def test_wrong_usage_has_status_2(whines, tmp_path, wrong):
    done = run("train", whines / "train.csv", "-o", tmp_path / "m.json", *wrong, status=2)
    assert wrong[0].lstrip("-") in done.stderr


def test_calibrate_takes_a_table_of_costs_and_inspect_shows_it(whines, tmp_path):
    costs = tmp_path / "costs.csv"
    costs.write_text("true,new,half-worn,worn\nnew,0,5,5\nhalf-worn,8,0,5\nworn,99,20,0\n")
    given = whines / "model.json", whines / "test.csv"
    run("calibrate", *given, "-o", tmp_path / "m.json", "--costs", costs, "--reject-cost", "2")
    model = lvqstream.load(tmp_path / "m.json")
    assert (model.costs.reject, model.costs.errors[2].tolist()) == (2, [99, 20, 0])
    shown = " ".join(run("inspect", tmp_path / "m.json").stdout.split())
    assert "worn 99 20 0" in shown
    assert "Answers at 38 to 102 km/h" in shown


def test_evaluate_prints_json_or_tables_of_the_same_scores(whines):
    given = whines / "model.json", whines / "test.csv"
    found = json.loads(run("evaluate", *given, "--json").stdout)
    assert (found["seen_in_training"], found["unseen_groups"]) == (None, True)
    assert found["held_out"]["windows"]["count"] == 18 * 8
    shown = run("evaluate", *given).stdout
    assert f"{found['held_out']['windows']['accuracy']:.1%}" in shown
    assert "By group" in shown


def test_simulate_writes_drives_that_are_marked_as_simulated(tmp_path):
    sizes = "--train-sets", 1, "--test-sets", 1, "--drives", 1, "--seconds", 1
    run("simulate", tmp_path, *sizes)
    assert len(list(tmp_path.glob("*.wav"))) == 6
    assert "simulated" in (tmp_path / "test.csv").read_text()


def test_the_demo_never_replaces_a_users_file(tmp_path):
    (tmp_path / "tyre.json").write_text("mine")
    assert "tyre.json" in run("demo", tmp_path, status=1).stderr
    assert (tmp_path / "tyre.json").read_text() == "mine"
