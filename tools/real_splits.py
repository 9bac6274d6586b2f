"""The splits of the three public data sets on which accuracy is reported."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import soundfile

from lvqstream.sources.manifest import Recording, read_manifest
from lvqstream.study.settings import Settings

SETTINGS = {
    "bearing-rig": Settings(speed_unit="rpm"),
    "motor-microphone": Settings(speed_unit="throttle"),
    "robot-terrain": Settings(speed_unit="m/s", frame=128, min_speed=0),
}
TRAINING_SHARE = 0.6


@dataclass(frozen=True)
class RealSplit:
    name: str
    settings: Settings
    train: list[Recording]
    test: list[Recording]


def recordings(data: Path, name: str) -> list[Recording]:
    return read_manifest(data / name / "manifest.csv", unit=SETTINGS[name].speed_unit)


def held_out(data: Path, name: str, what: str, is_test: Callable[[Recording], bool]) -> RealSplit:
    rows = recordings(data, name)
    train, test = [r for r in rows if not is_test(r)], [r for r in rows if is_test(r)]
    return RealSplit(f"{name}, {what} held out", SETTINGS[name], train, test)


def by_time(data: Path, name: str, scratch: Path) -> RealSplit:
    """The first 60% of each file against the rest."""
    train, test = [], []
    for row in recordings(data, name):
        samples, rate = soundfile.read(row.path, dtype="float32")
        cut = round(TRAINING_SHARE * len(samples))
        for rows, start, stop in ((train, 0, cut), (test, cut, None)):
            path = scratch / f"{start}-{row.path.name}"
            soundfile.write(path, samples[start:stop], rate, subtype="FLOAT")
            rows.append(replace(row, path=path, offset=-start / rate))
    return RealSplit(f"{name}, last 40% of each file", SETTINGS[name], train, test)


def motor_settings(data: Path) -> RealSplit:
    throttles = (1750, 1850, 1950)
    return held_out(data, "motor-microphone", "1750, 1850, 1950", lambda r: r.speed in throttles)


def motor_unit(data: Path) -> RealSplit:
    return held_out(data, "motor-microphone", "motor M2", lambda r: r.extra["unit"] == "M2")


def bearing_speed(data: Path) -> RealSplit:
    return held_out(data, "bearing-rig", "900 rpm", lambda r: r.speed == 900)


def terrain_runs(data: Path) -> RealSplit:
    """The manifest's third, sixth, … row against the others."""
    third_runs = {row.path for row in recordings(data, "robot-terrain")[2::3]}
    return held_out(data, "robot-terrain", "every third run", lambda r: r.path in third_runs)


def table_rows(data: Path, scratch: Path) -> Sequence[RealSplit]:
    return [
        by_time(data, "bearing-rig", scratch),
        bearing_speed(data),
        motor_settings(data),
        by_time(data, "robot-terrain", scratch),
        terrain_runs(data),
    ]
