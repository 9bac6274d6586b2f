"""How fast `train` is against an earlier commit, and how it grows with hours and with classes.

python -m tools.bench_training [PART ...]

It needs this repository's history and 4 GB of temporary space. All audio is simulated.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from scipy import fft

import lvqstream
from lvqstream.simulate import SAMPLE_RATE, write_fleet
from tools.markdown import print_table
from tools.speed.common import COMMAND, Row, peak_mb
from tools.speed.release import ROOT, unpack_release

EARLIER = "519390f"  # `train` is to be no slower than it was there
ROUNDS = 5
CLASS_DRIVES, CLASS_DRIVE_S, CLASS_DB = 4, 15, 1.0

# Prints the process's CPU time before and after each call of `train`.
_TIMED = """
import json, sys, time, lvqstream
manifests, settings = json.loads(sys.argv[1])
times = [0.0]
for manifest in manifests:
    lvqstream.train(manifest, lvqstream.Settings(**settings))
    times.append(time.process_time())
print(json.dumps(times))
"""


def cpu_s(code: Path, scratch: Path, *manifests: Path, **settings: Any) -> np.ndarray:
    """Of training on each manifest in turn, in one new process. The first includes start-up."""
    variables = {
        "PYTHONPATH": os.fspath(code),
        "NUMBA_CACHE_DIR": os.fspath(scratch / "cache"),
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
    }
    job = json.dumps([list(map(os.fspath, manifests)), settings])
    command = [sys.executable, "-c", _TIMED, job]
    return np.diff(
        json.loads(subprocess.check_output(command, cwd=code, env=os.environ | variables))
    )


def speed(scratch: Path, half_hour: Path) -> Iterator[Row]:
    release = unpack_release(scratch, EARLIER)
    for code in release, ROOT:
        cpu_s(code, scratch, _few_seconds(scratch))  # compiles
    rounds = [
        [cpu_s(code, scratch, half_hour, half_hour) for code in (release, ROOT)]
        for _ in range(ROUNDS)
    ]
    before, now = np.min(rounds, axis=0)
    work = f"`train` on half an hour, commit {EARLIER} against this one"
    yield _row(work, before[1], now[1], "s", "≥ 1×")
    yield _row("The same with start-up", before[0], now[0], "s")
    values = cpu_s(ROOT, scratch, _few_seconds(scratch), half_hour, value="depth_mm")[1]
    yield _row("A value model against a class model", values, now[1], "s")


def memory(scratch: Path, half_hour: Path) -> Iterator[Row]:
    """Each drive at 20 gains, which `train` does not take for copies. They share their group."""
    rows = []
    for row in _read(half_hour):
        samples, _ = soundfile.read(row["file"], dtype="float32")
        for gain_db in np.linspace(-6, 0, 20):
            path = scratch / f"long-{len(rows)}.wav"
            soundfile.write(path, _pcm(samples * 10 ** (gain_db / 20)), SAMPLE_RATE)
            rows.append(row | {"file": path})
    manifest, model = _write(scratch / "ten-hours.csv", rows), scratch / "model.json"
    train = [*COMMAND, "train", "-o", model]
    peak_mb([*train, _few_seconds(scratch)])  # compiles
    short, long = (peak_mb([*train, each]) for each in (half_hour, manifest))
    if len(lvqstream.load(model).training.recordings) < len(rows):
        raise SystemExit("some of the ten hours were left out")
    yield _row("Peak memory, ten hours against half an hour", long, short, "MB", "≤ 1500 MB")
    most = peak_mb([*train, manifest, "--bands", "64"])
    yield _row("The same with `--bands 64`", most, short, "MB", "≤ 1500 MB")
    for row in rows:
        row["file"].unlink()


def classes(scratch: Path, half_hour: Path) -> Iterator[Row]:
    """A class is a minute of the same four drives, through a smooth filter of its own."""
    drives, rng, rows = _read(half_hour)[::2][:CLASS_DRIVES], np.random.default_rng(0), []
    length = CLASS_DRIVE_S * SAMPLE_RATE
    spectra = [fft.rfft(soundfile.read(row["file"], length, dtype="float32")[0]) for row in drives]
    hz, knots_hz = fft.rfftfreq(length, 1 / SAMPLE_RATE), np.geomspace(100, 8000, 16)
    for k in range(100):
        gains = 10 ** (np.interp(hz, knots_hz, rng.normal(-3, CLASS_DB, len(knots_hz))) / 20)
        for row, spectrum in zip(drives, spectra, strict=True):
            path = scratch / f"class-{len(rows)}.wav"
            soundfile.write(path, _pcm(fft.irfft(spectrum * gains.astype("f4"))), SAMPLE_RATE)
            rows.append(row | {"file": path, "label": f"class {k}", "offset": 0})
    few, many = (_write(scratch / f"{n}-classes.csv", rows[: n * CLASS_DRIVES]) for n in (10, 100))
    _, first, hundred, second = cpu_s(ROOT, scratch, few, few, many, few)
    yield _row(
        "100 classes against 10, a minute of each", hundred, min(first, second), "s", "≤ 30×"
    )


def _few_seconds(scratch: Path) -> Path:
    if not (manifest := scratch / "few-seconds" / "train.csv").exists():
        write_fleet(manifest.parent, train_sets=3, test_sets=0, seconds=4)
    return manifest


def _row(work: str, a: float, b: float, unit: str, target: str = "") -> Row:
    form = ".2f" if unit == "s" else ".0f"
    return work, f"{a:{form}} against {b:{form}} {unit}", f"{a / b:.2f}×", target


def _pcm(samples: np.ndarray) -> np.ndarray:
    return np.rint(samples.clip(-1, 1) * 32767).astype(np.int16)


def _read(manifest: Path) -> list[dict[str, Any]]:
    with manifest.open(newline="") as file:
        rows = list(csv.DictReader(file))
    return [row | {name: manifest.parent / row[name] for name in ("file", "speed")} for row in rows]


def _write(manifest: Path, rows: list[dict[str, Any]]) -> Path:
    with manifest.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return manifest


def main() -> None:
    parts = {part.__name__: part for part in (speed, memory, classes)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}")
    asked = parser.parse_args().parts or parts
    if unknown := set(asked) - set(parts):
        parser.error(f"there is no part {min(unknown)}")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        half_hour, _ = write_fleet(scratch / "half-hour", test_sets=0, seconds=37.5, threads=2)
        rows = (row for name in asked for row in parts[name](scratch, half_hour))
        print_table("training", ["Work", "Measured", "Ratio", "Target"], list(rows))


if __name__ == "__main__":
    main()
