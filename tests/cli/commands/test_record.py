"""`lvqstream record`."""

import resource
import signal
import time

import numpy as np
import pytest
import soundfile

from lvqstream.live import record
from lvqstream.sources.manifest import read_manifest
from tests.cli.running import run, table
from tests.live.rig import RATE, until


@pytest.mark.realtime
def test_two_recordings_make_a_manifest_with_logs_in_the_chosen_unit(
    worn, adapter, start, tmp_path
):
    folder = tmp_path / "new" / "drives"
    record(folder, label="a/b", group="..", speed_unit="mph", speed=30, seconds=1.2).wait()
    options = "--label", "worn", "--group", "set 2", "--speed-unit", "mph"
    live = start("record", folder, *options, *adapter.options)
    live.until(lambda: "set 2" in (folder / "manifest.csv").read_text())
    live.send(signal.SIGINT)
    live.ends(0)

    first, second = read_manifest(folder / "manifest.csv")
    assert (first.label, first.group, first.path.parent) == ("a/b", "..", folder)
    assert (second.label, second.group) == ("worn", "set 2")
    header, *_, last = second.speed.read_text().splitlines()
    assert header == "time_s,speed_mph"
    assert float(last.split(",")[1]) == pytest.approx(49.71, abs=0.01)
    *speeds, seconds = live.out.strip().splitlines()[-1].split()
    assert speeds == ["40", "to", "50"]
    assert 1 <= float(seconds) <= soundfile.info(second.path).duration + 0.05


def test_a_dead_input_is_saved_but_kept_out_of_the_manifest(fake_microphone, tmp_path):
    fake_microphone.samples = np.zeros(2 * RATE, np.float32)
    options = "--label", "worn", "--group", "a", "--speed", 80, "--seconds", 1.2
    done = run("record", tmp_path, *options, status=1)
    assert "1.2 s silent" in done.stderr
    assert sorted(path.suffix for path in tmp_path.iterdir()) == [".csv", ".wav"]


def test_a_manifest_that_has_lost_a_file_does_not_cost_the_drive(fake_microphone, tmp_path):
    (tmp_path / "manifest.csv").write_text("file,label,speed,group\ngone.wav,worn,80,1\n")
    done = run("record", tmp_path, "--label", "worn", "--group", 2, "--speed", 80, "--seconds", 2)
    assert "earlier recordings are not counted" in done.stderr
    assert "Added it to" in done.stderr


@pytest.mark.realtime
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


@pytest.mark.realtime
def test_a_full_disk_ends_the_recording_and_keeps_what_fitted(worn, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4 * RATE, 4 * RATE))

    options = "--label", "worn", "--group", "a", "--speed", 80
    done = run("record", tmp_path, *options, status=1, preexec_fn=limit)
    assert "cannot write" in done.stderr
    (audio,) = tmp_path.glob("*.wav")
    assert soundfile.info(audio).duration > 0.9
