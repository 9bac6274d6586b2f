"""Files and pipes in the microphone's place."""

import io
import os
import struct
import threading
from contextlib import suppress

import numpy as np
import pytest
import soundfile

from lvqstream import LvqstreamError, Recording, SpeedOptions, classify_files
from lvqstream.live import SpeedFeed, listen, listener
from tests.factories import RATE, hum, hum_model
from tests.live import rig
from tests.sources import wavs
from tests.tachos import marks, square, sweep

SOUND = np.column_stack([hum("new", 1), hum("worn", 1, seed=1)])


def wav(subtype="PCM_16", **options):
    soundfile.write(file := io.BytesIO(), SOUND, RATE, subtype, **{"format": "WAV"} | options)
    return file.getvalue()


def with_sizes(content, riff, data):
    return (
        content[:4]
        + struct.pack("<I", riff)
        + content[8:40]
        + struct.pack("<I", data)
        + content[44:]
    )


@pytest.fixture
def piped(tmp_path):
    """Makes a pipe that gives these bytes, in pieces that cut through its header and samples."""

    def write(path, content):
        with suppress(BrokenPipeError), path.open("wb", buffering=0) as pipe:
            for first in range(0, len(content), 29):
                pipe.write(content[first : first + 29])

    def make(content):
        os.mkfifo(path := tmp_path / "pipe")
        threading.Thread(target=write, args=[path, content], daemon=True).start()
        return path

    return make


@pytest.mark.parametrize(
    "content",
    [
        with_sizes(wav(), 0x80000024, 0x80000000),
        with_sizes(wav(), 36, 0),
        with_sizes(wav(), 1036, 1000),
        with_sizes(wav(), 36 + 4 * RATE + 108, 4 * RATE)
        + b"LIST"
        + struct.pack("<I", 100)
        + bytes(100),
        wav() + b"x",
        wav("PCM_24", format="WAVEX"),
        wav("FLOAT", format="RF64"),
        wav("PCM_32", endian="BIG"),
    ],
    ids=["arecord", "no length", "too short a guess", "tags", "cut", "24 bits", "RF64", "RIFX"],
)
def test_a_pipe_gives_all_its_samples_and_nothing_else(content, piped, tmp_path, caplog):
    list(
        drive := listen(hum_model(), input=piped(content), speed=80, channel="all", record=tmp_path)
    )
    np.testing.assert_allclose(soundfile.read(drive.files.audio)[0], SOUND, atol=2**-15)
    assert not caplog.text


@pytest.mark.parametrize("form", [{}, {"format": "RF64"}, {"endian": "BIG"}])
def test_a_pipe_that_ends_before_its_stated_length_says_so(form, piped, caplog):
    half = wav(**form)[: -2 * RATE]
    assert len(list(listen(hum_model(), input=piped(half), speed=80, channel=1))) == 2
    (message,) = caplog.messages
    assert "ended after 0.50 s of the 1.00 s that its header states" in message


def test_a_short_stated_length_is_believed_even_if_it_is_no_whole_seconds(piped, caplog):
    content = with_sizes(wav(), 36 + 5 * RATE, 5 * RATE)
    assert list(listen(hum_model(), input=piped(content), speed=80, channel=1))
    assert "ended after 1.00 s of the 1.25 s" in caplog.text


@pytest.mark.parametrize("stated", [0, 0x80000000, 0x7FFFF000, 0x7FFFEFFC, 0xFFFFFFFF, 0x15555554])
def test_a_length_that_stands_for_unknown_is_not_missed(stated, piped, caplog):
    """Those of arecord, sox and ffmpeg. The last is arecord's, after sox came down from 48 kHz."""
    content = with_sizes(wav(), min(stated + 36, 0xFFFFFFFF), stated)
    assert list(listen(hum_model(), input=piped(content), speed=80, channel=1))
    assert not caplog.text


@pytest.mark.parametrize("unknown", [0x7FFFF000, 0x80000000, 0xFFFFFFFF])
@pytest.mark.parametrize(("rate", "made_at"), [(48000, 44100), (48000, 32000), (16000, 11025)])
def test_nor_is_one_that_sox_scaled_past_4_gb(unknown, rate, made_at, piped, caplog):
    stated = 2 * round(unknown // 2 * rate / made_at) % 2**32
    content = wavs.wav(bytes(2 * rate), rate=rate, data_size=stated, riff_size=stated + 36)
    assert list(listen(hum_model(), input=piped(content), speed=80))
    assert not caplog.text


@pytest.mark.parametrize("after", [b"", wavs.chunk(b"LIST", bytes(100))], ids=["bare", "tags"])
def test_a_second_wav_in_a_pipe_is_refused_and_the_advice_works(after, piped, tmp_path):
    """As sound, its header of 44 bytes would move each of four channels on by two."""
    data = (np.c_[SOUND, SOUND[:, ::-1]] * 32767).astype("<i2").tobytes()
    content, labels = 2 * wavs.wav(data, channels=4, rate=RATE, after=after), []
    with pytest.raises(LvqstreamError, match="a second WAV follows; save them to one file"):
        for decision in listen(hum_model(), input=piped(content), speed=80, channel=1):
            labels.append(decision.label)
    assert set(labels) == {"new"}
    (path := tmp_path / "both.wav").write_bytes(content)
    whole = listen(hum_model(), input=path, speed=80, channel=1)
    assert [each.label for each in whole] == ["new"] * 8


@pytest.mark.parametrize("names", [None, "FL,RL"])
def test_a_pipes_own_names_are_used_and_swapped_ones_refused(names, piped):
    data, tracks = (SOUND * 32767).astype("<i2").tobytes(), wavs.ixml({1: "RL", 2: "FL"})
    path = piped(wavs.wav(data, channels=2, rate=RATE, before=tracks))
    if names:
        with pytest.raises(LvqstreamError, match='"FL" is channel 2, not 1'):
            listen(hum_model(), input=path, speed=80, channel="all", channel_names=names)
    else:
        heard = listen(hum_model(), input=path, speed=80, channel="all")
        assert {(each.channel, each.label) for each in heard} == {("RL", "new"), ("FL", "worn")}


@pytest.mark.parametrize("seconds", [600, 3600, 18000])
def test_a_long_stated_length_is_believed(seconds, piped, caplog):
    content = with_sizes(wav(), 36 + 4 * RATE * seconds, 4 * RATE * seconds)
    assert list(listen(hum_model(), input=piped(content), speed=80, channel=1))
    assert f"of the {seconds}.00 s" in caplog.text


def test_a_pipe_that_is_left_early_is_not_cut_short(piped, caplog):
    assert list(listen(hum_model(), input=piped(wav()), speed=80, channel=1, seconds=0.5))
    assert not caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (wav()[:30], "no uncompressed WAV"),
        (wav(format="FLAC"), "no uncompressed WAV"),
        (wav("IMA_ADPCM"), "no uncompressed WAV"),
        (wav()[:24] + bytes(4) + wav()[28:], "at 0 Hz"),
    ],
    ids=["empty", "cut header", "FLAC", "ADPCM", "no rate"],
)
def test_a_pipe_without_a_usable_wav_is_refused(content, message, piped):
    with pytest.raises(LvqstreamError, match=message):
        listen(hum_model(), input=piped(content), speed=80)


@pytest.mark.parametrize("heading", ["time_s,speed_kmh", "Time (s),Speed (km/h)"])
def test_only_a_log_on_the_recordings_clock_is_placed_in_a_stream_unasked(heading, piped, tmp_path):
    (log := tmp_path / "log.csv").write_text(f"{heading}\n0.5,70\n0.9,70\n")
    if heading.startswith("time_s"):
        statuses = [each.status for each in listen(hum_model(), input=piped(wav()), speed=log)]
        assert statuses == ["no_speed"] * 2 + ["accepted"] * 2
    else:
        with pytest.raises(LvqstreamError, match="--speed-offset SECONDS"):
            listen(hum_model(), input=piped(wav()), speed=log)


@pytest.mark.parametrize("through_pipe", [False, True])
def test_a_live_speed_reaches_the_audio_of_its_moment(through_pipe, piped, tmp_path):
    (path := tmp_path / "a.wav").write_bytes(wav())
    (feed := SpeedFeed()).put(66, age_s=0)
    source = piped(wav()) if through_pipe else path
    *_, last = listen(hum_model(), input=source, speed=feed, channel=2)
    assert (last.speed, last.label) == (66, "worn")


def test_a_resampled_file_with_a_tacho_and_a_dead_first_input_is_read_as_by_classify(tmp_path):
    pulses, path = 0.9 * square(marks(sweep(400, 800, 4), 4)), tmp_path / "a.flac"
    soundfile.write(path, np.column_stack([0 * pulses, pulses, rig.hums(["worn"])]), rig.RATE)
    rotation = {"pulses": 4, "circumference_m": 2}
    live = list(drive := listen(hum_model(), input=path, speed="tacho:2", **rotation))
    recording = Recording(path, "a", "", "tacho:2")
    (result,) = classify_files(hum_model(), [recording], speed_options=SpeedOptions(**rotation))
    assert repr([each[:6] for each in live]) == repr([each[:6] for each in result.decisions])
    assert drive.verdicts == {"3": result.verdict}
    assert result.verdict.label == "worn"


def test_unread_decisions_hold_up_a_file_but_give_way_to_a_microphone(
    fake_microphone, monkeypatch, tmp_path, caplog
):
    monkeypatch.setattr(listener, "MOST_WAITING", 3)
    monkeypatch.setattr(listener, "_MOST_AHEAD", 3)
    drive = listen(hum_model(), speed=80)
    drive.listener.wait()
    assert [round(each.time_s / 0.256) for each in drive] == [13, 14, 15]
    assert "13 decisions were dropped" in caplog.text

    soundfile.write(tmp_path / "a.wav", fake_microphone.samples, rig.RATE)
    drive = listen(hum_model(), speed=80, input=tmp_path / "a.wav")
    assert not drive.listener.wait(0.3)
    assert len(list(drive)) == 16


def test_a_files_own_names_are_used_and_swapped_ones_refused(fake_microphone, tmp_path):
    fake_microphone.samples, both = rig.hums(["new", "worn"], 1), {"speed": 80, "channel": "all"}
    list(drive := listen(hum_model(), channel_names="FL,FR", record=tmp_path, **both))
    list(again := listen(hum_model(), input=drive.files.audio, **both))
    assert again.verdicts == drive.verdicts
    with pytest.raises(LvqstreamError, match='"FR" is channel 2, not 1'):
        listen(hum_model(), input=drive.files.audio, channel_names="FR,FL", **both)
