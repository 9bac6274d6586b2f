"""Speed from a live CAN bus."""

import time
from typing import Any

from lvqstream.live.can.bus import CanBus
from lvqstream.live.feeds.feed import SpeedFeed
from lvqstream.sources.speedlog.can.signal import SpeedSignal


class CanSpeed(SpeedFeed):
    """`signal` on the bus `INTERFACE:CHANNEL`."""

    def __init__(self, address: str, signal: SpeedSignal, bitrate: int | None = None) -> None:
        super().__init__()
        self.name, self._signal = f"{signal.name} on {address}", signal
        self.notes.extend(signal.notes)
        self.bus = CanBus(address, bitrate, self.notes, self._take_frame)

    def close(self) -> None:
        self.bus.close()

    def _take_frame(self, frame: Any, age_s: float) -> None:
        agreed = not self._signal.disagreements
        now_s = time.monotonic()  # some adapters stamp no times
        if (speed := self._signal.decode(frame, now_s)) is not None:
            self.put(speed, age_s=age_s)
            if agreed and self._signal.disagreements:
                self.notes.append(self._signal.disagreement)
