"""Ridge regression and a constant: what a value model has to beat."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from lvqstream.arrays import Floats
from lvqstream.model import Model
from lvqstream.stream import Framer, Frames
from lvqstream.study.batch import BLOCK, OpenRecording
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
        frames, usable = features.frames, features.usable
        return self._estimates([(frames.levels[usable], frames.speeds[usable])], low, high)

    def read(self, model: Model, opened: OpenRecording) -> dict[str, float]:
        """The same from the recording's file, in constant memory."""
        assert model.quantity is not None
        batches = (
            (frames.levels[usable], frames.speeds[usable])
            for frames in _frames(model, opened)
            for usable in [usable_frames(frames, model.min_speed)]
        )
        return self._estimates(batches, model.quantity.low, model.quantity.high)

    def _estimates(
        self, batches: Iterable[tuple[Floats, Floats]], low: float, high: float
    ) -> dict[str, float]:
        sums = np.zeros(len(self.weights))
        for levels, speeds in batches:
            sums += np.r_[levels.sum(axis=0, dtype=float), speeds.sum(), len(speeds)]
        ridge = np.clip(sums @ self.weights / sums[-1], low, high) if sums[-1] else np.nan
        return {RIDGE: float(ridge), CONSTANT: self.constant}


def _frames(model: Model, opened: OpenRecording) -> Iterator[Frames]:
    framer = Framer(model.front_end, opened.audio.sample_rate, reuse=True)
    if opened.log:
        framer.speed.report(opened.log.times_s, opened.log.speeds)
    for block in opened.audio.blocks(BLOCK):
        yield from framer.push(block, opened.constant)
    yield from framer.push(np.empty(0, np.float32), last=True)
