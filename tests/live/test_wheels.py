"""Listening to several channels, and recording them, from Python."""

import numpy as np
import pytest
import soundfile

from lvqstream import LvqstreamError
from lvqstream.live import listen, record
from tests.cli.running import table
from tests.factories import hum_model
from tests.live.rig import WHEELS, hums


@pytest.fixture
def wheels(fake_microphone):
    fake_microphone.samples = hums(WHEELS.values(), 2)
    return fake_microphone.samples


def test_each_wheel_is_decided_as_if_it_were_heard_alone(wheels):
    drive = listen(hum_model(), speed=80, channel="all", channel_names=list(WHEELS))
    decisions = list(drive)
    assert [each.channel for each in decisions] == list(WHEELS) * 8  # window by window
    assert {name: verdict.label for name, verdict in drive.verdicts.items()} == WHEELS
    for number, name in enumerate(WHEELS, 1):
        alone = listen(hum_model(), speed=80, channel=number, channel_names=name)
        assert list(alone) == decisions[number - 1 :: 4]
        assert alone.verdict == drive.verdicts[name]


def test_one_wheels_verdict_does_not_pass_for_the_cars(wheels):
    with listen(hum_model(), speed=80, channel=[3, 1]) as drive:
        assert list(drive.verdicts) == ["3", "1"]
        with pytest.raises(LvqstreamError, match="verdicts"):
            print(drive.verdict)


def test_inputs_that_copy_each_other_are_pointed_out_and_get_no_verdict(wheels, caplog):
    list(listen(hum_model(), speed=80, channel="all"))
    assert not caplog.text
    wheels[:, 1], wheels[:, 2:] = wheels[:, 0], 0
    model = hum_model(verdict=hum_model().verdict.replace(least_windows=2.5))
    list(drive := listen(model, speed=80, channel="all"))
    (message,) = caplog.messages
    assert "channel 1 carries the same signal as channel 2" in message
    assert {verdict.reason for verdict in drive.verdicts.values()} == {"silent"}


def test_a_dead_microphone_that_picks_up_its_neighbour_costs_only_its_own_wheel(wheels, caplog):
    wheels[:, 1] = wheels[:, 0] / 16
    model = hum_model(verdict=hum_model().verdict.replace(least_windows=2.5))
    list(drive := listen(model, speed=80, channel="all", channel_names=list(WHEELS)))
    assert {name: v.label for name, v in drive.verdicts.items()} == WHEELS | {"FR": None}
    assert "FR holds only the sound of FL, 24 dB fainter" in caplog.text


def test_chosen_inputs_keep_their_numbers_as_names_in_the_manifest(wheels, tmp_path):
    columns = {"depth_mm": np.array([7.5, np.nan]), "odometer_km": 0}
    record(tmp_path, group="a", columns=columns, channel=[4, 2], speed=80).wait()
    rows = table((tmp_path / "manifest.csv").read_text())
    assert [list(row.values())[2:] for row in rows] == [
        ["a", "1", "input 4", "7.5", "0"],
        ["a", "2", "input 2", "", "0"],
    ]
    np.testing.assert_array_equal(soundfile.read(tmp_path / rows[0]["file"])[0], wheels[:, [3, 1]])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label": ["new", "worn"]}, "2 values for 4 channels"),
        ({"label": ["new", "", "new", "new"]}, "blank"),
        ({"label": "new", "channel_names": "L,R"}, "--channel 1,2"),
        ({"label": "new", "channel_names": "L,R", "channel": None}, "add --channel all"),
        ({"columns": {"depth": [1, 2, 3, 4], "age": [1, 2]}}, "2 values for 4 channels"),
        ({"columns": {"depth": {"FL": 1}}}, "give a list"),
        ({"columns": {"Speed": 80}}, "meaning of its own"),
        ({"columns": {"Start time": "8:30"}}, "meaning of its own"),  # it would cut the drive
        ({"label": "new", "speed": None}, "give the speed"),
        ({"columns": {"channel_name": "FL"}}, "--channel-names"),
        ({"columns": {"depth_mm": 1, "Depth (mm)": 2}}, "twice"),
        ({}, "say what is being recorded"),
    ],
)
def test_rows_that_cannot_be_filled_are_refused_before_the_drive(
    wheels, tmp_path, options, message
):
    with pytest.raises(LvqstreamError, match=message):
        record(tmp_path, **{"group": "a", "channel": "all", "speed": 80} | options)
    assert not list(tmp_path.iterdir())
