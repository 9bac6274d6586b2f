"""What field recorders say in a WAV: track names, a time stamp, and quiet that was left out."""

import html
import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np

from lvqstream.errors import require
from lvqstream.sources.audio.reader import Decoder, Stamp, joined
from lvqstream.sources.audio.uncompressed import Layout, open_uncompressed
from lvqstream.sources.files import opened

_PACKED_FRAMES, _COUNT_BITS = 256, 32
_BLOCKS_PER_READ = 1 << 13
_LONGEST_PACKED = 1 << 31  # frames: an AudioMoth starts a new file before 4 GB of them


def time_stamp(layout: Layout) -> Stamp | None:
    if len(bext := layout.chunks.get(b"bext", b"")) < 346:
        return None
    made = None
    with suppress(ValueError):  # any character may separate the numbers
        made = datetime.strptime(re.sub(rb"\D", b"", bext[320:338]).decode(), "%Y%m%d%H%M%S")
    return Stamp(bext[256:288], made, int.from_bytes(bext[338:346], "little"))


def track_names(layout: Layout) -> dict[int, str]:
    """iXML's name of each channel, from 1, that has one of its own which is no bare number.

    Recorders write text unescaped and pad it with zeros, which an XML parser would refuse.
    """
    names = {}
    tracks = layout.chunks.get(b"iXML", b"").decode(errors="replace").split("<TRACK>")[1:]
    for place, track in enumerate(tracks, 1):
        index = re.search(r"<INTERLEAVE_INDEX>\s*(\d{1,9})", track)
        if name := re.search(r"<NAME>([^<]{1,64})</NAME>", track.partition("</TRACK>")[0]):
            names[int(index[1]) if index else place] = " ".join(html.unescape(name[1]).split())
    uses = Counter(name.casefold() for name in names.values() if not name.isdecimal())
    return {
        number: name
        for number, name in names.items()
        if name and name.isprintable() and uses[name.casefold()] == 1 and number <= layout.channels
    }


def unpacked(path: Path, layout: Layout) -> Decoder | None:
    """An AudioMoth's triggered recording, with its quiet put back as silence. Otherwise None.

    A block of 512 bytes stands for as many as its first 32 samples say, in bits of ±1; the rest of
    it is zero. Such blocks lie on multiples of 512 bytes in the file.
    """
    comment = layout.chunks.get(b"LIST", b"")
    if not (b"AudioMoth" in comment and re.search(rb"(?i)threshold|trigger", comment)):
        return None
    if (layout.subtype, layout.channels) != ("PCM_16", 1):
        return None
    parts, done, added = [], 0, 0
    for frame, count in [*_packed_blocks(path, layout), (layout.n_frames, 1)]:
        sound = replace(layout, start=layout.start + 2 * done, n_frames=frame - done)
        parts.append((done + added, open_uncompressed(path, sound)))
        done, added = frame + _PACKED_FRAMES, added + (count - 1) * _PACKED_FRAMES
    require(
        layout.n_frames + added <= _LONGEST_PACKED,
        f"{path}: is damaged: it stands for more than an AudioMoth records in one file",
    )
    note = f"the AudioMoth left out {added / layout.sample_rate:.1f} s of quiet, read as silence"
    return replace(joined(parts), notes=(note,)) if added else None


def _packed_blocks(path: Path, layout: Layout) -> list[tuple[int, int]]:
    """Each one's first frame in the file, and the number of blocks that it stands for."""
    found = []
    with opened(path) as file:
        first = -layout.start % 512 // 2
        file.seek(layout.start + 2 * first)
        while (count := min(_BLOCKS_PER_READ, (layout.n_frames - first) // _PACKED_FRAMES)) > 0:
            blocks = np.frombuffer(file.read(512 * count), "<i2").reshape(-1, _PACKED_FRAMES)
            bits, rest = np.hsplit(blocks, [_COUNT_BITS])
            for row in np.flatnonzero((np.abs(bits) == 1).all(axis=1) & ~rest.any(axis=1)):
                number = int.from_bytes(np.packbits(bits[row] > 0, bitorder="little"), "little")
                found.append((first + int(row) * _PACKED_FRAMES, max(number, 1)))
            first += count * _PACKED_FRAMES
    return found
