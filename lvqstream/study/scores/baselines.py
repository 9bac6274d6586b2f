"""Ridge regression and a constant: what a value model has to beat."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from lvqstream.arrays import Bools, Floats
from lvqstream.model import Model
from lvqstream.sources.audio.decoders import Samples
from lvqstream.stream import Frames
from lvqstream.study.batch import OpenRecording
from lvqstream.study.corpus.features import RecordingFeatures, usable_frames

RIDGE, CONSTANT = "ridge regression", "a constant"


class Baselines(NamedTuple):
    """`weights` apply to a window's mean levels, its speed and 1. `constant` is the median."""

    weights: Floats
    constant: float
    low: float  # the trained range, which no estimate leaves
    high: float

    @classmethod
    def of(cls, model: Model) -> "Baselines | None":
        """Those that were fitted beside a value model, on the same recordings."""
        quantity = model.quantity
        weights, median = model.training.ridge, model.training.median_value
        if quantity is None or median is None or len(weights) != model.front_end.n_bands + 2:
            return None
        return cls(np.array(weights), float(median), quantity.low, quantity.high)

    def estimates(self, features: RecordingFeatures) -> dict[str, float]:
        """Each baseline's value for a recording; NaN if it is unusable."""
        return self.of_sums(_sums(features.frames, features.usable))

    def of_sums(self, sums: Floats) -> dict[str, float]:
        """The same from the sums of its usable frames' levels and speeds, and their count."""
        ridge = sums @ self.weights / sums[-1] if sums[-1] else np.nan
        return {RIDGE: float(np.clip(ridge, self.low, self.high)), CONSTANT: self.constant}


class BaselineReader:
    """Makes a value model's baselines for one recording, in constant memory."""

    def __init__(self, baselines: Baselines, model: Model, opened: OpenRecording) -> None:
        self._baselines, self._model, self._speed = baselines, model, opened.constant
        self._framer = opened.framer(model.front_end, reuse=True)
        self._sums = np.zeros(len(baselines.weights))

    def push(self, samples: Samples) -> None:
        self._add(self._framer.push(samples, self._speed))

    def finish(self) -> dict[str, float]:
        self._add(self._framer.push(np.empty(0, np.float32), last=True))
        return self._baselines.of_sums(self._sums)

    def _add(self, batches: Iterable[Frames]) -> None:
        for frames in batches:
            self._sums += _sums(frames, usable_frames(frames, self._model.min_speed))


def _sums(frames: Frames, usable: Bools) -> Floats:
    levels, speeds = frames.levels[usable], frames.speeds[usable]
    return np.r_[levels.sum(axis=0, dtype=float), speeds.sum(), len(speeds)]
