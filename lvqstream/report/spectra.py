"""Measured spectra to set beside the prototypes."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lvqstream.arrays import Floats, Ints
from lvqstream.model import Model
from lvqstream.sources.manifest import Recording
from lvqstream.sources.speedlog.log import SpeedOptions
from lvqstream.study.batch import OpenRecording, options_for
from lvqstream.study.corpus.features import read_features, truths_of

_RECORDINGS_PER_CLASS = 100
_ROWS_PER_RECORDING = 500


class Spectra(NamedTuple):
    """Mean band levels of usable windows."""

    levels: Floats
    speeds: Floats
    truth: Ints


def measure_spectra(
    model: Model, recordings: Sequence[Recording], speed_options: SpeedOptions | None = None
) -> Spectra:
    """An even sample of the recordings' windows."""
    options = options_for(model.speed_unit, speed_options)
    truths = np.array(truths_of(recordings, model.labels))
    parts = []
    for truth in np.unique(truths).tolist():
        own = np.flatnonzero(truths == truth)
        for index in own[:: math.ceil(len(own) / _RECORDINGS_PER_CLASS)]:
            opened = OpenRecording.open(recordings[index], options)
            [features] = read_features(opened, model.labels, [model.front_end], model.min_speed)
            levels, speeds = features.pooled(model.window_frames)
            rows = np.arange(0, len(speeds), 1 + len(speeds) // _ROWS_PER_RECORDING)
            parts.append(Spectra(levels[rows], speeds[rows], np.full(len(rows), truth)))
    return Spectra(
        levels=np.concatenate([part.levels for part in parts]),
        speeds=np.concatenate([part.speeds for part in parts]),
        truth=np.concatenate([part.truth for part in parts]),
    )
