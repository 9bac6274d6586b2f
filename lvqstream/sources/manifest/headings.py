"""Which of a manifest's columns has which role."""

import re
import shlex
from collections.abc import Iterator
from typing import Literal, NamedTuple

from lvqstream.errors import LvqstreamError
from lvqstream.sources.manifest.segments import segment_columns
from lvqstream.sources.manifest.sheet import Sheet
from lvqstream.sources.units import convertible, is_speed_unit, split_unit, words
from lvqstream.sources.values import ValueColumn, find_value, split_heading
from lvqstream.text import listed, quoted

SpeedNeed = Literal["needed", "optional", "ignored"]  # optional: on every row or on none

# Where a table has several headings of one role, the first in this order is used.
HEADINGS = {
    "file": ("file", "filename", "filepath", "path", "audio", "audiofile", "wav", "recording"),
    "label": ("label", "class"),
    "speed": ("speed", "speedlog", "speedin"),
    "group": ("group", "groups"),
    "offset": ("offset", "offsets", "speedoffset", "speedoffsets", "offsetsec", "offsetseconds"),
    "pulses": ("pulses", "pulsesperrevolution", "pulsesperrev", "ppr"),
    "channel": ("channel",),
    "channel name": ("channelname",),
    "speed unit": ("speedunit", "speedunits", "speeduom", "unit", "units", "uom"),
}
_SPEED_WORD = re.compile(r"speed|^velo[cs]i|geschwindigkeit|^(vitesse|tempo|drehzahl|spd|vel|v)$")
LOG_NAME = re.compile(r"(?i).+\.(csv|tsv|xlsx|gpx|tcx|vbo|asc|blf|trc|log|mf4|mdf|nmea|fit)")
_ROWS_LOOKED_AT = 50


class Wanted(NamedTuple):
    """What every recording must have. `value` names measured values, which replace the labels."""

    unit: str = "km/h"  # of speeds
    labelled: bool = True
    value: str | None = None
    speeds: SpeedNeed = "needed"
    optional_labels: bool = False  # whether labelled recordings may do without
    encoding: str | None = None  # the code page of a manifest that is not Unicode
    converts: bool = False  # whether the values' heading may name another unit than `value` does

    @property
    def needs_labels(self) -> bool:
        return self.labelled and self.value is None and not self.optional_labels


def find_columns(header: list[str], unit: str) -> dict[str, list[int]]:
    """For each role, the columns under the best heading that the table has for it."""
    plain = ["".join(words(re.sub(r"\((s|sec|seconds)\)|\[s\]", "", cell))) for cell in header]
    names = [
        "".join(split_unit(cell, unit)[0]) if name.startswith("speed") else name
        for cell, name in zip(header, plain, strict=True)
    ]
    found = {}
    for role, headings in HEADINGS.items():
        if heading := next((each for each in headings if each in names), None):
            found[role] = [index for index, name in enumerate(names) if name == heading]
    return found


def checked_columns(sheet: Sheet, wanted: Wanted) -> dict[str, int]:
    """The column of each role that the sheet has, or all that is wrong with its header."""
    header, found = sheet.header, find_columns(sheet.header, wanted.unit)
    measured = [] if wanted.value is None else find_value(header, wanted.value)
    if wanted.value and wanted.converts and not measured:
        measured = find_value(header, split_heading(wanted.value)[0])
    found |= segment_columns(sheet, but=measured)
    found.pop("speed unit", None)  # the rows' reader finds the units of every column
    if found.get("label") == measured:  # the labels are numbers
        del found["label"]
    if wanted.speeds == "ignored":
        found = {role: found[role] for role in found.keys() - {"speed", "offset"}}
    faults = [f'more than one "{role}" column; keep one' for role in found if found[role][1:]]
    needed = ["file", *["label"] * wanted.needs_labels, *["speed"] * (wanted.speeds == "needed")]
    if absent := [f'"{role}"' for role in needed if role not in found]:
        usual = dict.fromkeys([*needed, *["speed"] * (wanted.speeds == "optional")])
        faults.append(
            f"no {' or '.join(absent)} column among {listed(header)}; "
            f"a manifest's header is {','.join(usual)}"
            + (_value_advice(sheet, found) if absent == ['"label"'] else "")
        )
    if wanted.value is not None:
        faults += _value_faults(header, wanted.value, measured, found)
        found["value"] = measured
    if wanted.speeds == "optional" and "speed" not in found:
        faults += _misnamed_speeds(sheet, found, wanted.unit)
    if wanted.speeds != "ignored" and "offset" not in found:
        # Kept as an extra column, "offset_ms" would be silently ignored.
        faults += [
            f'{quoted(cell)} is not understood; head the column "offset" and give seconds'
            for index, cell in enumerate(header)
            if index not in measured and words(cell)[:1] == ["offset"]
        ]
    if faults:
        raise LvqstreamError("\n".join(f"{sheet.where}: {fault}" for fault in faults))
    return {role: indices[0] for role, indices in found.items()}


def _spare_columns(sheet: Sheet, found: dict[str, list[int]]) -> Iterator[tuple[str, list[str]]]:
    """The heading and the first cells of each column that has no role."""
    taken = {index for indices in found.values() for index in indices}
    for index, heading in enumerate(sheet.header):
        if heading and index not in taken:
            yield heading, sheet.cells(index)[:_ROWS_LOOKED_AT]


def _misnamed_speeds(sheet: Sheet, found: dict[str, list[int]], unit: str) -> list[str]:
    """Overlooked, such a column would give a model that ignores the speed."""
    for heading, cells in _spare_columns(sheet, found):
        stated = split_unit(heading, unit)[1] or ""
        stated = stated if stated and is_speed_unit(stated, unit) else ""
        named = any(map(_SPEED_WORD.search, words(heading)))
        if named or stated or any(map(LOG_NAME.fullmatch, cells)):
            advice = quoted(f"speed ({stated})" if stated else "speed")
            if stated and not convertible(stated, unit):
                advice += f" and give --speed-unit {stated}"
            return [
                f'no "speed" column, but {quoted(heading)} looks like one; head it {advice}, or '
                "rename or remove it to train a model that ignores the speed"
            ]
    return []


def _value_faults(
    header: list[str], value: str, measured: list[int], found: dict[str, list[int]]
) -> list[str]:
    if not measured:
        return [
            f"no {quoted(value)} column among {listed(header, 40)}; add it, or check the spelling"
        ]
    if measured[1:]:
        headings = listed([header[index] for index in measured])
        return [f"{quoted(value)} may mean any of {headings}; name one in full, or keep one"]
    return [
        f"{quoted(value)} is the {role} column; name a column of measured values"
        for role, indices in found.items()
        if measured[0] in indices
    ]


def _value_advice(sheet: Sheet, found: dict[str, list[int]]) -> str:
    """Names the spare columns that hold mostly numbers, those with a unit first."""
    has_unit = {}
    for heading, cells in _spare_columns(sheet, found):
        column = ValueColumn(heading, cells, sheet.delimiter)
        if 2 * sum(map(column.is_number, cells)) > len(cells):
            typed = heading if shlex.quote(heading) == heading else quoted(heading)
            has_unit[f"--value {typed}"] = bool(column.unit)
    options = " or ".join(sorted(has_unit, key=has_unit.__getitem__, reverse=True)[:3])
    return options and f"; to learn a measured value instead, train with {options}"
