"""Every way in which a drive ends, or fails to begin."""

import resource
import signal
import time

import pytest
import soundfile

from lvqstream import LvqstreamError
from lvqstream.live import listen
from lvqstream.sources.audio import open_audio
from tests.cli.running import run, table
from tests.factories import hum_model
from tests.live.rig import RATE, until


def lose_device(server):
    server.unplug()


def freeze_server(server):
    server.process.send_signal(signal.SIGSTOP)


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


def test_a_server_that_is_frozen_from_the_start_is_reported(server):
    freeze_server(server)
    assert "gave no answer" in run("devices", status=1).stderr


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


def test_a_bus_that_sends_nothing_gives_no_speed_and_a_message(worn, adapter, caplog):
    adapter.raw = None
    bus = {"can": adapter.address, "dbc": adapter.dbc, "signal": "VehicleSpeed"}
    *_, last = listen(hum_model(), seconds=3.1, **bus)
    assert last.status == "no_speed"
    assert "no valid speed from Chassis.VehicleSpeed" in caplog.text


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


def test_after_sigkill_the_recording_lacks_at_most_a_second(server, worn, start, tmp_path):
    live = start("record", tmp_path / "d", "--label", "worn", "--group", "a", "--speed", 80)
    live.until(server.listening_pids)
    began_s = time.monotonic()
    live.until((tmp_path / "d" / "manifest.csv").exists)
    time.sleep(0.8)
    ran_s = time.monotonic() - began_s
    live.send(signal.SIGKILL)
    live.ends(-signal.SIGKILL)
    (row,) = table((tmp_path / "d" / "manifest.csv").read_text())
    assert len(soundfile.read(tmp_path / "d" / row["file"])[0]) / RATE > ran_s - 1
    assert float(table((tmp_path / "d" / row["speed"]).read_text())[-1]["time_s"]) >= 0.99
    # Neither the capture nor its watcher stays behind: the player and this query are left.
    until(lambda: len(server.pactl("list", "short", "clients").splitlines()) == 2, 20)


def test_a_full_disk_ends_the_recording_and_keeps_what_fitted(worn, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4 * RATE, 4 * RATE))

    options = "--label", "worn", "--group", "a", "--speed", 80
    done = run("record", tmp_path, *options, status=1, preexec_fn=limit)
    assert "cannot write" in done.stderr
    (audio,) = tmp_path.glob("*.wav")
    assert soundfile.info(audio).duration > 0.9


def test_devices_lists_the_inputs(server):
    (row,) = (row for row in table(run("devices").stdout) if row["default"])
    assert row["name"] == "default"


def test_a_wrong_device_lists_the_right_ones_and_spares_the_output(server, model_file, tmp_path):
    output = tmp_path / "out.csv"
    output.write_text("yesterday")
    options = "--speed", 80, "--device", "zoom", "-o", output, "--record", tmp_path
    done = run("listen", model_file, *options, status=1)
    assert 'no audio input matches "zoom"' in done.stderr
    assert "default (ALSA)" in done.stderr
    assert list(tmp_path.iterdir()) == [output]
    assert output.read_text() == "yesterday"


def test_no_device_says_what_to_check(server):
    server.unplug()
    with pytest.raises(LvqstreamError, match="check that it is plugged in"):
        listen(hum_model(), speed=80)  # the sound server still offers a default
    server.process.kill()
    server.process.wait()
    assert "plug in a microphone" in run("devices", status=1).stderr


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
