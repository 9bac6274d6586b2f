"""Measurements on waveforms. `python -m tests.simulate.measure` prints the manual's figures."""

import time
from dataclasses import replace

import numpy as np
from scipy.signal import welch

from lvqstream.simulate import LABELS, ROADS, SAMPLE_RATE, make_tyres, simulate_drive
from lvqstream.simulate.roads import Conditions
from lvqstream.simulate.sound.acoustics import FREQUENCY_HZ
from lvqstream.simulate.sound.rolling import rolling
from lvqstream.simulate.sound.synthesis import frame_times, render

OCTAVES_HZ = 1000 * 2.0 ** np.arange(-4, 4)
# CNOSSOS-EU sound power of a rolling car, A + B·log10(v / 70 km/h).
CNOSSOS_A = np.array([83.1, 89.2, 87.7, 93.1, 100.1, 96.7, 86.8, 76.2])
CNOSSOS_B = np.array([30.0, 41.5, 38.9, 25.7, 32.5, 37.2, 39.0, 40.0])
# One wheel of four, spread over a hemisphere of 0.3 m.
TO_MICROPHONE_DB = -10 * np.log10(4 * 2 * np.pi * 0.3**2)
PLAIN_DAY = Conditions("dense asphalt", np.zeros(8), 0.6, -np.inf, 20.0, 0.0, 0.0)


def spectrum(samples, segment=16384):
    return welch(samples.astype(float), SAMPLE_RATE, nperseg=segment)


def octave_levels(samples):
    hz, density = spectrum(samples)
    bands = [(hz >= centre / 2**0.5) & (hz < centre * 2**0.5) for centre in OCTAVES_HZ]
    return 10 * np.log10([density[band].sum() * hz[1] for band in bands])


def level_db(samples):
    return 10 * np.log10(np.mean(np.square(samples, dtype=float)))


def typical_tyres(depth_mm=5.0):
    """A set in the middle of every spread."""
    return replace(
        make_tyres("half-worn", np.random.default_rng(0)),
        acoustic_depth_mm=depth_mm,
        hardness_shore_a=71.0 - depth_mm,
        pressure_bar=2.35,
        build_db=np.zeros(8),
    )


def rolling_alone(speed_kmh, tyres=None, conditions=PLAIN_DAY, seconds=20):
    """In units of 20 µPa."""
    rng = np.random.default_rng(0)
    length = seconds * SAMPLE_RATE
    speeds = np.full(len(frame_times(length)), float(speed_kmh))
    source = rolling(tyres or typical_tyres(), conditions, speeds, rng)
    return render([source], np.ones_like(FREQUENCY_HZ), length, rng)


def growth_per_decade():
    speeds = np.array([30, 50, 70, 90, 110, 130])
    levels = [octave_levels(rolling_alone(speed)) for speed in speeds]
    return np.polyfit(np.log10(speeds), levels, 1)[0]


def drive_at(speed_kmh, seed=0, tyres=None, seconds=2, **options):
    rng = np.random.default_rng(seed)
    tyres = tyres or typical_tyres()
    return simulate_drive(tyres, rng, seconds=seconds, speed_kmh=speed_kmh, **options).samples


def wet_rise_db():
    """Per octave and overall, at 70 km/h on dense asphalt, as the mean of eight drives."""
    rises = []
    for seed in range(8):
        dry, wet = (drive_at(70, seed, road="dense asphalt", wet=wet) for wet in (False, True))
        rises.append([*(octave_levels(wet) - octave_levels(dry)), level_db(wet) - level_db(dry)])
    *octaves, overall = np.mean(rises, axis=0)
    return np.array(octaves), overall


def main():
    def row(name, values):
        print(f"| {name} |", " | ".join(f"{value:.1f}" for value in np.atleast_1d(values)), "|")

    row("CNOSSOS level", CNOSSOS_A + TO_MICROPHONE_DB)
    row("Simulated level", octave_levels(rolling_alone(70)))
    row("CNOSSOS growth", CNOSSOS_B)
    row("Simulated growth", growth_per_decade())
    row("Wet less dry, then overall", np.append(*wet_rise_db()))
    new, worn = (rolling_alone(70, typical_tyres(depth_mm)) for depth_mm in (8.0, 2.0))
    change = octave_levels(worn) - octave_levels(new)
    row("Worn less new, then overall", [*change, level_db(worn) - level_db(new)])
    idling = [level_db(drive_at(0, seed)) for seed in range(20)]
    row("Idling, dBFS", [min(idling), max(idling)])
    rng = np.random.default_rng(0)
    for strength in (1, 3):
        peak = max(
            np.abs(drive_at(160, rng, tyres, seconds=5, road=road, wet=True)).max()
            for road in ROADS
            for tyres in [make_tyres(label, rng, wear_strength=strength) for label in LABELS * 6]
        )
        row(f"Peak at 160 km/h, wet, wear strength {strength}, dBFS", 20 * np.log10(peak))
    start = time.process_time()
    for seed in range(20):
        drive_at(None, seed, seconds=20)
    row("Times real time", 400 / (time.process_time() - start))


if __name__ == "__main__":
    main()
