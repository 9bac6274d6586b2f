"""Telling from their names which columns or signals hold the time and the vehicle's speed."""

import re

from lvqstream.sources.units import convertible, is_road_unit, split_unit, words

SATELLITE_RANK, VEHICLE_RANK = 3, 5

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
_DURATION = {"trip", "run", "lap", "zone", "since", "remaining", "0", "100", "60", "fix"}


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
    return 4 if named and "calc" not in parts else 2


def time_rank(heading: str) -> int:
    """How surely `heading` is the time of each row; 0 if it is not."""
    parts = words(heading)
    if not parts or (_DURATION.intersection(parts) and "start" not in parts):
        return 0
    if any(_TIME.fullmatch(word) for word in parts):
        # A receiver's clock ticks once a second, and stands still without a fix.
        return 2 if "gps" in parts else 3
    if parts[0] in _TIME_ALONE and len(parts) <= 3:
        return 3
    return int(parts[0] in ("date", "datum"))


def mentions_speed(heading: str, model_unit: str) -> bool:
    """Whether `heading` is about any speed at all, the vehicle's or not."""
    parts, unit = split_unit(heading, model_unit)
    if unit is not None and convertible(unit, model_unit) and not time_rank(heading):
        return True
    return names_speed(parts)


def names_speed(parts: list[str]) -> bool:
    """Whether one of a name's words means speed."""
    return any(_SPEED.search(word) for word in parts)
