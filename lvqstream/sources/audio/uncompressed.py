"""Samples that lie in a file as they are, wherever its header says that they end."""

import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from lvqstream.errors import LvqstreamError
from lvqstream.sources.audio.reader import Damage, Decoder, Samples
from lvqstream.sources.files import opened

FLOAT_SUBTYPES = ("FLOAT", "DOUBLE")


@dataclass(frozen=True)
class Layout:
    """Where a file's samples lie and how they are coded."""

    channels: int
    sample_rate: int
    subtype: str | None  # libsndfile's name; None for a compressed coding
    big_endian: bool
    frame_bytes: int
    start: int
    n_frames: int
    damage: Damage | None
    low_24_bits: bool = False  # arecord's S24_LE: 24 bits in the low three of four bytes
    chunks: dict[bytes, bytes] = field(default_factory=dict)  # a WAV's metadata, by name
    stated_bytes: int = 0  # of sound, by a WAV's header
    stated_end: int = 0  # the size of the whole file, likewise


def open_uncompressed(path: Path, layout: Layout) -> Decoder:
    shape, floats = (layout.channels, layout.sample_rate), layout.subtype in FLOAT_SUBTYPES
    read = partial(_frames, path, layout)
    return Decoder(path, *shape, layout.n_frames, read, layout.damage, stores_floats=floats)


def _frames(path: Path, layout: Layout, size: int, start: int, stop: int) -> Iterator[Samples]:
    with opened(path) as file:
        file.seek(layout.start + start * layout.frame_bytes)
        for done in range(start, stop, size):
            raw = np.empty(min(size, stop - done) * layout.frame_bytes, np.uint8)
            if file.readinto(raw.data) < raw.size:
                raise LvqstreamError(f"{path}: became shorter while it was being read")
            yield decode(raw, layout).reshape(-1, layout.channels)


def decode(raw: Samples, layout: Layout) -> Samples:
    """The interleaved samples in these bytes."""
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
