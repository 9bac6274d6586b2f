"""The sample files kept beside the checkout, each with its stated result."""

import numpy as np
import pytest

from lvqstream.errors import LvqstreamError
from lvqstream.kernels.front_end.faults import block_fault
from lvqstream.sources.audio import audio_files, open_audio
from lvqstream.status import USABLE
from tests.needs import shared
from tests.sources.audio.media import error_db
from tests.sources.wavs import samples

pytestmark = pytest.mark.real_data


def test_every_layout_gives_the_signal():
    time_s = np.arange(4801) / 48000
    wanted = 0.4 * np.sin(2e3 * np.pi * time_s) + 0.2 * np.sin(6.2e3 * np.pi * time_s)
    paths = sorted(shared("inputs/wav").iterdir())
    assert audio_files(shared("inputs/wav")) == paths
    for path in paths:
        audio, cut = open_audio(path), path.name.startswith("truncated")
        read = samples(audio)[:4801]
        assert ("cut short" in " ".join(audio.notes)) == cut, path.name
        if "m4a" in path.name:  # its length is stated in whole milliseconds
            assert error_db(read, wanted[:4800]) < -12
        else:
            expected = wanted[: 2400 if cut else 4801]
            np.testing.assert_allclose(read, expected, atol=0.02, err_msg=path.name)


@pytest.mark.parametrize(
    ("name", "seconds"), [("vbr_no_header.mp3", 10), ("joined.mp3", 4), ("cbr_no_header.mp3", 4)]
)
def test_an_mp3_is_read_to_its_end(name, seconds):
    audio = open_audio(shared(f"inputs/audio/{name}"))
    assert np.isfinite(samples(audio)).sum() / 48000 == pytest.approx(seconds, abs=0.06)
    assert audio.notes == []


def test_a_folders_video_is_read():
    lengths = {p.name: open_audio(p).duration_s for p in audio_files(shared("inputs/audio/folder"))}
    assert lengths == {"a.flac": 1, "b.mp4": 1}


def test_a_matlab_file_is_refused_and_not_read_at_a_guessed_rate():
    with pytest.raises(LvqstreamError, match="MATLAB"):
        open_audio(shared("inputs/audio/y_then_fs.mat"))


def test_counts_are_not_clipped():
    blocks = open_audio(shared("inputs/audio/float_counts.wav")).blocks(1024)
    assert {block_fault(block) for block in blocks} == {USABLE}
