"""Finding the recordings that a file was joined from, where FFmpeg does not play them in turn."""

import os
from pathlib import Path
from typing import BinaryIO

from lvqstream.errors import LvqstreamError
from lvqstream.sources.audio.compressed.source import ByteSource
from lvqstream.sources.files import opened
from lvqstream.sources.limits import MAX_JOINED_FILES

_OGG_OPENING = b"OggS\0\2" + bytes(8)  # a stream's first page, at time zero
_BLOCK = 1 << 20
_MOST_BOXES = 1 << 20


def sources_of(path: Path, ignore_length: bool) -> list[ByteSource]:
    """One source for a whole file, or one for each link of a chain of Ogg or MP4 files."""
    with opened(path) as file:
        head, size = file.read(8), file.seek(0, os.SEEK_END)
        starts = [0]
        if head.startswith(b"OggS"):
            starts += _ogg_links(file, size)
        elif head[4:] == b"ftyp":
            starts += _mp4_links(file, size)
    if len(starts) > MAX_JOINED_FILES:
        raise LvqstreamError(f"{path}: is over the limit of {MAX_JOINED_FILES} joined files")
    stops = [*starts[1:], size]
    return [ByteSource(path, *ends, ignore_length) for ends in zip(starts, stops, strict=True)]


def _ogg_links(file: BinaryIO, size: int) -> list[int]:
    starts: list[int] = []
    opening_ends = 0  # the first pages of streams that play together follow one another
    for offset in range(0, size, _BLOCK):
        file.seek(offset)
        data, at = file.read(_BLOCK + 27 + 255), -1
        while 0 <= (at := data.find(_OGG_OPENING, at + 1)) < min(_BLOCK, len(data) - 27):
            if offset + at > opening_ends:
                starts.append(offset + at)
            segments = data[at + 27 : at + 27 + data[at + 26]]
            opening_ends = offset + at + 27 + len(segments) + sum(segments)
        if len(starts) > MAX_JOINED_FILES:
            break
    return starts


def _mp4_links(file: BinaryIO, size: int) -> list[int]:
    starts, position = [], 0
    for _ in range(_MOST_BOXES):
        file.seek(position)
        head = file.read(16)
        if position and head[4:8] == b"ftyp":
            starts.append(position)
        length = int.from_bytes(head[8:] if head[:4] == b"\0\0\0\1" else head[:4])
        if length < 8 or (position := position + length) >= size:
            break
    return starts
