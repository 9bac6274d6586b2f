"""GPX tracks as speed logs."""

import math
from array import array
from datetime import UTC, datetime
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, iterparse

import numpy as np

from lvqstream.arrays import Floats
from lvqstream.errors import LvqstreamError
from lvqstream.sources.files import opened
from lvqstream.sources.limits import MAX_TABLE_BYTES
from lvqstream.sources.speedlog.readings import Readings, SpeedOptions
from lvqstream.sources.units import convert, is_road_unit
from lvqstream.text import quoted

_EARTH_RADIUS_M = 6_371_008.8
_LONGEST_STEP_S = 10.0  # over a longer step, the straight line may be much shorter than the road


def read_gpx(path: Path, options: SpeedOptions) -> Readings:
    """The track's speed field where it has one, and otherwise the speed between its positions."""
    if not is_road_unit(options.unit):
        raise LvqstreamError(
            f"{path}: a GPX track gives a road speed, but the model's is in {quoted(options.unit)}"
        )
    points = _points(path)
    points = points[np.argsort(points[:, 0], kind="stable")]
    times_s, stated = points[:, 0], points[:, 3]
    first_s, last_s = float(times_s[0]), float(times_s[-1])
    travelled_s, travelled = _speeds_from_positions(points)
    has_speed = stated >= 0
    if 2 * has_speed.sum() < len(points) or not (stated > 0).any():
        notes = [f"{path}: has no speed field, so the speed is worked out from its positions"]
        speeds = convert(travelled, "m/s", options.unit)
        return Readings(travelled_s, speeds, first_s, last_s, wall_clock=True, notes=notes)
    unit = options.log_unit or _field_unit(times_s, stated, travelled_s, travelled)
    notes = [] if unit == "m/s" else [f"{path}: its speed field is read in {unit}"]
    speeds = convert(stated[has_speed], unit, options.unit)
    return Readings(times_s[has_speed], speeds, first_s, last_s, wall_clock=True, notes=notes)


def _field_unit(times_s: Floats, stated: Floats, travelled_s: Floats, travelled: Floats) -> str:
    """GPX prescribes m/s, but some apps write what they display. The positions show which."""
    moving = travelled > 3
    ratios = np.interp(travelled_s[moving], times_s, stated) / travelled[moving]
    if (ratios := ratios[ratios > 0]).size < 5:
        return "m/s"
    ratio = float(np.median(ratios))
    units = ("km/h", "mph", "kn")
    return next((unit for unit in units if abs(convert(ratio, unit, "m/s") - 1) < 0.07), "m/s")


def _speeds_from_positions(points: Floats) -> tuple[Floats, Floats]:
    """The mean speed over each step in m/s, at the step's middle, by the haversine formula."""
    points = points[np.unique(points[:, 0], return_index=True)[1]]
    latitude, longitude = np.radians(points[:, 1]), np.radians(points[:, 2])
    haversine = (
        np.sin(np.diff(latitude) / 2) ** 2
        + np.cos(latitude[:-1]) * np.cos(latitude[1:]) * np.sin(np.diff(longitude) / 2) ** 2
    )
    steps_m = 2 * _EARTH_RADIUS_M * np.arcsin(np.sqrt(np.clip(haversine, 0, 1)))
    steps_s = np.diff(points[:, 0])
    return points[:-1, 0] + steps_s / 2, np.where(
        steps_s <= _LONGEST_STEP_S, steps_m / steps_s, np.nan
    )


def _points(path: Path) -> Floats:
    """A row of time, latitude, longitude and speed for each track point that has a time."""
    values = array("d")
    with opened(path, MAX_TABLE_BYTES) as file:
        try:
            for _, element in iterparse(file):
                if element.tag.endswith("trkpt"):
                    values.extend(_point(element))
                    element.clear()
        except ParseError as error:
            # A logger that is stopped abruptly leaves the closing tags out.
            if not (values and str(error).startswith(("no element found", "unclosed token"))):
                raise LvqstreamError(f"{path}: is not valid GPX ({error})") from error
        except (ValueError, LookupError) as error:
            raise LvqstreamError(
                f"{path}: cannot read track point {len(values) // 4 + 1}: {quoted(str(error))}"
            ) from error
    if not values:
        raise LvqstreamError(f"{path}: has no track points with times; export the recorded track")
    points = np.array(values).reshape(-1, 4)
    return np.where(np.isfinite(points), points, np.nan)


def _point(element: Element) -> list[float]:
    # The speed is a child in GPX 1.0, and lies in some vendor's extension in 1.1.
    fields = {
        each.tag.rpartition("}")[2].lower(): (each.text or "").strip() for each in element.iter()
    }
    if not fields.get("time"):
        return []
    moment = datetime.fromisoformat(fields["time"])
    return [
        moment.replace(tzinfo=moment.tzinfo or UTC).timestamp(),
        float(element.attrib["lat"]),
        float(element.attrib["lon"]),
        float(fields.get("speed", "").replace(",", ".") or math.nan),
    ]
