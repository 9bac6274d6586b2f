"""Road surfaces, and the conditions that differ from one drive to the next."""

from dataclasses import dataclass

import numpy as np

from lvqstream.arrays import Floats
from lvqstream.errors import LvqstreamError
from lvqstream.simulate.sound.acoustics import OCTAVES_HZ


@dataclass(frozen=True)
class Surface:
    correction_db: tuple[float, ...]  # CNOSSOS-EU, per octave from 63 Hz to 8 kHz
    texture_mm: float  # mean depth of the air between its stones
    share: float  # how often it is drawn
    fastest_kmh: float = np.inf  # faster drives never draw it


SURFACES = {
    "dense asphalt": Surface((0, 0, 0, 0, 0, 0, 0, 0), 0.6, 0.35),
    "stone mastic asphalt": Surface((6.0, 0.3, 0.3, 0.0, -0.6, -1.2, -0.7, -0.7), 0.9, 0.3),
    "porous asphalt": Surface((1.6, 4.0, 0.3, -3.0, -4.0, -6.2, -4.8, -2.0), 1.6, 0.15),
    "brushed concrete": Surface((8.2, -0.4, 2.8, 2.7, 2.5, 0.8, -0.3, -0.1), 0.8, 0.1),
    "herringbone paving": Surface((27.0, 16.2, 14.7, 6.1, 3.0, -1.0, 1.2, 4.5), 2.0, 0.1, 60.0),
}
ROADS = tuple(SURFACES)


@dataclass(frozen=True, eq=False)
class Conditions:
    road: str
    road_db: Floats  # the surface's correction and this stretch's own state, per octave
    texture_mm: float
    water_db: float  # the spray against that of a typical wet road; -inf when dry
    temperature_c: float
    headwind_kmh: float
    gain_db: float


def draw_conditions(
    rng: np.random.Generator, *, fastest_kmh: float, wet: bool, road: str | None
) -> Conditions:
    """The draws are the same whatever `wet` and `road` are, so either can be changed alone."""
    if road is not None and road not in ROADS:
        raise LvqstreamError(f"there is no road {road!r}; choose from {', '.join(ROADS)}")
    shares = np.array([s.share * (fastest_kmh <= s.fastest_kmh) for s in SURFACES.values()])
    drawn = ROADS[rng.choice(len(ROADS), p=shares / shares.sum())]
    surface = SURFACES[road or drawn]
    water_db = rng.uniform(-2, 2)
    return Conditions(
        road=road or drawn,
        road_db=surface.correction_db + rng.normal(0, 0.7, len(OCTAVES_HZ)),
        texture_mm=surface.texture_mm,
        water_db=water_db if wet else -np.inf,
        temperature_c=rng.uniform(5, 30),
        headwind_kmh=rng.uniform(-15, 15),
        gain_db=rng.uniform(-3, 3),
    )
