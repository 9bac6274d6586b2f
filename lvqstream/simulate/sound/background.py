"""Sound that does not depend on the tread: engine, wind, spray and the microphone's noise."""

import numpy as np

from lvqstream.arrays import Floats
from lvqstream.simulate.roads import Conditions
from lvqstream.simulate.sound.acoustics import (
    HOP,
    REFERENCE_KMH,
    SAMPLE_RATE,
    low_pass,
    octave_density,
    octave_gain,
    power,
    wander,
)
from lvqstream.simulate.sound.synthesis import Pulses, Source, per_frame

IDLE_RPM = 800.0
RPM_PER_KMH = np.array([120.0, 66.0, 44.0, 33.0, 26.0, 21.0])  # first gear to sixth
# CNOSSOS-EU's propulsion noise per octave, A + B·(v − 70) / 70, less 10 dB for the bodywork.
ENGINE_DB = np.array([97.9, 92.5, 90.7, 87.2, 84.7, 88.0, 84.4, 77.1]) - 10
ENGINE_GROWTH_DB = np.array([-1.3, 7.2, 7.7, 8.0, 8.0, 8.0, 8.0, 8.0])
CYLINDER_STRENGTHS = np.array([1.1, 0.95, 1.0, 0.95])
# Octave levels at 70 km/h, which lift a dry road by about 4 dB overall and 15 dB at 8 kHz.
SPRAY_DB = np.array([60.0, 66.0, 72.0, 82.0, 94.0, 99.0, 95.5, 87.0])
WIND_DB = 85.0  # at 70 km/h
SELF_NOISE_DB = 53.0  # about one step of a 16-bit file, which it thereby dithers

_FRAME_RATE = SAMPLE_RATE / HOP


def engine_rpm(speed_kmh: Floats, shift_rpm: float) -> Floats:
    """In the lowest gear that stays under `shift_rpm`; a change takes a third of a second."""
    gear = np.sum(speed_kmh[:, None] * RPM_PER_KMH[:-1] > shift_rpm, axis=1)
    rpm = np.maximum(speed_kmh * RPM_PER_KMH[gear], IDLE_RPM)
    return np.convolve(np.pad(rpm, 3, mode="edge"), np.full(7, 1 / 7), mode="valid")


def engine(speed_kmh: Floats, rng: np.random.Generator) -> Source:
    """A four-cylinder four-stroke: firing pulses below 400 Hz, mechanical noise above."""
    rpm = engine_rpm(speed_kmh, shift_rpm=rng.uniform(2200, 3000))
    acceleration_m_s2 = np.gradient(speed_kmh / 3.6) * _FRAME_RATE
    load_db = 2 * np.clip(acceleration_m_s2, -1, 2)
    loudness = per_frame(power(25 * np.log10(rpm / 2000) + load_db))
    spectrum = octave_density(ENGINE_DB)
    growth = np.log(octave_gain(ENGINE_GROWTH_DB))
    excess = per_frame(speed_kmh / REFERENCE_KMH - 1)
    firing_share = 0.9 * low_pass(400, 1)

    def density(frames: slice) -> tuple[Floats, Floats]:
        total = loudness[frames] * spectrum * np.exp(excess[frames] * growth)
        return (1 - firing_share) * total, firing_share * total

    cycles = rng.random() + np.cumsum(rpm / 120) / _FRAME_RATE  # a cycle is two revolutions
    return Source(density, Pulses.from_rotation(cycles, np.arange(4) / 4, CYLINDER_STRENGTHS))


def wind(conditions: Conditions, speed_kmh: Floats, rng: np.random.Generator) -> Source:
    """Turbulence at the windscreen: pressure follows ρu², and eddies pass faster as u grows."""
    gusts_kmh = 4 * wander(rng, np.arange(len(speed_kmh)) / _FRAME_RATE, spacing=1.5)
    air_kmh = np.maximum(np.abs(speed_kmh + conditions.headwind_kmh + gusts_kmh), 1)
    corner_hz = per_frame(0.2 * air_kmh / 3.6 / 0.06)  # Strouhal number 0.2, on a ball of 6 cm
    # The low pass has the area corner·π/2.
    height = power(WIND_DB) * per_frame(air_kmh / REFERENCE_KMH) ** 4 / (corner_hz * np.pi / 2)
    return Source(lambda frames: (height[frames] * low_pass(corner_hz[frames], 1), None))


def spray(conditions: Conditions, speed_kmh: Floats) -> Source:
    """Water thrown off the road, whose kinetic energy per second grows as v³."""
    spectrum = octave_density(SPRAY_DB) * power(conditions.water_db)
    loudness = per_frame(speed_kmh / REFERENCE_KMH) ** 3
    return Source(lambda frames: (loudness[frames] * spectrum, None))


def self_noise() -> Source:
    white = power(SELF_NOISE_DB) / (SAMPLE_RATE / 2)
    return Source(lambda frames: (white, None))
