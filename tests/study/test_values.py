"""Training for a measured value. `tools.bench_trust` measures the errors on tyres."""

from dataclasses import replace

import numpy as np
import pytest
import soundfile

import lvqstream
from lvqstream import LvqstreamError, Recording, Settings, Stream
from tests.factories import RATE, plain_gate
from tests.recordings import SETTINGS, record, whine, write_manifest


def campaign(folder, depths, *, speeds=(40, 70, 100), seed=0, **sound):
    """A group for each depth, whose sound moves with it."""
    rng, rows = np.random.default_rng(seed), []
    for number, depth in enumerate(depths):
        for speed in speeds:
            path = folder / f"s{seed}-{number}-{speed}.wav"
            soundfile.write(path, whine(depth / 3, speed, 1.5, rng, **sound), RATE)
            rows.append(Recording(path, path.name, "", speed, f"s{seed}-{number}", value=depth))
    return rows


def trained(rows, **settings):
    return lvqstream.train(rows, Settings(**SETTINGS | {"value": "depth"} | settings))


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    return campaign(tmp_path_factory.mktemp("depths"), np.linspace(2, 8, 16))


@pytest.fixture(scope="module")
def model(rows):
    return trained(rows, limits=(5, 2.2)).model


def verdicts(model, rows):
    return [result.verdict for result in lvqstream.classify_files(model, rows)]


def test_unseen_groups_get_close_values_and_intervals_that_cover(model, tmp_path):
    unseen = campaign(tmp_path, np.linspace(2.2, 7.8, 20), seed=1)
    given = [(r.value, v) for r, v in zip(unseen, verdicts(model, unseen), strict=True) if v.value]
    assert len(given) >= 0.85 * len(unseen)
    assert np.mean([abs(v.value - depth) for depth, v in given]) < 0.25
    assert np.mean([v.low <= depth <= v.high for depth, v in given]) >= 0.85
    assert np.mean([v.high - v.low for _, v in given if 0 < v.low < v.high < np.inf]) < 1.2
    labelled = [(depth, v.label) for depth, v in given if v.label]
    assert 0.6 * len(given) < len(labelled) < len(given)
    assert np.mean([(depth >= 5) == (label == "5 and above") for depth, label in labelled]) > 0.95


def test_a_stretch_with_few_examples_does_not_narrow_the_speeds(rows):
    fewer = [row for row in rows if row.value > 2.2 or row.speed == 40]
    model = trained(fewer, limits=[2.2]).model
    assert model.labels == ("below 2.2", "2.2 and above")
    assert model.speed_range == (38, 102)


@pytest.mark.parametrize("depth", [0.5, 1.2, 9])
def test_a_sound_beyond_the_trained_depths_never_reads_as_inside(model, depth):
    stream = Stream(model.replace(gate=plain_gate(model.n_gated)))  # or it would be declined
    stream.push(whine(depth / 3, 70, 3, np.random.default_rng(0)), 70)
    assert stream.verdict.value == (2 if depth < 2 else 8)


def test_without_a_sound_of_the_value_the_interval_spans_most_of_the_range(tmp_path):
    rows = campaign(tmp_path, np.linspace(2, 8, 16), strength=0)
    model = trained(rows, limits=[5]).model
    given = [each for each in verdicts(model, rows) if each.value]
    assert min(each.high - each.low for each in given) > 0.75 * 6
    assert not any(each.label for each in given)


def test_a_set_measured_again_as_it_wears_is_held_out_whole(rows):
    regrouped = [replace(row, group=f"set{index // 3 % 5}") for index, row in enumerate(rows)]
    result = trained(regrouped)
    assert result.model.training.split.startswith("5 groups")
    assert "Only 5 groups" in result.model.training.warnings[0]


def test_a_mistyped_value_is_named_and_cannot_widen_its_own_interval(rows):
    result = trained([replace(row, value=7.6) if row is rows[4] else row for row in rows])
    assert (
        f"{rows[4].name} is given as 7.6 but sounds like 2." in result.model.training.warnings[-1]
    )
    assert result.outcomes.summaries[4].high < 4


def test_a_slipped_decimal_point_is_named(rows):
    model = trained([replace(row, value=78.8) if row is rows[-1] else row for row in rows]).model
    assert f"{rows[-1].name} is given as 78.8, where most are" in model.training.warnings[-1]


def test_good_tyres_alone_cannot_calibrate(model, tmp_path):
    with pytest.raises(LvqstreamError, match=r"from 7 to 8, which cannot calibrate .* most 3.5"):
        lvqstream.recalibrate(model, campaign(tmp_path, np.linspace(7, 8, 6), seed=2))


def test_a_class_narrower_than_the_interval_is_said_never_to_be_named(model, rows):
    result = lvqstream.recalibrate(model, rows, limits=[4, 4.05, 7])
    lines = result.conclusion()
    assert any(line.startswith('It will never name "4 to 4.05":') for line in lines)


def test_the_baselines_are_held_out_too(rows):
    outcomes = trained(rows).outcomes
    values = np.array([row.value for row in outcomes.recordings])
    errors = {name: np.abs(each - values).mean() for name, each in outcomes.baselines.items()}
    assert errors["ridge regression"] < 0.5 < 1.6 <= errors["a constant"]


def test_calibrating_gives_new_limits_and_keeps_the_prototypes(model, rows):
    again = lvqstream.recalibrate(model, rows, limits=[3, 4, 6]).model
    assert again.labels == ("below 3", "3 to 4", "4 to 6", "6 and above")
    assert verdicts(again, rows[-1:])[0].label == "6 and above"
    np.testing.assert_array_equal(again.codebook.coefficients, model.codebook.coefficients)
    assert lvqstream.recalibrate(again, rows, limits=[]).model.labels == ()


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        (lambda row: replace(row, value=3), {}, "at least two values"),
        (lambda row: replace(row, value=None), {}, "no finite value"),
        (lambda row: replace(row, value=np.nan), {}, "no finite value"),
        (lambda row: replace(row, value=float(row.value > 2)), {}, "all have the same"),
        (None, {"limits": [1.6, 3]}, "1.6 must lie inside the trained range .* 2 to 8"),
        (None, {"limits": [3, 3]}, "twice"),
        (None, {"limits": [np.inf]}, "finite"),
        (None, {"variant": "glvq"}, "--variant is for classes"),
        (None, {"max_wrong": 0.1}, "--max-wrong needs --limits"),
        (None, {"value": None, "limits": [3]}, "--limits needs --value"),
    ],
)
def test_training_that_cannot_work_says_why(rows, change, settings, message):
    with pytest.raises(LvqstreamError, match=message):
        trained(list(map(change or replace, rows)), **settings)


def test_values_in_another_unit_are_converted_or_refused(model, rows):
    model = model.replace(quantity=model.quantity.replace(unit="mm"))
    inches = [replace(row, value=row.value / 25.4, value_unit="in") for row in rows]
    converted, given = (lvqstream.recalibrate(model, each).model for each in (inches, rows))
    assert converted.training.held_out == pytest.approx(given.training.held_out)
    assert converted.training.held_out["drive_mean_error"] < 1
    with pytest.raises(LvqstreamError, match='in "bar" and the model\'s in "mm"'):
        lvqstream.recalibrate(model, [replace(row, value_unit="bar") for row in rows])


def test_a_models_column_may_be_headed_with_another_unit(model, rows, tmp_path):
    model = model.replace(quantity=model.quantity.replace(name="depth_mm", unit="mm"))
    table = [{"file": rows[0].path, "speed": 40, "depth_32nds": 4}]
    evaluation = lvqstream.evaluate(model, write_manifest(tmp_path / "m.csv", table))
    assert evaluation.outcomes.recordings[0].value == pytest.approx(3.175)
    with pytest.raises(LvqstreamError, match='no "depth_mm" column'):
        trained(tmp_path / "m.csv", value="depth_mm")


@pytest.mark.parametrize(
    "labels", [("7.9", "6.4", "3.1"), ("8 mm", "5 mm", "2 mm"), ("7,9", "6", "3")]
)
def test_labels_that_are_measurements_point_to_the_option(labels, tmp_path):
    manifest = write_manifest(tmp_path / "m.csv", record(tmp_path, labels=labels, groups=2))
    with pytest.raises(LvqstreamError, match="--value"):
        lvqstream.train(manifest, Settings(**SETTINGS))
