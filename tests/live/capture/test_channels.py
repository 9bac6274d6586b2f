"""`channel` is that input of the device and no other, however a sound server maps them."""

from contextlib import closing

import numpy as np
import pytest

from lvqstream.channel_choice import ChannelChoice
from lvqstream.errors import LvqstreamError
from lvqstream.live.capture.microphone import Microphone
from tests.live.rig import AUX, FRONT_REAR, RATE, STEREO

pytestmark = pytest.mark.realtime

UNREACHABLE = f"{STEREO},front-center,rear-center"  # no stream through ALSA has a rear centre
PEAK = 0.25


def plug_tones(server, positions):
    """Input n carries a tone of n times 500 Hz. Returns the number of inputs."""
    inputs = positions.count(",") + 1
    turns = np.outer(np.arange(RATE) / RATE, 500 * np.arange(1, inputs + 1))
    tones = np.rint(32768 * PEAK * np.sin(2 * np.pi * turns)).astype(np.int16)
    server.replace_microphone(positions, tones)
    return inputs


def opened(channel):
    return Microphone(ChannelChoice.parse(channel))


def shares(channel, inputs):
    """How much of each input's tone each chosen channel holds, a row for each."""
    with closing(opened(channel)) as microphone:
        heard = np.empty((0, len(microphone.channels)))
        for block in microphone.blocks():
            heard = np.r_[heard, block.samples]
            last = heard[-RATE // 10 :]
            begun = len(heard) > RATE // 2 and last[:50].any(axis=0).all()
            if np.isfinite(last).all() and (begun or len(heard) > 5 * RATE):
                break
    return np.abs(np.fft.rfft(last.T))[:, 50 * np.arange(1, inputs + 1)] / (PEAK * len(last) / 2)


@pytest.fixture
def no_pactl(monkeypatch, tmp_path):
    return lambda: monkeypatch.setenv("PATH", str(tmp_path))


@pytest.mark.parametrize(
    "positions",
    [
        FRONT_REAR,
        AUX,
        "mono",
        "aux0",
        STEREO,
        "front-right,front-left",
        f"{STEREO},front-center,lfe",
    ],
)
def test_each_channel_holds_its_own_input_alone(server, positions):
    inputs = plug_tones(server, positions)
    heard = [shares(channel, inputs)[0] for channel in range(1, inputs + 1)]
    np.testing.assert_allclose(heard, np.eye(inputs), atol=1e-3)
    np.testing.assert_allclose(shares("all", inputs), np.eye(inputs), atol=1e-3)


@pytest.mark.parametrize("positions", [FRONT_REAR, AUX])
def test_several_channels_come_in_the_order_asked_for(server, positions):
    inputs = plug_tones(server, positions)
    np.testing.assert_allclose(shares("4,1,3", inputs), np.eye(inputs)[[3, 0, 2]], atol=1e-3)


@pytest.mark.parametrize(
    "positions",
    [
        f"rear-left,rear-right,{STEREO}",
        f"{FRONT_REAR},front-center,lfe,side-left,side-right",
        f"{AUX},aux4,aux5,aux6,aux7,aux8,aux9",
    ],
)
def test_all_channels_keep_the_devices_order_under_other_maps(server, positions):
    inputs = plug_tones(server, positions)
    np.testing.assert_allclose(shares("all", inputs), np.eye(inputs), atol=1e-3)


@pytest.mark.parametrize(
    ("positions", "channel", "message"),
    [("mono", 2, "only channel 1"), (STEREO, 3, "channels 1 to 2"), (AUX, 5, "channels 1 to 4")],
)
def test_an_input_that_the_device_lacks_is_not_made_up(server, positions, channel, message):
    plug_tones(server, positions)
    with pytest.raises(LvqstreamError, match=f"no channel {channel}; it has {message}"):
        opened(channel)


@pytest.mark.parametrize("positions", [UNREACHABLE, "aux0,aux0,aux1,aux1"])
def test_inputs_that_the_server_must_mix_are_refused_and_the_card_is_named(server, positions):
    server.pactl(
        *("load-module", "module-remap-source", "source_name=card", "master=mic.monitor"),
        *(f"channel_map={positions}", f"master_channel_map={FRONT_REAR}", "channels=4"),
        "source_properties='alsa.card=2 alsa.device=1'",
    )
    (server.folder / "asound.conf").write_text('pcm.!default { type pulse; device "card" }')
    with pytest.raises(LvqstreamError, match=f'channel 1 alone: .*{positions}.*--device "hw:2,1"'):
        opened(1)
    with pytest.raises(LvqstreamError, match=r'each channel alone: .*--device "hw:2,1"'):
        opened("all")


@pytest.mark.parametrize("positions", ["mono", STEREO, FRONT_REAR])
def test_without_pactl_the_first_two_inputs_still_come_alone(server, no_pactl, positions):
    inputs = plug_tones(server, positions)
    no_pactl()
    heard = [shares(channel, inputs)[0] for channel in (1, 2)[:inputs]]
    np.testing.assert_allclose(heard, np.eye(inputs)[:2], atol=1e-3)


def test_without_pactl_a_later_input_is_refused(server, no_pactl):
    plug_tones(server, AUX)
    no_pactl()
    with pytest.raises(LvqstreamError, match=r"channel 3 alone: .*`pactl`.*hw:"):
        opened(3)
    with pytest.raises(LvqstreamError, match=r"each channel alone: .*`pactl`.*hw:"):
        opened("all")
