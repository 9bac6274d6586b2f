"""The pulse detector gives the shaft's speed, or none."""

import numpy as np
import pytest

from lvqstream.sources.speedlog.pulses import Tachometer
from tests.factories import hum
from tests.tachos import RATE, SHAPES, marks, noisy, pickup, spikes, square, sweep

STEADY = sweep(1300, 1300, 6)
TIME_S = np.arange(len(STEADY)) / RATE


def read(signal, pulses):
    times_s, rates = Tachometer(RATE, pulses).push(signal)
    return times_s, 60 * rates


def right_at(signal, pulses, rpm, tolerance=0.01):
    """The times that have a speed. Each is checked at the middle of the 0.1 s that it holds."""
    times_s, found = read(signal, pulses)
    known = ~np.isnan(found) & (times_s + 0.05 < len(rpm) / RATE)
    true = rpm[np.round((times_s[known] + 0.05) * RATE).astype(int)]
    assert found[known] == pytest.approx(true, rel=tolerance)
    return times_s[known]


@pytest.mark.parametrize("pulses", [1, 4, 24])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_of_pulse_follows_a_sweep_without_lag(shape, pulses):
    rpm = sweep(900, 2400, 6)
    assert len(right_at(noisy(SHAPES[shape](marks(rpm, pulses))), pulses, rpm)) >= 50


@pytest.mark.parametrize("pulses", [1, 2, 24])
@pytest.mark.parametrize("idle_s", [2, 2.02, 2.04, 2.06, 2.08])
@pytest.mark.parametrize("top", [1200, 3000])
def test_a_steep_run_up_is_not_taken_for_extra_pulses(top, idle_s, pulses):
    ramp = sweep(600, top, (top - 600) / 1000)
    rpm = np.concatenate([sweep(600, 600, idle_s), ramp, sweep(top, top, 2)])
    found = read(noisy(square(marks(rpm, pulses))), pulses)[1]
    assert found[-10:] == pytest.approx(top, rel=0.001)


def test_edges_are_timed_between_samples():
    assert len(right_at(pickup(marks(STEADY, 1)), 1, STEADY, tolerance=2e-5)) > 50


def test_pulses_almost_a_second_apart_are_told_from_the_noise_between_them():
    rpm = sweep(65, 65, 14)
    assert len(right_at(noisy(spikes(marks(rpm, 1))), 1, rpm)) > 25


@pytest.mark.parametrize("seed", range(3))
def test_readings_do_not_depend_on_how_the_signal_is_cut(seed):
    signal = noisy(pickup(marks(sweep(300, 2000, 4), 3)))
    signal[90000:90010] = np.nan
    cuts = np.sort([0, 1, 2, 4800, *np.random.default_rng(seed).integers(len(signal), size=200)])
    in_blocks = np.hstack([*map(Tachometer(RATE, 3).push, np.split(signal, cuts))])
    np.testing.assert_array_equal(in_blocks, Tachometer(RATE, 3).push(signal))


def test_16_bit_samples_read_as_their_floats_do():
    counts = np.round(32768 * pickup(marks(STEADY, 2))).astype(np.int16)
    np.testing.assert_array_equal(read(counts, 2), read(counts / np.float32(32768), 2))


@pytest.mark.parametrize("pulses", [1, 4, 36])
@pytest.mark.parametrize("fault", ["missed", "extra", "lost", "click"])
def test_a_glitch_gives_no_speed_for_a_moment(fault, pulses):
    count = marks(STEADY, pulses)
    signal, into = square(count, 0.2), count - np.floor(count[round(2.95 * RATE)])
    start, stop, level = {
        "missed": (0, 1, 0),
        "extra": (0.45, 0.65, 0.8),
        "lost": (0, 1, np.nan),
        "click": (0.45, 0.65, 30),
    }[fault]
    signal[(start <= into) & (into < stop)] = level
    times_s = right_at(noisy(signal), pulses, STEADY)
    assert 3.1 not in times_s
    assert {2.5, 5.0} <= set(times_s)


@pytest.mark.parametrize("share", [0.02, 0.2, 0.5])
@pytest.mark.parametrize("pulses", [1, 4, 36])
def test_pulses_missed_at_random_never_give_a_wrong_speed(pulses, share):
    count = marks(STEADY, pulses)
    kept = np.random.default_rng(0).random(int(count[-1]) + 1) > share
    right_at(noisy(square(count) * kept[count.astype(int)]), pulses, STEADY)


@pytest.mark.parametrize("pulses", [1, 4, 36])
@pytest.mark.parametrize("every", [2, 3])
def test_there_is_no_speed_for_as_long_as_pulses_are_lost_regularly(every, pulses):
    rpm = sweep(1500, 2400, 14)
    count, time_s = marks(rpm, pulses), np.arange(len(rpm)) / RATE
    lost = (count.astype(int) % every > 0) & (time_s > 2) & (time_s < 11)
    times_s = right_at(noisy(square(count) * ~lost), pulses, rpm)
    assert not ((times_s > 2.1) & (times_s < 11)).any()
    assert {1.5, 12.5} <= set(times_s)


@pytest.mark.parametrize("lost_from_s", [1.9, 1.95, 2.0])
def test_pulses_lost_regularly_as_a_run_down_begins_give_no_speed(lost_from_s):
    rpm = np.concatenate([sweep(1500, 1500, 2), sweep(1500, 1200, 0.3), sweep(1200, 1200, 3)])
    count, time_s = marks(rpm, 1), np.arange(len(rpm)) / RATE
    lost = (count.astype(int) % 2 > 0) & (time_s > lost_from_s)
    assert np.isnan(read(square(count) * ~lost, 1)[1][-20:]).all()


@pytest.mark.parametrize(("places", "missing"), [(36, 1), (60, 2), (12, 1)])
def test_a_missing_tooth_wheel_is_read_by_the_teeth_that_it_has(places, missing):
    rpm = sweep(900, 2400, 6)
    count = marks(rpm, places)
    signal = noisy(square(count) * (count % places >= missing))
    assert len(right_at(signal, places - missing, rpm)) > 50
    assert not len(right_at(signal, places, rpm))


def test_unevenly_placed_marks_do_not_move_the_speed():
    turns = marks(STEADY, 1)
    count = 4 * turns + 0.08 * np.sin(2 * np.pi * turns)
    assert len(right_at(square(count), 4, STEADY, tolerance=0.001)) > 50


@pytest.mark.parametrize("shape", ["ttl", "spikes", "drooping", "pickup"])
def test_a_standing_shaft_has_no_speed_and_may_restart_at_another(shape):
    rpm = np.concatenate([sweep(1200, 0, 3), sweep(0, 0, 2), sweep(0, 2400, 3), STEADY * 0 + 2400])
    times_s = right_at(noisy(SHAPES[shape](marks(rpm, 4))), 4, rpm, tolerance=0.03)
    assert not ((times_s > 3) & (times_s < 5)).any()
    assert {1.0, 9.0} <= set(times_s)


def test_the_speed_is_withdrawn_as_soon_as_pulses_stop():
    times_s, found = read(noisy(square(marks(STEADY, 4)) * (TIME_S < 3.05)), 4)
    assert times_s[~np.isnan(found)].max() == 3.0


@pytest.mark.parametrize("pulses", [1, 4, 60])
@pytest.mark.parametrize(
    "signal",
    [
        0 * TIME_S,
        0 * TIME_S + 0.7,
        TIME_S * np.nan,
        noisy(0 * TIME_S, 0.2),
        hum("worn", 6, rate=RATE),
        noisy(0.02 * np.sin(2 * np.pi * 50 * TIME_S), 0.001),
        0.001 * np.sin(2 * np.pi * 440 * TIME_S),
        np.sin(2 * np.pi * 3000 * TIME_S) * np.exp(-(TIME_S % 0.011) * 900),
    ],
    ids=["dead", "stuck", "lost", "noise", "microphone", "mains", "crosstalk", "knocking"],
)
def test_a_channel_without_pulses_gives_no_speed(signal, pulses):
    assert np.isnan(read(signal, pulses)[1]).all()


def test_loud_pulses_at_the_rate_of_the_mains_are_a_speed():
    rpm = sweep(3000, 3000, 2)
    assert len(right_at(square(marks(rpm, 1)), 1, rpm)) > 15
