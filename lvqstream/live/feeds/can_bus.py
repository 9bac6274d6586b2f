"""Speed from a live CAN bus. It only receives."""

import math
import threading
import time
from contextlib import suppress
from typing import Any

from lvqstream.errors import LvqstreamError
from lvqstream.live.capture.clock import MAX_DRIFT
from lvqstream.live.feeds.feed import SpeedFeed
from lvqstream.sources.speedlog.can.signal import SpeedSignal
from lvqstream.sources.speedlog.readings import import_extra
from lvqstream.text import listed, quoted

_POLL_S = 0.1
_RETRY_S = 1.0


class FrameAge:
    """How long ago a frame was received, from a stamp on the adapter's own clock.

    As in `CaptureClock`, the least lag seen gives the offset between that clock and ours.
    """

    def __init__(self) -> None:
        self._floor_s = self._stamp_s = math.inf

    def __call__(self, stamp_s: float, clock_s: float) -> float:
        lag_s = clock_s - stamp_s
        if stamp_s <= self._stamp_s:  # the first frame, a clock set back, or no clock at all
            self._floor_s = lag_s
        else:
            self._floor_s = min(lag_s, self._floor_s + MAX_DRIFT * (stamp_s - self._stamp_s))
        self._stamp_s = stamp_s
        return lag_s - self._floor_s


class CanSpeed(SpeedFeed):
    """`signal` on the bus `INTERFACE:CHANNEL`, which is opened again whenever it fails."""

    def __init__(self, address: str, signal: SpeedSignal, bitrate: int | None = None) -> None:
        super().__init__()
        self.name = f"{signal.name} on {address}"
        self.notes.extend(signal.notes)
        self._can = import_extra("can")
        self._address, self._signal = address, signal
        self._told_of_senders = False
        interface, _, channel = address.partition(":")
        if interface not in self._can.VALID_INTERFACES or not channel:
            raise LvqstreamError(
                f"--can {quoted(address)} is not INTERFACE:CHANNEL, as in socketcan:can0; the "
                f"interfaces are {listed(sorted(self._can.VALID_INTERFACES), 40)}"
            )
        self._settings: dict[str, Any] = {"interface": interface, "channel": channel}
        if bitrate is not None:
            self._settings["bitrate"] = bitrate
        try:
            bus = self._can.Bus(**self._settings)
        except Exception as error:  # each interface raises whatever its driver does
            raise LvqstreamError(
                f"cannot open the CAN bus {quoted(address)} ({quoted(str(error), 200)}); "
                "check that the adapter is plugged in and its channel is up"
            ) from error
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._follow, args=[bus], daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join(5 * _POLL_S)  # a driver that hangs must not hold up the exit

    def _follow(self, bus: Any) -> None:
        while bus is not None:
            try:
                self._receive(bus)
            except Exception as error:
                self.notes.append(
                    f"the CAN bus {quoted(self._address)} failed ({quoted(str(error), 200)}); "
                    "trying to open it again"
                )
            with suppress(Exception):  # a port that has gone fails once more here
                bus.shutdown()
            bus = self._reopened()

    def _receive(self, bus: Any) -> None:
        age_s = FrameAge()
        while not self._closing.is_set():
            try:
                frame = bus.recv(_POLL_S)
            except (ValueError, IndexError):  # a garbled line from a serial adapter
                continue
            now_s = time.monotonic()  # some adapters stamp no times
            if frame is not None and (speed := self._signal.decode(frame, now_s)) is not None:
                self.put(speed, age_s=age_s(frame.timestamp, now_s))
                if self._signal.disagreement and not self._told_of_senders:
                    self._told_of_senders = True
                    self.notes.append(self._signal.disagreement)

    def _reopened(self) -> Any:
        while not self._closing.wait(_RETRY_S):
            with suppress(Exception):
                return self._can.Bus(**self._settings)
        return None
