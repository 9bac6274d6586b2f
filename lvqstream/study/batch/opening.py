"""Opening recordings. Those of one file share its decoder and its aligned speed log."""

import os
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Literal, TypeVar

from lvqstream.errors import LvqstreamError
from lvqstream.model import FrontEnd, Model, TrainingRecord
from lvqstream.model.model import NOMINAL_SPEED
from lvqstream.sources.audio import Audio
from lvqstream.sources.audio.decoders import Decoder, open_decoder
from lvqstream.sources.audio.fingerprint import fingerprint_of
from lvqstream.sources.audio.reader import joined
from lvqstream.sources.manifest import Recordings, Wanted, read_recordings
from lvqstream.sources.manifest.recording import Recording, Speeds
from lvqstream.sources.speedlog.log import (
    SpeedLog,
    SpeedOptions,
    speed_log_for,
    speed_log_of_arrays,
    speed_log_of_pulses,
)
from lvqstream.sources.tacho import Tacho
from lvqstream.sources.track_names import other_name
from lvqstream.stream import Framer, Stream

T = TypeVar("T")


class OpenFile:
    """The file of some recordings. What concerns all of it is worked out once, on first use."""

    def __init__(self, recording: Recording, options: SpeedOptions) -> None:
        self._sound, self._path, self._options = recording.sound, Path(recording.path), options
        self._known: dict[Hashable, Any] = {}

    @property
    def decoder(self) -> Decoder:
        return self._sound or self._once("decoder", partial(open_decoder, self._path))

    def open(self, recording: Recording) -> "OpenRecording":
        whole = self._whole(recording.channel, recording.tacho_channel)
        audio = whole.segment(recording.start_s, recording.end_s)
        if notes := other_name(audio, recording.channel_name):
            audio = replace(audio, notes=audio.notes + notes)
        speed = recording.speed
        if isinstance(speed, str | os.PathLike):
            # A log has one place in a file, whichever channel and segment it is used for.
            place = partial(_placed, whole, Path(speed), recording, self._options)
            log = self._once((Path(speed), recording.offset, recording.log_unit), place)
        elif isinstance(speed, Tacho):
            read = partial(speed_log_of_pulses, self._whole(speed.channel), speed, self._options)
            log = self._once(speed, read)
        elif isinstance(speed, Speeds):
            log = speed_log_of_arrays(whole, speed.times_s, speed.speeds, recording.offset)
        else:
            constant = NOMINAL_SPEED if speed is None else speed
            return OpenRecording(recording, audio, constant=constant, log=None, file=self)
        return OpenRecording(recording, audio, constant=None, log=_within(log, audio), file=self)

    def fingerprints(self, channel: int) -> tuple[str, ...]:
        """Of the whole of this channel, and of all channels together if there are others."""
        own = self._once(channel, lambda: fingerprint_of(self._whole(channel).blocks()))
        return own, *self._of_all_channels

    @cached_property
    def _of_all_channels(self) -> list[str]:
        interleaved = (frames.ravel() for frames in self.decoder.frames(1 << 18))
        return [fingerprint_of(interleaved)] if self.decoder.channels > 1 else []

    def _whole(self, channel: int | None, tacho: int | None = None) -> Audio:
        return self._once((channel, tacho), partial(Audio.of, self.decoder, channel, tacho))

    def _once(self, key: Hashable, make: Callable[[], T]) -> T:
        """Like `functools.cache`, but a failure is remembered too."""
        if key not in self._known:
            try:
                self._known[key] = make()
            except LvqstreamError as error:
                self._known[key] = error
        if isinstance(found := self._known[key], LvqstreamError):
            raise found.with_traceback(None)
        return found


def _placed(audio: Audio, path: Path, recording: Recording, options: SpeedOptions) -> SpeedLog:
    """The log on the file's clock. For a part of a take, it is first placed on the whole take."""
    options = replace(options, bare_unit=recording.log_unit)
    parts = [(first, Path(part)) for first, part in recording.take]
    first = {part: first for first, part in parts}.get(audio.path)
    if first is None:
        return speed_log_for(audio, path, recording.offset, options)
    name = f"{parts[0][1].name} to {parts[-1][1].name}"
    whole = joined([(start, open_decoder(part)) for start, part in parts])
    take = replace(Audio.of(whole, 1), path=audio.path.with_name(name))
    log, start_s = speed_log_for(take, path, recording.offset, options), first / audio.sample_rate
    note = f"{take.path}: are parts of one take by their time stamps, so {path} runs across them"
    return SpeedLog(log.times_s - start_s, log.speeds, [note, *log.notes])


def _within(log: SpeedLog, audio: Audio) -> SpeedLog:
    """The readings that bear on a segment, timed from its start."""
    if audio.n_samples == audio.decoder.n_frames:
        return log
    ends_s = audio.start_s, audio.start_s + audio.duration_s
    first, stop = log.times_s.searchsorted(ends_s, side="right")
    rows = slice(max(0, first - 1), stop + 1)
    return replace(log, times_s=log.times_s[rows] - audio.start_s, speeds=log.speeds[rows])


@dataclass(frozen=True)
class OpenRecording:
    """A recording's audio, with a constant speed or a log that is timed from its first sample."""

    recording: Recording
    audio: Audio
    constant: float | None
    log: SpeedLog | None
    file: OpenFile

    @classmethod
    def open(cls, recording: Recording, options: SpeedOptions) -> "OpenRecording":
        return OpenFile(recording, options).open(recording)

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

    def framer(self, front_end: FrontEnd, *, reuse: bool = False) -> Framer:
        """The first half of such a stream."""
        try:
            framer = Framer(front_end, self.audio.sample_rate, reuse=reuse)
        except LvqstreamError as error:
            raise LvqstreamError(f"{self.audio.path}: {error}") from error
        if self.log:
            framer.speed.report(self.log.times_s, self.log.speeds)
        return framer

    def identity(self, fingerprint: str) -> TrainingRecord:
        """What a model keeps of the recording, given the fingerprint of its own samples."""
        recording = self.recording
        return TrainingRecord(
            name=recording.titled(Path(recording.path).name),
            label=recording.label,
            group=recording.group,
            seconds=round(self.audio.duration_s, 3),
            fingerprint=fingerprint,
            value=None if recording.value is None else float(recording.value),
            cut_from=self.file.fingerprints(self.audio.channel) if recording.is_segment else (),
            make=recording.make,
        )


def recordings_for(
    model: Model, source: Recordings, *, measured: bool = False, encoding: str | None = None
) -> list[Recording]:
    """With what the model needs; if `measured`, also the labels or values that score it."""
    value = model.quantity.name if measured and model.quantity else None
    speeds: Literal["needed", "ignored"] = "needed" if model.uses_speed else "ignored"
    converts = bool(model.quantity and model.quantity.unit)
    wanted = Wanted(model.speed_unit, measured, value, speeds, model.baseline, encoding, converts)
    rows = read_recordings(source, wanted)
    return [row.in_unit(model.quantity.unit) for row in rows] if model.quantity else rows


def options_for(unit: str, options: SpeedOptions | None) -> SpeedOptions:
    """How to read logs into a model's unit."""
    return replace(options or SpeedOptions(), unit=unit)
