"""One speed from the frames of a bus, on which several senders may offer it."""

import math
from pathlib import Path
from typing import Any, NamedTuple

from lvqstream.errors import LvqstreamError
from lvqstream.holding import HOLD_S
from lvqstream.sources.speedlog.can.dbc import Definition, find_signal
from lvqstream.sources.speedlog.can.validity import Validity
from lvqstream.sources.speedlog.readings import import_extra
from lvqstream.sources.speedlog.speed_unit import FASTEST_KMH
from lvqstream.sources.units import convert, convertible, is_road_unit
from lvqstream.text import listed, quoted

# Two senders agree within a share of the speed, a margin, and what hard braking does in between.
_SHARE, _MARGIN_KMH, _KMH_PER_S = 0.1, 5.0, 35.0


class Sender(NamedTuple):
    bus: str
    address: int  # J1939's source address, or else the frame's ID


class SpeedSignal:
    """Decodes the signal called `name` into a speed in `unit`.

    `name` is `Signal` or `Message.Signal`, and may end in `@SENDER`: a bus or an address.
    `log_unit` is the signal's own unit, where the DBC lacks it or has it wrong; `bare_unit` counts
    only where the DBC lacks it.
    """

    def __init__(
        self,
        dbc: Path,
        name: str | None,
        unit: str = "km/h",
        log_unit: str | None = None,
        bare_unit: str | None = None,
    ) -> None:
        self._given, _, self._only = (name or "").partition("@")
        defined = find_signal(dbc, self._given or None, unit)
        self.name = defined[0].name
        self.notes: list[str] = []  # lines for the user
        stated = log_unit or defined[0].unit(unit) or bare_unit
        self.states_unit = stated is not None
        if stated is None:
            self.notes.append(
                f"{dbc}: {self.name} states no unit, so it is read in the model's, {unit} "
                "(--log-unit gives another)"
            )
        elif not convertible(stated, unit):
            raise LvqstreamError(
                f"{dbc}: {self.name} is in {quoted(stated)}, but the model's speed is in "
                f"{quoted(unit)}; choose another --signal, or give its unit with --log-unit"
            )
        road = is_road_unit(unit)
        self._factor = convert(1.0, stated or unit, unit)
        self._kmh = convert(1.0, "km/h", unit) if road else 0.0
        self._fastest = FASTEST_KMH * self._kmh if road else math.inf
        self._messages = [_Message(each, road) for each in defined]
        self.frames = f"frame {defined[0].message.frame_id:#x}" + (
            f" from {quoted(self._only)}" if self._only else ""
        )
        self.flags = list(self._messages[0].validity.flags)
        self.disagreements = 0
        """How many frames gave no speed because of `disagreement`."""
        self.disagreement = ""
        self._latest: dict[Sender, tuple[float, float]] = {}  # time and speed, if valid
        self._followed: Sender | None = None

    def decode(self, frame: Any, time_s: float | None = None) -> float | None:
        """The speed after this `can.Message`: NaN if there is none, None if it brings no news.

        `time_s` is when it came, if not at its own stamp.
        """
        for message in self._messages:
            if (value := message.decode(frame)) is None:
                continue
            sender = Sender(str(frame.channel), frame.arbitration_id & message.address_mask)
            if self._only and not _is_called(sender, self._only):
                return None
            speed = value * self._factor
            valid = abs(speed) <= self._fastest
            when_s = frame.timestamp if time_s is None else time_s
            return self._follow(sender, when_s, speed if valid else math.nan)
        return None

    def _follow(self, sender: Sender, time_s: float, speed: float) -> float | None:
        """One sender is followed for as long as it has a speed, and the others must agree."""
        others = {
            other: (then_s, its_speed)
            for other, (then_s, its_speed) in self._latest.items()
            if other != sender and abs(time_s - then_s) <= HOLD_S
        }
        self._latest = others if math.isnan(speed) else others | {sender: (time_s, speed)}
        for other, (then_s, its_speed) in others.items():
            margin = (_MARGIN_KMH + _KMH_PER_S * abs(time_s - then_s)) * self._kmh
            if abs(speed - its_speed) > _SHARE * max(abs(speed), abs(its_speed)) + margin:
                self.disagreements += 1
                self.disagreement = self._describe({other: its_speed, sender: speed})
                return math.nan
        if sender != self._followed and (
            self._followed in others or (others and math.isnan(speed))
        ):
            return None
        self._followed = sender
        return speed

    def _describe(self, speeds: dict[Sender, float]) -> str:
        by_bus = len({sender.address for sender in speeds}) == 1
        names = [sender.bus if by_bus else f"{sender.address:#04x}" for sender in speeds]
        return (
            f"{self.name} differs between the {'buses' if by_bus else 'senders'} {listed(names)} "
            f"({' against '.join(f'{speed:.4g}' for speed in speeds.values())}); "
            f"choose one, as in --signal {quoted(f'{self._given}@{names[0]}')}"
        )


def _is_called(sender: Sender, name: str) -> bool:
    return name == sender.bus or name.lower() in (f"{sender.address:#x}", f"{sender.address:#04x}")


class _Message:
    """The frames of one message."""

    def __init__(self, defined: Definition, road: bool) -> None:
        self._message, self._name = defined.message, defined.signal.name
        self._decode_error = import_extra("cantools").database.DecodeError
        self.validity = Validity(
            defined.signal, defined.message.signals, j1939=defined.j1939, road=road
        )
        self._frame_id = defined.message.frame_id
        self._id_mask = self.address_mask = 0x1FFFFFFF
        if defined.j1939:
            # The ID also holds a priority, the sender and, below format 0xF0, the receiver.
            to_everyone = self._frame_id >> 16 & 0xFF >= 0xF0
            self._id_mask, self.address_mask = 0x03FFFF00 if to_everyone else 0x03FF0000, 0xFF

    def decode(self, frame: Any) -> float | None:
        if (
            (frame.arbitration_id ^ self._frame_id) & self._id_mask
            or frame.is_extended_id != self._message.is_extended_frame
            or frame.is_error_frame
            or frame.is_remote_frame
        ):
            return None
        try:
            raw = self._message.decode(
                bytes(frame.data), decode_choices=False, scaling=False, allow_truncated=True
            )
        except self._decode_error:
            return None
        # It is absent from a short frame, and from the other pages of a multiplexed one.
        return self.validity.value(raw) if self._name in raw else None
