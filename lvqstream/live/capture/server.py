"""How a sound server feeds a recording, as `pactl` tells it. Without it, nothing is known.

The server matches a device's inputs to a stream's channels by position (front-left, aux0), not by
number, and mixes an input whose position the stream lacks into its neighbours.
"""

import math
import os
import re
import subprocess
import threading
import time
from typing import IO, NamedTuple

_ANSWER_S = 1.5
_OPENING_S = 4.0  # longer, since no audio is waiting for the answer yet
_UNLINKED = str(2**32 - 1)  # the source of a stream that PipeWire has yet to connect
_IN_ENGLISH = {"LC_ALL": "C"}
_STEREO = ["front-left", "front-right"]
# pactl ignores a broken pipe. The shell ends it when our end closes, even after a SIGKILL.
_SUBSCRIBE = "pactl subscribe & read -r _; kill -KILL $!; wait"


class Route(NamedTuple):
    """The device that feeds a stream, and the positions of the channels at both ends."""

    source: str  # the server's number for the device
    inputs: list[str]
    stream: list[str]
    hardware: str  # ALSA's name for the device, such as "hw:1,0"; empty if it has none
    is_pipewire: bool

    def stream_channel(self, channel: int) -> int | None:
        """The stream's channel that holds this input and no other. Both count from 1."""
        if self.inputs == ["mono"] or len(self.inputs) == len(self.stream) == 1:
            return channel
        aux = [position.startswith("aux") for position in self.inputs]
        if self.is_pipewire and any(aux):
            # It takes such a device for stereo, even where the stream has the same positions.
            plain = self.inputs[:2] in (_STEREO, ["aux0", "aux1"]) and all(aux[2:])
            return channel if plain and channel <= 2 and self.stream == _STEREO else None
        if self.inputs == self.stream:
            return channel
        position = self.inputs[channel - 1]
        if set(self.inputs) <= set(self.stream) and self.inputs.count(position) == 1:
            return self.stream.index(position) + 1
        return None


class RouteWatch:
    """Watches whether the server's device `source` still feeds the process `pid`.

    When a device goes, the server hands its streams to the next one and PortAudio is not told.
    """

    def __init__(self, pid: int, source: str) -> None:
        self._pid, self._source, self._moved_clock_s = pid, source, math.inf
        self._asking = threading.Lock()
        self._pactl = subprocess.Popen(
            ["/bin/sh", "-c", _SUBSCRIBE],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | _IN_ENGLISH,
            start_new_session=True,
        )
        self._thread = threading.Thread(target=self._follow, args=[self._pactl.stdout], daemon=True)
        self._thread.start()

    def moved_before(self, clock_s: float) -> bool:
        """Whether the input had changed by this `time.monotonic()`."""
        with self._asking:
            return self._moved_clock_s < clock_s

    def close(self) -> None:
        assert self._pactl.stdin is not None
        with self._pactl:
            self._pactl.stdin.close()
            self._thread.join()

    def _follow(self, events: IO[bytes]) -> None:
        for event in events:
            if b"'change' on source-output" in event:
                with self._asking:
                    clock_s = time.monotonic()
                    source = _field(_stream_of(self._pid, _ANSWER_S), "Source:")
                    if source not in ("", _UNLINKED, self._source):
                        self._moved_clock_s = clock_s
                        return


def route_of(pid: int) -> Route | None:
    """None if the process records past the server, or no server says."""
    deadline_s = time.monotonic() + _OPENING_S
    stream = _stream_of(pid, _OPENING_S)
    while _field(stream, "Source:") == _UNLINKED and time.monotonic() < deadline_s:
        time.sleep(0.05)
        stream = _stream_of(pid, _OPENING_S)
    number = _field(stream, "Source:")
    if not (number and (source := _entry("sources", f"Source #{number}\n", _OPENING_S))):
        return None
    card, device = _field(source, "alsa.card ="), _field(source, "alsa.device =")
    return Route(
        source=number,
        inputs=_field(source, "Channel Map:").split(","),
        stream=_field(stream, "Channel Map:").split(","),
        hardware=card and f"hw:{card},{device or 0}",
        is_pipewire=_field(source, "Driver:") == "PipeWire",
    )


def _stream_of(pid: int, timeout_s: float) -> str:
    process = f'application.process.id = "{pid}"'
    if stream := _entry("source-outputs", process, timeout_s):
        return stream
    # PipeWire's own ALSA plugin gives the process only for the client.
    client = re.match(r"Client #(\d+)", _entry("clients", process, timeout_s))
    return _entry("source-outputs", f"\tClient: {client[1]}\n", timeout_s) if client else ""


def _entry(kind: str, text: str, timeout_s: float) -> str:
    """The newest entry of `pactl list` that holds `text`; empty if there is none."""
    try:
        listing = subprocess.run(
            ["pactl", "list", kind],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=os.environ | _IN_ENGLISH,
            timeout=timeout_s,
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        return ""
    entries = re.split(r"\n(?=Source |Client )", listing.decode(errors="replace"))
    return next((entry for entry in reversed(entries) if text in entry), "")


def _field(entry: str, name: str) -> str:
    match = re.search(rf'(?m)^\s*{re.escape(name)} "?([\w,-]+)', entry)
    return match[1] if match else ""
