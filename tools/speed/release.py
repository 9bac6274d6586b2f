"""Bands up to Nyquist, against the first release. It needs the repository's history."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from tools.speed.common import Row, driving, small_fleet, speed_row

RELEASE = "8d46afa"
ROOT = Path(__file__).parents[2]
SECONDS, ROUNDS = 300, 25

# Each version trains its own model of the same shape, and then times a push for each line it reads.
_WORKER = """
import sys, time, numpy, lvqstream
settings = lvqstream.Settings(degree=3, bands=64, high_hz=24000)
model, samples = lvqstream.train(sys.argv[1], settings).model, numpy.load(sys.argv[2])
for _ in sys.stdin:
    start = time.process_time()
    lvqstream.Stream(model).push(samples, speed=90.0)
    print((time.process_time() - start) / len(samples) * model.front_end.hop * 1e6, flush=True)
"""


def unpack_release(scratch: Path, commit: str) -> Path:
    """A new folder that holds the package as it was at this commit."""
    (folder := scratch / commit).mkdir()
    archive = subprocess.check_output(["git", "archive", commit, "lvqstream"], cwd=ROOT)
    subprocess.run(["tar", "x"], input=archive, cwd=folder, check=True)
    return folder


def measure(scratch: Path) -> Iterator[Row]:
    release = unpack_release(scratch, RELEASE)
    np.save(scratch / "driving.npy", driving(SECONDS))
    command = [sys.executable, "-c", _WORKER, small_fleet(scratch), scratch / "driving.npy"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with ExitStack() as stack:
        workers = [
            stack.enter_context(
                subprocess.Popen(command, cwd=at, env=os.environ | {"PYTHONPATH": str(at)}, **pipes)
            )
            for at in (ROOT, release)
        ]
        ours, theirs = np.min([list(map(_time_us, workers)) for _ in range(ROUNDS)], axis=0)
    yield speed_row("Frame 1024, against version 0.1.0", ours, theirs, 1)


def _time_us(worker: subprocess.Popen) -> float:
    worker.stdin.write("\n")
    return float(worker.stdout.readline())
