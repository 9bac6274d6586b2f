"""The loop over files, on any `concurrent.futures.Executor`, and classifying files with it."""

import math
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from lvqstream.errors import LvqstreamError, require
from lvqstream.model import Model
from lvqstream.parallel import Progress, ordered_map, quiet
from lvqstream.sources.audio import Audio, open_audio
from lvqstream.sources.manifest import Recording, read_manifest
from lvqstream.sources.speedlog.log import SpeedLog, SpeedOptions, speed_log_for
from lvqstream.stream import Decisions, Stream, Verdict

T = TypeVar("T")
Recordings = str | os.PathLike[str] | Iterable[Recording]  # a manifest's path, or its rows

BLOCK = 1 << 20  # samples per read


def listed_recordings(
    source: Recordings, unit: str, *, labelled: bool = True, value: str | None = None
) -> list[Recording]:
    """The rows of a manifest, or the rows that were given in its place.

    `value` names the manifest's column of measured values, if they are needed.
    """
    if isinstance(source, str | os.PathLike):
        return read_manifest(Path(source), unit=unit, labelled=labelled, value=value)
    recordings = list(source)
    require(all(isinstance(each.label, str) for each in recordings), "labels must be text")
    return recordings


@dataclass(frozen=True)
class Result:
    """One file's answers, or the `error` that prevented them."""

    recording: Recording
    decisions: Decisions
    verdict: Verdict | None
    notes: list[str]
    error: str | None = None


@dataclass(frozen=True)
class OpenRecording:
    """A recording's audio, with either a constant speed or a speed log aligned to it."""

    recording: Recording
    audio: Audio
    constant: float | None
    log: SpeedLog | None

    @classmethod
    def open(cls, recording: Recording, options: SpeedOptions) -> "OpenRecording":
        audio = open_audio(Path(recording.path), recording.channel)
        if not isinstance(recording.speed, str | os.PathLike):
            return cls(recording, audio, constant=recording.speed, log=None)
        log = speed_log_for(audio, Path(recording.speed), recording.offset, options)
        return cls(recording, audio, constant=None, log=log)

    @property
    def notes(self) -> list[str]:
        return self.audio.notes + (self.log.notes if self.log else [])

    def stream(self, model: Model) -> Stream:
        """A stream at this recording's rate that knows its speed log."""
        try:
            stream = Stream(model, sample_rate=self.audio.sample_rate)
        except LvqstreamError as error:
            raise LvqstreamError(f"{self.audio.path}: {error}") from error
        if self.log:
            stream.report_speed(self.log.times_s, self.log.speeds)
        return stream

    def decide(self, stream: Stream) -> Iterator[Decisions]:
        """Push the whole recording through `stream`, in constant memory."""
        for block in self.audio.blocks(BLOCK):
            yield stream.push(block, self.constant)
        yield stream.finish()
        if not any(stream.counts.values()):
            model = stream.model
            least_s = (math.ceil(model.window_frames / 2) + 1) * model.front_end.hop_s
            raise LvqstreamError(
                f"{self.audio.path}: too short: it lasts {self.audio.duration_s:.3g} s "
                f"and a decision needs {least_s:.3g} s"
            )


def map_recordings(
    work: Callable[[OpenRecording], T],
    recordings: Sequence[Recording],
    options: SpeedOptions,
    *,
    executor: Executor | None = None,
    ahead: int = 256,
    progress: Progress = quiet,
    stage: str = "",
) -> Iterator[tuple[Recording, T | LvqstreamError]]:
    """Open each recording and call `work` on it. Yields it with its result or its error, in order.

    At most `ahead` results wait to be read. `stage` names the work for `progress`.
    """
    results = ordered_map(partial(_open_and_call, work, options), recordings, executor, ahead=ahead)
    progress(stage, 0, len(recordings))
    for done, pair in enumerate(zip(recordings, results, strict=True), 1):
        progress(stage, done, len(recordings))
        yield pair


def _open_and_call(
    work: Callable[[OpenRecording], T], options: SpeedOptions, recording: Recording
) -> T | LvqstreamError:
    try:
        return work(OpenRecording.open(recording, options))
    except LvqstreamError as error:
        return error


def all_or_errors(results: Iterable[tuple[Recording, T | LvqstreamError]]) -> list[T]:
    """Every result of `map_recordings`. If some are errors, those are raised together."""
    values = [value for _, value in results]
    if errors := [str(value) for value in values if isinstance(value, LvqstreamError)]:
        raise LvqstreamError("\n".join(errors))
    return [value for value in values if not isinstance(value, LvqstreamError)]


def classify_recording(model: Model, opened: OpenRecording) -> Result:
    stream = opened.stream(model)
    decisions = Decisions.join(list(opened.decide(stream)))
    return Result(opened.recording, decisions, stream.verdict, opened.notes)


def classify_files(
    model: Model,
    recordings: Recordings,
    *,
    executor: Executor | None = None,
    speed_options: SpeedOptions | None = None,
) -> Iterator[Result]:
    """A result per recording, in order. A bad file gives a result with an `error`."""
    rows = listed_recordings(recordings, model.speed_unit, labelled=False)
    options = options_for(model.speed_unit, speed_options)
    results = map_recordings(partial(classify_recording, model), rows, options, executor=executor)
    return (
        Result(row, Decisions.none(model), verdict=None, notes=[], error=str(result))
        if isinstance(result, LvqstreamError)
        else result
        for row, result in results
    )


def options_for(unit: str, options: SpeedOptions | None) -> SpeedOptions:
    """How to read logs into a model's unit."""
    return replace(options or SpeedOptions(), unit=unit)
