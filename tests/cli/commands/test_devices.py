"""`lvqstream devices`."""

import signal

import pytest

from lvqstream import LvqstreamError
from lvqstream.live import listen
from tests.cli.running import run, table
from tests.factories import hum_model


@pytest.mark.realtime
def test_devices_lists_the_inputs(server):
    (row,) = (row for row in table(run("devices").stdout) if row["default"])
    assert row["name"] == "default"


@pytest.mark.realtime
def test_a_server_that_is_frozen_from_the_start_is_reported(server):
    server.process.send_signal(signal.SIGSTOP)
    assert "gave no answer" in run("devices", status=1).stderr


@pytest.mark.realtime
def test_no_device_says_what_to_check(server):
    server.unplug()
    with pytest.raises(LvqstreamError, match="check that it is plugged in"):
        listen(hum_model(), speed=80)  # the sound server still offers a default
    server.process.kill()
    server.process.wait()
    assert "plug in a microphone" in run("devices", status=1).stderr
