"""Loading a DBC file, past flaws that do not concern the speed, and finding a signal in it."""

import logging
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lvqstream.errors import LvqstreamError
from lvqstream.sources.files import opened
from lvqstream.sources.limits import MAX_DBC_BYTES
from lvqstream.sources.speedlog.can.validity import is_flag_of
from lvqstream.sources.speedlog.headings import speed_rank
from lvqstream.sources.speedlog.readings import import_extra
from lvqstream.sources.units import split_unit
from lvqstream.text import listed, quoted

CONVERT_TO_DBC = "convert it to DBC, as canmatrix's canconvert does"

# The other databases that cantools reads, by what they hold.
_OTHER_KINDS = {
    "kcd": rb"<NetworkDefinition\s",
    "arxml": rb"<AUTOSAR\s[^<>]{0,999}xmlns",
    "sym": rb"\A\s*+(//.*\s*+)*+FormatVersion=",
}
# A message or a signal is one line. The others run to their semicolon, or else to the next keyword.
_STATEMENT = re.compile(
    r"(?m)(?:^|(?<=;))[ \t]*+"
    r'((?:BO|SG)_\b.*|[A-Z_]+_\b(?:"[^"\n]*"|[^;\n]|\n(?![ \t]*[A-Z_]+_\b))*+;?)'
)
# Of all attributes, only these change how a frame is matched or what a signal is called.
_ATTRIBUTE = r'"(?:VFrameFormat|ProtocolType|System\w+LongSymbol)"'
_ABOUT_A_MESSAGE = re.compile(
    rf"(?:BO_|VAL_|SIG_VALTYPE_|SG_MUL_VAL_|BA_\s+{_ATTRIBUTE}\s+(?:BO_|SG_))\s+(\d+)\s"
)
_ABOUT_ALL = re.compile(rf'(?:BA_DEF_(?:\s+\w+)?|BA_DEF_DEF_)\s+{_ATTRIBUTE}|BA_\s+"ProtocolType"')


@dataclass(frozen=True)
class Definition:
    """A signal and its message, as cantools gives them."""

    message: Any
    signal: Any
    j1939: bool

    @property
    def name(self) -> str:
        return f"{self.message.name}.{self.signal.name}"

    @property
    def spellings(self) -> list[str]:
        return [self.signal.name, self.name, f"{self.message.frame_id:#x}.{self.signal.name}"]

    def unit(self, model_unit: str) -> str | None:
        return (self.signal.unit or "").strip(" -") or split_unit(self.signal.name, model_unit)[1]

    @property
    def may_lack_scale(self) -> bool:
        """cantools gives raw values for ARXML's RAT_FUNC, and for a method on the I-SIGNAL."""
        scaling = self.signal.scale, self.signal.offset, self.signal.maximum
        return self.message.autosar is not None and scaling == (1, 0, None)


def find_signal(dbc: Path, name: str | None, unit: str) -> list[Definition]:
    """The signal called `name`: more than once if its message has an ID for each of its senders."""
    defined = _definitions(dbc, name or "")
    counts = Counter(each.name for each in defined)

    def shown(each: Definition) -> str:
        return each.name if counts[each.name] == 1 else each.spellings[-1]

    problem = "name the speed signal with --signal"
    if name is not None:
        found = [each for each in defined if name in each.spellings] or [
            each for each in defined if name.lower() in map(str.lower, each.spellings)
        ]
        if len({(each.name, each.signal.unit) for each in found}) == 1:
            return found
        if found:
            raise LvqstreamError(
                f"{dbc}: more than one signal is called {quoted(name)}; give --signal one of "
                f"{listed([shown(each) for each in found])}, or delete the others"
            )
        problem = f"has no signal {quoted(name)} for --signal"
    wide = [each for each in defined if each.signal.length >= 8]  # the others are flags
    ranked = [(speed_rank(each.signal.name, each.unit(unit), unit), each) for each in wide]
    likely = [shown(each) for rank, each in sorted(ranked, key=lambda pair: -pair[0]) if rank]
    if likely:
        raise LvqstreamError(f"{dbc}: {problem}; likely ones are {listed(likely)}")
    others = listed([shown(each) for each in defined]) or "no signals"
    raise LvqstreamError(f"{dbc}: {problem}; none looks like a speed in {unit} among {others}")


def message_names(dbc: Path) -> tuple[dict[int, str], bool]:
    """Every message by its identifier, even a flawed one, and whether the file mentions J1939."""
    kind, text = _read(dbc)
    if kind == "dbc":
        found = re.findall(r"^\s*BO_\s+(\d{1,20})\s+(\w+)", text, re.MULTILINE)
        names = {int(number) & 0x1FFFFFFF: name for number, name in found}
    else:
        names = {each.message.frame_id: each.message.name for each in _definitions(dbc, "")}
    return names, "J1939" in text


def _read(dbc: Path) -> tuple[str, str]:
    """Its kind and its text."""
    with opened(dbc, MAX_DBC_BYTES) as file:
        content = file.read().removeprefix(b"\xef\xbb\xbf")
    kind = next((kind for kind, sign in _OTHER_KINDS.items() if re.search(sign, content)), "dbc")
    return kind, content.decode("cp1252" if kind in ("dbc", "sym") else "utf-8", errors="replace")


def _definitions(dbc: Path, name: str) -> list[Definition]:
    cantools = import_extra("cantools")
    logging.getLogger("cantools").setLevel(logging.ERROR)  # it warns of every repeated name
    kind, text = _read(dbc)
    try:
        return _load([text], kind)
    except cantools.database.Error as error:
        if defined := _load_around_flaws(dbc, text, name):
            return defined
        raise LvqstreamError(
            f"{dbc}: is not a valid {kind.upper()} file to cantools ({quoted(str(error))})"
            + f"; mend it, or {CONVERT_TO_DBC}" * (kind != "dbc")
        ) from error


def _load(statements: list[str], kind: str = "dbc") -> list[Definition]:
    load_string = import_extra("cantools").database.load_string
    database = load_string("\n".join(statements), kind, strict=False)
    stated = database.dbc and database.dbc.attributes.get("ProtocolType")
    default = database.dbc and database.dbc.attribute_definitions.get("ProtocolType")
    all_j1939 = "J1939" in str(stated.value if stated else default and default.default_value)
    return [
        Definition(
            message,
            signal,
            message.is_extended_frame and (all_j1939 or message.protocol == "j1939"),
        )
        for message in database.messages
        for signal in message.signals
    ]


def _load_around_flaws(dbc: Path, text: str, name: str) -> list[Definition]:
    """The messages that mention the signal, or else all, less the statements that do not load."""
    general, by_message = _statements(text)
    general, _ = _sift(['VERSION ""'], general)
    message_name, _, signal = name.casefold().rpartition(".")
    mentions = {key: own for key, own in by_message.items() if signal in _names(" ".join(own))}
    defined = []
    for identifier, statements in (mentions or by_message).items():
        kept, flawed = _sift(general, statements)
        spellings = "", f"{identifier & 0x1FFFFFFF:#x}", *_names(statements[0])[2:3]
        holds_it = any(_names(each)[:2] == ["sg_", signal] for each in statements)
        for statement in flawed:
            if holds_it and message_name in spellings and _concerns(statement, signal):
                line = text.count("\n", 0, text.find(statement)) + 1
                raise LvqstreamError(
                    f"{dbc}, line {line}: {quoted(statement)} is not valid, and "
                    f"{quoted(name)} depends on it; mend it"
                )
        defined += _load(kept)
    return defined


def _statements(text: str) -> tuple[list[str], dict[int, list[str]]]:
    """The statements that decoding depends on: the general ones, and those of each message."""
    general: list[str] = []
    by_message: dict[int, list[str]] = defaultdict(list)
    latest: list[str] = []
    for statement in map(str.strip, _STATEMENT.findall(text)):
        if about := _ABOUT_A_MESSAGE.match(statement):
            latest = by_message[int(about[1][:20])]
        elif statement.startswith("BO_ "):  # without an ID: its signals belong to no other message
            latest = []
        if about or re.match(r"SG_\s", statement):
            latest.append(statement)
        elif _ABOUT_ALL.match(statement):
            general.append(statement)
    return general, by_message


def _sift(sound: list[str], statements: list[str]) -> tuple[list[str], list[str]]:
    """`sound` with as many of `statements` as load, and the others. They are found by halving."""
    try:
        _load([*sound, *statements, 'CM_ "";'])  # an unfinished last one would pass
    except import_extra("cantools").database.Error:
        if len(statements) <= 1:
            return sound, statements
        half = len(statements) // 2
        sound, first = _sift(sound, statements[:half])
        sound, second = _sift(sound, statements[half:])
        return sound, first + second
    return sound + statements, []


def _names(statement: str) -> list[str]:
    return re.findall(r"\w+", statement.casefold())


def _concerns(statement: str, signal: str) -> bool:
    """Whether it defines the message, its multiplexer, the signal or one of the signal's flags."""
    if re.match(r"BO_\s|SG_\s+\w+\s+(m\d+)?M\s*:", statement):
        return True
    return any(each == signal or is_flag_of(each, signal) for each in _names(statement)[:3])
