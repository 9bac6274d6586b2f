"""Telling delay, drift and loss apart, on made-up arrival times."""

import numpy as np
import pytest

from lvqstream.live.capture.clock import CaptureClock

RATE, BLOCK = 1000, 20


def captured_s(seconds, drift=0.0):
    return 500 + np.arange(1, seconds * RATE // BLOCK + 1) * BLOCK / RATE * (1 + drift)


def arrivals_s(captured_s, stalls=()):
    """In clumps of five and jittered. Nothing arrives during a stall."""
    times = np.repeat(captured_s[4::5], 5)
    times = times + np.random.default_rng(1).exponential(0.01, len(times) // 5).repeat(5)
    for start_s, end_s in stalls:
        times[(times > 500 + start_s) & (times < 500 + end_s)] = 500 + end_s
    return np.maximum.accumulate(times)


def replay(arrivals, missing=(), flagged=()):
    """Each sample holds the number of its block."""
    clock = CaptureClock(RATE)
    return [
        block
        for index, clock_s in enumerate(arrivals.tolist())
        if index not in missing
        for block in clock.push(
            np.full(BLOCK, index, np.float32), clock_s, after_loss=index in flagged
        )
    ]


def joined(blocks):
    return np.concatenate([block.samples for block in blocks])


def test_two_hours_of_drift_give_no_dropout_and_no_shift():
    slow = captured_s(3600, 0.001)  # the clocks end 3.6 s apart
    truth = np.concatenate([slow, captured_s(3600, -0.001) - 500 + slow[-1]])
    blocks = replay(arrivals_s(truth))
    assert not np.isnan(joined(blocks)).any()
    errors_s = [block.end_clock_s for block in blocks] - truth[: len(blocks)]
    assert len(blocks) > len(truth) - 50
    assert np.abs(errors_s).max() < 0.03


@pytest.mark.parametrize("stalls", [[(3, 3.3)], [(3, 43)], [(3, 5), (5.001, 8)]])
def test_audio_that_is_only_late_is_kept_with_its_time_of_capture(stalls):
    truth = captured_s(50)
    blocks = replay(arrivals_s(truth, stalls))
    assert np.array_equal(joined(blocks), np.arange(len(truth)).repeat(BLOCK))
    assert [block.end_clock_s for block in blocks] == pytest.approx(truth, abs=0.03)


@pytest.mark.parametrize(
    ("missing", "stalls"),
    [
        (range(200, 205), []),
        (range(200, 515), []),
        (range(150, 300), [(3, 10)]),  # a full buffer that drops its oldest audio
        (range(350, 500), [(3, 10)]),  # or its newest
        ([*range(200, 210), *range(230, 250)], []),
    ],
)
def test_lost_audio_becomes_nan_and_the_rest_keeps_its_place(missing, stalls):
    samples = joined(replay(arrivals_s(captured_s(30), stalls), set(missing)))
    places = np.arange(len(samples)) / BLOCK
    assert np.nanmax(np.abs(samples + 0.5 - places)) < 1.5
    inner = [index for index in missing if {index - 1, index + 1} <= set(missing)]
    assert np.isnan(samples[np.array(inner) * BLOCK]).all()
    assert not np.isnan(samples[:2800]).any()
    assert not np.isnan(samples[11_000:]).any()
    assert len(samples) == pytest.approx(30 * RATE, abs=BLOCK)


def test_a_device_that_keeps_losing_audio_is_not_waited_for_for_ever():
    missing = {index for index in range(100, 3000) if index % 10 < 2}
    samples = joined(replay(arrivals_s(captured_s(60)), missing))
    assert len(samples) > 50 * RATE
    assert np.isnan(samples).mean() > 0.2


def test_a_flagged_loss_too_short_to_measure_is_still_marked():
    samples = joined(replay(arrivals_s(captured_s(5)), flagged={100}))
    assert np.flatnonzero(np.isnan(samples)).tolist() == [100 * BLOCK]
