import numpy as np
import pytest

from lvqstream.errors import LvqstreamError
from lvqstream.model import FrontEnd
from lvqstream.status import DROPOUT
from tests import naive
from tests.kernels.test_spectrum import noise

DECIMATIONS = pytest.mark.parametrize("decimation", [2, 4, 8, 16])


def widest(decimation, frame=1024):
    """A band for each bin that this decimation allows."""
    edges = np.arange(2, frame * 93 // 256 // decimation + 1)[-257:]
    return FrontEnd(48000, frame, edges, calibrated=True, decimation=decimation)


@pytest.mark.parametrize(
    ("rate", "frame", "high_hz", "decimation"),
    [
        (48000, 1024, 4000, 4),
        (44100, 1024, 4000, 4),
        (44100, 1024, 8000, 2),
        (48000, 1024, 9000, 1),
        (96000, 1024, 4000, 8),
        (48000, 128, 4000, 2),
        (48000, 8192, 100, 16),
    ],
)
def test_bands_allow_a_decimation(rate, frame, high_hz, decimation):
    front_end = FrontEnd.design(rate, frame=frame, high_hz=high_hz)
    assert front_end.decimated().decimation == decimation
    for wrong in (2 * decimation, 0, 3):
        with pytest.raises(LvqstreamError, match="decimation"):
            front_end.replace(decimation=wrong)


@pytest.mark.parametrize(("decimation", "frame"), [(2, 128), (4, 256), (8, 1024), (16, 1024)])
def test_levels_match_numpy(decimation, frame):
    front_end, samples = widest(decimation, frame), noise(frame * 10 + 7)
    expected = naive.levels(front_end, samples)
    np.testing.assert_allclose(front_end.spectrum()(samples).levels, expected, atol=5e-3)


@DECIMATIONS
def test_tones_in_the_bands_keep_their_level_and_aliases_are_60_db_down(decimation):
    front_end, size = widest(decimation), 1024 // decimation
    spectrum, bins = front_end.spectrum(), front_end.edges[:-1]
    full_db = 10 * np.log10((0.5 * 1024 / 4) ** 2 * front_end.gains[0])

    def gain_db(cycles):
        tone = 0.5 * np.cos(2 * np.pi * cycles / 1024 * np.arange(1536) + 1)
        return spectrum(tone, lead=512).levels.max() - full_db

    folds = size * np.arange(1, decimation)[:, None]
    aliases = np.append(folds - bins, folds + bins)
    assert max(abs(gain_db(cycles)) for cycles in bins) < 0.01
    assert max(gain_db(cycles) for cycles in aliases[aliases <= 512]) < -65


def test_a_frame_gives_the_same_bits_alone_as_in_a_batch():
    spectrum, samples = widest(4, 256).spectrum(), noise(128 * 21)
    alone = [spectrum(samples[128 * i : 128 * i + 384], lead=128).levels[0] for i in range(19)]
    np.testing.assert_array_equal(alone, spectrum(samples).levels[1:])


def test_a_dc_offset_changes_no_level_even_of_the_first_frame():
    spectrum, samples = widest(4).spectrum(), noise(2048, level=0.003)
    np.testing.assert_allclose(spectrum(samples + 0.3).levels, spectrum(samples).levels, atol=0.02)


@pytest.mark.parametrize("at", [512 * 3, 512 * 16 - 1, 512 * 17 - 2])
@pytest.mark.parametrize("values", [[np.nan], [-np.inf], [1, -1], [1], [0] * 1024])
def test_faults_are_those_of_the_original_samples(at, values):
    front_end, samples = widest(4), noise(512 * 20)
    samples[at:][: len(values)] = values
    with np.errstate(all="ignore"):
        levels, faults, _ = front_end.spectrum()(samples)
        expected = front_end.replace(decimation=1).spectrum()(samples).faults
    np.testing.assert_array_equal(faults, expected)
    assert np.isfinite(levels[faults != DROPOUT]).all()


def test_after_lost_audio_the_filter_starts_as_at_the_start():
    spectrum, samples = widest(4).spectrum(), noise(512 * 6)
    samples[1535] = np.nan
    with np.errstate(all="ignore"):
        after = spectrum(samples).levels[3:]
    np.testing.assert_array_equal(after, spectrum(samples[1536:]).levels)
