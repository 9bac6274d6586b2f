"""Reading a file from a given frame."""

import numpy as np
import pytest
import soundfile

from lvqstream.sources.audio.decoders import open_decoder


@pytest.mark.parametrize(
    ("name", "subtype"),
    [("a.wav", "PCM_16"), ("a.wav", "PCM_24"), ("a.wav", "IMA_ADPCM"), ("a.flac", "PCM_24")],
)
def test_a_part_holds_the_same_samples_as_the_whole(tmp_path, name, subtype):
    sound = np.random.default_rng(0).uniform(-0.5, 0.5, (40000, 2))
    soundfile.write(tmp_path / name, sound, 16000, subtype)
    decoder = open_decoder(tmp_path / name)
    whole = soundfile.read(tmp_path / name, dtype="int16" if subtype == "PCM_16" else "float32")[0]
    for start, stop in [(0, 10), (1, None), (20001, 33333), (39999, 50000)]:
        part = np.concatenate(list(decoder.frames(999, start, stop)))
        np.testing.assert_array_equal(part, whole[start:stop])
    assert not list(decoder.frames(999, 50000))
