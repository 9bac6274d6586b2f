"""The public recordings as band levels with speed, and the splits that they are scored on."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile

from lvqstream.model import FrontEnd

TRAINED_SHARE = 0.6
HELD_OUT_SETTINGS = (1750, 1850, 1950)
HELD_OUT_RPM = 900


@dataclass(frozen=True)
class Frames:
    """`table` ends in the speed. `progress` runs from 0 to 1 through each recording."""

    table: np.ndarray
    labels: np.ndarray
    groups: np.ndarray

    @property
    def speed(self) -> np.ndarray:
        return self.table[:, -1]

    @property
    def progress(self) -> np.ndarray:
        progress = np.empty(len(self.groups))
        for group in np.unique(self.groups):
            rows = np.flatnonzero(self.groups == group)
            progress[rows] = np.arange(len(rows)) / len(rows)
        return progress

    def every_third_group(self) -> np.ndarray:
        """The rows of each class's third, sixth, … recording."""
        groups = [np.unique(self.groups[self.labels == k])[2::3] for k in np.unique(self.labels)]
        return np.isin(self.groups, np.concatenate(groups))


Split = tuple[str, Frames, np.ndarray]  # a name, the frames, and which of them are held out


def band_levels(folder: Path, frame: int = 1024) -> Frames:
    """Up to 64 bands of equal width up to Nyquist, with each frame's level kept."""
    tables, labels, groups = [], [], []
    for row in _rows(folder / "manifest.csv"):
        samples, rate = soundfile.read(folder / row["file"], dtype="float32")
        front_end = FrontEnd.design(rate, frame=frame, calibrated=True)
        levels, _ = front_end.spectrum()(samples)
        if row["speed"].endswith(".csv"):
            log = np.loadtxt(folder / row["speed"], delimiter=",", skiprows=1)
            speed = np.interp((1 + np.arange(len(levels))) * front_end.hop_s, *log.T)
        else:
            speed = np.full(len(levels), float(row["speed"]))
        tables.append(np.c_[levels, speed].astype(np.float32))
        labels += [row["label"]] * len(levels)
        groups += [row["file"]] * len(levels)
    return Frames(np.concatenate(tables), np.array(labels), np.array(groups))


def terrain(folder: Path) -> Frames:
    rows = _rows(folder / "table.csv")
    columns = [*(name for name in rows[0] if "_b" in name), "speed"]
    table = np.array([[row[name] for name in columns] for row in rows], np.float32)
    return Frames(table, *(np.array([row[name] for row in rows]) for name in ("label", "group")))


def splits(data: Path) -> Iterator[Split]:
    rig = band_levels(data / "bearing-rig")
    yield "bearing-rig, last 40% of each file", rig, rig.progress >= TRAINED_SHARE
    yield "bearing-rig, 900 rpm", rig, rig.speed == HELD_OUT_RPM
    motors = band_levels(data / "motor-microphone")
    yield "motor-microphone, 1750, 1850, 1950", motors, np.isin(motors.speed, HELD_OUT_SETTINGS)
    yield from _by_time_and_run("robot-terrain", band_levels(data / "robot-terrain", frame=128))


def table_splits(data: Path) -> Iterator[Split]:
    yield from _by_time_and_run("six-axis table", terrain(data / "robot-terrain"))


def _by_time_and_run(name: str, frames: Frames) -> Iterator[Split]:
    yield f"{name}, last 40% of each run", frames, frames.progress >= TRAINED_SHARE
    yield f"{name}, every third run", frames, frames.every_third_group()


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))
