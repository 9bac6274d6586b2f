"""`lvqstream listen`: what it decides, and every way in which it ends or fails to begin."""

import signal
import time

import numpy as np
import pytest
import soundfile

from lvqstream.sources.audio import open_audio
from tests.cli.running import run, table
from tests.factories import hum_model
from tests.live.rig import (
    ALL_WHEELS,
    AUX,
    FRONT_REAR,
    RATE,
    WHEELS,
    WINDOW_S,
    assert_unbroken,
    hums,
    recorded,
)


@pytest.mark.realtime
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


def test_the_last_half_window_is_decided_and_written_to_the_output(
    fake_microphone, model_file, tmp_path
):
    output = tmp_path / "drive" / "decisions.csv"
    options = "--speed", "50mph", "--seconds", 4.8 * WINDOW_S, "--record", output.parent
    done = run("listen", model_file, *options, "-o", output)
    rows = table(output.read_text())
    assert (len(rows), rows[-1]["label"], rows[-1]["speed"]) == (5, "worn", "80.4672")
    assert not done.stdout
    audio, log = recorded(output.parent)
    assert soundfile.info(audio).frames == round(4.8 * WINDOW_S * RATE)
    assert run("classify", model_file, audio, "--speed", log).stdout == output.read_text()


@pytest.mark.realtime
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


def lose_device(server):
    server.unplug()


def freeze_server(server):
    server.process.send_signal(signal.SIGSTOP)


@pytest.mark.realtime
@pytest.mark.parametrize(
    ("spare", "fail", "message"),
    [
        (False, lose_device, "has gone"),
        (True, lose_device, "to another device"),
        (False, freeze_server, "frozen"),
    ],
    ids=["unplugged", "unplugged beside another", "frozen"],
)
def test_a_failed_input_ends_the_command_within_5_s(
    server, worn, start, model_file, tmp_path, spare, fail, message
):
    if spare:
        server.plug("spare")
    live = start("listen", model_file, "--speed", 80, "--record", tmp_path)
    live.until_row(label="worn")
    fail(server)
    failed_s = time.monotonic()
    live.ends(1)
    assert time.monotonic() - failed_s < 5
    assert "Verdict: " in live.err
    assert message in live.err.splitlines()[-1]
    (audio,) = tmp_path.glob("*.wav")
    assert soundfile.read(audio)[0][-50:].any()  # none of the spare device's silence


@pytest.mark.realtime
def test_a_dead_bus_gives_no_speed_and_a_message_until_it_is_back(worn, adapter, start, model_file):
    live = start("listen", model_file, *adapter.options)
    live.until_row(speed="80")
    adapter.write(b"t1\rtZZZ8\r")  # noise on the serial line is no reason to give up
    adapter.raw = 7000
    live.until_row(speed="70")
    assert "failed" not in live.err
    adapter.unplug()
    live.until_row(status="no_speed")
    live.until(lambda: "no valid speed from Chassis.VehicleSpeed" in live.err)
    assert "failed" in live.err
    adapter.plug()
    live.until_row(speed="70", label="worn")
    live.send(signal.SIGTERM)
    live.ends(0)
    assert "there is a speed again" in live.err


@pytest.mark.realtime
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_prints_the_verdict_and_leaves_whole_files(
    worn, start, model_file, tmp_path, number
):
    output = tmp_path / "out.txt"
    live = start("listen", model_file, "--speed", 80, "--record", tmp_path, "-o", output)
    live.until(lambda: output.exists() and output.read_text().count("accepted") >= 6)
    live.send(number)
    live.send(number)
    live.ends(0)
    assert "Verdict: worn" in live.err
    (path,) = tmp_path.glob("*.wav")
    audio = open_audio(path)
    assert not audio.notes
    assert abs(len(table(output.read_text())) - audio.duration_s / 0.256) < 0.6
    assert output.read_text().endswith("\n")


@pytest.mark.realtime
def test_a_wrong_device_lists_the_right_ones_and_spares_the_output(server, model_file, tmp_path):
    output = tmp_path / "out.csv"
    output.write_text("yesterday")
    options = "--speed", 80, "--device", "zoom", "-o", output, "--record", tmp_path
    done = run("listen", model_file, *options, status=1)
    assert 'no audio input matches "zoom"' in done.stderr
    assert "default (ALSA)" in done.stderr
    assert list(tmp_path.iterdir()) == [output]
    assert output.read_text() == "yesterday"


def test_missing_portaudio_says_what_to_install(model_file, tmp_path, monkeypatch):
    hide = "import ctypes.util\nctypes.util.find_library = lambda name: None"
    (tmp_path / "sitecustomize.py").write_text(hide)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert "libportaudio2" in run("listen", model_file, "--speed", 80, status=1).stderr


def test_the_output_is_never_an_input(model_file, tmp_path):
    speeds = tmp_path / "speeds.txt"
    speeds.write_text("80\n")
    for output in (model_file, speeds):
        with speeds.open() as lines:
            done = run("listen", model_file, "--speed", "-", "-o", output, status=1, stdin=lines)
        assert "is also an input" in done.stderr


def test_no_source_of_speed_is_wrong_usage(model_file):
    assert "--speed" in run("listen", model_file, status=2).stderr


@pytest.mark.realtime
@pytest.mark.parametrize("positions", [FRONT_REAR, AUX])
def test_four_wheels_are_decided_and_saved_in_their_true_order(
    server, start, model_file, tmp_path, positions
):
    played = np.round(32768 * hums(WHEELS.values())).astype(np.int16)
    server.replace_microphone(positions, played)
    live = start("listen", model_file, "--speed", 80, *ALL_WHEELS, "--record", tmp_path / "drive")
    live.until(lambda: live.out.count("accepted") > 40)
    live.send(signal.SIGINT)
    live.ends(0)
    for name, label in WHEELS.items():
        assert f"Verdict for {name}: {label}," in live.err
    assert_unbroken(recorded(tmp_path / "drive")[0], played)


def test_every_output_names_its_channel(fake_microphone, model_file):
    fake_microphone.samples = hums(WHEELS.values(), 2)
    done = run("listen", model_file, "--speed", 80, "--channel", "3,1", "--channel-names", "=R,F")
    named = {(row["channel"], row["channel_name"], row["label"]) for row in table(done.stdout)}
    assert named == {("3", "'=R", "half-worn"), ("1", "F", "new")}
    for line in ("  =R: 8 accepted", "Verdict for =R: half-worn", "Verdict for F: new"):
        assert line in done.stderr
    done = run("listen", model_file, "--speed", 80, "--channel", "all")
    assert [row["channel"] for row in table(done.stdout)] == list("1234") * 8
    assert "Verdict for channel 2: worn" in done.stderr


@pytest.mark.parametrize("chosen", [ALL_WHEELS, ("--channel", "4,3")])
def test_classify_on_the_recording_repeats_every_wheel(
    fake_microphone, model_file, tmp_path, chosen
):
    fake_microphone.samples = hums(WHEELS.values(), 2)
    live = run("listen", model_file, "--speed", 80, *chosen, "--record", tmp_path).stdout
    audio, log = recorded(tmp_path)
    names = ",".join(WHEELS) if chosen == ALL_WHEELS else "input 4,input 3"
    options = "--speed", log, "--channel", "all", "--channel-names", names
    again = run("classify", model_file, audio, *options).stdout
    assert sorted(again.splitlines()) == sorted(live.splitlines())


def test_a_model_without_speeds_needs_none_and_misses_none(fake_microphone, tmp_path):
    hum_model(uses_speed=False, speed_range=(1.0, 1.0), min_speed=None).save(tmp_path / "m.json")
    done = run("listen", tmp_path / "m.json", "--record", tmp_path)
    assert "Verdict: worn" in done.stderr
    assert "no valid speed" not in done.stderr
    assert run("classify", tmp_path / "m.json", recorded(tmp_path)[0]).stdout == done.stdout
