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

    @classmethod
    def of(cls, model: Model) -> "Baselines | None":
        """Those that were fitted beside the model, on the same recordings."""
        weights, constant = model.training.ridge, model.training.median_value
        fits = constant is not None and len(weights) == model.front_end.n_bands + 2
        return cls(np.array(weights), float(constant or 0)) if fits else None

    def estimates(self, features: RecordingFeatures, low: float, high: float) -> dict[str, float]:
        """Each baseline's value for a recording, within the trained range; NaN if unusable."""
        return self.of_sums(_sums(features.frames, features.usable), low, high)

    def of_sums(self, sums: Floats, low: float, high: float) -> dict[str, float]:
        """The same from the sums of its usable frames' levels and speeds, and their count."""
        ridge = np.clip(sums @ self.weights / sums[-1], low, high) if sums[-1] else np.nan
        return {RIDGE: float(ridge), CONSTANT: self.constant}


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
        quantity = self._model.quantity
        assert quantity is not None
        return self._baselines.of_sums(self._sums, quantity.low, quantity.high)

    def _add(self, batches: Iterable[Frames]) -> None:
        for frames in batches:
            self._sums += _sums(frames, usable_frames(frames, self._model.min_speed))


def _sums(frames: Frames, usable: Bools) -> Floats:
    levels, speeds = frames.levels[usable], frames.speeds[usable]
    return np.r_[levels.sum(axis=0, dtype=float), speeds.sum(), len(speeds)]
