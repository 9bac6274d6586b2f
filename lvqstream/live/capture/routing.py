"""Noticing that PulseAudio has moved a recording to another input.

When a device goes, the server hands its streams to the next one and PortAudio is not told. Only
the server knows, so this asks it through `pactl`. Without that program nothing is noticed.
"""

import math
import os
import re
import shutil
import subprocess
import threading
import time
from typing import IO

_ANSWER_S = 1.5
# pactl ignores a broken pipe. The shell ends it when our end closes, even after a SIGKILL.
_SUBSCRIBE = "pactl subscribe & read -r _; kill -KILL $!; wait"


class RouteWatch:
    """Watches which input feeds the process `pid`."""

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._moved_clock_s = math.inf
        self._asking = threading.Lock()
        self._events = None
        self._environment = os.environ | {"LC_ALL": "C"}
        self._source = self._current_source() if shutil.which("pactl") else None
        if self._source is not None:
            self._events = subprocess.Popen(
                ["/bin/sh", "-c", _SUBSCRIBE],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=self._environment,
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
                    if self._current_source() not in (None, self._source):
                        self._moved_clock_s = clock_s
                        return

    def _current_source(self) -> bytes | None:
        try:
            listing = subprocess.run(
                ["pactl", "list", "source-outputs"],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                env=self._environment,
                timeout=_ANSWER_S,
            ).stdout
        except subprocess.TimeoutExpired:
            return None
        for entry in listing.split(b"\nSource Output #"):
            source = re.search(rb"(?m)^\s*Source: (\d+)", entry)
            if source and b'application.process.id = "%d"' % self._pid in entry:
                return source[1]
        return None
