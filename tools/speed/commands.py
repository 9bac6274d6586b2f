"""Whole processes: long files, folders and start-up."""

import sys
from collections.abc import Iterator
from pathlib import Path

import joblib
import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from lvqstream.sources.manifest import read_manifest
from tools.speed import librosa_lda
from tools.speed.common import (
    COMMAND,
    Row,
    cubic_model,
    least_times,
    peak_mb,
    process,
    write_minutes,
)

FOLDER_HOURS = 48


def measure(scratch: Path) -> Iterator[Row]:
    cubic_model(scratch).save(scratch / "model.json")
    classify = [*COMMAND, "classify", scratch / "model.json", "--speed", "90"]
    hour = write_minutes(scratch / "hour.wav", 60)
    yield from _start_up(scratch, classify)
    yield from _long_files(scratch, classify, hour)
    yield from _folder(scratch, classify, hour)


def _row(work: str, a: float, b: float, unit: str, ratio: float, target: str) -> Row:
    form = ".2f" if unit == "s" else ".0f"
    return work, f"{a:{form}} against {b:{form}} {unit}", f"{ratio:.2f}×", target


def _start_up(scratch: Path, classify: list) -> Iterator[Row]:
    short = next((scratch / "fleet").glob("*.wav"))
    commands = [sys.executable, "-c", "import numba"], [*classify, short], [*COMMAND, "--help"]
    numba, warm, helped = least_times([process(command) for command in commands], 15)
    yield _row("`classify` of 10 s against `import numba`", warm, numba, "s", warm / numba, "≤ 4×")
    yield _row("`--help` against `import numba`", helped, numba, "s", helped / numba, "≤ 1×")


def _long_files(scratch: Path, classify: list, hour: Path) -> Iterator[Row]:
    rows = read_manifest(scratch / "fleet" / "train.csv")
    features = [librosa_lda.features(str(row.path), index) for index, row in enumerate(rows)]
    labels = np.repeat([row.label for row in rows], [len(each) for each in features])
    joblib.dump(LinearDiscriminantAnalysis().fit(np.vstack(features), labels), scratch / "lda")
    commands = (
        [*classify, hour],
        [sys.executable, librosa_lda.__file__, scratch / "lda", hour, "90"],
    )
    work = "`classify` of an hour against librosa and LDA"
    ours, theirs = least_times([process(command) for command in commands], 3)
    yield _row(work, ours, theirs, "s", theirs / ours, "≥ 3×")
    ours, theirs = map(peak_mb, commands)
    yield _row("The same, peak memory", ours, theirs, "MB", ours / theirs, "< 0.33×")

    longer = write_minutes(scratch / "ten-hours.wav", 600)
    ten = peak_mb([*classify, longer])
    longer.unlink()
    yield _row("Peak memory for ten hours against one", ten, ours, "MB", ten / ours, "the same")


def _folder(scratch: Path, classify: list, hour: Path) -> Iterator[Row]:
    folder = scratch / "archive"
    folder.mkdir()
    for number in range(FOLDER_HOURS):
        (folder / f"{number:02}.wav").hardlink_to(hour)  # symbolic links would make one task
    runs = [process([*classify, folder, "--jobs", jobs]) for jobs in "21"]
    if runs[0]().stdout != runs[1]().stdout:
        raise SystemExit("--jobs changed the output")
    two, one = least_times(runs, 2)
    work = f"`classify` of a folder of {FOLDER_HOURS} hours, two cores against one"
    yield _row(work, two, one, "s", one / two, "≥ 1.7×")
