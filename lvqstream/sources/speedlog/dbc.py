"""The speed signal of a DBC file, for CAN logs and the live bus alike."""

import importlib
import logging
import math
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType
from typing import Any

from lvqstream.errors import LvqstreamError
from lvqstream.sources.files import opened
from lvqstream.sources.limits import MAX_DBC_BYTES
from lvqstream.sources.speedlog.headings import speed_rank
from lvqstream.sources.units import convert, convertible, split_unit
from lvqstream.text import listed, quoted


def import_extra(module: str, extra: str = "can") -> ModuleType:
    """A module from one of the optional extras, or a message that says what to install."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise LvqstreamError(
            f"this needs the {module} module; in lvqstream's folder, run: pip install '.[{extra}]'"
        ) from error


class SpeedSignal:
    """Decodes the signal called `name` (`Signal` or `Message.Signal`) into a speed in `unit`.

    `log_unit` is the signal's own unit, where the DBC lacks it or has it wrong. A DBC may hold
    one message under several IDs, for several devices; the first of them to be received is used.
    """

    def __init__(
        self, dbc: Path, name: str | None, unit: str = "km/h", log_unit: str | None = None
    ) -> None:
        pairs = _pick(dbc, _load(dbc), name, unit)
        message, signal = pairs[0]
        self.name = f"{message.name}.{signal.name}"
        self.frame_ids: list[int] = [message.frame_id for message, _ in pairs]
        self.notes: list[str] = []  # lines for the user
        stated = log_unit or _unit_of(signal, unit)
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
        self._factor = convert(1.0, stated or unit, unit)
        self._sources = [_MessageSignal(message, signal) for message, signal in pairs]

    def decode(self, frame: Any) -> float | None:
        """A `can.Message`'s speed; NaN if it says that there is none; None for any other frame."""
        for source in self._sources:
            if (value := source.decode(frame)) is not None:
                self._sources = [source]
                return value * self._factor
        return None


class _MessageSignal:
    """One signal in one message."""

    def __init__(self, message: Any, signal: Any) -> None:
        self._message, self._signal = message, signal
        self._decode_error = import_extra("cantools").database.DecodeError
        self._frame_id = message.frame_id
        # A J1939 identifier also holds a priority and a sender, which differ between vehicles.
        self._id_mask = 0x03FFFF00 if message.protocol == "j1939" else 0x1FFFFFFF
        flags = {f"{signal.name}{end}".casefold() for end in ("valid", "_valid")}
        self._flag = next((each for each in message.signals if each.name.casefold() in flags), None)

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
        signal = self._signal
        if signal.name not in raw:  # a short frame, or another page of a multiplexed one
            return None
        value = raw[signal.name] * signal.scale + signal.offset
        slack = 0.0 if signal.is_float else abs(signal.scale) / 2  # limits are written rounded
        low = -math.inf if signal.minimum is None else signal.minimum - slack
        high = math.inf if signal.maximum is None else signal.maximum + slack
        if not (low <= value <= high and math.isfinite(value)) or self._marked_invalid(raw):
            return math.nan
        return float(value)

    def _marked_invalid(self, raw: dict[str, Any]) -> bool:
        """Whether the frame marks its speed as invalid, by a named value or by a flag."""
        if _means_invalid(self._signal, raw[self._signal.name]):
            return True
        flag = self._flag
        if flag is None or flag.name not in raw:
            return False
        return _means_invalid(flag, raw[flag.name])


def _means_invalid(signal: Any, raw: float) -> bool:
    meaning = "".join(filter(str.isalpha, str((signal.choices or {}).get(raw, "")))).casefold()
    marks = ("invalid", "notvalid", "notavail", "unavail", "unknown", "fault", "fehler")
    return meaning in ("sna", "na", "init", "error") or any(mark in meaning for mark in marks)


def _load(dbc: Path) -> list[Any]:
    cantools = import_extra("cantools")
    logging.getLogger("cantools").setLevel(logging.ERROR)  # it warns of every repeated name
    with opened(dbc, MAX_DBC_BYTES) as file:
        text = file.read().removeprefix(b"\xef\xbb\xbf").decode("cp1252", errors="replace")
    try:
        return cantools.database.load_string(text, "dbc", strict=False).messages
    except cantools.database.Error as error:
        raise LvqstreamError(f"{dbc}: is not a valid DBC file: {quoted(str(error))}") from error


def _unit_of(signal: Any, model_unit: str) -> str | None:
    stated = (signal.unit or "").strip(" -")
    return stated or split_unit(signal.name, model_unit)[1]


def _pick(dbc: Path, messages: Iterable[Any], name: str | None, unit: str) -> list[tuple[Any, Any]]:
    pairs = [(message, signal) for message in messages for signal in message.signals]
    counts = Counter(f"{message.name}.{signal.name}" for message, signal in pairs)

    def spellings(message: Any, signal: Any) -> list[str]:
        return [
            signal.name,
            f"{message.name}.{signal.name}",
            f"{message.frame_id:#x}.{signal.name}",
        ]

    def shown(pair: tuple[Any, Any]) -> str:
        _, by_name, by_id = spellings(*pair)
        return by_name if counts[by_name] == 1 else by_id

    problem = "name the speed signal with --signal"
    if name is not None:
        found = [pair for pair in pairs if name in spellings(*pair)] or [
            pair for pair in pairs if name.lower() in map(str.lower, spellings(*pair))
        ]
        if len({(message.name, signal.name, signal.unit) for message, signal in found}) == 1:
            return found
        if found:
            raise LvqstreamError(
                f"{dbc}: more than one signal is called {quoted(name)}; "
                f"give --signal one of {listed([shown(pair) for pair in found])}"
            )
        problem = f"has no signal {quoted(name)} for --signal"
    ranked = [(speed_rank(pair[1].name, _unit_of(pair[1], unit), unit), pair) for pair in pairs]
    likely = [shown(pair) for rank, pair in sorted(ranked, key=lambda each: -each[0]) if rank]
    if likely:
        raise LvqstreamError(f"{dbc}: {problem}; likely ones are {listed(likely)}")
    others = listed([shown(pair) for pair in pairs]) or "no signals"
    raise LvqstreamError(f"{dbc}: {problem}; none looks like a speed in {unit} among {others}")
