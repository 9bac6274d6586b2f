"""A drive on disk: its audio, and its speeds on the same clock."""

import csv
import itertools
import math
import os
import re
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from lvqstream.channel_choice import Channel
from lvqstream.errors import LvqstreamError, require
from lvqstream.live.saving.wav import GrowingWav
from lvqstream.live.timeline import Piece
from lvqstream.sources.units import canonical_unit

_LONGEST_WORD = 24
_SYNC_S = 0.5  # in a car, a recording often ends with a power cut


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LvqstreamError(f"{path}: cannot write there: {error.strerror}") from error


@contextmanager
def prepared_folder(folder: Path) -> Iterator[None]:
    """Make the folder, and find out before the drive whether it takes files.

    The folders that this made are removed afterwards if they are still empty.
    """
    made = []
    try:
        with writing(folder):
            for each in [*reversed(folder.parents), folder]:
                if not each.exists():
                    each.mkdir(exist_ok=True)
                    made.append(each)
            require(folder.is_dir(), f"{folder}: is a file; name a folder for the recordings")
            tempfile.TemporaryFile(dir=folder).close()
        yield
    finally:
        for each in reversed(made):
            with suppress(OSError):
                each.rmdir()


def as_saved(channels: Sequence[Channel]) -> list[Channel]:
    """The channels as the WAV numbers them. Where that differs, a name keeps the input's number."""
    moved = len(channels) > 1 and any(c.number != place for place, c in enumerate(channels, 1))
    return [
        Channel(place, each.name or (f"input {each.number}" if moved else None))
        for place, each in enumerate(channels, 1)
    ]


def _channel_word(channels: Sequence[Channel]) -> str:
    """`FL-FR` or `ch3-4`, their count if that is too long, and nothing for a bare channel 1."""
    word = "-".join(map(str, channels))
    if not channels[0].name:
        word = "" if word == "1" else f"ch{word}"
    return word if len(word) <= _LONGEST_WORD or len(channels) == 1 else f"{len(channels)}ch"


class DriveFiles:
    """A new pair of files, `audio` and `log`, named by `words`, the channels and the time."""

    def __init__(
        self,
        folder: Path,
        words: list[str],
        channels: Sequence[Channel],
        sample_rate: int,
        unit: str,
    ) -> None:
        words = [*words, _channel_word(channels)]
        slugs = (re.sub(r"\W+", "-", word)[:_LONGEST_WORD].strip("-") for word in words)
        stem = "_".join([*filter(None, slugs), time.strftime("%Y%m%d-%H%M%S")])
        self._rate, self._synced = sample_rate, 0
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)  # a drive refused meanwhile may remove it
            self._create(folder, stem)
        self._wav = GrowingWav(self._audio_file, channels, sample_rate)
        self._rows = csv.writer(self._log_file, lineterminator="\n")
        self._rows.writerow(["time_s", f"speed_{canonical_unit(unit).replace('km/h', 'kmh')}"])

    def _create(self, folder: Path, stem: str) -> None:
        for count in itertools.count(1):
            name = f"{stem}-{count}" if count > 1 else stem
            self.audio, self.log = folder / f"{name}.wav", folder / f"{name}.csv"
            with ExitStack() as undo:
                try:
                    self._audio_file = self.audio.open("xb")
                    undo.callback(self.audio.unlink)
                    undo.callback(self._audio_file.close)
                    self._log_file = self.log.open("x", encoding="utf-8", newline="")
                except FileExistsError:
                    continue
                undo.pop_all()
                return

    def write(self, piece: Piece) -> None:
        with writing(self.audio):
            # A float's repr reads back as the same float, and so gives the same decisions.
            self._rows.writerows(
                (f"{time_s:.6f}", "" if math.isnan(speed) else repr(speed))
                for time_s, speed in zip(piece.times_s, piece.speeds, strict=True)
            )
            self._log_file.flush()
            self._wav.write(piece.samples)
            if self._wav.samples - self._synced >= _SYNC_S * self._rate:
                self._sync()

    @property
    def duration_s(self) -> float:
        return self._wav.samples / self._rate

    def close(self) -> None:
        """Files without a sample are removed."""
        try:
            with writing(self.audio), self._audio_file, self._log_file:
                self._sync()
        finally:
            if not self._wav.samples:
                self.audio.unlink(missing_ok=True)
                self.log.unlink(missing_ok=True)

    def _sync(self) -> None:
        self._synced = self._wav.samples
        os.fsync(self._log_file.fileno())
        os.fsync(self._audio_file.fileno())
