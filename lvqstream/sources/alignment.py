"""Finding where a speed log lies in a recording, from how loudness follows speed."""

import numpy as np

from lvqstream.arrays import Floats
from lvqstream.sources.audio import Audio

STEP_S = 0.1


def find_start(audio: Audio, times_s: Floats, speeds: Floats) -> float | None:
    """The time in the recording at which the log's clock reads zero; None if it cannot be told."""
    return None
