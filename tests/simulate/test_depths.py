"""Tyre sets and fleets of given depths."""

import numpy as np
import pytest
from scipy.stats import kstest

from lvqstream.errors import LvqstreamError
from lvqstream.simulate import make_tyres, simulate_drive
from tests.simulate.test_fleet import contents, fleet, rows


def sound(wear, **options):
    rng = np.random.default_rng(1)
    return simulate_drive(make_tyres(wear, rng, **options), rng, seconds=0.3).samples


def test_a_set_made_to_a_depth_sounds_like_the_class_set_of_that_depth():
    depth_mm = make_tyres("worn", np.random.default_rng(1)).depth_mm
    assert np.array_equal(sound(depth_mm), sound("worn"))
    assert not np.array_equal(sound(depth_mm + 1), sound("worn"))


@pytest.mark.parametrize("depth_mm", [0.1, 12])
def test_the_extreme_depths_give_sound_at_the_strongest_wear(depth_mm):
    assert 1e-4 < np.abs(sound(depth_mm, wear_strength=3)).max() < 1


@pytest.mark.parametrize("depth_mm", [0, -1, 80, float("nan"), None])
def test_an_impossible_depth_is_refused(depth_mm):
    with pytest.raises(LvqstreamError, match="depth in mm"):
        sound(depth_mm)


def test_sets_are_totals_with_depths_spread_evenly_and_no_label(tmp_path):
    train, test = fleet(tmp_path, depths=(1, 8.5), train_sets=40, drives=1, seconds=0.1)
    assert (len(rows(train)), len(rows(test))) == (40, 1)
    assert list(rows(train)[0]) == ["file", "speed", "group", "road", "simulated", "depth_mm"]
    depths = [float(row["depth_mm"]) for row in rows(train)]
    assert min(depths) >= 1 and max(depths) <= 8.5
    assert kstest(depths, "uniform", (1, 7.5)).pvalue > 0.01


def test_a_set_has_one_depth_whatever_the_size_of_the_fleet(tmp_path):
    small = fleet(tmp_path / "small", depths=(1, 8.5))
    large = fleet(tmp_path / "large", depths=(1, 8.5), train_sets=3, test_sets=2, drives=3)
    few, many = (
        {(row["group"], row["depth_mm"]) for table in tables for row in rows(table)}
        for tables in (small, large)
    )
    assert few < many
    assert len(many) == len({depth for _, depth in many}) == 5


@pytest.mark.parametrize(("wear_strength", "changed"), [(0, 0), (1, 6)])
def test_depth_is_heard_only_with_a_wear_signature(tmp_path, wear_strength, changed):
    for depth in (1, 8):
        fleet(tmp_path / str(depth), depths=(depth, depth), wear_strength=wear_strength)
    worn, new = contents(tmp_path / "1"), contents(tmp_path / "8")
    assert sum(worn[name] != new[name] for name in worn if "drive" in name) == changed


def test_a_class_fleet_states_its_depths(tmp_path):
    for row in rows(fleet(tmp_path)[0]):
        nominal = {"new": 8, "half-worn": 5, "worn": 2}[row["label"]]
        assert float(row["depth_mm"]) == pytest.approx(nominal, abs=0.8)
