"""Turning an audio file into blocks of frames × channels: int16 for 16-bit PCM, else float32."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from lvqstream.errors import LvqstreamError
from lvqstream.sources.audio.measurements import refuse_measurements
from lvqstream.sources.audio.reader import Damage, Reader, Samples
from lvqstream.sources.audio.uncompressed import open_uncompressed
from lvqstream.sources.audio.wav_header import read_layout
from lvqstream.sources.files import opened
from lvqstream.sources.limits import MAX_CHANNELS, MAX_SAMPLE_RATE

COUNTS_NOTE = "its floats are whole numbers; reading them as counts of full scale 32768"

_MOST_VALUES_PER_READ = 1 << 22
_FOR_LIBSNDFILE = (b"fLaC", b"FORM", b"caff", b".snd", b"dns.", b"riff")
_PROBES, _PROBE_FRAMES = 16, 1024


@dataclass(frozen=True)
class Decoder:
    """All channels of one file."""

    path: Path
    channels: int
    sample_rate: int
    n_frames: int
    damage: Damage | None
    lossy: bool
    notes: tuple[str, ...]  # lines for the user
    _reader: Reader = field(repr=False)
    _in_counts: bool

    def frames(self, size: int, start: int = 0, stop: int | None = None) -> Iterator[Samples]:
        """Frames `start` to `stop`, or to the end, in blocks of at most `size`. NaN is lost."""
        size = min(size, _MOST_VALUES_PER_READ // self.channels)
        stop = self.n_frames if stop is None else min(stop, self.n_frames)
        if start >= stop:
            return iter(())
        blocks = self._reader.frames(size, start, stop)
        return (block / np.float32(32768) for block in blocks) if self._in_counts else blocks


def open_decoder(path: Path) -> Decoder:
    """Choose a decoder by the file's content, whatever its name says."""
    reader = _open_reader(path)
    _check_limits(path, reader)
    notes, held = list(reader.notes), f"{reader.n_frames / reader.sample_rate:.2f} s"
    if reader.damage == "cut short":
        notes.append(f"the file is cut short; reading the {held} that it holds")
    if reader.damage == "stale header":
        notes.append(f"its header was never finished; reading all {held}")
    if in_counts := reader.stores_floats and holds_counts(_probes(reader)):
        notes.append(COUNTS_NOTE)
    shape = reader.channels, reader.sample_rate, reader.n_frames
    lines = tuple(f"{path}: {note}" for note in notes)
    return Decoder(path, *shape, reader.damage, reader.lossy, lines, reader, in_counts)


def _open_reader(path: Path) -> Reader:
    with opened(path) as file:
        head = file.read(128)
        layout = read_layout(path, file)
    if layout and layout.subtype:
        return open_uncompressed(path, layout)
    refuse_measurements(path, head)
    damage = layout.damage if layout else None
    if damage != "stale header" and (head.startswith(_FOR_LIBSNDFILE) or head[8:12] == b"WAVE"):
        from lvqstream.sources.audio.sndfile import open_sndfile

        if reader := open_sndfile(path, damage):
            return reader
    from lvqstream.sources.audio.compressed import open_compressed

    reader = open_compressed(path, ignore_length=damage == "stale header")
    return replace(reader, damage=damage) if damage else reader


def _check_limits(path: Path, reader: Reader) -> None:
    if reader.channels > MAX_CHANNELS:
        raise LvqstreamError(
            f"{path}: has {reader.channels} channels, over the limit of {MAX_CHANNELS}; "
            "save the one you need to its own file"
        )
    if not 0 < reader.sample_rate <= MAX_SAMPLE_RATE:
        raise LvqstreamError(
            f"{path}: its sample rate of {reader.sample_rate} Hz is outside the limits "
            f"of 1 to {MAX_SAMPLE_RATE} Hz; resample it or mend its header"
        )
    if reader.n_frames == 0:
        raise LvqstreamError(f"{path}: holds a header but no sound")


def _probes(reader: Reader) -> Iterator[Samples]:
    for start in range(0, reader.n_frames, max(_PROBE_FRAMES, reader.n_frames // _PROBES)):
        yield from reader.frames(_PROBE_FRAMES, start, min(start + _PROBE_FRAMES, reader.n_frames))


def holds_counts(blocks: Iterable[Samples]) -> bool:
    """Whether a converter's integers were stored as floats, where a count of 1 seems to clip."""
    peak = 0.0
    for block in blocks:
        values = block[np.isfinite(block)]
        if (values != values.round()).any():
            return False
        peak = max(peak, np.abs(values).max(initial=0))
    return bool(peak > 1)
