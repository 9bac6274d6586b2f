"""Writing simulated drives, their speed logs and their manifests into a folder."""

import csv
import os
import shutil
import wave
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lvqstream.arrays import Floats
from lvqstream.errors import LvqstreamError
from lvqstream.simulate import limits
from lvqstream.simulate.drive import SimulatedDrive
from lvqstream.simulate.folder import OwnFolder
from lvqstream.simulate.sound.acoustics import SAMPLE_RATE

Progress = Callable[[int, int], object]


class PlannedFile(NamedTuple):
    """A recording to write. `simulate` gives each channel's drive and the rest of its row."""

    manifest: str
    stem: str
    simulate: Callable[[], Sequence[tuple[SimulatedDrive, dict[str, object]]]]

    @property
    def audio(self) -> str:
        return f"{self.stem}.wav"

    @property
    def log(self) -> str:
        return f"{self.stem}.speed.csv"


def write_drives(
    path: Path,
    plan: Sequence[PlannedFile],
    *,
    manifests: Sequence[str],
    columns: Sequence[str],
    samples_per_file: float,
    progress: Progress | None,
    threads: int | None,
) -> None:
    threads = min(os.cpu_count() or 1, 4) if threads is None else threads
    limits.check_count("threads", threads, 1, 64)

    def write_file(planned: PlannedFile) -> list[list[object]]:
        channels = planned.simulate()
        with own.writing(planned.audio) as scratch:
            _write_wav(scratch, [drive.samples for drive, _ in channels])
        drive = channels[0][0]
        with own.writing(planned.log) as scratch:
            log = zip(drive.times_s.tolist(), drive.speed_kmh.tolist(), strict=True)
            _write_table(scratch, ("time_s", "speed_kmh"), log)
        common = {"file": planned.audio, "speed": planned.log, "road": drive.road}
        cells = (common | {"simulated": "yes"} | own_cells for _, own_cells in channels)
        return [[row[name] for name in columns] for row in cells]

    try:
        _check_disk_space(path, plan, 2 * samples_per_file)
        names = [name for planned in plan for name in (planned.audio, planned.log)]
        own = OwnFolder(path, [*manifests, *names])
        # If this run is interrupted, no manifest may describe a mixture of it and the last.
        for name in manifests:
            (path / name).unlink(missing_ok=True)
        rows: dict[str, list[list[object]]] = {name: [] for name in manifests}
        pool = ThreadPoolExecutor(threads)
        try:
            for index, own_rows in enumerate(pool.map(write_file, plan)):
                rows[plan[index].manifest] += own_rows
                if progress is not None:
                    progress(index + 1, len(plan))
        finally:
            pool.shutdown(cancel_futures=True)
        for name in manifests:
            with own.writing(name) as scratch:
                _write_table(scratch, columns, rows[name])
        own.sort_ledger()
    except OSError as error:
        raise LvqstreamError(
            f"{error.filename or path}: {error.strerror}; choose a folder that you can write to"
        ) from error


def _check_disk_space(path: Path, plan: Sequence[PlannedFile], bytes_per_file: float) -> None:
    existing = next(each for each in (path, *path.absolute().parents) if each.exists())
    if not existing.is_dir():
        raise LvqstreamError(f"{existing}: is a file; name a folder to write the drives in")
    earlier = [path / planned.audio for planned in plan]
    replaced = sum(file.stat().st_size for file in earlier if file.exists())
    needed = len(plan) * bytes_per_file - replaced
    free = shutil.disk_usage(existing).free
    if needed > free:
        raise LvqstreamError(
            f"{path}: the drives need {needed / 1e6:,.0f} MB and {free / 1e6:,.0f} MB are free; "
            "ask for fewer or shorter drives"
        )


def _write_wav(path: Path, channels: Sequence[Floats]) -> None:
    length, block = len(channels[0]), 4 * SAMPLE_RATE
    with path.open("wb") as file, wave.open(file, "wb") as wav:
        wav.setnchannels(len(channels))
        wav.setsampwidth(2)
        wav.setframerate(SAMPLE_RATE)
        wav.setnframes(length)
        for start in range(0, length, block):
            samples = np.column_stack([each[start : start + block] for each in channels])
            steps = np.rint(samples * 32768)
            wav.writeframesraw(steps.clip(-32768, 32767).astype(np.int16).tobytes())


def _write_table(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([columns, *rows])
