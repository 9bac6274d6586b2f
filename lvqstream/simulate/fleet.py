"""Many simulated drives on disk, with manifests for training and for testing."""

import csv
import os
import shutil
import wave
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np

from lvqstream.arrays import Floats
from lvqstream.errors import LvqstreamError
from lvqstream.simulate import limits
from lvqstream.simulate.acoustics import SAMPLE_RATE
from lvqstream.simulate.drive import simulate_drive
from lvqstream.simulate.folder import OwnFolder
from lvqstream.simulate.tyres import LABELS, make_tyres

MANIFESTS = {"train": "train.csv", "test": "test.csv"}
_COLUMNS = ("file", "label", "speed", "group", "road", "simulated", "depth_mm")
_UNLABELLED = "set"  # stands for the label in the names and seeds of a fleet over a range of depths


@dataclass(frozen=True)
class _PlannedDrive:
    """A drive's place in the fleet. Its seed depends on this alone, not on order or fleet size."""

    seed: int
    split: str
    label: str
    tyre_set: int
    drive: int

    @property
    def group(self) -> str:
        return f"seed{self.seed}-{self.split}-{self.label}-{self.tyre_set:02}"

    @property
    def audio(self) -> str:
        return f"{self.group}-drive{self.drive}.wav"

    @property
    def log(self) -> str:
        return f"{self.group}-drive{self.drive}.speed.csv"

    def generator(self, drive: int) -> np.random.Generator:
        """The random numbers of a drive, counted from 1. Those of "drive" 0 make the tyres."""
        kind = (*LABELS, _UNLABELLED).index(self.label)
        key = (list(MANIFESTS).index(self.split), kind, self.tyre_set, drive)
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=key))


def write_fleet(
    folder: str | os.PathLike[str],
    *,
    seed: int = 0,
    depths: tuple[float, float] | None = None,
    train_sets: int | None = None,
    test_sets: int | None = None,
    drives: int = 2,
    seconds: float = 20.0,
    wear_strength: float = 1.0,
    wet: bool = False,
    progress: Callable[[int, int], object] | None = None,
    threads: int | None = None,
) -> tuple[Path, Path]:
    """Write WAVs, speed logs and two manifests that share no tyre set; return the manifests.

    Sets are counted per class (8 and 4 by default), and `drives` per set. With `depths`, the lowest
    and highest in millimetres, each set has a depth drawn evenly between them and no class, and the
    counts are totals (24 and 12 by default). `progress(done, total)` is called on the caller's
    thread after each drive. The bytes do not depend on `threads`.
    """
    threads = min(os.cpu_count() or 1, 4) if threads is None else threads
    limits.check_count("threads", threads, 1, 64)
    limits.check_number("seconds", seconds, limits.SHORTEST_DRIVE_S, limits.LONGEST_DRIVE_S)
    limits.check_number("wear strength", wear_strength, 0, limits.STRONGEST_WEAR)
    if depths is not None:
        limits.check_depths(depths)
    plan = _plan(seed, LABELS if depths is None else [_UNLABELLED], train_sets, test_sets, drives)
    columns = [name for name in _COLUMNS if depths is None or name != "label"]
    path = Path(folder)

    def write_drive(planned: _PlannedDrive) -> list[str]:
        rng = planned.generator(0)
        wear = planned.label if depths is None else rng.uniform(*depths)
        tyres = make_tyres(wear, rng, wear_strength=wear_strength)
        drive = simulate_drive(tyres, planned.generator(planned.drive), seconds=seconds, wet=wet)
        with own.writing(planned.audio) as scratch:
            _write_wav(scratch, drive.samples)
        with own.writing(planned.log) as scratch:
            log = zip(drive.times_s.tolist(), drive.speed_kmh.tolist(), strict=True)
            _write_table(scratch, ("time_s", "speed_kmh"), log)
        row = {
            "file": planned.audio,
            "label": planned.label,
            "speed": planned.log,
            "group": planned.group,
            "road": drive.road,
            "simulated": "yes",
            "depth_mm": f"{tyres.depth_mm:.2f}",
        }
        return [row[name] for name in columns]

    try:
        _check_disk_space(path, plan, seconds)
        names = [name for planned in plan for name in (planned.audio, planned.log)]
        own = OwnFolder(path, [*MANIFESTS.values(), *names])
        # If this run is interrupted, no manifest may describe a mixture of it and the last.
        for name in MANIFESTS.values():
            (path / name).unlink(missing_ok=True)
        rows: dict[str, list[list[str]]] = {split: [] for split in MANIFESTS}
        pool = ThreadPoolExecutor(threads)
        try:
            for index, row in enumerate(pool.map(write_drive, plan)):
                rows[plan[index].split].append(row)
                if progress is not None:
                    progress(index + 1, len(plan))
        finally:
            pool.shutdown(cancel_futures=True)
        for split, name in MANIFESTS.items():
            with own.writing(name) as scratch:
                _write_table(scratch, columns, rows[split])
        own.sort_ledger()
    except OSError as error:
        raise LvqstreamError(
            f"{error.filename or path}: {error.strerror}; choose a folder that you can write to"
        ) from error
    return path / MANIFESTS["train"], path / MANIFESTS["test"]


def _plan(
    seed: int, labels: Sequence[str], train_sets: int | None, test_sets: int | None, drives: int
) -> list[_PlannedDrive]:
    train_sets = 24 // len(labels) if train_sets is None else train_sets
    test_sets = 12 // len(labels) if test_sets is None else test_sets
    limits.check_count("seed", seed, 0, 2**64 - 1)
    limits.check_count("train sets", train_sets, 0, limits.MOST_DRIVES)
    limits.check_count("test sets", test_sets, 0, limits.MOST_DRIVES)
    limits.check_count("drives", drives, 1, limits.MOST_DRIVES)
    total = (train_sets + test_sets) * len(labels) * drives
    if not 1 <= total <= limits.MOST_DRIVES:
        raise LvqstreamError(
            f"that makes {total} drives; choose sets and drives that make 1 to {limits.MOST_DRIVES}"
        )
    return [
        _PlannedDrive(int(seed), split, label, tyre_set + 1, drive + 1)
        for split, sets in zip(MANIFESTS, (train_sets, test_sets), strict=True)
        for label, tyre_set, drive in product(labels, range(sets), range(drives))
    ]


def _check_disk_space(path: Path, plan: Sequence[_PlannedDrive], seconds: float) -> None:
    existing = next(each for each in (path, *path.absolute().parents) if each.exists())
    if not existing.is_dir():
        raise LvqstreamError(f"{existing}: is a file; name a folder to write the drives in")
    earlier = [path / planned.audio for planned in plan]
    replaced = sum(file.stat().st_size for file in earlier if file.exists())
    needed = len(plan) * seconds * SAMPLE_RATE * 2 - replaced
    free = shutil.disk_usage(existing).free
    if needed > free:
        raise LvqstreamError(
            f"{path}: the drives need {needed / 1e6:,.0f} MB and {free / 1e6:,.0f} MB are free; "
            "ask for fewer or shorter drives"
        )


def _write_wav(path: Path, samples: Floats) -> None:
    with path.open("wb") as file, wave.open(file, "wb") as wav:
        wav.setnchannels(1)
        wav.setsampwidth(2)
        wav.setframerate(SAMPLE_RATE)
        wav.setnframes(len(samples))
        for start in range(0, len(samples), 4 * SAMPLE_RATE):
            steps = np.rint(samples[start : start + 4 * SAMPLE_RATE] * 32768)
            wav.writeframesraw(steps.clip(-32768, 32767).astype(np.int16).tobytes())


def _write_table(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([columns, *rows])
