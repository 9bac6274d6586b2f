"""The process that runs PortAudio, with a stand-in for `sounddevice`."""

from lvqstream.live import input_devices

# Its one device is named by the number of threads that ran while it was imported.
STAND_IN = """
import threading, types

device = dict(
    index=0, name=str(threading.active_count()), hostapi=0, max_input_channels=1,
    default_samplerate=48000,
)
default = types.SimpleNamespace(device=(0, 0))
query_devices = lambda: [device]
query_hostapis = lambda number: {"name": "none"}
"""


def test_no_thread_waits_on_standard_input_while_portaudio_loads(tmp_path, monkeypatch):
    (tmp_path / "sounddevice.py").write_text(STAND_IN)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert [device.name for device in input_devices()] == ["1"]
