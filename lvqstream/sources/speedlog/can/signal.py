"""One speed from the frames of a bus, on which several senders may offer it."""

import math
import struct
from pathlib import Path
from typing import Any

from lvqstream.errors import LvqstreamError, require
from lvqstream.holding import HOLD_S
from lvqstream.sources.speedlog.can.dbc import CONVERT_TO_DBC, Definition, find_signal
from lvqstream.sources.speedlog.can.validity import invalid_states, invalid_values, is_flag_of
from lvqstream.sources.speedlog.speed_unit import FASTEST_KMH
from lvqstream.sources.units import convert, convertible, is_road_unit
from lvqstream.text import listed, quoted

# Two senders agree within a share of the speed, a margin, and what hard braking does in between.
_SHARE, _MARGIN_KMH, _KMH_PER_S = 0.1, 5.0, 35.0

WHOLE_ID = 0xFFFFFFFF
Filter = tuple[int, int]  # an identifier, and a mask of the bits that must agree with it
# The time in s, the bus, the identifier, whether that is an extended one, and the data.
Frame = tuple[float, object, int, bool, bytes]
Sender = tuple[str, int]  # the bus, and J1939's source address or else the frame's ID


def group_mask(identifier: int) -> int:
    """J1939's ID also holds a priority, the sender and, below format 0xF0, the receiver."""
    return 0xE3FFFF00 if identifier >> 16 & 0xFF >= 0xF0 else 0xE3FF0000


def frame_of(message: Any, time_s: float | None = None) -> Frame:
    """A `can.Message`, which came at `time_s` if not at its own stamp."""
    data = b"" if message.is_error_frame or message.is_remote_frame else message.data
    time_s = message.timestamp if time_s is None else time_s
    return time_s, message.channel, message.arbitration_id, message.is_extended_id, data


class SpeedSignal:
    """Decodes the signal called `name` into a speed in `unit`.

    `name` is `Signal` or `Message.Signal`, and may end in `@BUS`, `@ADDRESS` or both.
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
        self._given = name or ""
        signal, *only = self._given.split("@")
        self._only = {each.lower() for each in only if each}
        defined = find_signal(dbc, signal or None, unit)
        self.name, self.frame_id = defined[0].name, defined[0].message.frame_id
        require(
            log_unit or not defined[0].may_lack_scale,
            f"{dbc}: gives {self.name} no linear scale that can be read; {CONVERT_TO_DBC}, or "
            "give --log-unit if the raw value is the speed",
        )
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
        self.filters: list[Filter] = [(each.identifier, each.mask) for each in self._messages]
        self.flags = list(self._messages[0].flags)
        self.disagreements = 0
        """How many frames gave no speed because of `disagreement`."""
        self.disagreement = ""
        self._latest: dict[Sender, tuple[float, float]] = {}  # time and speed, if valid
        self._followed: Sender | None = None

    def decode(self, frame: Any, time_s: float | None = None) -> float | None:
        """As `speed`, for a `can.Message`."""
        return self.speed(frame_of(frame, time_s))

    def speed(self, frame: Frame) -> float | None:
        """The speed after this frame: NaN if there is none, None if it brings no news."""
        time_s, bus, identifier, is_extended, data = frame
        for message in self._messages:
            if (identifier ^ message.identifier) & message.mask:
                continue
            if is_extended != message.is_extended or (value := message.value(data)) is None:
                continue
            sender = bus, address = str(bus), identifier & message.address_mask
            if self._only and self._only - {bus.lower(), f"{address:#x}", f"{address:#04x}"}:
                return None
            speed = value * self._factor
            return self._follow(sender, time_s, speed if abs(speed) <= self._fastest else math.nan)
        return None

    def _follow(self, sender: Sender, time_s: float, speed: float) -> float | None:
        """One sender is followed for as long as it has a speed, and the others must agree."""
        self._latest.pop(sender, None)
        others = self._latest and {
            other: reading
            for other, reading in self._latest.items()
            if abs(time_s - reading[0]) <= HOLD_S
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
        by_bus = len({address for _, address in speeds}) == 1
        names = [bus if by_bus else f"{address:#04x}" for bus, address in speeds]
        return (
            f"{self.name} differs between the {'buses' if by_bus else 'senders'} {listed(names)} "
            f"({' against '.join(f'{speed:.4g}' for speed in speeds.values())}); "
            f"choose one, as in --signal {quoted(f'{self._given}@{names[0]}')}"
        )


class _Message:
    """The frames of one message. Only the speed, its flags and their multiplexers are decoded."""

    def __init__(self, defined: Definition, road: bool) -> None:
        message, signal = defined.message, defined.signal
        self.identifier, self.is_extended = message.frame_id, message.is_extended_frame
        self.mask = group_mask(self.identifier) if defined.j1939 else WHOLE_ID
        self.address_mask = 0xFF if defined.j1939 else WHOLE_ID
        named = {each.name: each for each in [*message.signals, signal]}
        self._speed = Field(signal.name, named)
        self._scale, self._offset = signal.scale, signal.offset
        self.flags = {
            each.name: (Field(each.name, named), invalid)
            for each in message.signals
            if is_flag_of(each.name, signal.name) and (invalid := invalid_states(each, signal.name))
        }
        slack = 0.0 if signal.is_float else abs(signal.scale) / 2  # limits are written rounded
        self._low = -math.inf if signal.minimum is None else signal.minimum - slack
        self._high = math.inf if signal.maximum is None else signal.maximum + slack
        self._invalid, self._highest_raw = invalid_values(signal), math.inf
        if not signal.is_float and signal.length >= 8:
            top = 1 << signal.length
            if defined.j1939 and signal.length % 8 == 0 and not signal.is_signed:
                # J1939-71 keeps a top byte above 0xFA for "error" and "not available".
                self._highest_raw = (0xFB << signal.length - 8) - 1
            elif road:  # the end of the scale is a mark or an overflow, whatever the DBC's range
                self._invalid |= {top // 2 - 1, -top // 2} if signal.is_signed else {top - 1}

    def value(self, data: bytes) -> float | None:
        """In the signal's own unit; NaN if it is out of range or a mark, or a flag says so."""
        if (raw := self._speed.raw(data)) is None:
            return None
        for flag, invalid in self.flags.values():
            if flag.raw(data) in invalid:
                return math.nan
        value = float(raw * self._scale + self._offset)
        in_range = self._low <= value <= self._high and math.isfinite(value)
        is_mark = raw > self._highest_raw or raw in self._invalid
        return value if in_range and not is_mark else math.nan


class Field:
    """The bits of the signal `name`, among its message's `signals`, which are cantools'.

    cantools itself decodes all signals at once, and so none if two of them overlap.
    """

    def __init__(self, name: str, signals: dict[str, Any]) -> None:
        signal = signals[name]
        self._little, self._length = signal.byte_order == "little_endian", signal.length
        self._first = signal.start if self._little else signal.start ^ 7  # from the first bit sent
        self._sign = 1 << signal.length >> 1 if signal.is_signed else 0
        self._float = {16: "<e", 32: "<f", 64: "<d"}.get(signal.length) if signal.is_float else None
        others = {other: each for other, each in signals.items() if other != name}
        self._pages, selector = signal.multiplexer_ids, signal.multiplexer_signal
        self._page = Field(selector, others) if self._pages and selector in others else None

    def raw(self, data: bytes) -> float | None:
        """None in a frame that is too short, and on the other pages of a multiplexed one."""
        spare = 8 * len(data) - self._first - self._length
        if min(spare, self._first) < 0 or (self._page and self._page.raw(data) not in self._pages):
            return None
        bits = (
            int.from_bytes(data, "little") >> self._first
            if self._little
            else int.from_bytes(data) >> spare
        )
        bits &= (1 << self._length) - 1
        if self._float:
            return float(struct.unpack(self._float, bits.to_bytes(self._length // 8, "little"))[0])
        return (bits ^ self._sign) - self._sign
