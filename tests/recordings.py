"""Small labelled recordings on disk."""

import csv

import numpy as np
import soundfile

from tests.factories import LABELS, RATE

OPTIONS = ["--frame", "256", "--bands", "24", "--window", "0.25"]
SETTINGS = {"frame": 256, "bands": 24, "window_s": 0.25}


def whine(k, speed, seconds, rng, *, strength=1.0):
    """Noise with a resonance that class and speed both move, so that speed must be known."""
    noise = rng.normal(0, 0.02, round(seconds * RATE))
    hz = np.fft.rfftfreq(len(noise), 1 / RATE)
    centre = 1000 + 250 * k * strength + 8 * speed + rng.normal(0, 15)
    shape = 1 + 3 * np.exp(-(((hz - centre) / 600) ** 2))
    return np.fft.irfft(np.fft.rfft(noise) * shape, len(noise))


def write_manifest(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def record(folder, *, labels=LABELS, groups=4, speeds=(40, 70, 100), seconds=2, seed=0, **sound):
    """Write a recording per class, group and speed. Returns the manifest's rows."""
    folder.mkdir(exist_ok=True)
    rng, rows = np.random.default_rng(seed), []
    for k, label in enumerate(labels):
        for group in range(groups):
            for speed in speeds:
                name = f"s{seed}-c{k}-g{group}"
                file = f"{name}-{speed}.wav"
                soundfile.write(folder / file, whine(k, speed, seconds, rng, **sound), RATE)
                rows.append({"file": file, "label": label, "speed": speed, "group": name})
    return rows
