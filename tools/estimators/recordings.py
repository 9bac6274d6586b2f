"""The public recordings as band levels with speed, divided as `tools.real_splits` defines."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile

from lvqstream.model import FrontEnd
from tools import real_splits


@dataclass(frozen=True)
class Frames:
    """One row per frame. `table` ends in the speed, and `groups` names the frame's recording."""

    table: np.ndarray
    labels: np.ndarray
    groups: np.ndarray

    def at_ends(self) -> np.ndarray:
        """Which frames come after the training share of their recording."""
        progress = np.empty(len(self.groups))
        for group in np.unique(self.groups):
            rows = np.flatnonzero(self.groups == group)
            progress[rows] = np.arange(len(rows)) / len(rows)
        return progress >= real_splits.TRAINING_SHARE

    def in_test_set(self, split: real_splits.RealSplit) -> np.ndarray:
        """Which frames belong to the recordings that `split` holds out."""
        return np.isin(self.groups, [recording.path.stem for recording in split.test])


Split = tuple[str, Frames, np.ndarray]  # a name, the frames, and which of them are held out


def band_levels(folder: Path, frame: int = 1024) -> Frames:
    """Up to 64 bands of equal width up to Nyquist, with each frame's level kept."""
    tables, labels, groups = [], [], []
    for row in _rows(folder / "manifest.csv"):
        samples, rate = soundfile.read(folder / row["file"], dtype="float32")
        front_end = FrontEnd.design(rate, frame=frame, calibrated=True)
        levels = front_end.spectrum()(samples).levels
        if row["speed"].endswith(".csv"):
            log = np.loadtxt(folder / row["speed"], delimiter=",", skiprows=1)
            speed = np.interp((1 + np.arange(len(levels))) * front_end.hop_s, *log.T)
        else:
            speed = np.full(len(levels), float(row["speed"]))
        tables.append(np.c_[levels, speed].astype(np.float32))
        labels += [row["label"]] * len(levels)
        groups += [Path(row["file"]).stem] * len(levels)
    return Frames(np.concatenate(tables), np.array(labels), np.array(groups))


def terrain(folder: Path) -> Frames:
    rows = _rows(folder / "table.csv")
    columns = [*(name for name in rows[0] if "_b" in name), "speed"]
    table = np.array([[row[name] for name in columns] for row in rows], np.float32)
    return Frames(table, *(np.array([row[name] for row in rows]) for name in ("label", "group")))


def splits(data: Path) -> Iterator[Split]:
    rig = band_levels(data / "bearing-rig")
    yield "bearing-rig, last 40% of each file", rig, rig.at_ends()
    yield "bearing-rig, 900 rpm", rig, rig.in_test_set(real_splits.bearing_speed(data))
    motors = band_levels(data / "motor-microphone")
    held_out = motors.in_test_set(real_splits.motor_settings(data))
    yield "motor-microphone, 1750, 1850, 1950", motors, held_out
    runs = band_levels(data / "robot-terrain", frame=128)
    yield from _by_time_and_run("robot-terrain", runs, data)


def table_splits(data: Path) -> Iterator[Split]:
    yield from _by_time_and_run("six-axis table", terrain(data / "robot-terrain"), data)


def _by_time_and_run(name: str, frames: Frames, data: Path) -> Iterator[Split]:
    yield f"{name}, last 40% of each run", frames, frames.at_ends()
    yield f"{name}, every third run", frames, frames.in_test_set(real_splits.terrain_runs(data))


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))
