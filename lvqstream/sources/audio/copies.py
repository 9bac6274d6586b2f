"""Channels that carry one microphone's sound, and so would pass for two wheels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lvqstream.sources.audio.decoders import Samples

# Two wheels may share a rumble but not their treble, so it is the slopes that are correlated.
_SAME_SOUND = 0.98
_LEAK_DB = 6.0  # of two copies, one that is this much louder is the microphone's own
_SLOPES_PER_BLOCK = 8192
_FEWEST_SLOPES = 256
_SLOPES_PER_S = 12000  # over a shorter time, a faint copy's slopes are mostly its own hiss


class Copy(NamedTuple):
    of: int  # the loudest other channel with this sound
    under_db: float  # how much fainter than that

    def words(self, source: str) -> str:
        """To follow the copy's name."""
        if self.under_db >= _LEAK_DB:
            return (
                f"holds only the sound of {source}, {self.under_db:.0f} dB fainter; "
                "check its microphone and cable"
            )
        return (
            f"carries the same signal as {source}, so it is not known whose that is; check the "
            "routing, or choose one channel if there is one microphone"
        )


class Copies:
    """Compares some channels, which are counted from 0, over the blocks that it is given."""

    def __init__(self, channels: Sequence[int], sample_rate: int) -> None:
        self._channels, self._span = list(channels), max(1, sample_rate // _SLOPES_PER_S)
        # At the same sample, and one apart, as from converters that take turns.
        self._products, self._count = np.zeros((2, len(channels), len(channels))), 0

    def add(self, frames: Samples) -> None:
        if len(self._channels) < 2:
            return
        step = 1 + len(frames) // _SLOPES_PER_BLOCK
        starts = np.arange(0, len(frames) - self._span - 1, step) + np.c_[[0, 1]]
        before, after = (frames[starts + by][..., self._channels] for by in (0, self._span))
        with np.errstate(invalid="ignore"):
            slopes = np.nan_to_num(after.astype(float) - before, posinf=0, neginf=0)
        self._products += slopes[0].T @ slopes
        self._count += starts.shape[1]

    def found(self) -> dict[int, Copy]:
        """The channels that have no sound of their own."""
        sizes, copies = np.sqrt(self._products[0].diagonal()), {}
        alike = np.abs(self._products).max(axis=0) > _SAME_SOUND * np.outer(sizes, sizes)
        alike |= alike.T
        np.fill_diagonal(alike, False)
        for own in np.flatnonzero(alike.any(axis=1) & (self._count >= _FEWEST_SLOPES)):
            other = int((alike[own] * sizes).argmax())
            if (under_db := 20 * np.log10(sizes[other] / sizes[own])) > -_LEAK_DB:
                copies[self._channels[own]] = Copy(self._channels[other], float(under_db))
        return copies
