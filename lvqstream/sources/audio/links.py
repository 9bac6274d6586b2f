"""Finding the recordings that a file was joined from, where a decoder would stop at the first."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from lvqstream.errors import require
from lvqstream.sources.limits import MAX_JOINED_FILES

# How files begin. Each is too long to turn up in sound by chance.
WAV_OPENING = rb"R(?:IFF|F64)....WAVE"
_OPENINGS = (
    WAV_OPENING,
    rb"OggS\0\x02\0{8}",
    rb"fLaC[\0\x80]\0\0\x22",
    rb"FORM....AIF[FC]",
    rb"caff\0\x01\0\0desc",
    rb"\.snd\0\0......\0\0\0",
    rb"riff\x2e\x91\xcf\x11\xa5\xd6",  # Wave64
    rb"\x30\x26\xb2\x75\x8e\x66\xcf\x11",  # ASF
    rb"\x1a\x45\xdf\xa3.{1,8}\x42\x86\x81\x01",  # Matroska and WebM
    rb"#!AMR(?:-WB)?\n",
    rb"FLV\x01.\0\0\0\x09",
)
OPENING_BYTES = 16  # none is longer, so reads that overlap by this miss none
_SEGMENT = re.compile(rb"\x18\x53\x80\x67\x01(.{7})", re.DOTALL)  # Matroska's body, and its size
_SHORTEST_BYTES = 256  # Ogg streams that play together each have an opening, closer than this
_BLOCK = 1 << 20
_MOST_BOXES = 1 << 20


def links_of(path: Path, file: BinaryIO) -> tuple[tuple[int, int], ...]:
    """The first byte of each recording, and the byte after its last."""
    size, _, head = file.seek(0, os.SEEK_END), file.seek(0), file.read(64)
    if (whole := _SEGMENT.search(head)) and whole.end() + int.from_bytes(whole[1]) == size:
        return ((0, size),)  # which spares a long video the search
    found = _mp4_starts(file, size) if head[4:8] == b"ftyp" else _repeats(file, size, head)
    starts = list(islice(found, MAX_JOINED_FILES))
    require(
        len(starts) < MAX_JOINED_FILES,
        f"{path}: is over the limit of {MAX_JOINED_FILES} joined files",
    )
    return tuple(zip([0, *starts], [*starts, size], strict=True))


def _repeats(file: BinaryIO, size: int, head: bytes) -> Iterator[int]:
    """Where the file's own opening comes again."""
    latest = 0
    for opening in (each for each in _OPENINGS if re.match(each, head, re.DOTALL)):
        for offset in range(0, size, _BLOCK):
            file.seek(offset)
            for match in re.finditer(opening, file.read(_BLOCK + OPENING_BYTES), re.DOTALL):
                if offset + match.start() > latest + _SHORTEST_BYTES:
                    yield offset + match.start()
                latest = offset + match.start()


def _mp4_starts(file: BinaryIO, size: int) -> Iterator[int]:
    """By its boxes, since a video is long and may hold another inside."""
    position = 0
    for _ in range(_MOST_BOXES):
        file.seek(position)
        head = file.read(16)
        if position and head[4:8] == b"ftyp":
            yield position
        length = int.from_bytes(head[8:] if head[:4] == b"\0\0\0\1" else head[:4])
        if length < 8 or (position := position + length) >= size:
            break
