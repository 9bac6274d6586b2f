"""Telling from their names which columns or signals hold the time, the place and the speed."""

import re

from lvqstream.sources.tables.stated_units import heads_units
from lvqstream.sources.units import PER_SECOND, convertible, is_road_unit, split_unit, words

SATELLITE_RANK, VEHICLE_RANK = 3, 6
QUALIFIED_TIME = 1  # the rank of "lap time" or "time to full charge"

_SPEED = re.compile(
    r"speed|^spd$|velocit|velocidad|geschw|vitesse|snelheid|hastighet|prędkość|скорость|速"
    r"|^(v|vel|vss|sog|tempo|kmh|kph|mph)$"
)
_ANOTHER_SPEED = re.compile(
    r"(wind|air|fan|turbo|pump|shaft|wiper|vert|climb|lateral|yaw|steer|angular|accura|uncert"
    r"|err|valid|qual|stat|limit|m[aá]x|макс|最[高大]|trip|cruise|target|diff|count|checksum|warn"
    r"|avg|aver|mean|durchschn|mittl|moyen|m[eé]di[ao]|promedio|gemiddeld|medel|średni|средн|平均"
    r"|unit|source).*|ø|crc|set|setpoint|acc|min|minimum|north|east|down|up|[xyz]"
)
_ENGINE = {"engine", "eng", "motor", "rpm"}
_VEHICLE = {"obd", "obd2", "vehicle", "veh", "vehiclespeed", "vss", "can", "canbus", "ecu", "car"}
_SATELLITE = {"gps", "gnss", "sog"}
_WHEEL = {"wheel", "whl", "ws", "fl", "fr", "rl", "rr"}
_TIME = re.compile(
    r"(date|unix|epoch|gps|device|elapsed|utc|local)?time(stamps?|r|ms|s)?|(uhr)?zeit(stempel)?"
    r"|temps|heure|tiempo|hora|ora|tijd|tid|czas|время|时间|時間|時刻|elapsed|utc|epoch|clock"
)
_TIME_ALONE = {"t", "ts", "s", "ms", "sec", "secs", "seconds", "sekunden", "millis", "milliseconds"}
_BESIDE_A_TIME = re.compile(r"date|datum|stamp|device|local|system|unix|iso|in|[hms]+")
_AXES = ({"lat", "latitude"}, {"lon", "lng", "long", "longitude"})
_BESIDE_AN_AXIS = {"gps", "gnss", "location", "position", "deg", "degrees", "wgs84", "n", "e"}
_ONE_VEHICLE = re.compile(
    r"(car|vehicle|truck|van|fahrzeug)(id|no|nr|number|name)?|bus(id|no|nr|number)|vin"
    r"|(licen[cs]e|number)?plate|registration|kennzeichen"
)


def speed_rank(name: str, unit: str | None, model_unit: str) -> int:
    """How surely `name` in `unit` is the speed that the model needs; 0 if it is not."""
    parts = words(name)
    named = not parts or names_speed(parts)
    if unit is not None and not convertible(unit, model_unit):
        return 0
    if any(_ANOTHER_SPEED.fullmatch(word) for word in parts):
        return 0
    if not is_road_unit(model_unit):
        return 2 * (unit is not None) + named
    if _ENGINE.intersection(parts) or not (named or unit) or ("v" in parts and not unit):
        return 0
    if _WHEEL.intersection(parts) and not _VEHICLE.intersection(parts):
        return 1
    if _SATELLITE.intersection(parts):
        return SATELLITE_RANK
    if named and _VEHICLE.intersection(parts):
        return VEHICLE_RANK
    if not named or "calc" in parts:
        return 2
    return 5 if len(parts) < 2 else 4  # "velocity" before "Lat. Vel."


def time_rank(heading: str) -> int:
    """How surely `heading` is the time of each row; 0 if it is not."""
    parts = words(heading)
    is_time = any(map(_TIME.fullmatch, parts)) or (0 < len(parts) <= 3 and parts[0] in _TIME_ALONE)
    is_date = parts[:1] in (["date"], ["datum"])
    if not (is_time or is_date) or heads_units(heading) or names_speed(parts):
        return 0
    rest = [w for w in parts if not (_TIME.fullmatch(w) or _BESIDE_A_TIME.fullmatch(w))]
    if set(rest) - _TIME_ALONE - _SATELLITE - PER_SECOND.keys():
        return QUALIFIED_TIME
    # A receiver's clock stands still without a fix, and a date may have no time.
    return 3 if is_time and "gps" not in heading.casefold() else 2


def position_indices(header: list[str]) -> list[int]:
    """Of the latitude and the longitude; empty unless there are both."""
    names = [set(words(heading)) - _BESIDE_AN_AXIS for heading in header]
    found = [[i for i, name in enumerate(names) if name and name <= axis] for axis in _AXES]
    return [each[0] for each in found] if all(found) else []


def names_vehicle(heading: str) -> bool:
    """Whether the column under `heading` says which vehicle a row is of."""
    return bool(_ONE_VEHICLE.fullmatch("".join(words(heading))))


def mentions_speed(heading: str, model_unit: str) -> bool:
    """Whether `heading` is about any speed at all, the vehicle's or not."""
    parts, unit = split_unit(heading, model_unit)
    if unit is not None and convertible(unit, model_unit) and not time_rank(heading):
        return True
    return names_speed(parts)


def names_speed(parts: list[str]) -> bool:
    """Whether one of a name's words means speed."""
    return any(_SPEED.search(word) for word in parts)
