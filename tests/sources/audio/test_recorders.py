"""What a recorder says of its own file."""

import numpy as np
import pytest

from lvqstream.errors import LvqstreamError
from lvqstream.sources.audio import open_audio
from lvqstream.sources.audio.decoders import open_decoder
from lvqstream.sources.track_names import other_name
from tests.sources.audio.media import notes, read
from tests.sources.wavs import SIGNAL, chunk, ixml, wav

MOTH = b"INFOICMT\x30\0\0\0Recorded by AudioMoth. Amplitude threshold was 9"


def packed(count):
    return np.r_[[1 if count >> bit & 1 else -1 for bit in range(32)], [0] * 224]


def triggered(path, *pieces, comment=MOTH):
    """Its header is 488 bytes long, so the first 12 samples end a block."""
    data = np.concatenate(pieces).astype("<i2").tobytes()
    path.write_bytes(wav(data, before=chunk(b"LIST", comment.ljust(436, b"\0"))))
    return path


def test_an_audiomoths_packed_quiet_is_put_back(tmp_path, monkeypatch):
    monkeypatch.setattr("lvqstream.sources.audio.recorders._BLOCKS_PER_READ", 3)
    pieces = SIGNAL[:268], packed(5), packed(300), SIGNAL[:1024], packed(2), SIGNAL[:9]
    path = triggered(tmp_path / "a.wav", *pieces)
    whole = np.r_[SIGNAL[:268], [0] * 305 * 256, SIGNAL[:1024], [0] * 512, SIGNAL[:9]]
    for part in [(0, None), (100, 300), (999, 1001), (5000, 79000), (79400, 79890)]:
        np.testing.assert_array_equal(read(path, *part)[:, 0], whole[slice(*part)])
    assert "left out 9.7 s of quiet" in notes(path)
    assert len(read(triggered(path, *pieces, comment=b"INFO"))) == sum(map(len, pieces))
    with pytest.raises(LvqstreamError, match="is damaged"):
        read(triggered(path, SIGNAL[:12], packed(2**31)))


@pytest.mark.parametrize("place", ["before", "after"])
def test_track_names_go_by_their_place_in_the_file_and_must_tell_channels_apart(tmp_path, place):
    names = ixml(
        {2: "Reifen &amp; Tür", 1: " RL ", 3: "mic", 4: "Mic", 5: "\x1b[2J", 6: "", 9: "X"}
    )
    (tmp_path / "a.wav").write_bytes(wav(bytes(1200), channels=6, **{place: names}))
    assert open_decoder(tmp_path / "a.wav").track_names == {1: "RL", 2: "Reifen & Tür"}


def named(path, names, channel):
    path.write_bytes(wav(bytes(1200), channels=3, before=ixml(names)))
    return open_audio(path, channel)


def test_a_bare_number_is_no_name_since_it_would_pass_for_another_channel(tmp_path):
    assert named(tmp_path / "a.wav", {1: "3", 2: "RR", 3: "1"}, 1).decoder.track_names == {2: "RR"}


@pytest.mark.parametrize("form", ["{}1", "{}_2", "Mic {}", "tyre-{} 3"])
def test_a_wheel_is_known_within_a_longer_name(tmp_path, form):
    audio = named(tmp_path / "a.wav", {2: form.format("RL"), 3: form.format("FL")}, 2)
    assert other_name(audio, "rl") == []
    with pytest.raises(LvqstreamError, match=r'is channel 3, not 2; its tracks are 2 ".+", 3 "'):
        other_name(audio, "FL")
