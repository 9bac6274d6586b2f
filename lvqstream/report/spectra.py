"""Measured spectra to set beside the prototypes."""

import math
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lvqstream.arrays import Floats, Ints
from lvqstream.model import Model, Quantity
from lvqstream.sources.audio.decoders import Samples
from lvqstream.sources.manifest import Recordings
from lvqstream.sources.speedlog.log import SpeedOptions
from lvqstream.study.batch import (
    OpenRecording,
    all_or_errors,
    map_recordings,
    options_for,
    recordings_for,
)
from lvqstream.study.corpus.features import FeatureReader, truths_of
from lvqstream.study.corpus.values import fitted_classes, values_of
from lvqstream.text import amount, number_format

_RECORDINGS_PER_CLASS = 100
_ROWS_PER_RECORDING = 500
_PARTS = 3


class MeasuredSpectra(NamedTuple):
    """Mean band levels of usable windows."""

    levels: Floats
    speeds: Floats
    truth: Ints  # an index into `shown_labels`


def part_edges(quantity: Quantity) -> Floats:
    """Pictures cut the trained range at the limits, or else into equal parts."""
    if len(quantity.limits):
        return np.array([quantity.low, *quantity.limits, quantity.high])
    return np.linspace(quantity.low, quantity.high, _PARTS + 1)


def shown_labels(model: Model) -> tuple[str, ...]:
    """The classes or stretches, or else the names of the parts of a value model's range."""
    if model.labels or (quantity := model.quantity) is None:
        return model.labels
    edges, form = pairwise(part_edges(quantity)), number_format(quantity, fine=True)
    return tuple(f"{low:{form}} to {amount(quantity, high, fine=True)}" for low, high in edges)


class _Sampler:
    """Makes the levels and speeds of some of a recording's windows."""

    def __init__(self, model: Model, opened: OpenRecording) -> None:
        reader = FeatureReader(fitted_classes(model), [model.front_end], model.min_speed, opened)
        self._reader, self._window_frames = reader, model.window_frames

    def push(self, samples: Samples) -> None:
        self._reader.push(samples)

    def finish(self) -> tuple[Floats, Floats]:
        [features] = self._reader.finish()
        levels, speeds = features.pooled(self._window_frames)
        rows = np.arange(0, len(speeds), 1 + len(speeds) // _ROWS_PER_RECORDING)
        return levels[rows], speeds[rows]


def measure_spectra(
    model: Model, recordings: Recordings, speed_options: SpeedOptions | None = None
) -> MeasuredSpectra:
    """An even sample of the recordings' windows."""
    options, recordings = (
        options_for(model.speed_unit, speed_options),
        recordings_for(model, recordings, measured=True),
    )
    labels = fitted_classes(model)
    truths = np.array(truths_of(recordings, labels))
    if model.quantity is not None:
        truths = np.digitize(values_of(recordings), part_edges(model.quantity)[1:-1])
    shown: list[int] = []
    for truth in np.unique(truths).tolist():
        own = np.flatnonzero(truths == truth)
        shown += own[:: math.ceil(len(own) / _RECORDINGS_PER_CLASS)].tolist()
    reader = partial(_Sampler, model)
    sampled = all_or_errors(map_recordings(reader, [recordings[i] for i in shown], options))
    levels, speeds = zip(*sampled, strict=True)
    truth = np.repeat(truths[shown], [len(each) for each in speeds])
    return MeasuredSpectra(np.concatenate(levels), np.concatenate(speeds), truth)
