"""`channel` is that input of the device and no other, however a sound server maps them."""

from contextlib import closing

import numpy as np
import pytest

from lvqstream.errors import LvqstreamError
from lvqstream.live.capture.microphone import Microphone
from tests.live.rig import RATE, STEREO

pytestmark = pytest.mark.realtime

FRONT_REAR = f"{STEREO},rear-left,rear-right"
AUX = "aux0,aux1,aux2,aux3"
UNREACHABLE = f"{STEREO},front-center,rear-center"  # no stream through ALSA has a rear centre
PEAK = 0.25


def plug_tones(server, positions):
    """Input n carries a tone of n times 500 Hz. Returns the number of inputs."""
    inputs = positions.count(",") + 1
    turns = np.outer(np.arange(RATE) / RATE, 500 * np.arange(1, inputs + 1))
    tones = np.rint(32768 * PEAK * np.sin(2 * np.pi * turns)).astype(np.int16)
    server.replace_microphone(positions, tones)
    return inputs


def shares(channel, inputs):
    """How much of each input's tone the channel holds."""
    heard = np.empty(0)
    with closing(Microphone(channel=channel)) as microphone:
        for block in microphone.blocks():
            heard = np.r_[heard, block.samples]
            last = heard[-RATE // 10 :]
            begun = len(heard) > RATE // 2 and last[:50].any()
            if np.isfinite(last).all() and (begun or len(heard) > 5 * RATE):
                break
    return np.abs(np.fft.rfft(last))[50 * np.arange(1, inputs + 1)] / (PEAK * len(last) / 2)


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
    heard = [shares(channel, inputs) for channel in range(1, inputs + 1)]
    np.testing.assert_allclose(heard, np.eye(inputs), atol=1e-3)


@pytest.mark.parametrize(
    ("positions", "channel", "message"),
    [("mono", 2, "only channel 1"), (STEREO, 3, "channels 1 to 2"), (AUX, 5, "channels 1 to 4")],
)
def test_an_input_that_the_device_lacks_is_not_made_up(server, positions, channel, message):
    plug_tones(server, positions)
    with pytest.raises(LvqstreamError, match=f"no channel {channel}; it has {message}"):
        Microphone(channel=channel)


@pytest.mark.parametrize("positions", [UNREACHABLE, "aux0,aux0,aux1,aux1"])
def test_inputs_that_the_server_must_mix_are_refused_and_the_card_is_named(server, positions):
    server.pactl(
        *("load-module", "module-remap-source", "source_name=card", "master=mic.monitor"),
        *(f"channel_map={positions}", f"master_channel_map={FRONT_REAR}", "channels=4"),
        "source_properties='alsa.card=2 alsa.device=1'",
    )
    (server.folder / "asound.conf").write_text('pcm.!default { type pulse; device "card" }')
    with pytest.raises(LvqstreamError, match=f'channel 1 alone: .*{positions}.*--device "hw:2,1"'):
        Microphone(channel=1)


@pytest.mark.parametrize("positions", ["mono", STEREO, FRONT_REAR])
def test_without_pactl_the_first_two_inputs_still_come_alone(server, no_pactl, positions):
    inputs = plug_tones(server, positions)
    no_pactl()
    heard = [shares(channel, inputs) for channel in (1, 2)[:inputs]]
    np.testing.assert_allclose(heard, np.eye(inputs)[:2], atol=1e-3)


def test_without_pactl_a_later_input_is_refused(server, no_pactl):
    plug_tones(server, AUX)
    no_pactl()
    with pytest.raises(LvqstreamError, match=r"channel 3 alone: .*`pactl`.*hw:"):
        Microphone(channel=3)
