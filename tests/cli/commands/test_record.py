"""`lvqstream record`."""

import resource
import signal
import time

import numpy as np
import pytest
import soundfile

import lvqstream
from lvqstream.live import record
from lvqstream.sources.manifest import read_manifest
from tests.cli.running import run, table
from tests.factories import hum
from tests.live.rig import ALL_WHEELS, RATE, WHEELS, hums, until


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


def record_wheels(folder, *options, status=0):
    return run("record", folder, *ALL_WHEELS, "--speed", 80, *options, status=status)


def test_four_wheels_make_one_file_and_a_row_each(fake_microphone, tmp_path):
    fake_microphone.samples = hums(WHEELS.values(), 2)
    for columns in (
        ["depth_mm=7.1, 2,4.5,1.9", "car=van 7", 'note="wet, cold"'],
        ["depth=7,0;1,9;4,4;1,8", "odometer_km=900", "note=dry"],
    ):
        options = [word for column in columns for word in ("--column", column)]
        done = record_wheels(tmp_path, "--group", "a", *options)
    assert '"car" stays blank' in done.stderr
    assert "  RR: depth 1,8, group a" in done.stderr
    assert done.stdout.split()[-3:] == ["2.0", "+", "8.0"]  # the group's four wheels before

    rows = read_manifest(tmp_path / "manifest.csv", value="depth_mm")
    assert [row.value for row in rows] == [7.1, 2, 4.5, 1.9, 7, 1.9, 4.4, 1.8]
    assert [row.channel for row in rows] == [1, 2, 3, 4] * 2
    written = table((tmp_path / "manifest.csv").read_text())
    assert [row["channel_name"] for row in written] == list(WHEELS) * 2
    assert [(row["car"], row["note"], row["odometer_km"] or "") for row in written[::4]] == [
        ("van 7", "wet, cold", ""),
        ("", "dry", "900"),
    ]
    (path,) = {row.path for row in rows[:4]}
    np.testing.assert_array_equal(soundfile.read(path)[0], fake_microphone.samples)


def test_a_manifest_of_wheels_trains_a_model_as_it_is(fake_microphone, tmp_path):
    for group, labels in enumerate(
        [["new", "worn", "new", "worn"], ["worn", "worn", "new", "new"]]
    ):
        fake_microphone.samples = hums(labels, 3)
        record_wheels(tmp_path, "--group", group, "--label", ",".join(labels))
    model = lvqstream.train(tmp_path / "manifest.csv").model
    for label in ("new", "worn"):
        heard = lvqstream.Stream(model).push(hum(label, 2, seed=9, rate=RATE), 80)
        assert set(heard.nearest) == {label}


def test_a_dead_wheel_is_named_and_the_others_are_listed(fake_microphone, tmp_path):
    fake_microphone.samples = hums(WHEELS.values(), 2) * np.float32([1, 1, 0, 1])
    done = record_wheels(tmp_path, "--label", "new", "--group", "a", status=1)
    assert "no row for RL" in done.stderr
    assert "--channel 1,2,4" in done.stderr
    assert [row.channel for row in read_manifest(tmp_path / "manifest.csv")] == [1, 2, 4]


def test_forgotten_names_are_pointed_out(fake_microphone, tmp_path):
    fake_microphone.samples = hums(WHEELS.values(), 1)
    options = "--label", "new", "--group", "a"
    assert "stays blank" not in record_wheels(tmp_path, *options).stderr
    done = run("record", tmp_path, *options, "--channel", "all", "--speed", 80)
    assert "--channel-names would fill it" in done.stderr


def test_one_channels_label_may_hold_a_comma(fake_microphone, tmp_path):
    run("record", tmp_path, "--label", "worn, wet", "--group", "1,2", "--speed", 80, "--seconds", 1)
    (row,) = table((tmp_path / "manifest.csv").read_text())
    assert list(row) == ["file", "label", "speed", "group"]
    assert (row["label"], row["group"]) == ("worn, wet", "1,2")


@pytest.mark.parametrize("value", ["7,1", "7,1 mm", "12,500", "12,500.5", "May 3, 2027"])
def test_one_value_with_a_comma_is_not_shared_out_between_two_wheels(tmp_path, value):
    options = "--channel", "1,2", "--group", "a", "--speed", 80, "--device", "none such"
    done = run("record", tmp_path, *options, "--column", f"x={value}", status=2)
    assert "may be one" in done.stderr


def test_the_unit_of_todays_readings_is_not_that_of_earlier_logs(fake_microphone, tmp_path):
    options = "record", tmp_path, "--label", "worn", "--group", "a"
    run(*options, "--speed", 75)
    done = run(*options, "--speed", 20, "--log-unit", "m/s")  # 72 km/h
    assert " ".join(done.stdout.split()).endswith("70 to 80 4.0 + 4.0")


@pytest.mark.parametrize("option", ["--dbc", "--signal", "--bitrate"])
def test_options_that_record_lacks_are_said_to_be_listens(fake_microphone, tmp_path, option):
    options = "--label", "worn", "--group", "a", "--speed", 80, option, 1
    refusal = " ".join(run("record", tmp_path, *options, status=2).stderr.split())
    assert f"{option} goes with --can or listen's --" in refusal


@pytest.mark.parametrize("value", ["7,1", '"open'])
def test_a_columns_name_cannot_steer_the_terminal(fake_microphone, tmp_path, value):
    options = "--group", "a", "--speed", 80, "--column", f"x\x1b[2J\u202ekm={value}"
    assert r"x\x1b[2J\u202ekm" in run("record", tmp_path, *options, status=2).stderr
