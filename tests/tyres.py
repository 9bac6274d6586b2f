"""Simulated drives, and what a model makes of them."""

from dataclasses import replace

import numpy as np
import soundfile

from lvqstream import Recording, Stream
from lvqstream.simulate import SAMPLE_RATE, make_tyres, simulate_drive


def drive_on(depth_mm, *seed, seconds=20, **conditions):
    rng = np.random.default_rng(seed)
    return simulate_drive(make_tyres(depth_mm, rng), rng, seconds=seconds, **conditions)


def fainter(drive, db):
    return replace(drive, samples=drive.samples / 10 ** (db / 20))


def heard(model, drive, evidence=None):
    """The decisions, the verdict and the stream."""
    stream = Stream(model, sample_rate=SAMPLE_RATE, evidence=evidence)
    stream.report_speed(drive.times_s, drive.speed_kmh)
    return stream.push(drive.samples), stream.verdict, stream


def saved(drive, path, label="", value=None):
    """As a recording with its speed log."""
    log, table = path.with_suffix(".csv"), np.c_[drive.times_s, drive.speed_kmh]
    soundfile.write(path, drive.samples, SAMPLE_RATE, "FLOAT")
    np.savetxt(log, table, "%.2f", ",", header="time_s,speed_kmh", comments="")
    return Recording(path, path.name, label, log, value=value)
