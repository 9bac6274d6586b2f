"""A history outlives its model, and the release that wrote it."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import lvqstream
from lvqstream import LvqstreamError
from tests.cli.running import run, table
from tests.recordings import record, write_manifest
from tests.study.history.garage import BALD, GOOD, Garage, class_model, day, depth_model, measured

VERSION_1 = Path(__file__).parent / "version_1"


def successor(model, folder, how):
    if how == "retrained":
        return depth_model(folder, 2) if model.quantity else class_model(folder, 2, backwards=True)
    if model.quantity:
        return lvqstream.adapt(model, measured(folder, [7, 7.5, 8, 8.2], 3)).model
    return lvqstream.adapt(model, write_manifest(folder / "new.csv", record(folder, seed=3))).model


def owns(wheel):
    return [point.own for point in wheel.points()]


def kept_numbers(answers):
    return np.array([(each.value, each.low, each.probability) for each in answers], float)


@pytest.mark.parametrize("how", ["adapted", "retrained"])
def test_drives_keep_their_readings_under_a_new_model_without_their_audio(either, how):
    rows = either.drives([*GOOD, (80_000, 4), (83_000, BALD)])
    before = owns(either.wheel(rows))
    for row in rows:
        (either.folder / row["file"]).unlink()
    wheel = either.wheel([either.drive(84_000, None)], successor(either.model, either.folder, how))
    after = owns(wheel)[:-1]
    assert [each.nearest for each in after] == [each.nearest for each in before]
    np.testing.assert_allclose(kept_numbers(after), kept_numbers(before), atol=0.03)
    assert "below 1.6" in wheel.attention or "worn" in wheel.attention


def test_a_step_between_models_is_neither_new_tyres_nor_wear(garage):
    """The second model's gauge reads 1 mm less. The tyres do not wear at all."""
    garage.track(garage.drives([(1000 * n, 6) for n in range(10)]))
    second = depth_model(garage.folder, 2, error_mm=-1.0, limits=(3,))
    wheel = garage.wheel(garage.drives([(1000 * n, 6) for n in range(10, 20)]), second)
    points = list(wheel.points())
    assert not any(point.changed for point in points)
    assert points[-1].rate_range[0] < 0 < points[-1].rate_range[1]
    assert points[-1].present.value == pytest.approx(5, abs=0.4)


def test_a_drive_that_is_listed_again_is_read_by_the_present_model(garage):
    rows = garage.drives(GOOD)
    first, second = owns(garage.wheel(rows)), depth_model(garage.folder, 2, error_mm=0.7)
    afresh = owns(garage.wheel(rows, second, state=None))
    np.testing.assert_allclose(
        kept_numbers(owns(garage.wheel(rows[4:], second))),
        kept_numbers(first[:4] + afresh[4:]),
        atol=0.01,
    )


def test_a_recalibrated_model_reads_its_stored_drives_anew(garage):
    rows, quantity = garage.drives(GOOD), garage.model.quantity
    before = owns(garage.wheel(rows))
    lines = {
        name: (line := getattr(quantity, name)).replace(offset=line.offset - 1)
        for name in ("window", "drive")
    }
    after = owns(garage.wheel(rows[:1], garage.model.replace(quantity=quantity.replace(**lines))))
    assert [each.value for each in after] == pytest.approx([each.value - 1 for each in before])


def test_a_worn_reading_stays_worn_under_a_model_with_a_narrower_range(garage):
    garage.track(garage.drives([(1000, BALD)]))
    narrow = depth_model(garage.folder, 2, depths=(3.5, 8.5), limits=())
    wheel = garage.wheel([garage.drive(1100, None)], narrow)
    assert wheel.latest.present.value < 1.6


def test_a_model_of_something_else_is_refused_and_leaves_the_state(garage, classes):
    garage.track(rows := garage.drives(GOOD[:1]))
    kept, model = garage.state.read_bytes(), garage.model
    changes = {"unit": "in"}, {"name": "toe_mm"}
    for other in [classes, *(model.replace(quantity=model.quantity.replace(**c)) for c in changes)]:
        with pytest.raises(LvqstreamError, match=r'holds readings of "depth.*" in "mm"'):
            garage.track(rows, other)
        assert garage.state.read_bytes() == kept


@pytest.fixture(params=["depth", "classes"])
def old(request, tmp_path):
    """A garage with a state and a model that the first version of the format goes with."""
    garage = Garage(tmp_path, lvqstream.load(VERSION_1 / f"{request.param}-model.json"))
    shutil.copy(VERSION_1 / f"{request.param}-state.json", garage.state)
    garage.written = table((VERSION_1 / f"{request.param}.csv").read_text())
    return garage


def assert_read_as_written(garage):
    """What each drive told, which no method of following them may change."""
    other = [garage.drive(1, 8, car="zebra")]
    rows = table(run(*garage.arguments(other), "--state", garage.state).stdout)
    same = {"file", "car", "odometer_km", "drive_value", "drive_label", "drive_probability", "why"}
    for row, written in zip(rows, garage.written, strict=False):
        assert [*row][: len(written)] == [*written]
        assert {name: row.get(name) for name in same} == {name: written.get(name) for name in same}
    assert len(rows) > len(garage.written)


def test_a_state_of_version_1_opens_whole(old):
    assert_read_as_written(old)
    assert b'"version":1,' not in old.state.read_bytes()
    assert_read_as_written(old)


def test_no_worn_drive_hides_in_a_state_of_version_1(old):
    fleet = old.track([old.drive(68_100, BALD, file="late.wav", date=day(0))])
    why = {wheel.name: wheel.attention for wheel in fleet.wheels}
    assert "late.wav" in why["van"]
    assert "at 8610" in why["cab"]
    assert why["bus"]


@pytest.mark.parametrize("how", ["adapted", "retrained"])
def test_a_state_of_version_1_serves_a_model_that_is_newer(old, how):
    model = successor(old.model, old.folder, how)
    fleet = old.track([old.drive(1, 8, car="zebra")], model)
    assert "Track once with that model" in " ".join(fleet.notes)
    wheels = {wheel.name: wheel for wheel in fleet.wheels}
    answers = [own for name in ("bus", "cab", "van") for own in owns(wheels[name])]
    for own, written in zip(answers, old.written, strict=True):
        if model.quantity:
            assert (own.value or 0) == pytest.approx(float(written["drive_value"] or 0), abs=0.4)
        else:
            assert own.label in (None, written["drive_label"])
            assert how == "retrained" or (own.nearest or "") == written["drive_nearest"]
    assert wheels["bus"].attention
    assert wheels["cab"].attention
    fleet = old.track(old.drives([(22_000, 7), (23_000, 7)], car="bus"), model)
    assert not next(wheel for wheel in fleet.wheels if wheel.name == "bus").attention
    old.written = old.written[:4]
    assert_read_as_written(old)


def test_a_state_of_version_1_refuses_a_model_that_cannot_be_of_the_same(old, gauge, classes):
    kept = old.state.read_bytes()
    inches = gauge.quantity.replace(unit="in", low=0.03, high=0.33)
    for other in [classes if old.model.quantity else gauge, gauge.replace(quantity=inches)]:
        with pytest.raises(LvqstreamError, match="left as it is"):
            old.track(old.drives(GOOD[:1]), other)
        assert old.state.read_bytes() == kept
