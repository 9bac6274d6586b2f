"""Compressed audio and videos."""

import contextlib
import pickle
import shlex
import subprocess
import sys
from pathlib import Path

import av
import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from lvqstream.errors import LvqstreamError
from lvqstream.kernels.front_end.faults import block_fault
from lvqstream.sources.audio import open_audio
from lvqstream.sources.audio.compressed.timeline import PacketTimeline
from lvqstream.sources.audio.decoders import open_decoder
from lvqstream.status import CLIPPED
from tests.needs import program
from tests.sources.audio.media import RATE, error_db, notes, read, sweep, write
from tests.sources.wavs import samples

INDEX_FIRST = {"movflags": "faststart"}
KINDS = {
    "a.m4a": {"options": INDEX_FIRST},
    "lossless.m4a": {"codec": "alac", "options": INDEX_FIRST},
    "a.mp4": {"video": True, "options": INDEX_FIRST},
    "a.mov": {"video": True, "codec": "pcm_s16le", "options": INDEX_FIRST},
    "a.mkv": {"video": True, "codec": "pcm_s24le"},
    "a.avi": {"video": True, "codec": "pcm_u8"},
    "a.mp3": {"codec": "libmp3lame"},
    "a.oga": {"codec": "flac"},
    "a.wv": {"codec": "wavpack"},
}
# These do not record the encoder's delay.
UNTRIMMED = {
    "a.aac": {},
    "a.ts": {"video": True},
    "a.wma": {"codec": "wmav2"},
    "fragments.mp4": {"options": {"movflags": "empty_moov", "frag_duration": "500000"}},
    "headless.mp3": {"codec": "libmp3lame", "options": {"write_xing": "0"}},
}


@pytest.fixture
def decoded(monkeypatch):
    """A list that grows by one for each packet that is decoded."""
    packets, place = [], PacketTimeline.place
    monkeypatch.setattr(PacketTimeline, "place", lambda *args: packets.append(1) or place(*args))
    return packets


def made(folder, name, seconds=4):
    if name in ("a.ogg", "a.mp3"):  # FFmpeg 9.1 writes a wrong delay into an MP3's header
        soundfile.write(folder / name, sweep(seconds), RATE)
        return folder / name
    return write(folder / name, sweep(seconds), **(KINDS | UNTRIMMED)[name])


@pytest.mark.parametrize("name", [*KINDS, "a.ogg"])
def test_the_signal_comes_at_its_time_level_and_length_whatever_the_name(tmp_path, name):
    audio = pickle.loads(pickle.dumps(open_audio(made(tmp_path, name).rename(tmp_path / "x.wav"))))
    assert (audio.sample_rate, audio.n_samples, audio.notes) == (RATE, 4 * RATE, [])
    assert error_db(samples(audio), sweep(4)) < -20
    np.testing.assert_array_equal(samples(audio, 777), samples(audio, 1 << 20))


@pytest.mark.parametrize("name", ["a.m4a", "a.mkv", "a.avi", "a.mp3"])
def test_a_tag_that_is_not_utf_8_does_no_harm(tmp_path, name):
    path = write(tmp_path / name, sweep(1), **KINDS[name], title="Stra?e")
    whole, content = read(path), path.read_bytes()
    assert b"Stra?e" in content
    path.write_bytes(content.replace(b"Stra?e", "Straße".encode("latin-1")))
    np.testing.assert_array_equal(read(path), whole)


def test_opus_comes_at_its_time(tmp_path):
    wanted = sweep(2, rate=48000)
    path = write(tmp_path / "a.webm", wanted, codec="libopus", rates=[48000])
    assert error_db(read(path)[:, 0], wanted) < -20


@pytest.mark.parametrize("name", UNTRIMMED)
def test_a_file_that_states_no_length_is_read_whole(tmp_path, name):
    audio = open_audio(made(tmp_path, name))
    assert (audio.duration_s, audio.notes) == (pytest.approx(4, abs=0.15), [])


@pytest.mark.parametrize("name", [*KINDS, *UNTRIMMED, "a.ogg"])
def test_a_file_that_breaks_off_gives_what_is_there_and_says_so(tmp_path, name):
    path = made(tmp_path, name, seconds=8)
    whole = read(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4 + 1])
    part = read(path)
    assert 0.5 <= len(part) / len(whole) < 0.8
    np.testing.assert_array_equal(part[:-2048], whole[: len(part) - 2048])
    assert "cut short" in notes(path)


@pytest.mark.parametrize(
    "name", ["a.mp3", "headless.mp3", "a.ogg", "a.aac", "a.m4a", "a.ts", "a.wma"]
)
def test_files_joined_end_to_end_are_read_whole(tmp_path, name):
    one = made(tmp_path, name)
    (path := tmp_path / "joined").write_bytes(one.read_bytes() * 3)
    assert len(read(path)) / RATE == pytest.approx(12, abs=0.5)
    assert np.isfinite(read(path)).all()
    assert notes(path) == ""


@pytest.mark.parametrize("suffix", ["wav", "flac", "aiff", "caf", "au", "w64"])
def test_lossless_files_joined_end_to_end_keep_every_sample(tmp_path, suffix):
    parts = np.random.default_rng(0).integers(-9999, 9999, (3, 5001, 1), np.int16)
    for part in parts:
        soundfile.write(one := tmp_path / f"a.{suffix}", part, RATE)
        with (tmp_path / "joined").open("ab") as file:
            file.write(one.read_bytes())
    np.testing.assert_array_equal(read(tmp_path / "joined") * 32768, np.vstack(parts))
    assert notes(tmp_path / "joined") == ""


def test_joined_rf64_files_keep_their_channels_apart(tmp_path):
    sound = np.random.default_rng(0).integers(-9999, 9999, (5001, 3), np.int16)
    soundfile.write(path := tmp_path / "a", sound, RATE, format="RF64")
    path.write_bytes(path.read_bytes() * 2)
    np.testing.assert_array_equal(read(path) * 32768, np.vstack([sound, sound]))


@pytest.mark.parametrize("options", [{}, {"live": "1"}], ids=["finished", "no sizes"])
def test_each_of_joined_matroska_files_is_read_by_its_own_header(tmp_path, options):
    def one(**form):
        path = write(tmp_path / "a.mkv", sweep(2), codec="pcm_s16le", options=options, **form)
        return path.read_bytes()

    (path := tmp_path / "joined").write_bytes(one(video=True) + one())
    assert error_db(read(path)[:, 0], np.tile(sweep(2), 2)) < -60
    path.write_bytes(one() + one(rates=[22050]))
    with pytest.raises(LvqstreamError, match=r"sample rate or channels change at 2\.0 s"):
        read(path)


def test_joined_amr_files_have_their_length(tmp_path):
    # RFC 4867: a frame of 12.2 kbit/s is 32 bytes, and lasts 20 ms.
    (path := tmp_path / "a.amr").write_bytes(2 * (b"#!AMR\n" + 100 * bytes([0x3C, *range(31)])))
    assert (open_decoder(path).duration_s, notes(path)) == (4, "")


def test_a_caf_that_breaks_off_at_a_disk_block_says_so(tmp_path):
    soundfile.write(path := tmp_path / "a.caf", sweep(4), RATE, "PCM_16")
    path.write_bytes(path.read_bytes()[: 16 * 4096])
    assert "cut short" in notes(path)


@pytest.mark.parametrize("name", ["a.ac3", "a.eac3", "a.mpg", "a.flv", "a.au"])
@pytest.mark.parametrize("multiple", [1, 2048])
def test_a_stream_that_breaks_off_within_a_frame_says_so(tmp_path, name, multiple):
    codec = {"a.mpg": "mp2", "a.flv": "aac", "a.au": "pcm_s16be"}.get(name, name[2:])
    path = write(tmp_path / name, sweep(4, rate=44100), codec=codec, rates=[44100])
    assert notes(path) == ""
    path.write_bytes(path.read_bytes()[: (path.stat().st_size * 2 // 3 + 7) // multiple * multiple])
    assert "cut short" in notes(path)


@pytest.mark.parametrize("suffix", ["mp3", "ogg", "flac"])
def test_a_change_of_rate_within_a_file_is_refused(tmp_path, suffix):
    for rate in (16000, 22050):
        soundfile.write(part := tmp_path / f"a.{suffix}", sweep(2, rate=rate), rate)
        with (tmp_path / "joined").open("ab") as file:
            file.write(part.read_bytes())
    with pytest.raises(LvqstreamError, match=r"sample rate or channels change at 2\.\d s"):
        open_audio(tmp_path / "joined")


@pytest.mark.parametrize("name", ["a.m4a", "a.mp4", "a.mkv", "a.mp3", "a.aac", "a.ogg", "a.ts"])
def test_a_late_part_is_right_and_does_not_decode_what_comes_before(tmp_path, name, decoded):
    whole = read(path := made(tmp_path, name, seconds=70))
    all_twice = len(decoded)
    decoded.clear()
    part = read(path, 65 * RATE + 7, 66 * RATE)
    assert error_db(part, whole[65 * RATE + 7 : 66 * RATE]) < -40  # AAC draws its own noise
    assert len(decoded) < all_twice / 5


def test_an_edit_list_that_ends_the_sound_sooner_is_followed(tmp_path):
    path = write(tmp_path / "a.m4a", sweep(4), options={"movie_timescale": "1000"})
    content = bytearray(path.read_bytes())
    length_at = content.index(b"elst") + 12  # of the first edit, in milliseconds
    content[length_at : length_at + 4] = (2500).to_bytes(4)
    path.write_bytes(content)
    assert error_db(read(path)[:, 0], sweep(4)[: RATE * 5 // 2]) < -20
    assert notes(path) == ""


def test_an_edit_list_that_trims_the_start_is_followed(tmp_path):
    path = write(tmp_path / "a.m4a", sweep(4), stamp=lambda n: n - RATE - 100)
    heard, wanted = read(path)[:, 0], sweep(4)[RATE + 100 :]
    assert len(heard) == pytest.approx(len(wanted), abs=RATE / 1000)  # it counts milliseconds
    assert error_db(heard[: 2 * RATE], wanted[: 2 * RATE]) < -20


@pytest.mark.parametrize("name", ["a.m4a", "a.mkv"])
def test_a_gap_is_lost_audio_and_later_sound_keeps_its_time(tmp_path, name):
    codec = "alac" if name == "a.m4a" else "pcm_s16le"
    path = write(
        tmp_path / name, sweep(40), codec=codec, stamp=lambda n: None if 16000 <= n < 48000 else n
    )
    assert np.isnan(read(path)[17000:48000]).all()
    assert error_db(read(path, 35 * RATE)[:, 0], sweep(40)[35 * RATE :]) < -60
    assert "missing or damaged, first at 1.0" in notes(path)


def test_timestamps_that_jitter_lose_nothing(tmp_path):
    path = write(tmp_path / "a.m4a", sweep(4), stamp=lambda n: n + 400 * (n > 0 and n % 3 == 1))
    assert error_db(read(path)[:60000, 0], sweep(4)[:60000]) < -20
    assert notes(path) == ""


def test_sound_that_starts_after_the_picture_keeps_the_videos_clock(tmp_path):
    path = write(
        tmp_path / "a.mov", sweep(2), codec="pcm_s16le", video=True, stamp=lambda n: n + RATE
    )
    assert np.isnan(read(path)[:RATE]).all()
    assert error_db(read(path)[RATE:, 0], sweep(2)) < -60
    assert "cut short" not in notes(path)


def test_gaps_of_hours_are_refused(tmp_path):
    path = write(tmp_path / "a.mka", sweep(2), stamp=lambda n: n + (n > RATE) * 9000 * RATE)
    with pytest.raises(LvqstreamError, match="gaps of over 2 hours"):
        open_audio(path)


@pytest.mark.parametrize("name", ["a.m4a", "a.mp3", "a.aac"])
def test_sound_after_damage_keeps_its_time(tmp_path, name):
    noise = np.random.default_rng(0).normal(0, 0.1, 10 * RATE)
    path = write(tmp_path / name, noise, **(KINDS | UNTRIMMED)[name])
    data = bytearray(path.read_bytes())
    tenth = len(data) // 10
    data[4 * tenth : 5 * tenth] = bytes(tenth)
    path.write_bytes(data)
    heard = read(path)
    assert len(heard) / RATE == pytest.approx(10, abs=0.2)
    assert np.isnan(heard[round(4.5 * RATE)]).all()
    assert "missing or damaged" in notes(path)


def test_a_damaged_flac_keeps_its_time_through_the_advised_conversion(tmp_path):
    program("ffmpeg")
    soundfile.write(path := tmp_path / "it's.flac", sweep(8), RATE, "PCM_24")
    data = path.read_bytes()
    path.write_bytes(data[: len(data) // 2] + bytes(9000) + data[len(data) // 2 + 9000 :])
    with pytest.raises(LvqstreamError, match="is damaged") as refusal:
        read(path)
    command = shlex.split(str(refusal.value).partition("it with: ")[2])
    subprocess.run(command, check=True, capture_output=True, stdin=subprocess.DEVNULL)
    assert error_db(read(Path(command[-1]), 7 * RATE)[:, 0], sweep(8)[7 * RATE :]) < -100


def pitches(frames):
    return list(np.abs(np.fft.rfft(frames[:RATE], axis=0)).argmax(axis=0))


def tones(*hertz):
    return 0.3 * np.sin(2 * np.pi * np.outer(np.arange(2 * RATE) / RATE, hertz))


@pytest.mark.parametrize(
    ("name", "count"),
    [*(("a.ogg", count) for count in range(2, 10)), ("a.m4a", 4), ("a.m4a", 5), ("a.wv", 8)],
)
def test_channels_keep_their_order(tmp_path, name, count):
    hertz = [50 + 10 * n for n in range(count)]  # low enough for the subwoofer's channel
    if name == "a.ogg":
        soundfile.write(tmp_path / name, tones(*hertz), RATE)
    else:
        write(tmp_path / name, tones(*hertz), codec="aac" if name == "a.m4a" else "wavpack")
    assert pitches(read(tmp_path / name)) == hertz


@pytest.mark.parametrize(
    ("layout", "stored"), [("5.1", "FL FC FR BL BR LFE"), ("7.1", "FL FC FR SL SR BL BR LFE")]
)
def test_surround_opus_has_the_order_of_rfc_7845_and_says_so(tmp_path, layout, stored):
    speakers = [each.name for each in av.AudioLayout(layout).channels]
    hertz = [50 + 10 * n for n in range(len(speakers))]
    order = [speakers.index(name) for name in stored.split()]
    path = write(tmp_path / "a.opus", tones(*hertz), codec="libopus")
    assert pitches(read(path)[::3]) == [hertz[index] for index in order]
    assert notes(path).endswith(",".join(str(index + 1) for index in order))
    soundfile.write(path, tones(*hertz), RATE, "OPUS", format="OGG")  # as they are handed over
    assert pitches(read(path)[::3]) == hertz


def test_further_tracks_are_further_channels(tmp_path):
    path = write(
        tmp_path / "a.mp4",
        *(tones(300, 400), tones(900), tones(500)[: 3 * RATE // 2]),
        rates=[RATE, 8000, RATE],
        video=True,
    )
    assert pitches(read(path)) == [300, 400, 500]
    assert np.isnan(read(path)[-1]).tolist() == [False, False, True]
    assert "track 2 has another sample rate" in notes(path)
    with pytest.raises(LvqstreamError, match=r"--channel \(1 to 3\)"):
        open_audio(path)


def test_one_microphone_coded_as_stereo_needs_no_choice_but_two_wheels_do(tmp_path):
    left, right = np.random.default_rng(0).normal(0, 0.003, (2, 3 * RATE))
    rumble = sweep(3, low_hz=30) / 3
    apart = {"aac_ms": "0"}  # coded as sum and difference, the copies would stay the same
    path = write(tmp_path / "a.m4a", np.stack([rumble + left] * 2, axis=1), options=apart)
    assert np.ptp(read(path), axis=1).max() > 1e-3
    assert open_audio(path).channel == 1
    with pytest.raises(LvqstreamError, match="--channel"):
        open_audio(write(tmp_path / "b.m4a", np.stack([rumble + left, rumble + right], axis=1)))


def test_clipping_shows_through_a_lossy_coding(tmp_path):
    soundfile.write(tmp_path / "a.ogg", (5 * sweep(1)).clip(-1, 1), RATE)
    heard = read(tmp_path / "a.ogg")
    assert block_fault(heard[4000:5024, 0].copy()) == CLIPPED


def test_a_video_without_sound_is_named(tmp_path):
    with pytest.raises(LvqstreamError, match="has no sound track"):
        open_audio(write(tmp_path / "a.mp4", video=True))


def test_samples_of_64_bit_integers_are_refused(tmp_path):
    with pytest.raises(LvqstreamError, match="no sound that can be decoded"):
        read(write(tmp_path / "a.wav", sweep(1), codec="pcm_s64le"))


def test_an_mp4_that_lost_its_index_is_named(tmp_path):
    path = write(tmp_path / "a.mp4", sweep(2), video=True)
    path.write_bytes(path.read_bytes().partition(b"moov")[0])
    with pytest.raises(LvqstreamError, match="without a usable index"):
        open_audio(path)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.ffconcat", "ffconcat version 1.0\nfile a.ts\n"),
        ("a.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\na.ts\n#EXT-X-ENDLIST\n"),
    ],
)
def test_a_playlist_is_not_followed(tmp_path, monkeypatch, name, text):
    made(tmp_path, "a.ts")
    (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    with av.open(name) as unguarded:
        assert unguarded.streams.audio
    with pytest.raises(LvqstreamError, match="not a known kind"):
        open_audio(tmp_path / name)


def test_a_name_that_looks_like_a_protocol_is_only_a_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = made(tmp_path, "a.m4a").rename(tmp_path / "concat:b.m4a")
    assert open_audio(path.relative_to(tmp_path)).n_samples == 4 * RATE


def test_a_file_that_is_replaced_is_surveyed_again_and_an_open_one_says_so(tmp_path):
    audio = open_audio(made(tmp_path, "a.m4a"))
    assert open_audio(made(tmp_path, "a.m4a", seconds=1)).n_samples == RATE
    with pytest.raises(LvqstreamError, match="changed while it was being read"):
        samples(audio)


def test_pyav_is_not_imported_for_wav_or_flac(tmp_path):
    paths = [tmp_path / "a.wav", tmp_path / "a.flac"]
    for path in paths:
        soundfile.write(path, sweep(1), RATE)
    code = (
        "import pathlib, sys; from lvqstream.sources.audio import open_audio\n"
        "for name in sys.argv[1:]: list(open_audio(pathlib.Path(name)).blocks())\n"
        "sys.exit('av' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code, *paths], check=False).returncode == 0


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    return [made(folder, name, 1).read_bytes() for name in [*KINDS, *UNTRIMMED, "a.ogg"]]


@settings(max_examples=200)
@given(st.data())
def test_a_damaged_file_gives_the_stated_samples_or_our_error(tmp_path_factory, originals, data):
    content = bytearray(originals[data.draw(st.integers(0, len(originals) - 1))])
    for position, byte in data.draw(st.lists(st.tuples(st.integers(0, 999), st.integers(0, 255)))):
        content[position] = byte
    (path := tmp_path_factory.mktemp("damaged") / "a").write_bytes(content)
    with contextlib.suppress(LvqstreamError):
        decoder = open_decoder(path)
        assert sum(map(len, decoder.frames(1 << 16))) == decoder.n_frames
