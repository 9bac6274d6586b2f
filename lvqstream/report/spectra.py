"""Measured spectra to set beside the prototypes."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lvqstream.arrays import Floats, Ints
from lvqstream.model import Model, Quantity
from lvqstream.sources.manifest import Recording
from lvqstream.sources.speedlog.log import SpeedOptions
from lvqstream.study.batch import OpenRecording, options_for
from lvqstream.study.corpus.features import read_features, truths_of
from lvqstream.study.corpus.values import fitted_classes, values_of
from lvqstream.study.scores.value_conclusion import amount, digits

_RECORDINGS_PER_CLASS = 100
_ROWS_PER_RECORDING = 500
_PARTS = 3


class Spectra(NamedTuple):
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
    edges = pairwise(part_edges(quantity))
    return tuple(f"{digits(low, quantity)} to {amount(high, quantity)}" for low, high in edges)


def measure_spectra(
    model: Model, recordings: Sequence[Recording], speed_options: SpeedOptions | None = None
) -> Spectra:
    """An even sample of the recordings' windows."""
    options = options_for(model.speed_unit, speed_options)
    labels = fitted_classes(model)
    truths = np.array(truths_of(recordings, labels))
    if model.quantity is not None:
        truths = np.digitize(values_of(recordings), part_edges(model.quantity)[1:-1])
    parts = []
    for truth in np.unique(truths).tolist():
        own = np.flatnonzero(truths == truth)
        for index in own[:: math.ceil(len(own) / _RECORDINGS_PER_CLASS)]:
            opened = OpenRecording.open(recordings[index], options)
            [features] = read_features(opened, labels, [model.front_end], model.min_speed)
            levels, speeds = features.pooled(model.window_frames)
            rows = np.arange(0, len(speeds), 1 + len(speeds) // _ROWS_PER_RECORDING)
            parts.append(Spectra(levels[rows], speeds[rows], np.full(len(rows), truth)))
    return Spectra(
        levels=np.concatenate([part.levels for part in parts]),
        speeds=np.concatenate([part.speeds for part in parts]),
        truth=np.concatenate([part.truth for part in parts]),
    )
