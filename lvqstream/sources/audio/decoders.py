"""Turning an audio file into blocks of frames × channels: int16 for 16-bit PCM, else float32."""

import bisect
import io
import os
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lvqstream.errors import LvqstreamError
from lvqstream.sources.audio.wav_header import Damage, WavLayout, read_layout
from lvqstream.sources.files import opened
from lvqstream.sources.limits import MAX_CHANNELS, MAX_SAMPLE_RATE

Samples = NDArray[Any]

_UNKNOWN_LENGTH = 2**63 - 1
_MOST_VALUES_PER_READ = 1 << 22
_CONTAINERS = {
    b"ftyp": "an MP4 or M4A file",
    b"\x1a\x45\xdf\xa3": "a WebM or Matroska file",
    b"\x30\x26\xb2\x75": "a WMA file",
    b"#!AMR": "an AMR file",
    b"WAVE": "a WAV file with a damaged header or an unusual coding",
}


@dataclass(frozen=True)
class Decoder:
    """All channels of one file."""

    path: Path
    channels: int
    sample_rate: int
    n_frames: int
    damage: Damage | None
    layout: WavLayout | None  # None leaves the whole file to libsndfile

    def __post_init__(self) -> None:
        if self.channels > MAX_CHANNELS:
            raise LvqstreamError(
                f"{self.path}: has {self.channels} channels, over the limit of {MAX_CHANNELS}; "
                "save the one you need to its own file"
            )
        if not 0 < self.sample_rate <= MAX_SAMPLE_RATE:
            raise LvqstreamError(
                f"{self.path}: its sample rate of {self.sample_rate} Hz is outside the limits "
                f"of 1 to {MAX_SAMPLE_RATE} Hz; resample it or mend its header"
            )
        if self.n_frames == 0:
            raise LvqstreamError(f"{self.path}: holds a header but no sound")

    @property
    def notes(self) -> tuple[str, ...]:
        """Lines for the user about what is wrong with the file."""
        held = f"{self.n_frames / self.sample_rate:.2f} s"
        if self.damage == "cut short":
            return (f"{self.path}: the file is cut short; reading the {held} that it holds",)
        if self.damage == "stale header":
            return (f"{self.path}: its header was never finished; reading all {held}",)
        return ()

    def frames(self, size: int, start: int = 0, stop: int | None = None) -> Iterator[Samples]:
        """Frames `start` to `stop`, or to the end, in blocks of at most `size`."""
        size = min(size, _MOST_VALUES_PER_READ // self.channels)
        stop = self.n_frames if stop is None else min(stop, self.n_frames)
        if start >= stop:
            return iter(())
        if self.layout is None:
            return _library_frames(self.path, size, start, stop)
        return _wav_frames(self.path, self.layout, size, start, stop)


def open_decoder(path: Path) -> Decoder:
    """Choose a decoder by the file's content, whatever its name says."""
    with opened(path) as file:
        layout = read_layout(file)
    if layout is None:
        return _library_decoder(path, None)
    if layout.subtype is not None:
        return Decoder(
            path, layout.channels, layout.sample_rate, layout.n_frames, layout.damage, layout
        )
    if layout.damage == "stale header":
        raise _unreadable(path, "a compressed WAV file that was never finished", "-ignore_length 1")
    return _library_decoder(path, layout.damage)


def _wav_frames(
    path: Path, layout: WavLayout, size: int, start: int, stop: int
) -> Iterator[Samples]:
    with opened(path) as file:
        file.seek(layout.start + start * layout.frame_bytes)
        for done in range(start, stop, size):
            raw = np.empty(min(size, stop - done) * layout.frame_bytes, np.uint8)
            if file.readinto(raw) < raw.size:  # type: ignore[attr-defined]
                raise LvqstreamError(f"{path}: became shorter while it was being read")
            yield _decode(raw, layout).reshape(-1, layout.channels)


def _decode(raw: Samples, layout: WavLayout) -> Samples:
    if layout.subtype == "PCM_16":
        return raw.view(">i2" if layout.big_endian else "<i2").astype(np.int16, copy=False)
    if layout.low_24_bits:
        return (raw.view("<i4") << 8).astype(np.float32) / np.float32(2**31)
    import soundfile

    samples, _ = soundfile.read(
        io.BytesIO(raw.data),
        dtype="float32",
        format="RAW",
        subtype=layout.subtype,
        endian="BIG" if layout.big_endian else "LITTLE",
        channels=1,
        samplerate=layout.sample_rate,
    )
    return samples


def _open_sound(path: Path) -> Any:
    """Open by descriptor, so that libsndfile goes by the content and never by the name."""
    import soundfile

    with opened(path) as file:
        return soundfile.SoundFile(os.dup(file.fileno()))


def _library_decoder(path: Path, damage: Damage | None) -> Decoder:
    import soundfile

    try:
        sound = _open_sound(path)
    except soundfile.LibsndfileError as error:
        with opened(path) as file:
            head = file.read(12)
        kinds = (kind for magic, kind in _CONTAINERS.items() if magic in head)
        raise _unreadable(path, next(kinds, "not a known kind of audio file")) from error
    with sound:
        if sound.frames == _UNKNOWN_LENGTH:
            raise _unreadable(path, f"a {sound.format} file that was never finished")
        n_frames = _readable_frames(path, sound.frames) if sound.seekable() else sound.frames
        # libsndfile shortens a chunk that overruns the file, and says so only in its log.
        if n_frames < sound.frames or _overruns(sound.extra_info):
            damage = "cut short"
        return Decoder(path, sound.channels, sound.samplerate, n_frames, damage, None)


def _overruns(log: str) -> bool:
    claims = re.findall(r"(?:data|SSND|riff) : (\d+) \(should be (\d+)\)", log)
    return any(int(stated) > int(present) + 8 for stated, present in claims)


def _readable_frames(path: Path, stated: int) -> int:
    """How many of the `stated` frames are there: a compressed file does not show it by its size."""
    import soundfile

    def reaches(frame: int) -> bool:
        try:  # a failed seek spoils the decoder, so each try has its own
            with _open_sound(path) as sound:
                return sound.seek(frame) == frame and len(sound.read(1)) == 1
        except soundfile.LibsndfileError:
            return False

    if stated == 0 or reaches(stated - 1):
        return stated
    return bisect.bisect_left(range(stated), True, key=lambda frame: not reaches(frame))


def _library_frames(path: Path, size: int, start: int, stop: int) -> Iterator[Samples]:
    import soundfile

    done = 0
    try:
        with _open_sound(path) as sound:
            dtype = "int16" if sound.subtype == "PCM_16" else "float32"
            if start and sound.seekable() and sound.subtype.startswith(("PCM", "FLOAT", "DOUBLE")):
                done = sound.seek(start)
            while done < start and len(block := sound.read(min(1 << 14, start - done), dtype)):
                done += len(block)
            while len(block := sound.read(min(size, stop - done), dtype, always_2d=True)):
                done += len(block)
                yield block
    except soundfile.LibsndfileError as error:
        raise _unreadable(path, f"damaged after sample {done}") from error


def _unreadable(path: Path, what: str, option: str = "") -> LvqstreamError:
    source, target = shlex.quote(str(path)), shlex.quote(f"{path.with_suffix('')}-converted.wav")
    command = " ".join(filter(None, ["ffmpeg", option, "-i", source, target]))
    return LvqstreamError(f"{path}: is {what}; convert it with: {command}")
