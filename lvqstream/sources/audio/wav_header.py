"""Reading a WAV header, and checking its sizes against the file.

A recorder writes the sizes last. After a power cut or through a pipe they are zero or stale, past
4 GB they wrap, and libsndfile believes them. So the samples of uncompressed files are found here.
"""

import os
import re
import struct
from itertools import islice
from typing import BinaryIO

from lvqstream.sources.audio.reader import Damage
from lvqstream.sources.audio.uncompressed import Layout
from lvqstream.sources.limits import MAX_WAV_CHUNKS

# (format tag, bytes per sample) -> libsndfile's name
_SUBTYPES = {
    (1, 1): "PCM_U8",
    (1, 2): "PCM_16",
    (1, 3): "PCM_24",
    (1, 4): "PCM_32",
    (3, 4): "FLOAT",
    (3, 8): "DOUBLE",
    (6, 1): "ALAW",
    (7, 1): "ULAW",
}
_EXTENSIBLE = 0xFFFE
# What ffmpeg, arecord, sox and others put for "length unknown".
_OPEN_ENDED = {0xFFFFFFFF, 0xFFFFFFFE, 0x80000000, 0x7FFFFFFF, *range(0x7FFFEF00, 0x7FFFF001)}
_APPENDED_TAGS = (b"ID3", b"TAG", b"APETAGEX", b"LIST", b"id3 ")
_LAST_CHUNKS = re.compile(rb"LIST|id3 |ID3 |cue |bext|iXML|axml|_PMX|smpl|PEAK|JUNK")
_TAIL_BYTES = 1 << 20
_SLACK_BYTES = 1024  # a finished file may count this much that is neither sound nor a chunk


def read_layout(file: BinaryIO) -> Layout | None:
    """The layout of a RIFF, RIFX, RF64 or BW64 file; None for anything else."""
    file_bytes = file.seek(0, os.SEEK_END)
    head = _read_at(file, 0, 12)
    if head[:4] not in (b"RIFF", b"RIFX", b"RF64", b"BW64") or head[8:] != b"WAVE":
        return None
    order = ">" if head[:4] == b"RIFX" else "<"
    chunks = _chunks(file, order, 12)
    if b"data" not in chunks or b"fmt " not in chunks:
        return None
    fmt = _read_at(file, chunks[b"fmt "][0], 26).ljust(26, b"\0")
    tag, channels, rate, _, frame_bytes, bits, subformat = struct.unpack(order + "HHIIHH8xH", fmt)
    if channels == 0 or frame_bytes == 0 or frame_bytes % channels:
        return None
    width = frame_bytes // channels
    if bits > 8 * width:
        return None

    start, stated = chunks[b"data"]
    (riff_bytes,) = struct.unpack(order + "I", head[4:8])
    if b"ds64" in chunks:
        sizes = _read_at(file, chunks[b"ds64"][0], 16).ljust(16, b"\0")
        riff_bytes, stated = struct.unpack("<QQ", sizes)
    n_bytes, damage = _true_size(file, order, start, stated, riff_bytes + 8, file_bytes)
    end = start + n_bytes
    chunks = _chunks(file, order, end + (_read_at(file, end, 1) == b"\0")) | chunks
    subtype = _SUBTYPES.get((subformat if tag == _EXTENSIBLE else tag, width))
    padded = subtype == "PCM_32" and tag != _EXTENSIBLE and bits == 24 and order == "<"
    return Layout(
        channels=channels,
        sample_rate=rate,
        subtype=subtype,
        big_endian=order == ">",
        frame_bytes=frame_bytes,
        start=start,
        n_frames=n_bytes // frame_bytes,
        low_24_bits=padded and _is_in_low_bytes(file, start, n_bytes),
        damage=damage,
        chunks={
            name: _read_at(file, at, min(size, _TAIL_BYTES))
            for name, (at, size) in chunks.items()
            if name in (b"bext", b"iXML", b"LIST")
        },
        stated_bytes=stated,
        stated_end=riff_bytes + 8,
    )


def _read_at(file: BinaryIO, position: int, count: int) -> bytes:
    file.seek(position)
    return file.read(count)


def _chunk_at(file: BinaryIO, order: str, position: int) -> tuple[bytes, int] | None:
    head = _read_at(file, position, 8)
    if len(head) < 8 or not all(32 <= byte < 127 for byte in head[:4]):
        return None
    return head[:4], struct.unpack(order + "I", head[4:])[0]


def _chunks(file: BinaryIO, order: str, position: int) -> dict[bytes, tuple[int, int]]:
    """Each chunk's start and stated size, by name, from `position` up to the sound."""
    chunks = {}
    for _ in range(MAX_WAV_CHUNKS):
        if (chunk := _chunk_at(file, order, position)) is None:
            break
        name, size = chunk
        chunks[name] = (position + 8, size)
        if name == b"data":
            break
        position += 8 + size
        if size % 2 and _read_at(file, position, 1) == b"\0":  # some writers omit the pad byte
            position += 1
    return chunks


def _true_size(
    file: BinaryIO, order: str, start: int, stated: int, riff_end: int, file_bytes: int
) -> tuple[int, Damage | None]:
    """The bytes of sound that the file holds, and how that differs from the header's claim."""
    present = file_bytes - start
    if stated > present:
        return present, None if stated in _OPEN_ENDED else "cut short"
    ends = (file_bytes, riff_end)
    # Past 4 GB the stated size is the true one modulo 2³².
    for size in range(stated, present + 1, 1 << 32):
        if _only_metadata_follows(file, order, start + size, ends):
            return size, None
    finished = stated and start + stated + 1 < riff_end <= file_bytes < 1 << 32
    if finished and _is_padding(file, start + stated, file_bytes):
        return stated, None
    end = _start_of_last_chunks(file, order, start + stated, ends)
    return end - start, None if stated in _OPEN_ENDED else "stale header"


def _only_metadata_follows(file: BinaryIO, order: str, end: int, ends: tuple[int, int]) -> bool:
    return ends[0] - end <= 1 or any(
        _read_at(file, position, 8).startswith(_APPENDED_TAGS)
        or _chunks_reach(file, order, position, ends)
        for position in (end, end + 1)  # with and without a pad byte
    )


def _chunks_reach(file: BinaryIO, order: str, position: int, ends: tuple[int, int]) -> bool:
    """Sound can look like one chunk's name, but not like chunks that end where the file does."""
    for _ in range(MAX_WAV_CHUNKS):
        if (chunk := _chunk_at(file, order, position)) is None:
            break
        position += 8 + chunk[1] + chunk[1] % 2
        if any(0 <= position - end <= 1 for end in ends):
            return True
        if position < ends[0] and not _read_at(file, position, _SLACK_BYTES).strip(b"\0"):
            return chunk[0].strip().isalnum() and _is_padding(file, position, ends[0])
    return False


def _is_padding(file: BinaryIO, position: int, end: int) -> bool:
    """Whether all but a few bytes up to `end` are zero, as in room that was set aside."""
    file.seek(position + _SLACK_BYTES)
    blocks = range(position + _SLACK_BYTES, end, _TAIL_BYTES)
    return not any(file.read(_TAIL_BYTES).strip(b"\0") for _ in blocks)


def _start_of_last_chunks(file: BinaryIO, order: str, earliest: int, ends: tuple[int, int]) -> int:
    """Where the metadata at the file's end starts, so that it is not played as sound."""
    tail = max(earliest, ends[0] - _TAIL_BYTES)
    names = islice(_LAST_CHUNKS.finditer(_read_at(file, tail, _TAIL_BYTES)), 100)
    starts = (tail + name.start() for name in names)
    return next((at for at in starts if _chunks_reach(file, order, at, ends)), ends[0])


def _is_in_low_bytes(file: BinaryIO, start: int, n_bytes: int) -> bool:
    """Whether 24-bit samples fill the low three bytes (arecord), not the high three."""
    file.seek(start)
    for done in range(0, min(n_bytes, 1 << 26), 1 << 16):
        block = file.read(min(1 << 16, n_bytes - done))
        if block[3::4].strip(b"\0\xff"):
            return False
        if block[::4].strip(b"\0"):
            break
    return True
