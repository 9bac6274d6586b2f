import shutil
from dataclasses import replace

import numpy as np
import pytest

import lvqstream
from lvqstream.errors import LvqstreamError
from lvqstream.model import Costs
from lvqstream.sources.manifest import read_manifest
from lvqstream.study.evaluation import evaluate
from lvqstream.study.recalibration import recalibrate
from lvqstream.study.settings import Settings
from lvqstream.study.training import train
from tests.recordings import SETTINGS, record, write_manifest


@pytest.fixture(scope="module")
def model(whines):
    return lvqstream.load(whines / "model.json")


def test_audio_and_groups_from_training_do_not_count_as_held_out(whines, model, tmp_path):
    trained, unseen = (read_manifest(whines / name) for name in ("train.csv", "test.csv"))
    shutil.copy(trained[0].path, tmp_path / "renamed.wav")
    renamed = replace(trained[0], path=tmp_path / "renamed.wav", name="renamed.wav", group="other")
    regrouped = replace(unseen[0], group=trained[0].group.upper())
    found = evaluate(model, [renamed, regrouped, *unseen[1:]])
    assert (found.held_out.recordings, found.seen.recordings) == (len(unseen) - 1, 2)
    assert trained[0].name in found.overlap["renamed.wav"]
    assert "group" in found.overlap[regrouped.name]
    assert "2 recordings did not count as held out" in " ".join(found.conclusion(model))


def test_the_training_set_alone_gives_no_held_out_score(whines, model):
    found = evaluate(model, whines / "train.csv")
    assert found.held_out is None
    assert "these scores flatter" in " ".join(found.conclusion(model))


def test_scores_are_broken_down_by_speed_group_and_any_column(whines, model):
    rows = read_manifest(whines / "test.csv")
    rows = [replace(row, extra={"day": "Mon" if i < 5 else "Tue"}) for i, row in enumerate(rows)]
    scores = evaluate(model, rows).held_out
    assert [part.value for part in scores.by_speed] == ["55", "85"]
    assert len(scores.by_column["group"]) == 9
    assert [(part.value, part.drives.count) for part in scores.by_column["day"]] == [
        ("Mon", 5),
        ("Tue", 13),
    ]


def test_an_unknown_label_is_refused(whines, model):
    with pytest.raises(LvqstreamError, match='no class "bald"'):
        evaluate(model, [replace(read_manifest(whines / "test.csv")[0], label="bald")])


@pytest.mark.parametrize(
    ("manifest", "split"), [("test.csv", "not fitted to"), ("train.csv", "12 groups in 4 folds")]
)
def test_new_thresholds_keep_the_prototypes_and_never_come_from_audio_they_fit(
    whines, model, manifest, split
):
    new = recalibrate(model, whines / manifest, window_s=0.5).model
    np.testing.assert_array_equal(new.codebook.coefficients, model.codebook.coefficients)
    np.testing.assert_array_equal(new.codebook.omega, model.codebook.omega)
    assert new.window_frames == 31
    assert new.verdict.memory_windows * new.window_s == pytest.approx(600)
    assert split in new.training.split
    assert evaluate(new, whines / manifest).held_out is None


def test_a_costly_confusion_makes_that_answer_rarer(tmp_path):
    def manifest(seed):
        rows = record(tmp_path, labels=("new", "worn"), groups=16, strength=0.3, seed=seed)
        return write_manifest(tmp_path / f"{seed}.csv", rows)

    model = train(manifest(0), Settings(**SETTINGS | {"window_s": 0.05}, degree=2)).model
    careful = recalibrate(model, manifest(1), costs=Costs(1.0, [[0, 2], [60, 0]])).model
    assert careful.reject.thresholds[0] > careful.reject.thresholds[1]
    before, after = (evaluate(each, manifest(2)).main.window_confusion for each in (model, careful))
    assert after[1][0] < before[1][0] / 3


def test_a_few_new_recordings_add_to_the_training_ones_in_calibration(whines, model):
    rows = read_manifest(whines / "train.csv") + read_manifest(whines / "test.csv")[::6]
    result = recalibrate(model, rows)
    assert (result.held_out.recordings, len(result.model.training.calibration)) == (39, 3)
    with pytest.raises(LvqstreamError, match='every recording of "new" was in training'):
        recalibrate(model, [rows[0], *rows[-2:]])


def test_copies_of_one_recording_are_scored_once(whines, model):
    first = read_manifest(whines / "test.csv")[0]
    found = evaluate(model, [replace(first, group=f"copy {n}") for n in range(10)])
    assert (found.held_out.recordings, len(found.duplicates)) == (1, 9)
