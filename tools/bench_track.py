"""What `track` costs beyond classifying, as Markdown. It exits with 1 if a target is missed.

python -m tools.bench_track [--wheels N]

Each wheel has the same 100 simulated drives of 4 s, so that the audio fits on any disk and
classifying is as cheap as it gets. Every run is a process of its own, on one thread.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile

from lvqstream.simulate import SAMPLE_RATE, make_tyres, simulate_drive
from tools.markdown import print_table
from tools.speed.common import COMMAND, peak_mb
from tools.trust import depth

DRIVES, SECONDS, KMH = 100, 4, 80


def measured(*arguments: object) -> tuple[float, float]:
    """A command's seconds of CPU time and its peak megabytes."""
    before = os.times()
    megabytes = peak_mb([*COMMAND, *map(str, arguments)])
    return sum(os.times()[2:4]) - sum(before[2:4]), megabytes


def write_manifest(folder: Path, wheels: int) -> Path:
    """A folder of links for each wheel, as a file that many rows name would be read only once."""
    path = folder / f"{wheels}.csv"
    with path.open("w") as file:
        file.write("file,speed,wheel,odometer_km\n")
        for wheel in range(wheels):
            (folder / str(wheel)).mkdir(exist_ok=True)
            for drive in range(DRIVES):
                if not (link := folder / f"{wheel}/{drive}.wav").exists():
                    link.hardlink_to(folder / f"{drive}.wav")
                file.write(f"{wheel}/{drive}.wav,{KMH},{wheel},{400 * drive}\n")
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wheels", type=int, default=1000)
    most = parser.parse_args().wheels
    with tempfile.TemporaryDirectory() as scratch:
        folder, rows, found = Path(scratch), [], {}
        depth.trained(scratch, 0, 0, seconds=10)[0].save(model := folder / "model.json")
        for drive, depth_mm in enumerate(np.linspace(8, 1.5, DRIVES)):
            tyres, rng = (
                make_tyres(depth_mm, np.random.default_rng(0)),
                np.random.default_rng(drive),
            )
            samples = simulate_drive(tyres, rng, seconds=SECONDS, speed_kmh=KMH).samples
            soundfile.write(folder / f"{drive}.wav", samples, SAMPLE_RATE)
        common = ["-j", 1, "-o", folder / "out.csv"]
        measured("classify", model, write_manifest(folder, 1), "--summary", *common)  # compiles
        for wheels in (most // 10, most):
            given = model, write_manifest(folder, wheels), *common
            alone = measured("classify", *given, "--summary")
            state = folder / f"{wheels}.json"
            found[wheels] = measured("track", *given, "--along", "odometer_km", "--state", state)
            (seconds, megabytes), size = found[wheels], state.stat().st_size / 2**20
            rows.append([wheels, f"{alone[0]:.0f} s, {alone[1]:.0f} MB"])
            rows[-1] += [f"{seconds:.0f} s, {megabytes:.0f} MB", f"{size:.0f} MB"]
    header = ["Wheels", "classify --summary", "track --state", "State file"]
    print_table(f"Wheels of {DRIVES} simulated drives", header, rows)
    growth = found[most][0] / found[most // 10][0]
    time_ratio, memory_ratio = np.divide(found[most], alone)
    print(f"\nTen times the wheels took {growth:.1f}× the time (target: at most 12×).")
    print(
        f"Against classifying: {time_ratio:.2f}× the time, {memory_ratio:.2f}× the memory (1.5×)."
    )
    sys.exit(bool(growth > 12 or memory_ratio > 1.5))


if __name__ == "__main__":
    main()
