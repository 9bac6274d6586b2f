"""Sending each wheel's verdict, without letting the bus hold up the drive."""

import threading
import time
from collections import Counter
from pathlib import Path

from lvqstream.errors import LvqstreamError
from lvqstream.live.can.bus import CanBus
from lvqstream.model import Model
from lvqstream.sources.speedlog.can.dbc import message_names
from lvqstream.sources.speedlog.can.signal import group_mask
from lvqstream.stream import Verdict
from lvqstream.stream.can_frame import LAST_STANDARD_ID, pack
from lvqstream.text import quoted

_PATIENCE_S = 1.0  # after which a bus that takes no frame counts as down
_RETRY_S = 0.01


def refuse_used(ids: list[int], dbc: Path) -> None:
    names, j1939 = message_names(dbc)

    def key(identifier: int) -> tuple[bool, int]:
        """Under J1939 a message is its parameter group, whatever the priority and addresses."""
        if j1939 and identifier > LAST_STANDARD_ID:
            return True, identifier & group_mask(identifier)
        return False, identifier

    used = {key(identifier): name for identifier, name in names.items()}
    for each in ids:
        if name := used.get(key(each)):
            raise LvqstreamError(
                f"{dbc}: the identifier {each:#x} is that of {quoted(name)}; "
                "give --can-id one that the bus does not use"
            )


class VerdictSender:
    """A mailbox for each channel, as in a CAN controller: a new frame replaces an unsent one.

    So a bus that comes back gets no backlog of old verdicts. A `patient` sender, for a replay,
    first waits for the mailbox to empty, unless the bus is down.
    """

    def __init__(self, bus: CanBus, model: Model, ids: dict[str, int], *, patient: bool) -> None:
        self.ids, self.sent = ids, 0
        self._bus, self._model, self._patient = bus, model, patient
        self._counters: Counter[str] = Counter()
        self._unsent: dict[int, bytes] = {}
        self._changed = threading.Condition()
        self._down = self._closed = False
        threading.Thread(target=self._run, daemon=True).start()

    def send(self, channel: str, verdict: Verdict) -> None:
        identifier, frame = self.ids[channel], pack(self._model, verdict, self._counters[channel])
        self._counters[channel] += 1
        with self._changed:
            if self._patient and not self._down:
                free = self._changed.wait_for(lambda: identifier not in self._unsent, _PATIENCE_S)
                self._down = not free
            self._unsent[identifier] = frame
            self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            if not self._changed.wait_for(lambda: not self._unsent, _PATIENCE_S):
                self._bus.notes.append(f"the last verdicts were not sent on {self._bus.name}")
            self._closed = True
            self._changed.notify_all()

    def _run(self) -> None:
        refusals = 0
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._unsent or self._closed)
                if self._closed:
                    return
                identifier, frame = next(iter(self._unsent.items()))
            try:
                self._bus.send(identifier, frame)
            except Exception as error:  # for a moment, a full queue is no fault
                if (refusals := refusals + 1) == round(_PATIENCE_S / _RETRY_S):
                    self._bus.notes.append(
                        f"cannot send on {self._bus.name} ({quoted(str(error), 200)}); check its "
                        "bit rate, and that another node is there to acknowledge"
                    )
                time.sleep(_RETRY_S)
                continue
            with self._changed:
                refusals, self._down, self.sent = 0, False, self.sent + 1
                if (newest := self._unsent.pop(identifier)) is not frame:
                    self._unsent[identifier] = newest  # behind the other channels
                self._changed.notify_all()
