"""Recordings read into memory as frames, so that many models can be tried on them."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial

import numpy as np

from lvqstream.arrays import Bools, Floats, join
from lvqstream.errors import LvqstreamError
from lvqstream.model import FrontEnd, TrainingRecord
from lvqstream.parallel import Progress, quiet
from lvqstream.sources.audio.decoders import Samples
from lvqstream.sources.audio.fingerprint import Fingerprint
from lvqstream.sources.manifest import Recording, label_key
from lvqstream.sources.speedlog.log import SpeedOptions
from lvqstream.status import USABLE
from lvqstream.stream import Frames
from lvqstream.study.batch import OpenRecording, all_or_errors, map_recordings
from lvqstream.study.corpus.values import ONE_CLASS
from lvqstream.text import listed


@dataclass(frozen=True)
class RecordingFeatures:
    """A labelled recording's frames under one front end."""

    recording: Recording
    truth: int  # the class's index
    frames: Frames
    usable: Bools  # per frame: no fault, and a known speed that counts as moving
    identity: TrainingRecord
    notes: list[str]

    def pooled(self, pool: int, start: int = 0, stop: int | None = None) -> tuple[Floats, Floats]:
        """Mean levels and speeds over runs of `pool` frames that are at least half usable."""
        span = slice(start, stop)
        rows = np.flatnonzero(self.usable[span])
        levels, speeds = self.frames.levels[span][rows], self.frames.speeds[span][rows]
        if pool == 1 or not len(rows):
            return levels, speeds
        _, firsts, counts = np.unique(rows // pool, return_index=True, return_counts=True)
        kept = counts >= min(pool / 2, counts.max())
        levels = np.add.reduceat(levels, firsts) / counts[:, None].astype(np.float32)
        return levels[kept], (np.add.reduceat(speeds, firsts) / counts)[kept]

    def spreads(self, window_frames: int, start: int, stop: int) -> Floats:
        """Each band's standard deviation in the windows that are at least half usable."""
        rows = start + np.flatnonzero(self.usable[start:stop])
        windows = np.split(rows, np.flatnonzero(np.diff((rows - start) // window_frames)) + 1)
        levels = self.frames.levels
        found = [levels[own].std(axis=0) for own in windows if 2 * len(own) >= window_frames]
        return np.reshape(found, (-1, levels.shape[1]))


def truths_of(recordings: Sequence[Recording], labels: tuple[str, ...]) -> list[int]:
    """Each recording's class as an index into `labels`."""
    if labels == ONE_CLASS:
        return [0] * len(recordings)
    classes = {label_key(label): k for k, label in enumerate(labels)}
    unknown = {each.label: None for each in recordings if label_key(each.label) not in classes}
    if unknown:
        raise LvqstreamError(
            f"the model has no class {listed(list(unknown))}; its classes are {listed(labels)}"
        )
    return [classes[label_key(each.label)] for each in recordings]


def usable_frames(frames: Frames, min_speed: float | None) -> Bools:
    """No fault, and a known speed that counts as moving."""
    usable: Bools = (frames.faults == USABLE) & np.isfinite(frames.speeds)
    return usable if min_speed is None else usable & (frames.speeds >= min_speed)


class FeatureReader:
    """Makes a recording's features under each front end. They share their faults and speeds."""

    def __init__(
        self,
        labels: tuple[str, ...],
        front_ends: Sequence[FrontEnd],
        min_speed: float | None,
        opened: OpenRecording,
    ) -> None:
        [self._truth] = truths_of([opened.recording], labels)
        self._opened, self._min_speed = opened, min_speed
        self._framers = [opened.framer(front_end) for front_end in front_ends]
        self._parts = [[Frames.empty(0, front_end.n_bands)] for front_end in front_ends]
        self._fingerprint = Fingerprint()

    def push(self, samples: Samples) -> None:
        self._fingerprint.push(samples)
        for framer, frames in zip(self._framers, self._parts, strict=True):
            frames.extend(framer.push(samples, self._opened.constant))

    def finish(self) -> list[RecordingFeatures]:
        by_front_end = [
            join([*frames, *framer.push(np.empty(0, np.float32), last=True)])
            for framer, frames in zip(self._framers, self._parts, strict=True)
        ]
        identity = self._opened.identity(str(self._fingerprint))
        faults, speeds = by_front_end[0].faults, by_front_end[0].speeds
        usable = usable_frames(by_front_end[0], self._min_speed)
        return [
            RecordingFeatures(
                recording=self._opened.recording,
                truth=self._truth,
                frames=frames._replace(faults=faults, speeds=speeds),
                usable=usable,
                identity=identity,
                notes=self._opened.notes,
            )
            for frames in by_front_end
        ]


def read_all_features(
    recordings: Sequence[Recording],
    labels: tuple[str, ...],
    front_ends: Sequence[FrontEnd],
    options: SpeedOptions,
    min_speed: float | None,
    executor: Executor | None = None,
    progress: Progress = quiet,
) -> list[list[RecordingFeatures]]:
    """For each front end, the features of each recording."""
    truths_of(recordings, labels)  # an unknown label is refused before any work
    work = partial(FeatureReader, labels, front_ends, min_speed)
    results = map_recordings(
        work, recordings, options, executor=executor, progress=progress, stage="Reading recordings"
    )
    return [list(column) for column in zip(*all_or_errors(results), strict=True)]
