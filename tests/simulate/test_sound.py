from dataclasses import replace

import numpy as np
import pytest

from lvqstream.simulate import LABELS, ROADS, SAMPLE_RATE, make_tyres
from lvqstream.simulate.sound import synthesis
from lvqstream.simulate.sound.acoustics import FREQUENCY_HZ
from lvqstream.simulate.sound.background import engine_rpm
from tests.simulate import measure
from tests.simulate.measure import drive_at, level_db, octave_levels, rolling_alone, typical_tyres

FLAT = np.ones_like(FREQUENCY_HZ)


def peak_hz(samples, low_hz, high_hz, segment=16384):
    hz, density = measure.spectrum(samples, segment)
    inside = (hz > low_hz) & (hz < high_hz)
    return hz[inside][density[inside].argmax()]


def test_noise_has_the_power_asked_for_with_no_ripple_at_the_frame_rate():
    source = synthesis.Source(lambda frames: (FLAT / 24_000, None))
    samples = synthesis.render([source], FLAT, 2048 * 200, np.random.default_rng(0))
    assert samples.reshape(200, 8, 256).var(axis=(0, 2)) == pytest.approx(np.ones(8), rel=0.03)


def test_pulses_come_through_unchanged_at_every_seam():
    pulses = synthesis.Pulses(np.arange(10, 199_990, 7.3), np.ones(27_395))
    source = synthesis.Source(lambda frames: (0 * FLAT, FLAT), pulses)
    samples = synthesis.render([source], FLAT, 200_000, np.random.default_rng(0))
    np.testing.assert_allclose(samples, pulses.waveform(0, 200_000), atol=1e-5)
    assert samples.sum() == pytest.approx(27_395, rel=1e-4)


def test_octave_levels_follow_cnossos():
    expected = measure.CNOSSOS_A + measure.TO_MICROPHONE_DB
    assert octave_levels(rolling_alone(70)) == pytest.approx(expected, abs=2.5)


def test_growth_with_speed_follows_cnossos_from_500_hz_up():
    assert measure.growth_per_decade()[3:] == pytest.approx(measure.CNOSSOS_B[3:], abs=3)


@pytest.mark.parametrize("speed_kmh", [40, 70, 100, 130])
def test_tread_tone_is_speed_over_block_pitch(speed_kmh):
    expected_hz = speed_kmh / 3.6 / (1.966 / 66)
    samples = drive_at(speed_kmh, seconds=6, road="dense asphalt")
    found_hz = peak_hz(samples, 0.8 * expected_hz, 1.1 * expected_hz)
    assert found_hz == pytest.approx(expected_hz, rel=0.02)


@pytest.mark.parametrize("speed_kmh", [30, 50])
def test_groove_resonance_stays_near_one_kilohertz(speed_kmh):
    samples = rolling_alone(speed_kmh, typical_tyres(8.0))
    assert peak_hz(samples, 700, 3000, segment=512) == pytest.approx(1000, abs=100)


def test_cavity_resonance_lies_between_190_and_250_hz():
    assert 190 < peak_hz(rolling_alone(70), 160, 400) < 250


def test_wet_road_adds_four_decibels_overall_and_fifteen_at_most():
    octaves, overall = measure.wet_rise_db()
    assert overall == pytest.approx(4, abs=1)
    assert octaves.max() == pytest.approx(15, abs=1.5)
    assert octaves[:4].max() < 1


def test_porous_asphalt_is_quieter_by_its_cnossos_correction():
    porous, dense = (
        octave_levels(drive_at(100, road=f"{kind} asphalt")) for kind in ("porous", "dense")
    )
    assert (porous - dense)[3:6] == pytest.approx([-3.0, -4.0, -6.2], abs=1)


def test_wear_adds_more_noise_on_a_rough_road_than_on_a_smooth_one():
    def rise_db(texture_mm):
        road = replace(measure.PLAIN_DAY, texture_mm=texture_mm)
        new, worn = (rolling_alone(70, typical_tyres(mm), road, seconds=4) for mm in (8.0, 2.0))
        return level_db(worn) - level_db(new)

    assert rise_db(2.0) > rise_db(0.1) + 0.5


def test_without_a_wear_signature_the_label_changes_no_sample():
    def sound(label, strength):
        tyres = make_tyres(label, np.random.default_rng(1), wear_strength=strength)
        return drive_at(80, tyres=tyres, seconds=0.5)

    assert all(np.array_equal(sound(label, 0), sound("new", 0)) for label in LABELS)
    assert not np.array_equal(sound("worn", 1), sound("new", 1))


def test_wear_strength_scales_the_difference_between_classes():
    def contrast_db(strength):
        new, worn = (
            make_tyres(label, np.random.default_rng(1), wear_strength=strength)
            for label in ("new", "worn")
        )
        levels = [octave_levels(rolling_alone(70, tyres, seconds=2)) for tyres in (new, worn)]
        return np.abs(levels[0] - levels[1]).mean()

    assert contrast_db(2) > 1.5 * contrast_db(1) > 1.5**2 * contrast_db(0.5)


def test_a_standing_car_sounds_the_same_on_any_tyres_and_in_any_weather():
    new = drive_at(0, tyres=typical_tyres(8.0))
    assert np.array_equal(new, drive_at(0, tyres=typical_tyres(2.0), wet=True))


def test_idling_fires_at_800_rpm_well_above_dither():
    dither_db = 20 * np.log10(0.5 / 32768)
    assert min(level_db(drive_at(0, seed)) for seed in range(10)) > dither_db + 24
    assert peak_hz(drive_at(0), 40, 65, segment=SAMPLE_RATE) == pytest.approx(2 * 800 / 30, abs=1)


def test_engine_changes_up_five_times_on_the_way_to_top_speed():
    falling = np.diff(engine_rpm(np.linspace(0, 160, 1000), shift_rpm=2500)) < -1
    assert np.sum(falling[1:] & ~falling[:-1]) == 5


@pytest.mark.parametrize("road", ROADS)
def test_top_speed_on_a_wet_road_does_not_clip(road):
    rng = np.random.default_rng(0)
    for label in LABELS * 2:
        tyres = make_tyres(label, rng, wear_strength=3)
        assert np.abs(drive_at(160, rng, tyres, road=road, wet=True)).max() < 0.7
