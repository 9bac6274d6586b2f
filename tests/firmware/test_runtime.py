"""The runtime's calls, under the sanitizers."""

import numpy as np
import pytest

from firmware_export.verify.probe import Command
from lvqstream import Stream, status
from lvqstream.model import Gate
from lvqstream.model.rules import NEVER
from tests import naive
from tests.factories import RATE, correlated, hum, hum_model, plain_gate, spread_block
from tests.firmware.drives import pcm, variant, wary_model

pytestmark = pytest.mark.c_sweep

HOP = 128
SAMPLES = pcm(hum("worn", 6))


def words_of(workshop, fixed, feed, model=None):
    with workshop.probe(model or hum_model(), fixed) as probe:
        feed(probe)
        probe.send(Command.FINISH)
    assert len(probe.words)
    return probe.words.tolist()


def statuses(probe):
    return [status.STATUSES[code] for code in probe.answers.status_code]


def test_decisions_do_not_depend_on_block_size(workshop, fixed):
    def in_pieces(probe):
        cuts = np.cumsum(np.random.default_rng(0).choice([0, 1, 2, 3, 127, 128, 129, 1001], 200))
        for block in np.split(SAMPLES, cuts):
            probe.push(block, 80.0)

    whole = words_of(workshop, fixed, lambda probe: probe.push(SAMPLES, 80.0))
    assert words_of(workshop, fixed, in_pieces) == whole


def test_16_24_and_32_bit_samples_give_the_same_bits(workshop, fixed):
    wide = SAMPLES.astype(np.int32)
    expected = words_of(workshop, fixed, lambda probe: probe.push(SAMPLES, 80.0))
    for samples, bits in [(wide << 16, 32), (wide << 8, 24), (wide << 8 & 0xFFFFFF, 24)]:
        feed = lambda probe: probe.push(samples, 80.0, bits=bits)  # noqa: B023, E731
        assert words_of(workshop, fixed, feed) == expected


def test_the_self_test_makes_a_dropout_of_the_open_window_and_leaves_no_other_trace(
    workshop, fixed
):
    def tested_first(probe):
        probe.push(SAMPLES[:1000], 30.0)
        assert probe.self_test() == "passed"
        probe.push(SAMPLES, 80.0)

    # The window had 6 of its 16 frames.
    expected = words_of(workshop, fixed, lambda probe: probe.push(SAMPLES[10 * HOP :], 80.0))
    spoilt, *later = words_of(workshop, fixed, tested_first)
    assert (spoilt[0], later) == (status.DROPOUT, expected)


@pytest.mark.parametrize("with_block", [False, True])
def test_speed_expires_on_the_same_sample_as_in_python(workshop, fixed, with_block):
    model, counts = hum_model(window_frames=1), set()
    for lead in range(61, 67):  # 3 s is 187.5 hops, so these end either side of a frame's middle
        stream = Stream(model)
        with workshop.probe(model, fixed) as probe:
            probe.push(SAMPLES[:lead], 80.0 if with_block else None)
            stream.push(SAMPLES[:lead], 80.0 if with_block else None)
            if not with_block:
                probe.send(Command.REPORT_SPEED, speed=80.0)
                stream.report_speed([lead / RATE], [80.0])
            probe.push(SAMPLES[lead:])
        expected = stream.push(SAMPLES[lead:]).status.tolist()
        assert statuses(probe) == expected
        counts.add(expected.count("no_speed"))
    assert len(counts) == 2


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ((0, 2), "silent"),
        ((-1, 2), None),
        ((-32767, 0), "clipped"),
        ((0, 32767), "clipped"),
        ((-32766, 32766), None),
    ],
)
def test_silence_and_clipping_begin_at_pythons_limits(workshop, fixed, steps, expected):
    samples = np.zeros(17 * HOP, np.int16)
    samples[5::HOP], samples[77::HOP] = steps
    _, python, probe = workshop.compare(hum_model(), fixed, samples, 80.0)
    assert statuses(probe) == python.status.tolist() == [expected or "unfamiliar"]


@pytest.mark.parametrize(("frames", "windows"), [(7, 0), (8, 1), (16, 1), (24, 2)])
def test_finishing_decides_a_half_full_window_and_ends_the_drive(workshop, fixed, frames, windows):
    with workshop.probe(hum_model(), fixed) as probe:
        probe.push(SAMPLES[: (frames + 1) * HOP], 80.0)
        probe.send(Command.FINISH)
        probe.push(SAMPLES, 80.0)
        probe.send(Command.FINISH)
    assert statuses(probe) == ["accepted"] * windows


@pytest.mark.parametrize(
    ("samples", "speed"),
    [
        (SAMPLES[:3000], 80.0),
        (SAMPLES, None),
        (SAMPLES, 5.0),
        (SAMPLES * 0, 80.0),
        (SAMPLES[::2], 80.0),
    ],
)
def test_an_undecided_drive_gives_pythons_reason(workshop, fixed, samples, speed):
    model = hum_model(verdict=hum_model().verdict.replace(thresholds=[NEVER] * 3))
    stream = Stream(model)
    stream.push(samples, speed)
    with workshop.probe(model, fixed) as probe:
        probe.push(samples, speed)
    assert status.STATUSES[probe.answers.verdict_reason[-1]] == stream.verdict.reason


def test_ready_levels_decide_as_samples_do(workshop, fixed):
    model = hum_model()
    with workshop.probe(model, fixed) as probe:
        for levels in naive.levels(model.front_end.replace(calibrated=True), SAMPLES / 32768):
            probe.push_levels(levels, status.USABLE, 80.0)
    expected = Stream(model).push(SAMPLES, 80.0)
    assert statuses(probe) == expected.status.tolist()
    np.testing.assert_allclose(probe.answers.distances, expected.distances, rtol=1e-4)


def test_ready_levels_carry_their_faults_and_let_the_speed_expire(workshop, fixed):
    model = hum_model(window_frames=1)
    levels = model.codebook.coefficients[0, 0]
    with workshop.probe(model, fixed) as probe:
        for spoilt in (np.nan, np.inf, 257.0, -1e9):
            probe.push_levels(np.append(levels[1:], spoilt), status.USABLE, 80.0)
        for fault in (99, status.CLIPPED, status.SILENT):
            probe.push_levels(levels, fault, 80.0)
        for _ in range(188):
            probe.push_levels(levels, status.USABLE)
    held = 3 * RATE // HOP
    assert statuses(probe) == ["dropout"] * 5 + ["clipped", "silent"] + ["accepted"] * held + [
        "no_speed"
    ]


def test_the_longest_window_keeps_its_residual(workshop, fixed):
    model = hum_model(window_frames=65_536)
    levels = model.codebook.coefficients[0, 0] + 1.7 * (-1.0) ** np.arange(32)
    residuals = []
    for each in (model.replace(window_frames=1), model):
        with workshop.probe(each, fixed) as probe:
            for _ in range(each.window_frames):
                probe.push_levels(levels, status.USABLE, 80.0)
        residuals.append(probe.answers.residual_db.item())
    assert residuals[1] == pytest.approx(residuals[0], abs=0.01)


def extreme_sounds(frame, dtype):
    top, bottom, n = np.iinfo(dtype).max, np.iinfo(dtype).min, np.arange(4 * frame)
    for period in (2, 4, 8, 16, 30, frame // 8, frame // 2, frame, 4 * frame):
        for shift in (0, 1):
            square = np.where((n + shift) % period < period // 2, top, bottom).astype(dtype)
            yield from (square, square // 2 - 4 * (square > 0) * (top >> 15), square >> 13)
    yield np.where(np.random.default_rng(0).random(len(n)) < 0.5, top, bottom)
    yield np.where(n % frame == 3, bottom, top)
    yield from (n * 0, n * 0 + bottom, n * 0 + top)


@pytest.mark.parametrize("frame", [128, 256, 512])  # the FFT ends on 8, 2 and 4 points
@pytest.mark.parametrize("dtype", [np.int16, np.int32])
def test_full_scale_squares_and_silence_overflow_nothing(workshop, fixed, frame, dtype):
    samples = np.concatenate(list(extreme_sounds(frame, dtype))).astype(dtype)
    found, python, _ = workshop.compare(variant(frame=frame, window=2), fixed, samples, 120.0)
    assert {"clipped", "silent", "unfamiliar"} <= set(python.status)
    assert found.mismatching == 0, found.examples


@pytest.mark.parametrize("speed", [np.nan, np.inf, -np.inf, 3e38, -3e38, 1e9, -1.0, 1e-42])
def test_an_absurd_speed_in_part_of_a_window_overflows_nothing_in_the_gate(workshop, fixed, speed):
    model = wary_model().replace(gate=wary_model().gate.replace(faintest_db=-1000.0))
    with workshop.probe(model, fixed) as probe:
        probe.push(SAMPLES[: 7 * HOP], speed)
        probe.push(SAMPLES[7 * HOP : 17 * HOP], 80.0)
    assert status.was_judged(probe.answers.status_code).all()
    assert 0 < probe.answers.novelty.item() < 10


@pytest.mark.parametrize("speed", [np.nan, np.inf, -np.inf, 3e38, -3e38, 1e9, -1.0, 1e-42])
def test_an_absurd_speed_gives_no_label(workshop, fixed, speed):
    with workshop.probe(variant(frame=128, window=2), fixed) as probe:
        probe.push(SAMPLES[:2000], speed)
    assert set(statuses(probe)) == {"speed_out_of_range" if np.isfinite(speed) else "no_speed"}
    assert np.isfinite(probe.answers.speed).all() == np.isfinite(speed)


def test_the_worst_levels_for_the_gate_and_the_spread_fit_the_bounds(workshop, fixed):
    signs = (-1.0) ** np.arange(32)
    whitener = 5 * np.tril(np.outer(signs, signs))
    gate = Gate(whitener[np.tril_indices(32)], recent_windows=900.0, variances=correlated(0.01))
    blocks = spread_block(np.zeros((3, 32)), np.full((1, 32), 0.2))
    model = hum_model(window_frames=2, gate=gate, blocks=blocks)
    with workshop.probe(model, fixed) as probe:
        for levels in [256 * signs] * 2000 + [256 * signs, -256 * signs]:
            probe.push_levels(levels, status.USABLE, 80.0)
    c, prototypes = probe.answers, model.codebook.coefficients[:, 0]
    novelty = np.sqrt(np.mean((whitener @ (256 * signs - prototypes[c.nearest_index[0]])) ** 2))
    np.testing.assert_allclose(c.novelty[:-1], novelty, rtol=1e-5)
    assert c.recent_novelty[-2] == pytest.approx(novelty / np.sqrt(0.011), rel=0.01)
    swinging = (0.2 * 32 * 256) ** 2 + 0.01 * np.sum(256**2 + prototypes**2, axis=1)
    np.testing.assert_allclose(c.distances[-1], swinging, rtol=1e-5)


def test_a_level_that_creeps_up_and_drops_for_ever_overflows_nothing(workshop, fixed):
    model = hum_model(window_frames=1, gate=plain_gate(recent_windows=5e3, db_per_decade=1200.0))
    with workshop.probe(model, fixed) as probe:
        for step in range(3000):
            speed = 120.0 if step else 119.0  # one that never changed would allow smaller steps
            probe.push_levels(np.full(32, -250 + 2.9 * (step % 170)), status.USABLE, speed)
    assert 500 < probe.answers.loudness_db.max() <= 1000


def test_the_worst_levels_for_the_metric_fit_the_bounds(workshop, fixed):
    model = variant(rank=1, metric_degree=1, calibrated=True, window=300)
    model = model.replace(gate=plain_gate(window_limit=1e4))
    worst = 256 * np.sign(model.codebook.omega.sum(axis=0)[0])
    with workshop.probe(model, fixed) as probe:
        for levels in [worst] * 300 + [-worst] * 300:
            probe.push_levels(levels, status.USABLE, 120.0)
    expected = naive.distances(model.codebook, np.array([worst, -worst]), np.full((2, 1), 120.0))
    np.testing.assert_allclose(probe.answers.distances, expected, rtol=1e-5)
