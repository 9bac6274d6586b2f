"""The splits of the public data sets on which accuracy is reported."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import soundfile
from sklearn.model_selection import StratifiedGroupKFold

from lvqstream.sources.manifest import Recording, read_manifest
from lvqstream.study.settings import Settings

SETTINGS = {
    "bearing-rig": Settings(speed_unit="rpm"),
    "motor-microphone": Settings(speed_unit="throttle"),
    "robot-terrain": Settings(speed_unit="m/s", frame=128, min_speed=0),
    "bearing-specimens": Settings(speed_unit="rpm"),
    "bearing-life": Settings(speed_unit="rpm"),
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


def group_folds(data: Path, name: str, seed: int) -> list[RealSplit]:
    """Whole specimens held out: each of two motors, each speed of the rig, or a third at random."""
    if name == "motor-microphone":
        return [held_out(data, name, m, lambda r, m=m: r.extra["unit"] == m) for m in ("M1", "M2")]
    if name == "bearing-rig":
        return [
            held_out(data, name, f"{v} rpm", lambda r, v=v: r.speed == v) for v in (600, 900, 1200)
        ]
    rows = recordings(data, name)
    labels, groups = [row.label for row in rows], [row.group for row in rows]
    folds = StratifiedGroupKFold(3, shuffle=True, random_state=seed).split(rows, labels, groups)
    return [
        RealSplit(name, SETTINGS[name], [rows[i] for i in train], [rows[i] for i in test])
        for train, test in folds
    ]


def table_rows(data: Path, scratch: Path) -> Sequence[RealSplit]:
    return [
        by_time(data, "bearing-rig", scratch),
        bearing_speed(data),
        motor_settings(data),
        by_time(data, "robot-terrain", scratch),
        terrain_runs(data),
    ]
