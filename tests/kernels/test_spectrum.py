import numpy as np
import pytest

from lvqstream.model import FrontEnd
from lvqstream.model.front_end import FRAMES
from lvqstream.status import CLIPPED, DROPOUT, SILENT, USABLE
from tests import naive


def noise(count, level=0.1):
    return np.random.default_rng(0).normal(0, level, count).astype(np.float32)


@pytest.mark.parametrize("frame", FRAMES)
def test_levels_match_numpy_at_every_frame_size(frame):
    front_end = FrontEnd.design(48000, frame=frame, calibrated=True)
    samples = noise(frame * 10 + 7)
    levels, faults, _ = front_end.spectrum()(samples)
    np.testing.assert_allclose(levels, naive.levels(front_end, samples), atol=2e-3)
    assert faults.tolist() == [USABLE] * 19


@pytest.mark.parametrize(
    "options",
    [{"scale": "mel"}, {"low_hz": 300, "high_hz": 4000}, {"bands": 5}, {"low_hz": 15000}],
)
def test_levels_match_numpy_for_any_bands(options):
    front_end = FrontEnd.design(48000, **options)
    samples = noise(512 * 17)
    expected = naive.levels(front_end, samples)
    np.testing.assert_allclose(front_end.spectrum()(samples)[0], expected, atol=2e-3)


def test_white_noise_reads_as_its_power_density():
    levels, _, _ = FrontEnd.design(8000, frame=256, calibrated=True).spectrum()(noise(20000))
    assert np.mean(10 ** (levels / 10)) == pytest.approx(0.1**2 / 4000, rel=0.03)


def test_a_frame_gives_the_same_bits_alone_as_in_a_batch():
    spectrum, samples = FrontEnd.design(48000, frame=128).spectrum(), noise(64 * 20)
    alone = [spectrum(samples[64 * i : 64 * i + 128])[0][0] for i in range(19)]
    np.testing.assert_array_equal(alone, spectrum(samples)[0])


def test_a_dc_offset_changes_no_level():
    spectrum, samples = FrontEnd.design(48000).spectrum(), noise(2048)
    np.testing.assert_allclose(spectrum(samples + 0.3)[0], spectrum(samples)[0], atol=1e-2)


@pytest.mark.parametrize("hop", [3, 15, 16])
@pytest.mark.parametrize(
    ("values", "fault"),
    [
        ([np.nan], DROPOUT),
        ([np.inf], DROPOUT),
        ([1, -1], CLIPPED),
        ([1], USABLE),
        ([3, -7], USABLE),
    ],
)
def test_a_fault_marks_the_two_frames_that_hold_it(hop, values, fault):
    samples = noise(512 * 19)
    samples[512 * hop + 9 :][: len(values)] = values
    with np.errstate(all="ignore"):
        _, faults, _ = FrontEnd.design(48000).spectrum()(samples)
    assert faults.tolist() == [fault if i in (hop - 1, hop) else USABLE for i in range(18)]


def test_silent_means_dead_and_not_quiet():
    spectrum = FrontEnd.design(48000).spectrum()
    dither = np.random.default_rng(0).integers(-1, 2, 1024) / 32768
    cases = [np.zeros(1024), np.full(1024, 0.2), dither, noise(1024, level=10 ** (-90 / 20))]
    assert [spectrum(case)[1][0] for case in cases] == [SILENT, SILENT, SILENT, USABLE]
