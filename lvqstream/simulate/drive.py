"""One drive, as a microphone in the wheel arch hears it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lvqstream.arrays import Floats
from lvqstream.simulate.acoustics import SAMPLE_RATE, high_pass, power
from lvqstream.simulate.background import engine, self_noise, spray, wind
from lvqstream.simulate.roads import draw_conditions
from lvqstream.simulate.rolling import rolling
from lvqstream.simulate.speed import LOG_RATE, plan_speed
from lvqstream.simulate.synthesis import frame_times, render
from lvqstream.simulate.tyres import Tyres

FULL_SCALE_DB = 144.0  # SPL of a sample of 1, before the drive's own gain
MICROPHONE_CUTOFF_HZ = 40.0


@dataclass(frozen=True, eq=False)
class SimulatedDrive:
    samples: Floats  # float32 at SAMPLE_RATE, full scale 1
    times_s: Floats  # of the speed log, ten a second
    speed_kmh: Floats
    road: str


def simulate_drive(
    tyres: Tyres,
    rng: np.random.Generator,
    *,
    seconds: float | None = None,
    wet: bool = False,
    speed_kmh: ArrayLike | None = None,
    road: str | None = None,
) -> SimulatedDrive:
    """Drive on `tyres`, with the road, weather and microphone gain drawn from `rng`.

    `speed_kmh` is a number, or a profile of ten values a second; without it a driver is made up.
    `seconds` is 30 by default, or the length of the profile. `road` fixes one of `ROADS`.
    """
    seconds, log_kmh = plan_speed(rng, seconds, speed_kmh)
    conditions = draw_conditions(rng, fastest_kmh=log_kmh.max(), wet=wet, road=road)
    times_s = np.arange(len(log_kmh)) / LOG_RATE
    length = round(seconds * SAMPLE_RATE)
    frame_kmh = np.interp(frame_times(length), times_s, log_kmh)
    sources = [
        rolling(tyres, conditions, frame_kmh, rng),
        engine(frame_kmh, rng),
        wind(conditions, frame_kmh, rng),
        spray(conditions, frame_kmh),
        self_noise(),
    ]
    microphone = power(conditions.gain_db - FULL_SCALE_DB) * high_pass(MICROPHONE_CUTOFF_HZ, 2)
    samples = render(sources, np.sqrt(microphone), length, rng)
    return SimulatedDrive(samples, times_s, log_kmh, conditions.road)
