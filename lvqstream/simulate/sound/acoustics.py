"""The frequency grid, and the curves that spectra are built from. All are ratios of power."""

import numpy as np
from numpy.typing import ArrayLike

from lvqstream.arrays import Floats

SAMPLE_RATE = 48_000
FRAME = 4096  # bins of 11.7 Hz, fine enough for the split cavity resonance
HOP = FRAME // 2
FREQUENCY_HZ = np.arange(HOP + 1, dtype=np.float32) * (SAMPLE_RATE / FRAME)
OCTAVES_HZ = 1000.0 * 2.0 ** np.arange(-4, 4)  # 63 Hz to 8 kHz
REFERENCE_KMH = 70.0

_OCTAVE = np.log2(np.maximum(FREQUENCY_HZ, 1.0))


def power(level_db: ArrayLike) -> Floats:
    return np.float32(10) ** (np.asarray(level_db, dtype=np.float32) / 10)


def speed_of_sound(temperature_c: float) -> float:
    """In air, in m/s."""
    return 331.3 * (1 + temperature_c / 273.15) ** 0.5


def low_pass(corner_hz: float | Floats, order: int) -> Floats:
    return 1 / (1 + np.square(FREQUENCY_HZ / corner_hz) ** order)


def high_pass(corner_hz: float, order: int) -> Floats:
    rising = np.square(FREQUENCY_HZ / corner_hz) ** order
    return rising / (1 + rising)


def resonance(centre_hz: float | Floats, quality: float) -> Floats:
    """One damped mode: 1 at its centre, and centre / quality wide at half power."""
    ratio = FREQUENCY_HZ / centre_hz
    squared = np.square(ratio)
    return squared / (squared + np.square(quality * (1 - squared)))


def octave_gain(gains_db: ArrayLike) -> Floats:
    """A curve through one gain per octave, level beyond both ends."""
    return power(np.interp(_OCTAVE, np.log2(OCTAVES_HZ), np.asarray(gains_db)))


def octave_density(levels_db: ArrayLike) -> Floats:
    """Power per Hz that has about these octave levels, falling 12 dB an octave above them."""
    per_hz_db = np.asarray(levels_db) - 10 * np.log10(OCTAVES_HZ / np.sqrt(2))
    return octave_gain(per_hz_db) / np.maximum(FREQUENCY_HZ / float(OCTAVES_HZ[-1]), 1) ** 4


def wander(rng: np.random.Generator, position: Floats, spacing: float) -> Floats:
    """A slow random curve along `position`, through standard normal values `spacing` apart."""
    knots = rng.standard_normal(int(position.max() / spacing) + 2)
    return np.interp(position / spacing, np.arange(len(knots)), knots)
