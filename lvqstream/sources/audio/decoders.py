"""Turning an audio file into blocks of frames × channels: int16 for 16-bit PCM, else float32."""

import zlib
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import BinaryIO, TypeVar

import numpy as np

from lvqstream.errors import require
from lvqstream.sources.audio.links import links_of
from lvqstream.sources.audio.measurements import refuse_measurements
from lvqstream.sources.audio.reader import Decoder, Samples
from lvqstream.sources.audio.recorders import time_stamp, track_names, unpacked
from lvqstream.sources.audio.uncompressed import Layout, open_uncompressed
from lvqstream.sources.audio.wav_header import read_layout
from lvqstream.sources.files import opened
from lvqstream.sources.limits import MAX_CHANNELS, MAX_SAMPLE_RATE

_FOR_LIBSNDFILE = (b"fLaC", b"FORM", b"caff", b".snd", b"dns.", b"riff")
_PROBES, _PROBE_FRAMES = 16, 1024

D = TypeVar("D", bound=Decoder)


def open_decoder(path: Path) -> Decoder:
    """Choose a decoder by the file's content, whatever its name says."""
    with opened(path) as file:
        stat, start = path.stat(), zlib.crc32(file.read(1 << 16))  # file times can be coarse
        version = stat.st_dev, stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, start
        layout = read_layout(file)
        decoder = _choose(path, file, layout, version)
    check_limits(decoder)
    require(decoder.n_frames, f"{path}: holds a header but no sound")
    names, stamp = (track_names(layout), time_stamp(layout)) if layout else ({}, None)
    notes = tuple(f"{path}: {note}" for note in [*decoder.notes, *_faults(decoder)])
    decoder = replace(decoder, notes=notes, track_names=names, stamp=stamp, version=version)
    return scaled_if_counts(decoder, _probes(decoder)) if decoder.stores_floats else decoder


def _choose(path: Path, file: BinaryIO, layout: Layout | None, version: Hashable) -> Decoder:
    is_one = layout and layout.subtype and path.stat().st_size <= layout.stated_end + 1
    links = () if is_one else links_of(path, file)
    if layout and layout.subtype and len(links) <= 1:
        return unpacked(path, layout) or open_uncompressed(path, layout)
    file.seek(0)
    refuse_measurements(path, head := file.read(128))
    damage = layout.damage if layout else None
    known = head.startswith(_FOR_LIBSNDFILE) or head[8:12] == b"WAVE"
    if known and len(links) == 1 and damage != "stale header":
        from lvqstream.sources.audio.sndfile import open_sndfile

        if decoder := open_sndfile(path, damage):
            return decoder
    from lvqstream.sources.audio.compressed.reader import open_compressed

    decoder = open_compressed(path, version, links, ignore_length=damage == "stale header")
    return replace(decoder, damage=damage or decoder.damage)


def check_limits(decoder: Decoder) -> None:
    require(
        decoder.channels <= MAX_CHANNELS,
        f"{decoder.path}: has {decoder.channels} channels, over the limit of {MAX_CHANNELS}; "
        "save the one you need to its own file",
    )
    require(
        0 < decoder.sample_rate <= MAX_SAMPLE_RATE,
        f"{decoder.path}: is sampled at {decoder.sample_rate} Hz; a sample rate must be "
        f"from 1 to {MAX_SAMPLE_RATE} Hz, so resample it or mend its header",
    )


def _faults(decoder: Decoder) -> Iterator[str]:
    if decoder.lost:
        yield (
            f"{decoder.lost / decoder.sample_rate:.2f} s of its sound is missing or damaged, first "
            f"at {decoder.first_lost / decoder.sample_rate:.2f} s; that counts as lost audio"
        )
    if decoder.damage == "cut short":
        yield f"the file is cut short; reading the {decoder.duration_s:.2f} s that it holds"
    if decoder.damage == "stale header":
        yield f"its header was never finished; reading all {decoder.duration_s:.2f} s"


def _probes(decoder: Decoder) -> Iterator[Samples]:
    for start in range(0, decoder.n_frames, max(_PROBE_FRAMES, decoder.n_frames // _PROBES)):
        yield from decoder.read(_PROBE_FRAMES, start, min(start + _PROBE_FRAMES, decoder.n_frames))


def scaled_if_counts(decoder: D, blocks: Iterable[Samples]) -> D:
    """Its `blocks` may show a converter's integers stored as floats, where 1 seems to clip."""
    peak = 0.0
    for block in blocks:
        values = block[np.isfinite(block)]
        if (values != values.round()).any():
            return decoder
        peak = max(peak, np.abs(values).max(initial=0))
    if peak <= 1:
        return decoder
    note = "its floats are whole numbers; reading them as counts of full scale 32768"
    notes = (*decoder.notes, f"{decoder.path}: {note}")
    return replace(decoder, read=partial(_from_counts, decoder), notes=notes)


def _from_counts(decoder: Decoder, size: int, start: int, stop: int) -> Iterator[Samples]:
    return (block / np.float32(32768) for block in decoder.read(size, start, stop))
