"""Noticing that PulseAudio has moved a recording to another input.

When a device goes, the server hands its streams to the next one and PortAudio is not told. Only
the server knows, so this asks it through `pactl`. Without that program nothing is noticed.
"""

import math
import subprocess
import threading
import time
from typing import IO

from lvqstream.live.capture.server import environment, source_of

# pactl ignores a broken pipe. The shell ends it when our end closes, even after a SIGKILL.
_SUBSCRIBE = "pactl subscribe & read -r _; kill -KILL $!; wait"


class RouteWatch:
    """Watches whether the server's device `source`, if any, still feeds the process `pid`."""

    def __init__(self, pid: int, source: str | None) -> None:
        self._pid, self._source = pid, source
        self._moved_clock_s = math.inf
        self._asking = threading.Lock()
        self._events = None
        if self._source is not None:
            self._events = subprocess.Popen(
                ["/bin/sh", "-c", _SUBSCRIBE],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=environment(),
                start_new_session=True,
            )
            self._thread = threading.Thread(
                target=self._follow, args=[self._events.stdout], daemon=True
            )
            self._thread.start()

    @property
    def moved_clock_s(self) -> float:
        """`time.monotonic()` when the input changed; infinite while it has not."""
        with self._asking:
            return self._moved_clock_s

    def close(self) -> None:
        if self._events is not None and self._events.stdin is not None:
            with self._events:
                self._events.stdin.close()
                self._thread.join()

    def _follow(self, events: IO[bytes]) -> None:
        for event in events:
            if b"'change' on source-output" in event:
                with self._asking:
                    clock_s = time.monotonic()
                    if source_of(self._pid) not in (None, self._source):
                        self._moved_clock_s = clock_s
                        return
