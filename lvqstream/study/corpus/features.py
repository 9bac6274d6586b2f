"""Recordings read into memory as frames, so that many models can be tried on them."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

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
from lvqstream.stream.frames import as_floats
from lvqstream.study.batch import OpenRecording, all_or_errors, map_recordings
from lvqstream.study.corpus.values import ONE_CLASS
from lvqstream.text import listed

_BATCH_FRAMES = 4096


@dataclass(frozen=True)
class RecordingFeatures:
    """A labelled recording's frames under one front end."""

    recording: Recording
    truth: int  # the class's index
    frames: Frames
    usable: Bools  # per frame: no fault, and a known speed that counts as moving
    identity: TrainingRecord
    notes: list[str]

    def pooled(
        self, pool: int, start: int = 0, stop: int | None = None, stride: int = 1
    ) -> tuple[Floats, Floats]:
        """Mean levels and speeds over every `stride`th run of `pool` frames that is half usable."""
        span = slice(start, stop)
        levels, speeds, usable = (
            self.frames.levels[span],
            self.frames.speeds[span],
            self.usable[span],
        )
        if pool == 1:
            rows = np.flatnonzero(usable)[::stride]
            return levels.take(rows, axis=0).astype(np.float32, copy=False), speeds[rows]
        counts = _run_sums(usable[:, None], usable, pool)[:, 0]
        kept = np.flatnonzero(counts >= max(1, min(pool / 2, counts.max(initial=0))))[::stride]
        return (
            _run_sums(levels, usable, pool)[kept] / counts[kept, None],
            _run_sums(speeds[:, None], usable, pool, np.float64)[kept, 0] / counts[kept],
        )

    def spreads(self, window_frames: int, start: int, stop: int) -> Floats:
        """Each band's standard deviation in the windows that are at least half usable."""
        found = [np.empty((0, self.frames.levels.shape[1]), np.float32)]
        for runs, usable in _runs(
            self.frames.levels[start:stop], self.usable[start:stop], window_frames, np.float32
        ):
            counts = usable.sum(axis=2, dtype=np.float32)
            deviations = runs - (usable @ runs) / counts.clip(min=1)[:, None]
            squares = (usable @ np.square(deviations, out=deviations))[:, 0]
            kept = 2 * counts[:, 0] >= window_frames
            found.append(np.sqrt(squares[kept] / counts[kept]))
        return np.concatenate(found)


def _runs(
    table: Floats | Bools, usable: Bools, length: int, dtype: type[np.floating]
) -> Iterator[tuple[Floats, Floats]]:
    """Batches of `table` as (run, row, column) and of `usable` as (run, 1, row). NaN becomes 0."""
    whole, step = len(table) // length * length, max(1, _BATCH_FRAMES // length) * length
    for start, stop in pairwise(dict.fromkeys([*range(0, whole, step), whole, len(table)])):
        rows, flags = table[start:stop].astype(dtype, copy=False), usable[start:stop]
        if not flags.all():
            rows = np.where(flags[:, None], rows, 0)
        size = min(length, stop - start)
        yield rows.reshape(-1, size, table.shape[1]), flags.reshape(-1, 1, size).astype(dtype)


def _run_sums(
    table: Floats | Bools, usable: Bools, length: int, dtype: type[np.floating] = np.float32
) -> Floats:
    """The sum of the usable rows in each run of `length` rows."""
    sums = [(flags @ runs)[:, 0] for runs, flags in _runs(table, usable, length, dtype)]
    return np.concatenate([np.empty((0, table.shape[1]), dtype), *sums])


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
        samples = as_floats(samples)  # once for all front ends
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
