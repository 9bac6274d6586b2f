import numpy as np
import pytest

from lvqstream.errors import LvqstreamError
from lvqstream.simulate import SAMPLE_RATE, make_tyres, simulate_drive
from lvqstream.simulate.speed import plan_speed
from tests.simulate.measure import level_db, typical_tyres


def drive(**options):
    return simulate_drive(typical_tyres(), np.random.default_rng(0), **options)


@pytest.mark.parametrize(("seconds", "rows"), [(0.1, 1), (0.7, 7), (1.25, 13), (None, 300)])
def test_audio_and_log_cover_the_same_time(seconds, rows):
    result = drive(seconds=seconds)
    assert result.samples.dtype == np.float32
    assert len(result.samples) == round((seconds or 30) * SAMPLE_RATE)
    assert np.isfinite(result.samples).all()
    assert result.times_s == pytest.approx(np.arange(rows) / 10)
    assert len(result.speed_kmh) == rows


def test_sound_follows_a_given_profile_in_time():
    profile = [0] * 20 + [90] * 20
    result = drive(speed_kmh=profile)
    assert result.speed_kmh.tolist() == profile
    tenths = np.array([level_db(tenth) for tenth in result.samples.reshape(40, -1)])
    assert tenths[20:].min() > tenths[:18].max() + 10


def test_made_up_drives_are_believable_and_a_dozen_cover_town_and_motorway():
    profiles = np.array([plan_speed(np.random.default_rng(n), 20, None)[1] for n in range(120)])
    assert np.abs(np.diff(profiles) / 3.6 * 10).max() < 3.1
    assert 0.15 < np.mean(profiles.min(axis=1) == 0) < 0.5
    dozens = profiles.reshape(10, -1)
    assert np.median(dozens.min(axis=1)) == 0
    assert np.median(dozens.max(axis=1)) > 120


def test_paving_is_met_only_in_town():
    def roads(speed_kmh):
        rng = np.random.default_rng(0)
        tyres = typical_tyres()
        return {
            simulate_drive(tyres, rng, seconds=0.1, speed_kmh=speed_kmh).road for _ in range(80)
        }

    assert roads(40) - roads(100) == {"herringbone paving"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seconds": 0}, "seconds is 0"),
        ({"seconds": 3601}, "to 3600"),
        ({"seconds": float("nan")}, "seconds is nan"),
        ({"speed_kmh": -1}, "-1 km/h"),
        ({"speed_kmh": 161}, "161 km/h"),
        ({"speed_kmh": [50, float("nan")]}, "nan km/h"),
        ({"speed_kmh": "fast"}, "not made of numbers"),
        ({"speed_kmh": []}, "shape"),
        ({"speed_kmh": [[50, 60]]}, "shape"),
        ({"speed_kmh": [50, 60], "seconds": 2}, "need 20"),
        ({"road": "ice"}, "no road 'ice'"),
    ],
)
def test_impossible_drives_are_refused(options, message):
    with pytest.raises(LvqstreamError, match=message):
        drive(**options)


@pytest.mark.parametrize(
    ("label", "strength", "message"),
    [("bald", 1, "choose from new"), ("new", -1, "from 0 to 3"), ("new", "1", "from 0 to 3")],
)
def test_impossible_tyres_are_refused(label, strength, message):
    with pytest.raises(LvqstreamError, match=message):
        make_tyres(label, np.random.default_rng(0), wear_strength=strength)
