"""Recordings read into memory as frames, so that many models can be tried on them."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np

from lvqstream.arrays import Bools, Floats
from lvqstream.errors import LvqstreamError
from lvqstream.model import FrontEnd, TrainingRecord
from lvqstream.parallel import Progress, ordered_map
from lvqstream.sources.manifest import Recording, label_key
from lvqstream.sources.speedlog.log import SpeedOptions
from lvqstream.status import USABLE
from lvqstream.stream import Framer, Frames
from lvqstream.study.batch import BLOCK, OpenRecording
from lvqstream.study.corpus.identity import identify
from lvqstream.text import listed

T = TypeVar("T")


@dataclass(frozen=True)
class RecordingFeatures:
    """A labelled recording's frames under one front end."""

    recording: Recording
    truth: int  # the class's index
    frames: Frames
    usable: Bools  # sound, and at a known speed that counts as moving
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


def truths_of(recordings: Sequence[Recording], labels: tuple[str, ...]) -> list[int]:
    """Each recording's class as an index into `labels`."""
    classes = {label_key(label): k for k, label in enumerate(labels)}
    unknown = {each.label: None for each in recordings if label_key(each.label) not in classes}
    if unknown:
        raise LvqstreamError(
            f"the model has no class {listed(list(unknown))}; its classes are {listed(labels)}"
        )
    return [classes[label_key(each.label)] for each in recordings]


def read_frames(drive: OpenRecording, front_ends: Sequence[FrontEnd]) -> list[Frames]:
    """A recording's frames under each front end, from one pass over the file."""
    try:
        framers = [Framer(front_end, drive.audio.sample_rate) for front_end in front_ends]
    except LvqstreamError as error:
        raise LvqstreamError(f"{drive.audio.path}: {error}") from error
    parts = [[Frames.none(front_end.n_bands)] for front_end in front_ends]
    for framer in framers:
        if drive.log:
            framer.speed.report(drive.log.times_s, drive.log.speeds)
    for block in drive.audio.blocks(BLOCK):
        for framer, frames in zip(framers, parts, strict=True):
            frames.extend(framer.push(block, drive.constant))
    for framer, frames in zip(framers, parts, strict=True):
        frames.extend(framer.push(np.empty(0, np.float32), last=True))
    return [Frames(*map(np.concatenate, zip(*frames, strict=True))) for frames in parts]


def read_features(
    front_ends: Sequence[FrontEnd],
    options: SpeedOptions,
    min_speed: float | None,
    labelled: tuple[Recording, int],
) -> list[RecordingFeatures] | LvqstreamError:
    recording, truth = labelled
    try:
        drive = OpenRecording.open(recording, options)
        each_frames, identity = read_frames(drive, front_ends), identify(recording, drive.audio)
    except LvqstreamError as error:
        return error
    _, faults, speeds = each_frames[0]
    usable = (faults == USABLE) & np.isfinite(speeds)
    if min_speed is not None:
        usable &= speeds >= min_speed
    return [
        RecordingFeatures(
            recording, truth, Frames(frames.levels, faults, speeds), usable, identity, drive.notes
        )
        for frames in each_frames
    ]


def read_all_features(
    recordings: Sequence[Recording],
    labels: tuple[str, ...],
    front_ends: Sequence[FrontEnd],
    options: SpeedOptions,
    min_speed: float | None,
    executor: Executor | None,
    progress: Progress,
) -> list[list[RecordingFeatures]]:
    """For each front end, the features of each recording."""
    labelled = zip(recordings, truths_of(recordings, labels), strict=True)
    results = ordered_map(
        partial(read_features, front_ends, options, min_speed), labelled, executor
    )
    by_recording = all_or_errors(results, "Reading recordings", len(recordings), progress)
    return [list(column) for column in zip(*by_recording, strict=True)]


def all_or_errors(
    results: Iterable[T | LvqstreamError], stage: str, total: int, progress: Progress
) -> list[T]:
    """Every result, unless some are errors, which are then raised together."""
    good, errors = [], []
    progress(stage, 0, total)
    for done, result in enumerate(results, 1):
        if isinstance(result, LvqstreamError):
            errors.append(str(result))
        else:
            good.append(result)
        progress(stage, done, total)
    if errors:
        raise LvqstreamError("\n".join(errors))
    return good
