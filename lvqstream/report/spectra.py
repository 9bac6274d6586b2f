"""Measured spectra to set beside the prototypes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lvqstream.arrays import Floats, Ints
from lvqstream.errors import LvqstreamError
from lvqstream.model import Model
from lvqstream.sources.manifest import Recording
from lvqstream.sources.speedlog.log import SpeedOptions
from lvqstream.study.batch import options_for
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
        for index in own[:: -(-len(own) // _RECORDINGS_PER_CLASS)]:
            takes = read_features(
                [model.front_end], options, model.min_speed, (recordings[index], truth)
            )
            if isinstance(takes, LvqstreamError):
                raise takes
            levels, speeds = takes[0].pooled(model.window_frames)
            rows = np.arange(0, len(speeds), 1 + len(speeds) // _ROWS_PER_RECORDING)
            parts.append((levels[rows], speeds[rows], np.full(len(rows), truth)))
    return Spectra(*map(np.concatenate, zip(*parts, strict=True)))
