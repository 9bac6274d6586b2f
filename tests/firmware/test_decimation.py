"""The C's filters, with every warning and both sanitizers."""

import numpy as np
import pytest

from firmware_export.verify.probe import Command
from lvqstream.kernels.front_end.decimate import impulse_responses
from tests.factories import plain_gate
from tests.firmware.drives import pcm, tyre_shaped_model

HOP = 512
MODEL = tyre_shaped_model().replace(window_frames=8, gate=plain_gate(), speed_range=(20.0, 120.0))
NOISE = np.random.default_rng(0).normal(0, 0.1, 41 * HOP)


def agrees(workshop, fixed, samples, speed=80.0, lost=None):
    found, python, probe = workshop.compare(MODEL, fixed, samples, speed, lost=lost)
    assert found.mismatching == 0, found.examples
    np.testing.assert_array_equal(probe.answers.status_code, python.status_code)
    return python, probe.answers


def test_the_model_of_these_tests_decimates():
    assert MODEL.front_end.decimation == 4


def test_decisions_do_not_depend_on_block_size(workshop, fixed):
    cuts = np.cumsum(np.random.default_rng(0).choice([0, 1, 2, 3, 127, 128, 129, 1001], 150))
    words = []
    for blocks in ([pcm(NOISE)], np.split(pcm(NOISE), cuts)):
        with workshop.probe(MODEL, fixed) as probe:
            for block in blocks:
                probe.push(block, 80.0)
            probe.send(Command.FINISH)
        words.append(probe.words.tolist())
    assert words[0] == words[1] != []


@pytest.mark.parametrize(("scale", "bits"), [(1, 16), (3e-4, 16), (1e-3, 32)])
def test_loud_and_faint_noise_give_pythons_distances(workshop, fixed, scale, bits):
    samples = np.rint(NOISE * scale * 2 ** (bits - 1)).astype(f"i{bits // 8}")
    python, c = agrees(workshop, fixed, samples)
    np.testing.assert_allclose(c.distances, python.distances, rtol=2e-3)


@pytest.mark.parametrize(
    ("steps", "fault"),
    [((0, 2), "silent"), ((-1, 2), None), ((0, 32767), "clipped"), ((-32766, 32766), None)],
)
def test_single_samples_that_the_filter_would_smear_keep_their_fault(workshop, fixed, steps, fault):
    samples = np.zeros(9 * HOP, np.int16)
    samples[5::HOP], samples[300::HOP] = steps
    python, _ = agrees(workshop, fixed, samples)
    assert ({*python.status} & {"silent", "clipped"}) == ({fault} - {None})


def test_a_gap_that_ends_a_window_leaves_the_next_whole(workshop, fixed):
    lost = np.arange(len(NOISE)) == 8 * HOP - 1
    python, c = agrees(workshop, fixed, pcm(NOISE / 30 + 0.5), lost=lost)
    assert (python.status == "dropout").tolist() == [True] + [False] * 4
    np.testing.assert_allclose(c.distances, python.distances, rtol=2e-3)


def test_the_input_that_drives_the_filters_hardest_does_not_overflow(workshop, fixed):
    short, steep = impulse_responses(4)
    both = np.convolve(short, np.kron(steep, [1, 0]))
    runs = [sign * np.resize(taps, 65) for taps in (short, both) for sign in (1, -1)]
    samples = np.where(np.resize(runs, 17 * HOP) < 0, -(2**31), 2**31 - 1).astype(np.int32)
    agrees(workshop, fixed, samples)


def test_a_window_of_few_usable_frames_joins_them_with_the_flawed(workshop, fixed):
    samples = NOISE.copy()
    samples[3 * HOP : 9 * HOP] += 0.3 * np.sin(np.arange(6 * HOP) / 4)  # the two sets differ
    log = np.array([0, 3 * HOP]) / 48000, np.array([80.0, 130.0])
    python, c = agrees(workshop, fixed, pcm(samples), log)
    assert python.status[0] == "speed_out_of_range"
    np.testing.assert_allclose(c.distances, python.distances, rtol=1e-4)


@pytest.mark.parametrize("hz", [8100, 15900, 20100])
def test_a_loud_tone_above_the_bands_folds_as_little_as_in_python(workshop, fixed, hz):
    tone = 0.9 * np.sin(2 * np.pi * hz / 48000 * np.arange(len(NOISE)))
    python, c = agrees(workshop, fixed, pcm(tone + NOISE / 300))
    np.testing.assert_allclose(c.distances, python.distances, rtol=2e-3)
