"""Turning a sheet's rows into recordings, with all their faults reported together."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Literal, TypeVar

from lvqstream.errors import LvqstreamError, require
from lvqstream.sources.audio.decoders import open_decoder
from lvqstream.sources.manifest.headings import Wanted, checked_columns, find_columns
from lvqstream.sources.manifest.recording import Recording, Speeds, label_key
from lvqstream.sources.manifest.segments import ROLES, Segments, with_ranges_split
from lvqstream.sources.manifest.sheet import Row, Sheet
from lvqstream.sources.paths import Finder
from lvqstream.sources.speed import speed_or_log
from lvqstream.sources.tables.quantities import decimal_mark, split_quantity, to_number
from lvqstream.sources.tables.stated_units import title_unit, unit_column
from lvqstream.sources.tacho import Tacho, check_rotation
from lvqstream.sources.units import (
    convert,
    is_road_unit,
    is_speed_unit,
    road_unit_in_prose,
    split_unit,
)
from lvqstream.sources.values import ValueColumn, depth_unit, with_unit
from lvqstream.text import quoted

T = TypeVar("T")

_SPREADSHEET_ERROR = re.compile(r"#(N/A|NV|[A-Z/0]+[!?])")
_MOST_FAULTS_SHOWN = 100
_ROUNDING_S = 0.01  # a start plus a duration may pass the next start by this
_NOT_SECONDS = re.compile("(?i)ms|msec|milliseconds|mins?|minute[sn]|samples|frames")


def read_rows(sheet: Sheet, wanted: Wanted) -> list[Recording]:
    sheet = with_ranges_split(sheet)
    columns = checked_columns(sheet, wanted)
    require(sheet.rows, f"{sheet.name}: lists no recordings; add a row for each below the header")
    reader = _RowReader(sheet, columns, wanted)
    recordings = [recording for recording in map(reader.read, sheet.rows) if recording]
    by_line = sorted([*reader.faults, *reader.repeats()], key=lambda fault: fault[0].line)
    faults = [f"{row.where}: {fault}" for row, fault in by_line[:_MOST_FAULTS_SHOWN]]
    if more := len(by_line) - len(faults):
        faults.append(f"{sheet.name}: {more} more faults")
    require(not faults, "\n".join(faults))
    return recordings


def _extra_columns(header: list[str], columns: dict[str, int]) -> dict[str, int]:
    """The columns without a role. A heading that is there again gets a number, as in "note 2"."""
    extra: dict[str, int] = {}
    counts: dict[str, int] = defaultdict(int)
    for index, heading in enumerate(header):
        if heading and index not in columns.values():
            name = heading
            while name in extra:
                counts[heading] += 1
                name = f"{heading} {counts[heading] + 1}"
            extra[name] = index
    return extra


class _RowReader:
    """Collects the faults instead of stopping at the first."""

    def __init__(self, sheet: Sheet, columns: dict[str, int], wanted: Wanted) -> None:
        self.faults: list[tuple[Row, str]] = []
        self._sheet, self._columns, self._wanted = sheet, columns, wanted
        self._extra, self._finder = _extra_columns(sheet.header, columns), Finder(sheet.folder)
        rows, heading = sheet.rows, {role: sheet.header[index] for role, index in columns.items()}
        fitting: dict[str, Callable[[str], object]] = {
            "value": depth_unit,
            "speed": partial(is_speed_unit, model_unit=wanted.unit),
            **dict.fromkeys([*ROLES, "offset"], _NOT_SECONDS.fullmatch),
        }
        self._unit_columns = {
            role: unit_column(sheet.header, heading[role], sheet.cells, fitting[role])
            for role in fitting.keys() & columns.keys()
        }
        self._speed_units = self._unit_columns.pop("speed", None)  # which a row's log may have too
        self._column_unit = split_unit(heading.get("speed", ""), wanted.unit)[1]
        if "speed" in columns and is_road_unit(wanted.unit) and not self._column_unit:
            self._column_unit = title_unit(sheet.title, heading["speed"], road_unit_in_prose)
        numeric = (self._cell(row, role) for role in ("speed", "offset") for row in rows)
        self._mark = decimal_mark(cell for cell in numeric if not re.search(r"\.[A-Za-z]", cell))
        self._speed_columns = find_columns(sheet.header, wanted.unit).get("speed", [])
        self._values = None
        if "value" in columns:
            values = [self._cell(row, "value") for row in rows]
            self._values = ValueColumn(heading["value"], values, sheet.delimiter, sheet.title)
        self._open = cache(open_decoder)
        self._segments = Segments(sheet, columns, self._cell, self._length_s)
        self._has_truth = wanted.labelled or "value" in columns
        self._grouped = self._has_truth and any(self._cell(row, "group") for row in rows)
        self._spellings: dict[tuple[str, str], str] = {}
        self._spans: dict[object, list[tuple[float, float, Row]]] = defaultdict(list)

    def read(self, row: Row) -> Recording | None:
        if row.fault:
            self.faults.append((row, row.fault))
            return None

        def parsed(role: str, parse: Callable[[str], T]) -> T | None:
            try:
                return parse(self._cell(row, role))
            except LvqstreamError as error:
                self.faults.append((row, str(error)))
                return None

        path = row.sound.path if row.sound else parsed("file", self._file)
        label = parsed("label", lambda text: self._name("label", text, self._wanted.needs_labels))
        speed = parsed("speed", lambda text: self._speed(text, row))
        if isinstance(speed, Tacho):
            speed = Tacho(speed.channel, parsed("pulses", self._pulses))
        group = parsed("group", lambda text: self._name("group", text, self._grouped))
        offset = parsed("offset", self._offset)
        channel = parsed("channel", self._channel)
        channel_name = parsed("channel name", lambda text: self._name("channel name", text, False))
        value = parsed("value", self._values.read) if self._values else None
        span = parsed("start", lambda _: self._segments.read(row))
        if path and span and self._has_truth:
            source = id(row.sound) if row.sound else path.resolve()
            self._spans[source, channel or 1].append((span[0] or 0, span[1] or math.inf, row))
        if path is None or label is None or span is None:
            return None
        return Recording(
            path=path,
            name=self._cell(row, "file"),
            label=label,
            speed=speed,
            group=group or None,
            offset=offset,
            channel=channel,
            extra={name: row.cells[index].strip() for name, index in self._extra.items()},
            value=value,
            value_unit=self._values.unit if self._values else "",
            channel_name=channel_name or None,
            log_unit=self._stated_unit(row) if isinstance(speed, Path) else None,
            tacho_channel=self._tacho_channel(row),
            start_s=span[0],
            end_s=span[1],
            sound=row.sound,
            line=row.line,
            where=row.where,
            delimiter=self._sheet.delimiter,
            table_title=self._sheet.title,
        )

    def repeats(self) -> Iterator[tuple[Row, str]]:
        """Sound that is listed twice would count twice, and perhaps under two labels."""
        for spans in self._spans.values():
            spans.sort(key=lambda span: span[0])
            furthest = spans[0]
            for span in spans[1:]:
                other = furthest[2].where.removeprefix(f"{self._sheet.name}, ")
                if span[:2] == furthest[:2]:
                    yield span[2], f"repeats the recording of {other}; remove one"
                elif span[0] < furthest[1] - _ROUNDING_S:
                    yield span[2], f"overlaps the segment of {other}; shorten or remove one"
                furthest = max(furthest, span, key=lambda each: each[1])

    def _cell(self, row: Row, role: str) -> str:
        text = row.cells[self._columns[role]].strip() if role in self._columns else ""
        if (units := self._unit_columns.get(role)) is not None and ":" not in text:
            text = with_unit(text, row.cells[units].strip())
        return re.sub(r"^'(?=[-=+@])", "", text)  # spreadsheets put ' before text like a formula

    def _length_s(self, row: Row) -> float | None:
        with suppress(LvqstreamError):  # which is reported when the file is used
            return (row.sound or self._open(self._file(self._cell(row, "file")))).duration_s
        return None

    def _file(self, text: str) -> Path:
        require(text, "the file is blank; name the recording or remove the row")
        if path := self._finder.find(text):
            return path
        raise LvqstreamError(f"no such file {quoted(text)} (looked {self._sheet.looked})")

    def _name(self, role: str, text: str, needed: bool) -> str:
        """A label or a group, in the spelling of the first row that has it."""
        if needed and not label_key(text):
            raise LvqstreamError(f"the {role} is blank; give every row a {role}")
        if _SPREADSHEET_ERROR.fullmatch(text):
            raise LvqstreamError(f"the {role} {quoted(text)} is a spreadsheet's error; mend it")
        tidy = " ".join(unicodedata.normalize("NFC", text).replace("\u200b", "").split())
        return self._spellings.setdefault((role, label_key(text)), tidy)

    def _stated_unit(self, row: Row) -> str | None:
        own = "" if self._speed_units is None else row.cells[self._speed_units].strip()
        if own and is_speed_unit(own, self._wanted.unit):
            convert(1.0, own, self._wanted.unit)  # refuses rpm for km/h in a row with a log too
        return own or self._column_unit

    def _speed(self, text: str, row: Row) -> float | Path | Speeds | Tacho | None:
        if "speed" not in self._columns:
            return None
        require(text or row.speeds, "the speed is blank; give a number or the path of a speed log")
        unit = self._wanted.unit
        stated = self._stated_unit(row) or unit
        if row.speeds:
            return Speeds(row.speeds.times_s, convert(row.speeds.speeds, stated, unit))
        return speed_or_log(
            text,
            unit,
            stated,
            find=self._finder.find,
            looked=self._sheet.looked,
            mark=self._mark,
            delimiter=self._sheet.delimiter,
        )

    def _tacho_channel(self, row: Row) -> int | None:
        """Also where the speed is ignored, and may then be anything."""
        with suppress(LvqstreamError):
            for index in self._speed_columns:
                if tacho := Tacho.parse(row.cells[index]):
                    return tacho.channel
        return None

    def _pulses(self, text: str) -> int | None:
        match = re.fullmatch(r"([0-9]{1,9})([.,]0{0,2})?", text)
        pulses = int(match[1]) if match else None
        check_rotation(pulses if match else text or None, None)
        return pulses

    def _offset(self, text: str) -> float | Literal["auto"] | None:
        if not text:
            return None
        if text.casefold() == "auto":
            return "auto"
        digits, suffix = split_quantity(text)
        if not digits or suffix not in ("", "s", "sec"):
            raise LvqstreamError(f'the offset {quoted(text)} is neither seconds nor "auto"')
        return to_number(digits, self._mark, below_1000=False, delimiter=self._sheet.delimiter)

    def _channel(self, text: str) -> int | None:
        if match := re.fullmatch(r"0*([1-9][0-9]{0,5})([.,]0*)?", text):
            return int(match[1])
        if text:
            raise LvqstreamError(f"the channel {quoted(text)} is not a number counted from 1")
        return None
