"""Listening through real PortAudio: what it decides, and what it records."""

import os
import signal
import time
import tracemalloc
from itertools import islice

import numpy as np
import pytest
import soundfile

from lvqstream.live import SpeedFeed, listen, listener
from lvqstream.live.capture import microphone
from tests.cli.running import run, table
from tests.factories import hum_model
from tests.live.rig import RATE, pcm, until

WINDOW_S = 0.256


def recorded(folder):
    (audio,) = folder.glob("*.wav")
    return audio, audio.with_suffix(".csv")


def assert_unbroken(audio, played):
    """The recording is the looped sound, without a sample lost, repeated or changed."""
    heard = soundfile.read(audio)[0] * 32768
    assert not np.isnan(heard).any()
    heard = np.trim_zeros(heard, "f").astype(np.int16)
    start = np.tile(played, 2).tobytes().index(heard[:64].tobytes()) // 2
    assert np.array_equal(heard, np.resize(np.roll(played, -start), len(heard)))
    return len(heard) / RATE


def test_classify_on_the_recording_repeats_every_decision(
    server, worn, adapter, start, model_file, tmp_path
):
    live = start("listen", model_file, *adapter.options, "--record", tmp_path / "drive")
    live.until_row(label="worn", speed="80")
    for adapter.raw in range(8000, 13000, 37):
        time.sleep(0.005)
    live.until_row(status="speed_out_of_range")
    adapter.raw = 0xFFFF  # "not available", which decodes as 655.35 km/h
    live.until_row(status="no_speed")
    live.send(signal.SIGSTOP)  # so that frames are read long after they were sent
    adapter.raw = 6123
    time.sleep(0.7)
    live.send(signal.SIGCONT)
    server.pactl("suspend-sink", "mic", "1")
    time.sleep(0.4)
    server.pactl("suspend-sink", "mic", "0")
    live.until_row(status="dropout")
    live.until_row(label="worn", speed="61.23")
    live.send(signal.SIGINT)
    live.ends(0)

    audio, log = recorded(tmp_path / "drive")
    assert soundfile.info(audio).samplerate == RATE != hum_model().front_end.sample_rate
    assert run("classify", model_file, audio, "--speed", log).stdout == live.out
    assert max(float(row["speed"] or 0) for row in live.rows) < 130


def test_the_last_half_window_is_decided_and_written_to_the_output(worn, model_file, tmp_path):
    output = tmp_path / "drive" / "decisions.csv"
    options = "--speed", "50mph", "--seconds", 4.8 * WINDOW_S, "--record", output.parent
    done = run("listen", model_file, *options, "-o", output)
    rows = table(output.read_text())
    assert (len(rows), rows[-1]["label"], rows[-1]["speed"]) == (5, "worn", "80.4672")
    assert not done.stdout
    audio, log = recorded(output.parent)
    assert soundfile.info(audio).frames == round(4.8 * WINDOW_S * RATE)
    assert run("classify", model_file, audio, "--speed", log).stdout == output.read_text()


def test_a_stall_of_30_s_loses_nothing_and_holds_no_audio_in_the_caller(
    worn, start, model_file, tmp_path
):
    """Two stalls at once: a loop that does not come back, and a command under Ctrl-Z."""
    command = start("listen", model_file, "--speed", 80, "--record", tmp_path / "command")
    command.until_row(label="worn")
    with listen(hum_model(), speed=80, record=tmp_path / "loop") as drive:
        first = next(drive)
        command.send(signal.SIGSTOP)
        tracemalloc.start()
        time.sleep(31)
        held_bytes, _ = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        command.send(signal.SIGCONT)
        command.send(signal.SIGINT)
        drive.stop()
        rest = list(drive)
    command.ends(0)

    assert held_bytes < 1_500_000  # the audio would be 6 MB
    assert [each.time_s for each in [first, *rest]] == pytest.approx(
        np.arange(len(rest) + 1) * WINDOW_S
    )
    assert [each.label for each in rest[-120:]] == ["worn"] * 120
    assert [row["label"] for row in command.rows[-120:]] == ["worn"] * 120
    for folder in ("loop", "command"):
        assert assert_unbroken(recorded(tmp_path / folder)[0], worn) > 31


def test_a_stall_beyond_the_buffers_is_a_dropout_and_time_goes_on(worn, monkeypatch):
    monkeypatch.setattr(listener, "MOST_WAITING", 1)
    monkeypatch.setattr(microphone, "BUFFER_S", 0.2)
    with listen(hum_model(), speed=80, seconds=6) as drive:
        next(drive)
        time.sleep(3.5)
        rest = list(drive)
    assert "dropout" in [each.status for each in rest]
    assert len(rest) + 1 == round(6 / WINDOW_S)


def test_loss_without_a_flag_is_measured_and_its_windows_are_dropouts(
    server, worn, tmp_path, caplog
):
    with listen(hum_model(), speed=80, record=tmp_path) as drive:
        seen = [next(drive)]
        server.pactl("suspend-sink", "mic", "1")  # PortAudio reports nothing of this
        time.sleep(1)
        server.pactl("suspend-sink", "mic", "0")
        for decision in drive:
            seen.append(decision)
            if caplog.text and decision.label:
                drive.stop()
    lost = np.flatnonzero(np.isnan(soundfile.read(drive.files.audio)[0]))
    assert len(lost) / RATE == drive.listener.timeline.lost_s > 0.9
    assert "s of audio at" in caplog.text
    touched = set((lost / RATE // WINDOW_S).astype(int))
    dropouts = {index for index, each in enumerate(seen) if each.status == "dropout"}
    assert touched <= dropouts <= touched | {i - 1 for i in touched}  # frames overlap windows


def test_speed_is_matched_to_the_capture_of_audio_that_arrives_late(
    server, worn, adapter, tmp_path
):
    bus = {"can": adapter.address, "dbc": adapter.dbc, "signal": "VehicleSpeed"}
    with listen(hum_model(), record=tmp_path / "drive", **bus) as drive:
        until(lambda: drive.listener.timeline.speed == 80)
        (pid,) = server.listening_pids()
        os.kill(pid, signal.SIGSTOP)
        time.sleep(1)
        before_s = time.monotonic()
        adapter.raw = 4000
        server.pactl("set-sink-mute", "mic", "1")  # marks this moment in the audio
        took_s = time.monotonic() - before_s
        time.sleep(1)
        os.kill(pid, signal.SIGCONT)
        until(lambda: drive.listener.timeline.speed == 40 and drive.listener.peak_db < -40)
    muted_s = np.flatnonzero(soundfile.read(drive.files.audio)[0])[-1] / RATE
    log = table(drive.files.log.read_text())
    changed_s = next(float(row["time_s"]) for row in log if row["speed_kmh"] == "40.0")
    assert abs(changed_s - muted_s) < 0.35 + took_s  # by arrival, it would be 1 s early or late
    assert drive.listener.timeline.lost_s == 0


def test_each_channel_is_heard_alone(server):
    server.play(pcm("new"), pcm("worn"))
    for channel, label in [(1, "new"), (2, "worn")]:
        *_, last = listen(hum_model(), speed=80, channel=channel, seconds=4 * WINDOW_S)
        assert last.label == label


def test_a_rate_that_the_device_refuses_gives_way_to_one_that_it_takes(server):
    opened = microphone.Microphone(preferred_rate=700_000)
    opened.close()
    assert opened.sample_rate == opened.device.sample_rate


def test_the_callers_own_readings_feed_a_drive_and_leaving_the_loop_ends_it(server, worn):
    feed = SpeedFeed()
    for decision in listen(hum_model(), speed=feed):
        feed.put(55.5)
        if decision.label:
            break
    assert decision.speed == 55.5
    until(lambda: not server.listening_pids())


def test_a_drive_is_an_iterator_that_goes_on_until_it_is_dropped(server, worn):
    drive = listen(hum_model(), speed=80)
    assert iter(drive) is drive
    seen = [next(drive), *islice(drive, 2), *islice(drive, 8)]
    assert [each.time_s for each in seen] == pytest.approx(np.arange(11) * WINDOW_S)
    assert server.listening_pids()
    del drive
    until(lambda: not server.listening_pids())


def test_lines_on_standard_input_give_the_speed(worn, start, model_file):
    live = start("listen", model_file, "--speed", "-", "--log-unit", "m/s", bufsize=0)
    live.until_row(status="no_speed")
    for line, cells in [
        (b"20\n", {"speed": "72", "label": "worn"}),
        (b"NO DATA\n", {"speed": "", "status": "no_speed"}),
        (b"60,5 km/h\r\n", {"speed": "60.5", "label": "worn"}),
    ]:
        live.process.stdin.write(line)
        live.until_row(**cells)
    live.send(signal.SIGINT)  # with standard input still open
    live.ends(0)
    assert '"NO DATA" is not a number' in live.err
