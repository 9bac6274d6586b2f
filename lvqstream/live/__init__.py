"""A drive as it happens: a microphone and a speed feed, to decisions or to training data."""

from lvqstream.live.listening import Listening, listen
from lvqstream.live.recorder import Recorder, record
from lvqstream.sources.feeds import SpeedFeed
from lvqstream.sources.portaudio import Device, input_devices

__all__ = ["Device", "Listening", "Recorder", "SpeedFeed", "input_devices", "listen", "record"]
