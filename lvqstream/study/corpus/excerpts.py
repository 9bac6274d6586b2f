"""How much of a long campaign's sound is held in memory while a model is chosen."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lvqstream.arrays import Bools, Floats
from lvqstream.model import FrontEnd

MOST_BYTES = 200e6  # of levels, under all candidate front ends together
_LONGEST_S = 10.0  # of an excerpt


@dataclass(frozen=True)
class Excerpts:
    """Runs of whole windows, evenly spread over each recording."""

    shares: Floats  # of each class's sound
    window_frames: int
    hop_s: float

    @classmethod
    def needed(
        cls, seconds: Floats, front_ends: Sequence[FrontEnd], window_frames: int
    ) -> "Excerpts | None":
        """For classes with this much audio each, unless all of it fits. They share the room."""
        sizes = _level_bytes(seconds, front_ends, np.float16)
        if sizes.sum() <= MOST_BYTES:
            return None
        room = MOST_BYTES / len(sizes)
        return cls(room / sizes.clip(min=room), window_frames, front_ends[0].hop_s)

    def frames(self, truth: int, seconds: float, phase: float) -> Bools:
        """Which frames of a recording are kept. A `phase` from 0 to 1 shifts them."""
        window_s = self.window_frames * self.hop_s
        windows = max(1, int(seconds / window_s))
        rounding = phase * 2**16 % 1  # up or down, so that of many short clips only some are kept
        wanted = int(windows * self.shares[truth] + rounding)
        kept = even_runs(windows, wanted, _LONGEST_S / window_s, phase)
        return np.repeat(np.resize(kept, windows + 2), self.window_frames)


def even_runs(count: int, wanted: int, longest: float, phase: float) -> Bools:
    """About `wanted` of `count` places. Over all phases from 0 to 1, each is kept as often."""
    runs = min(wanted, math.ceil(wanted / longest))
    return (np.arange(count) * runs + int(phase * count)) % count < wanted


def level_type(seconds: Floats, front_ends: Sequence[FrontEnd]) -> type[np.floating]:
    """Half precision where single would not fit. It moves a level of ±32 dB by under 0.01 dB."""
    fits = _level_bytes(seconds, front_ends, np.float32).sum() <= MOST_BYTES
    return np.float32 if fits else np.float16


def _level_bytes(
    seconds: Floats, front_ends: Sequence[FrontEnd], dtype: type[np.floating]
) -> Floats:
    return seconds * sum(each.n_bands / each.hop_s for each in front_ends) * dtype().itemsize
