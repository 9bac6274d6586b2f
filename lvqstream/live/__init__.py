"""A drive as it happens: a microphone and a speed feed, to decisions or to training data."""

from lvqstream.live.capture.portaudio import Device, input_devices
from lvqstream.live.feeds.feed import SpeedFeed
from lvqstream.live.iterator import DecisionIterator, listen
from lvqstream.live.recorder import Recorder, record

__all__ = [
    "DecisionIterator",
    "Device",
    "Recorder",
    "SpeedFeed",
    "input_devices",
    "listen",
    "record",
]
