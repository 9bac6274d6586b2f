"""How often a log that counts from its own zero is placed rightly, refused or misplaced.

python -m tools.bench_alignment [--first-seed N] [--drives N]
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import soundfile

from lvqstream.errors import LvqstreamError
from lvqstream.simulate import LABELS, SAMPLE_RATE, SimulatedDrive, make_tyres, simulate_drive
from lvqstream.sources.audio import open_audio
from lvqstream.sources.speedlog.log import SpeedOptions, speed_log_for
from tools.markdown import print_table

LENGTHS_S = (15, 30, 60, 120)
MARGIN_S = 15  # the logger starts and stops up to this much before or after the recorder
OUTCOMES = ("right", "steady", "refused", "wrong, equally long", "wrong, other")
CASES = ("started and stopped apart", "started together", "started and stopped together")


def place(folder: Path, drive: SimulatedDrive, from_s: float, to_s: float, length_s: int) -> str:
    """The outcome for a log of whole km/h, once a second, over this part of the drive."""
    rows = slice(round(10 * from_s), round(10 * to_s), 10)
    times_s, speeds = drive.times_s[rows], drive.speed_kmh[rows].round()
    lines = (f"{second},{speed}\n" for second, speed in enumerate(speeds))
    (folder / "log.csv").write_text("Time (s),Speed (km/h)\n" + "".join(lines))
    try:
        log = speed_log_for(open_audio(folder / "a.wav"), folder / "log.csv", None, SpeedOptions())
    except LvqstreamError:
        return "refused"
    if abs(log.times_s[0] - (times_s[0] - MARGIN_S)) <= 1:
        return "right"
    if any("steady" in note for note in log.notes):
        return "steady"
    as_long = abs(speeds.size - 1 - length_s) <= 2 and log.times_s[0] == 0
    return "wrong, equally long" if as_long else "wrong, other"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=2000)
    parser.add_argument("--drives", type=int, default=200)
    arguments = parser.parse_args()
    counts = {(case, length_s): Counter[str]() for case in CASES for length_s in LENGTHS_S}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for seed in range(arguments.first_seed, arguments.first_seed + arguments.drives):
            rng = np.random.default_rng(seed)
            tyres = make_tyres(LABELS[seed % len(LABELS)], rng)
            drive = simulate_drive(tyres, rng, seconds=max(LENGTHS_S) + 2 * MARGIN_S)
            for length_s in LENGTHS_S:
                sound = drive.samples[MARGIN_S * SAMPLE_RATE :][: length_s * SAMPLE_RATE]
                soundfile.write(folder / "a.wav", sound, SAMPLE_RATE, "FLOAT")
                start_s, stop_s = rng.uniform(-1, 1, 2) * min(MARGIN_S, length_s / 3) + MARGIN_S
                spans_s = (start_s, stop_s), (MARGIN_S, stop_s), (MARGIN_S, MARGIN_S)
                for case, (from_s, to_s) in zip(CASES, spans_s, strict=True):
                    outcome = place(folder, drive, from_s, length_s + to_s, length_s)
                    counts[case, length_s][outcome] += 1
    print_table(
        f"{arguments.drives} simulated drives",
        ["Logger and recorder", "Recording", *OUTCOMES],
        ([case, f"{s} s", *(n[each] for each in OUTCOMES)] for (case, s), n in counts.items()),
    )


if __name__ == "__main__":
    main()
