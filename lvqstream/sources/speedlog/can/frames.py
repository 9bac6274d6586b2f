"""The frames of a CAN log.

Only the lines with the wanted IDs are taken apart. That is most of the speed, and it means that a
flaw in any other line is never met.
"""

import re
from base64 import b64decode
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from lvqstream.sources.files import opened
from lvqstream.sources.limits import MAX_LINE_BYTES
from lvqstream.sources.speedlog.can.signal import WHOLE_ID, Filter, Frame, frame_of
from lvqstream.sources.speedlog.readings import import_extra
from lvqstream.text import counted

# A pattern in each format's first bytes. A file's name does not tell, since ".log", ".asc" and
# ".csv" are also the names of plain tables.
CAN_FORMATS = {
    "candump": rb"(?m)^\s*\(\d+\.\d+\)\s+\S+\s+[0-9A-Fa-f]+(#|\s+\[\d+\])",
    "ASC": rb"(?mi)^base\s+(hex|dec)\b",
    "TRC": rb"(?m)^;\$FILEVERSION|^;.*Message Number|^ *\d+\) +\d+ +[0-9A-F]{4,8} +\d ",
    "SavvyCAN": rb"(?i)Time.?Stamp\W+ID\W+Extended\W+(Dir\W+)?Bus\W+LEN\W+D1\b",
    "Cabana": rb"\A\W*time\W+addr\W+bus\W+data\b",
    "python-can": rb"\A\W*timestamp,arbitration_id,extended,remote,error,dlc,data\b",
    "BLF": rb"\ALOGG",
}
# Line ends become "\n". Separators, quotes, a byte-order mark and a power cut's NULs become spaces.
_PLAIN = bytes.maketrans(b'\r\t,;"\xef\xbb\xbf\0', b"\n" + b" " * 8)
_FIELDS = ("time", "bus", "id", "extended", "size", "data")
_TIME = r"(?P<time>-?\d{1,20}+\.?+\d*+)"
_END_BYTES = 1 << 14  # of a block, in which its first and last frames are looked for


def _tokens(text: str, size: str, base: int = 16) -> bytes:
    count = int(size or 8)  # a classic frame's DLC of 9 to 15 stands for 8 bytes
    if len(data := bytes([int(each, base) for each in text.split()[:count]])) < count:
        raise ValueError("bytes are missing")
    return data


class _Line(NamedTuple):
    """One way of writing a frame. In `pattern`, a space stands for any number of them."""

    pattern: str  # with groups for some of `_FIELDS`, and <ID> in place of the identifier
    data: Callable[[str, str], bytes] = _tokens  # from the fields "data" and "size"
    base: int = 16  # of the identifier
    per_s: float = 1
    first_bus: int = 0  # the number in the file of the bus that is called 0

    def compiled(self, filters: Sequence[Filter] = ()) -> re.Pattern[str]:
        """It matches at least the frames that pass one of `filters`; without any, all frames."""
        ids = "|".join(_spelt(*each, self.base) for each in filters or [(0, 0)])
        pattern = self.pattern.replace(" ", "[ ]++").replace("<ID>", f"(?P<id>(?i:{ids}))")
        absent = "".join(f"(?P<{name}>)" for name in _FIELDS if f"<{name}>" not in pattern)
        return re.compile(f"\n *+{pattern}{absent}", re.ASCII)

    def frame(self, match: re.Match[str]) -> Frame:
        time, bus, digits, extended, size, data = match.group(*_FIELDS)
        identifier, bus = int(digits, self.base), bus or "1"
        bus = str(int(bus) - self.first_bus) if self.first_bus else bus
        is_extended = bool(extended) or identifier > 0x7FF
        return float(time) / self.per_s, bus, identifier, is_extended, self.data(data, size)


def _spelt(identifier: int, mask: int, base: int) -> str:
    """A pattern for the identifiers that agree with this one under `mask`, and maybe others."""
    if mask == WHOLE_ID:
        return "0*" + format(identifier, "X" if base == 16 else "d")
    if base == 10:
        return r"\d{1,10}"
    digits = zip(f"{identifier:08X}", f"{mask:08X}", strict=True)
    each = ("[0-9A-F]?" if bits != "F" else own + "?" * (own == "0") for own, bits in digits)
    return "(?=[0-9A-F])" + "".join(each)


def _packed(text: str, _: str) -> bytes:
    return bytes.fromhex(text)


def _asc_lines(base: int) -> list[_Line]:
    """Where a line ends with `ID =`, the message's name may stand in place of its identifier."""
    line = partial(_Line, data=partial(_tokens, base=base), base=base, first_bus=1)
    start, bus, named = rf"{_TIME} ", r"(?P<bus>\d{1,3})", r"<ID>(?P<extended>[xX])?"
    classic = r"[RT]x [dD] (?=(?P<size>[0-8])\b|\w)\w++(?P<data>[^\nI]*+)"
    flexible = r"(?:\S++ )??[01] [01] \w++ (?P<size>\d++)(?P<data>.*)"  # a name, BRS, ESI, DLC
    return [
        line(rf"{start}{bus} {named} {classic}(?!ID =)"),
        line(rf"{start}{bus} \S++ {classic}ID = {named}(?=\s)", base=10),
        line(rf"{start}CANFD {bus} [RT]x {named} {flexible}"),
    ]


_LINES = {
    "candump": [
        _Line(
            rf"\({_TIME}\) (?P<bus>\S++) <ID>(?:(?<=(?P<extended>\w{{4}}))|)(?:##\w|#| \[\d++\])"
            r"(?P<data>[^\n_'RrTt]*)",
            _packed,
        )
    ],
    "ASC": _asc_lines(16),
    "decimal ASC": _asc_lines(10),
    # Versions 1.0 to 2.1 differ in which of the type, the bus and the direction they have.
    "TRC": [
        _Line(
            rf"(?:\d++\)? )?{_TIME} (?:(?:DT|FD|FB|FE|BI) )?(?:(?P<bus>\d\d?) )?(?:[RT]x )?"
            r"(?=\w{3})(?!F{8})(?=(?P<extended>\w{5})?)<ID> "
            r"(?:[RT]x )?(?:- )?\d++ (?P<data>[^\nR]*)",
            _packed,
            per_s=1e3,
        )
    ],
    "SavvyCAN": [
        _Line(
            rf"{_TIME} (?:0x)?<ID> (?i:(?P<extended>true|1)|\w++) (?:[RT]x )?(?P<bus>\d++) "
            r"(?P<size>\d++)(?P<data>.*)",
            per_s=1e6,
        )
    ],
    "Cabana": [
        _Line(rf"{_TIME} {prefix}<ID> (?P<bus>\d++) (?:0x)?(?P<data>.*)", _packed, base)
        for prefix, base in [("0x", 16), ("", 10)]
    ],
    "python-can": [
        _Line(
            rf"{_TIME} 0x<ID> (?:(?P<extended>1)|0) 0 0 \d++ (?P<data>.*)",
            lambda text, _: b64decode(text, validate=True),
        )
    ],
}


def read_frames(
    path: Path, can_format: str, filters: Sequence[Filter], notes: list[str]
) -> Iterator[Frame]:
    """At least the frames that pass one of `filters`, and the times of the first and the last."""
    if can_format == "BLF":
        yield from _blf_frames(path, filters, notes)
        return
    with opened(path) as file:
        head = file.read(4096).lower()
    lines = _LINES["decimal ASC" if re.search(rb"(?m)^base\s+dec", head) else can_format]
    wanted = [(line, line.compiled(filters)) for line in lines]
    every = [(line, line.compiled()) for line in lines]
    blocks, damaged = _blocks(path), 0
    for block in _summed(blocks) if re.search(rb"timestamps\s+relative", head) else blocks:
        for line, pattern in every:
            tail = [*pattern.finditer(block, len(block) - _END_BYTES)]
            for match in filter(None, [pattern.search(block, 0, _END_BYTES), *tail[-1:]]):
                yield float(match["time"]) / line.per_s, "", -1, False, b""
        found = [(match, line) for line, pattern in wanted for match in pattern.finditer(block)]
        for match, line in sorted(found, key=lambda pair: pair[0].start()):
            try:
                yield line.frame(match)
            except ValueError:
                damaged += 1
    if damaged:
        notes.append(f"{path}: {counted(damaged, 'damaged frame')} of the speed left out")


def _blocks(path: Path) -> Iterator[str]:
    """Whole lines, each after a line end. A half-written last one would read as another speed."""
    with opened(path) as file:
        rest = b"\n"
        while block := file.read(MAX_LINE_BYTES):
            lines, end, rest = (rest + block.translate(_PLAIN)).rpartition(b"\n")
            yield (lines + end).decode("latin-1")
            rest = end + rest if len(rest) < MAX_LINE_BYTES else b""


def _summed(blocks: Iterator[str]) -> Iterator[str]:
    """Relative times count from the event before, which need not be a CAN frame."""
    time_s = 0.0

    def absolute(match: re.Match[str]) -> str:
        nonlocal time_s
        time_s += float(match[1])
        return f"\n{time_s:.9f} "

    return (re.sub(r"\n *+(-?\d{1,20}\.\d+) ", absolute, block) for block in blocks)


def _blf_frames(path: Path, filters: Sequence[Filter], notes: list[str]) -> Iterator[Frame]:
    reader, count = import_extra("can").BLFReader, 0
    mask = min(mask for _, mask in filters)  # each mask holds the bits of the smaller ones
    wanted = {identifier & mask for identifier, _ in filters}
    with opened(path) as file:
        try:
            log = reader(file)
            is_whole = log.file_size <= path.stat().st_size
            for count, each in enumerate(log, 1):
                if each.arbitration_id & mask in wanted or count == 1:
                    yield frame_of(each)
        except Exception:  # python-can raises whatever its parsing runs into
            is_whole = False
    if not is_whole:
        notes.append(f"{path}: is damaged or cut short after {counted(count, 'frame')}")
    if count:
        yield each.timestamp, "", -1, False, b""
