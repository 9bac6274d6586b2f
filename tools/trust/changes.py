"""Ordinary changes to a simulated drive that the model was not trained for."""

import shutil
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
import soundfile
import soxr
from scipy import fft

from lvqstream import Model, Stream
from lvqstream.simulate import SAMPLE_RATE, SimulatedDrive, Tyres, simulate_drive

SECONDS = 20
_WORDS = "The ferry leaves at nine, so take the second exit and keep left past the old mill. " * 12


@dataclass(frozen=True)
class Outing:
    """A drive on some tyres, which can be simulated again under other conditions."""

    tyres: Tyres
    key: tuple[int, ...]

    def simulated(self, **conditions) -> SimulatedDrive:
        rng = np.random.default_rng(self.key)
        return simulate_drive(self.tyres, rng, seconds=SECONDS, **conditions)

    @cached_property
    def drive(self) -> SimulatedDrive:
        return self.simulated()

    @cached_property
    def spectrum(self) -> np.ndarray:
        return fft.rfft(self.drive.samples)


Change = Callable[[Outing], SimulatedDrive]


def hear(model: Model, drive: SimulatedDrive):
    """The drive's decisions, and the stream that made them."""
    stream = Stream(model, sample_rate=SAMPLE_RATE)
    stream.report_speed(drive.times_s, drive.speed_kmh)
    pushed = stream.push(drive.samples)
    return type(pushed).join([pushed, stream.finish()]), stream


def filtered(gain_db: Callable[[np.ndarray], np.ndarray]) -> Change:
    """`gain_db` takes frequencies in octaves from 1 kHz."""

    @cache
    def gains() -> np.ndarray:
        hz = fft.rfftfreq(SECONDS * SAMPLE_RATE, 1 / SAMPLE_RATE).clip(min=20)
        return (10 ** (gain_db(np.log2(hz / 1000)) / 20)).astype(np.float32)

    return lambda outing: replace(outing.drive, samples=fft.irfft(outing.spectrum * gains()))


def tilt(db_per_octave: float) -> Change:
    return filtered(lambda octaves: db_per_octave * octaves)


def bump(db: float, hz: float) -> Change:
    """A Gaussian in octaves, with σ = 0.3."""
    return filtered(lambda octaves: db * np.exp(-0.5 * ((octaves - np.log2(hz / 1000)) / 0.3) ** 2))


def logged(change: Callable[[np.ndarray], np.ndarray]) -> Change:
    return lambda outing: replace(outing.drive, speed_kmh=change(outing.drive.speed_kmh))


def foreign_log(outing: Outing) -> SimulatedDrive:
    other = Outing(outing.tyres, (*outing.key, 1)).drive
    return replace(outing.drive, speed_kmh=other.speed_kmh)


def mislabelled_rate(outing: Outing) -> SimulatedDrive:
    """48 kHz audio whose header says 44.1 kHz. The log keeps its own clock."""
    return replace(outing.drive, samples=soxr.resample(outing.drive.samples, 44100, SAMPLE_RATE))


def speech(outing: Outing) -> SimulatedDrive:
    samples, voice = outing.drive.samples, _voice()
    start = np.random.default_rng(outing.key).integers(len(voice) - len(samples))
    voice = voice[start : start + len(samples)]
    return replace(outing.drive, samples=samples + voice * (samples.std() / voice.std()))


@cache
def _voice() -> np.ndarray:
    if not shutil.which("espeak-ng"):
        raise SystemExit("the speech needs espeak-ng")
    with tempfile.NamedTemporaryFile(suffix=".wav") as file:
        subprocess.run(["espeak-ng", "-w", file.name, _WORDS], check=True)
        samples, rate = soundfile.read(file.name, dtype="float32")
    return soxr.resample(samples, rate, SAMPLE_RATE)


UNCHANGED: dict[str, Change] = {"None": lambda outing: outing.drive}
# Under these, at least half of the drives must still get a verdict.
SLIGHT: dict[str, Change] = {
    "Tilt of +0.5 dB an octave": tilt(0.5),
    "Tilt of −0.5": tilt(-0.5),
    "Speed logged 3% high": logged(lambda kmh: 1.03 * kmh),
    "Speed logged 3% low": logged(lambda kmh: 0.97 * kmh),
}
SERIOUS: dict[str, Change] = {
    "Tilt of +1": tilt(1),
    "Tilt of −1": tilt(-1),
    "+3 dB at 3 kHz": bump(3, 3000),
    "+3 dB at 1.2 kHz": bump(3, 1200),
    "−8 dB at 1.5 kHz": bump(-8, 1500),
    "+3 dB at 600 Hz": bump(3, 600),
    "Speech at the drive's level": speech,
    "Wet road": lambda outing: outing.simulated(wet=True),
    "mph taken as km/h": logged(lambda kmh: kmh / 1.609344),
    "Speed stuck at 75": logged(lambda kmh: np.full_like(kmh, 75)),
    "Another drive's log": foreign_log,
    "Sample rate labelled 8% low": mislabelled_rate,
}
# These had no part in setting the gate's constants, and `--develop` leaves them out.
UNTRIED: dict[str, Change] = {
    "Tilt of +1.5": tilt(1.5),
    "Tilt of −2": tilt(-2),
    "−3 dB at 2.4 kHz": bump(-3, 2400),
    "+4 dB at 850 Hz": bump(4, 850),
    "−4 dB at 400 Hz": bump(-4, 400),
    "+2 dB at 1.7 kHz": bump(2, 1700),
    "Speed logged 10% high": logged(lambda kmh: 1.1 * kmh),
}
