"""Recordings of tyres of a known depth, and runs of `track` over them."""

from datetime import date, timedelta

import numpy as np
import soundfile

import lvqstream
from tests.factories import LABELS, RATE
from tests.recordings import SETTINGS, record, whine, write_manifest

GOOD = [(62_000 + 3000 * n, 7.5 - 0.2 * n) for n in range(6)]  # km and mm
BALD, NEW = 0.8, 8.0  # a reading strays by about 0.25 mm
CHANGED = [(20_000 + 3000 * n, mm) for n, mm in enumerate([5, 4, 3, 2, BALD, NEW, 7.6, 7.2, 6.8])]


def sound(mm, rng, speed=70, seconds=1.5):
    """To the model of `classes`, 8 mm is new and 1 mm is worn."""
    return whine((8 - mm) / 3.5, speed, seconds, rng)


def measured(folder, depths, seed, *, error_mm=0.0):
    rng, rows = np.random.default_rng(seed), []
    for group, mm in enumerate(depths):
        gauged = mm + error_mm + rng.normal(0, 0.3)
        for speed in (40, 70, 100):
            soundfile.write(
                path := folder / f"m{seed}-{group}-{speed}.wav", sound(mm, rng, speed), RATE
            )
            rows.append(
                {"file": path, "speed": speed, "group": f"{seed}-{group}", "depth_mm": gauged}
            )
    return rows


def depth_model(folder, seed, *, depths=(0.5, 8.5), limits=(1.6, 3), **options):
    rows = measured(folder, np.linspace(*depths, 16), seed, **options)
    settings = lvqstream.Settings(**SETTINGS, value="depth_mm", limits=limits)
    return lvqstream.train(rows, settings).model


def class_model(folder, seed, *, backwards=False):
    """`backwards` gives it the same classes in the other order."""
    rows = record(folder, labels=LABELS, seed=seed)[:: -1 if backwards else 1]
    manifest = write_manifest(folder / "train.csv", rows)
    return lvqstream.train(manifest, lvqstream.Settings(**SETTINGS)).model


def day(n):
    return date(2025, 1, 6) + timedelta(30 * n)


class Garage:
    def __init__(self, folder, model, seed=7):
        self.folder, self.model, self.state = folder, model, folder / "fleet.json"
        self._rng, self._count = np.random.default_rng(seed), 0

    def drive(self, km, mm, file=None, **cells):
        """A manifest's row, for a new recording. Without a depth it is silence."""
        self._count += 1
        if mm and not self.model.quantity:  # it knows only these three
            mm = min((1.0, 4.5, 8.0), key=lambda known: abs(known - mm))
        path = self.folder / (file := file or f"d{self._count}.wav")
        path.parent.mkdir(exist_ok=True)
        soundfile.write(path, sound(mm, self._rng) if mm else np.zeros(2 * RATE), RATE)
        return {"file": file, "speed": 70, "car": "van", "odometer_km": km} | cells

    def drives(self, life, *, dated=False, **cells):
        dates = [{"date": day(n)} if dated else {} for n in range(len(life))]
        return [self.drive(*each, **when, **cells) for each, when in zip(life, dates, strict=True)]

    def manifest(self, rows, name="drives.csv"):
        return write_manifest(self.folder / name, rows)

    def track(self, rows, model=None, **options):
        model = model or self.model
        usual = {
            "along": "odometer_km",
            "state": self.state,
            "watch": "worn" * (not model.quantity),
        }
        return lvqstream.track(model, self.manifest(rows), **usual | options)

    def wheel(self, rows, model=None, **options):
        [wheel] = self.track(rows, model, **options).wheels
        return wheel

    def arguments(self, rows, name="drives.csv"):
        """For the command."""
        self.model.save(model := self.folder / "model.json")
        return ["track", model, self.manifest(rows, name), "--along", "odometer_km"]
