"""Running a model over files: a map that any `concurrent.futures.Executor` can carry out."""

import os
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from lvqstream.errors import LvqstreamError, require
from lvqstream.model import Model
from lvqstream.parallel import ordered_map
from lvqstream.sources.audio import Audio, open_audio
from lvqstream.sources.manifest import Recording, read_manifest
from lvqstream.sources.speedlog.log import SpeedLog, SpeedOptions, speed_log_for
from lvqstream.stream import Decisions, Stream, Verdict

Recordings = str | os.PathLike[str] | Iterable[Recording]  # a manifest's path, or its rows

BLOCK = 1 << 20  # samples per read


def listed_recordings(source: Recordings, unit: str, *, labelled: bool = True) -> list[Recording]:
    if isinstance(source, str | os.PathLike):
        return read_manifest(Path(source), unit=unit, labelled=labelled)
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
    """A recording that has been opened: its audio, and a constant speed or a log on its clock."""

    audio: Audio
    constant: float | None
    log: SpeedLog | None

    @classmethod
    def open(cls, recording: Recording, options: SpeedOptions) -> "OpenRecording":
        audio = open_audio(Path(recording.path), recording.channel)
        if not isinstance(recording.speed, str | os.PathLike):
            return cls(audio, recording.speed, None)
        log = speed_log_for(audio, Path(recording.speed), recording.offset, options)
        return cls(audio, None, log)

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
            least_s = (-(-model.window_frames // 2) + 1) * model.front_end.hop_s
            raise LvqstreamError(
                f"{self.audio.path}: too short: it lasts {self.audio.duration_s:.3g} s "
                f"and a decision needs {least_s:.3g} s"
            )

    def result(self, model: Model, recording: Recording) -> Result:
        stream = self.stream(model)
        decisions = Decisions.join(list(self.decide(stream)))
        return Result(recording, decisions, stream.verdict, self.notes)


def classify_file(model: Model, options: SpeedOptions, recording: Recording) -> Result:
    try:
        return OpenRecording.open(recording, options).result(model, recording)
    except LvqstreamError as error:
        return Result(recording, Decisions.none(model.labels), None, [], str(error))


def classify_files(
    model: Model,
    recordings: Recordings,
    *,
    executor: Executor | None = None,
    speed_options: SpeedOptions | None = None,
) -> Iterator[Result]:
    """A result per recording, in order. A bad file gives a result with an `error`."""
    rows = listed_recordings(recordings, model.speed_unit, labelled=False)
    work = partial(classify_file, model, options_for(model.speed_unit, speed_options))
    return ordered_map(work, rows, executor)


def options_for(unit: str, options: SpeedOptions | None) -> SpeedOptions:
    """How to read logs into a model's unit."""
    return replace(options or SpeedOptions(), unit=unit)
