"""Units of speed and time: their spellings, and conversion between road speeds."""

import math
import re
import unicodedata
from typing import TypeVar

from lvqstream.arrays import Floats
from lvqstream.errors import LvqstreamError
from lvqstream.text import quoted

Speed = TypeVar("Speed", float, Floats)

_KMH_PER = {"km/h": 1.0, "m/s": 3.6, "mph": 1.609344, "kn": 1.852}
ROAD_UNITS = tuple(_KMH_PER)
_SPELLINGS = {
    "km/h": r"k(m|ilomet(er|re)s?)(/|p|per)?(h|hr|hour|u|t|std)|kph|kmh-1|км/ч",
    "m/s": r"m(et(er|re)s?)?(/|p|per)?s(ec|econd?)?|ms-1|м/с",
    "mph": r"m(i|iles?)?(/|p|per)(h|hr|hour)(?<!^m/h)",
    "kn": r"kn|kts?|knots?",
    "rpm": r"rpm|(1|r|u|rev|tr)/min|min-1",
}
_TURNS_PER_S = {"rpm": 1 / 60, "rads": 1 / math.tau, "radsec": 1 / math.tau} | dict.fromkeys(
    ["hz", "rps", "revs", "revsec", "rs", "1s"], 1.0
)
PER_SECOND = {
    **dict.fromkeys(["s", "sec", "secs", "second", "seconds", "sekunden"], 1.0),
    **dict.fromkeys(["ms", "msec", "millis", "milliseconds"], 1e3),
    **dict.fromkeys(["us", "μs", "usec", "micros", "microseconds"], 1e6),
    **dict.fromkeys(["ns", "nanos", "nanoseconds"], 1e9),
    **dict.fromkeys(["min", "mins", "minute", "minutes", "minuten"], 1 / 60),
    **dict.fromkeys(["h", "hr", "hrs", "hour", "hours", "stunden"], 1 / 3600),
}
USUAL_CIRCUMFERENCE_M = 2.0  # a car tyre's: 205/55 R16 rolls 1.93 m
_SOURCES = {"obd", "obd2", "gps", "gnss", "can", "ecu", "vehicle", "log", "file"}


def canonical_unit(text: str) -> str:
    """The usual spelling of a known unit (kmh, kph and KM/H are km/h); other text as it is."""
    # Volkswagen's DBC files write "Unit_KiloMeterPerHour" and "Unit_MeterPerSecon".
    compact = re.sub(r"^unit_|[\s_.^]", "", text.casefold())
    known = (unit for unit, pattern in _SPELLINGS.items() if re.fullmatch(pattern, compact))
    return next(known, text.strip())


def is_road_unit(unit: str) -> bool:
    """Whether `unit` is km/h, m/s, mph or knots, which convert into each other."""
    return canonical_unit(unit) in _KMH_PER


def per_second(unit: str) -> float | None:
    """How many of `unit` make a second; None unless it is a unit of time."""
    return PER_SECOND.get(unit.casefold())


def road_unit_in_prose(word: str) -> str | None:
    """The road unit that a word of a title surely is. There, "ms" is milliseconds."""
    return canonical_unit(word) if is_road_unit(word) and re.search("(?i)[/ph]|k..", word) else None


def is_speed_unit(text: str, model_unit: str) -> bool:
    """Whether `text` is a road unit, rpm, or the model's own unit."""
    return canonical_unit(text) in _SPELLINGS or convertible(text, model_unit)


def convertible(from_unit: str, to_unit: str) -> bool:
    """Whether `convert` takes this pair."""
    same = _letters(canonical_unit(from_unit)) == _letters(canonical_unit(to_unit))
    return same or (is_road_unit(from_unit) and is_road_unit(to_unit))


def convert(value: Speed, from_unit: str, to_unit: str) -> Speed:
    """`value` in `to_unit`; untouched where the two units are the same."""
    source, target = canonical_unit(from_unit), canonical_unit(to_unit)
    if not convertible(source, target):
        raise LvqstreamError(
            f"a speed in {quoted(source)} cannot be converted to the model's {quoted(target)}"
        )
    if source == target or source not in _KMH_PER:
        return value
    return value * _KMH_PER[source] / _KMH_PER[target]


def turns_per_second(unit: str, circumference_m: float | None = None) -> float | None:
    """The revolutions per second at a speed of 1 in `unit`, or None if the unit is unknown.

    A road speed turns a wheel of `circumference_m`, or else of `USUAL_CIRCUMFERENCE_M`.
    """
    unit = canonical_unit(unit)
    if unit in _KMH_PER:
        return convert(1.0, unit, "m/s") / (circumference_m or USUAL_CIRCUMFERENCE_M)
    return _TURNS_PER_S.get(_letters(unit))


def words(name: str) -> list[str]:
    """The lower-case words of a column's or signal's name, however they are joined."""
    name = unicodedata.normalize("NFC", name)
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name)
    return re.findall(r"[^\W_]+", spaced.casefold())


def split_unit(heading: str, model_unit: str) -> tuple[list[str], str | None]:
    """The words of a heading such as `Speed (mph)` or `speed_kmh`, and the unit that it states."""
    bracketed = list(re.finditer(r"[(\[]([^()\[\]]+)[)\]]", heading))
    for match in bracketed:
        if is_speed_unit(match[1], model_unit):
            return words(heading.replace(match[0], " ")), canonical_unit(match[1])
    name, _, ending = heading.partition("_")
    if ending and is_speed_unit(ending, model_unit):  # also without letters: "speed_%"
        return words(name), canonical_unit(ending)
    parts = words(heading)
    for count in (3, 2, 1):  # "meters per second", "km h", "kph"
        for unit in ("".join(parts[-count:]), "/".join(parts[-count:])):
            if len(parts) >= count and is_speed_unit(unit, model_unit):
                return parts[:-count], canonical_unit(unit)
    # Brackets hold a unit that we do not know, unless they say where the reading comes from.
    if bracketed and not _SOURCES.intersection(words(bracketed[-1][1])):
        return words(heading.replace(bracketed[-1][0], " ")), bracketed[-1][1].strip()
    if per_time := re.search(r"(?<![^\W_])[^\W_]+/(s|h|min)\s*$", heading):
        return words(heading[: per_time.start()]), per_time[0].strip()
    return parts, None


def _letters(unit: str) -> str:
    return re.sub(r"[\s_/]", "", unit).casefold()
