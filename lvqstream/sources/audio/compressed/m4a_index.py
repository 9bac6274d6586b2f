"""The index of a long M4A, walked on disk.

FFmpeg loads an MP4's whole index, at 11 MB for an hour of AAC. So it is shown a long M4A without
one, and only decodes. Box names and layouts are those of ISO/IEC 14496-12.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice, pairwise, repeat
from typing import BinaryIO, NamedTuple

LEAST_PACKETS = 1 << 16  # 23 minutes at 48 kHz
_MOST_BOXES = 1000
_LARGEST_PACKET = 1 << 20
_PARENTS = (b"moov", b"trak", b"edts", b"mdia", b"minf", b"stbl")
_ROWS = {b"stts": ">II", b"stsc": ">III", b"stsz": ">I", b"stco": ">I", b"co64": ">Q"}


class Table(NamedTuple):
    name_at: int
    start: int
    length: int
    row: str  # for `struct`

    def rows(self, file: BinaryIO, first: int = 0) -> Iterator[tuple[int, ...]]:
        width = struct.calcsize(self.row)
        for done in range(first, self.length, 4096):
            file.seek(self.start + done * width)
            data = file.read(min(4096, self.length - done) * width)
            yield from struct.iter_unpack(self.row, data[: len(data) - len(data) % width])


@dataclass(frozen=True)
class Index:
    """Where the tables lie, and what part of the sound is to be played."""

    durations: Table  # runs of (packets, ticks each)
    runs: Table  # (first chunk from 1, packets in each chunk, _)
    sizes: Table
    chunks: Table  # each one's first byte
    edit_at: int | None  # the name of the edit list
    delay_s: float  # what the encoder put before the sound
    length_s: float

    def hidden_from(self, data: bytes, position: int) -> bytes:
        """`data`, which was read at `position`, with the tables renamed as free space."""
        tables = self.durations, self.runs, self.sizes, self.chunks
        for name_at in filter(None, (self.edit_at, *(table.name_at for table in tables))):
            low, high = max(name_at - position, 0), min(name_at + 4 - position, len(data))
            if low < high:
                name = b"free"[low + position - name_at :][: high - low]
                data = data[:low] + name + data[high:]
        return data

    def packets(self, file: BinaryIO, from_tick: int) -> Iterator[tuple[int, int, int, bytes]]:
        """Each packet's first byte, time, duration and data. They end where the file does."""
        number, tick, durations = self._packet_at(file, from_tick)
        for (byte, size), duration in zip(self._places(file, number), durations, strict=False):
            file.seek(byte)
            if len(data := file.read(min(size, _LARGEST_PACKET))) < size:
                return
            yield byte, tick, duration, data
            tick += duration

    def _packet_at(self, file: BinaryIO, wanted: int) -> tuple[int, int, Iterator[int]]:
        """The number and time of the packet that holds a tick, and the durations from there on."""
        number = tick = 0
        rows = self.durations.rows(file)
        for count, ticks in rows:
            passed = min(count, (wanted - tick) // max(ticks, 1))
            number, tick = number + passed, tick + passed * ticks
            if passed < count:
                rest = chain([(count - passed, ticks)], rows)
                return number, tick, chain.from_iterable(repeat(t, n) for n, t in rest)
        return number, tick, iter(())

    def _places(self, file: BinaryIO, skip: int) -> Iterator[tuple[int, int]]:
        """The first byte and the size of each packet after the first `skip`."""
        number = 0
        runs = chain(self.runs.rows(file), [(self.chunks.length + 1, 0, 0)])
        sizes = starts = None
        for (first, each, _), (following, _, _) in pairwise(runs):
            count = max(0, following - first)
            if sizes is None or starts is None:
                passed = min(count, (skip - number) // max(each, 1))
                number, count = number + passed * each, count - passed
                if not count:
                    continue
                sizes = self.sizes.rows(file, number)
                starts = self.chunks.rows(file, max(0, first - 1) + passed)
            for (byte,) in islice(starts, count):
                for (size,) in islice(sizes, each):
                    if number >= skip:
                        yield byte, size
                    byte, number = byte + size, number + 1


def read_index(file: BinaryIO, size: int) -> Index | None:
    """The index of a long file of one track that plays straight through. None for any other."""
    boxes: dict[bytes, tuple[int, int]] = {}
    for name, name_at, body in islice(_boxes(file, 0, size), _MOST_BOXES):
        if name == b"mvex" or (name == b"trak" and name in boxes):  # fragments; a second track
            return None
        boxes.setdefault(name, (name_at, body))

    def fields(name: bytes, short: str, long: str | None = None) -> tuple[int, ...]:
        """A box's first fields, which are laid out as `long` in its version 1."""
        file.seek(boxes[name][1])
        layout = long if file.read(4)[:1] == b"\1" and long else short
        return struct.unpack(layout, file.read(struct.calcsize(layout)))

    def table(name: bytes) -> Table:
        head = ">4xI" if name == b"stsz" else ">I"
        name_at, body = boxes[name]
        start, (length,) = body + 4 + struct.calcsize(head), fields(name, head)
        room = (size - start) // struct.calcsize(_ROWS[name])
        return Table(name_at, start, min(length, room), _ROWS[name])

    try:
        one_size, n_packets = fields(b"stsz", ">II")
        if one_size or n_packets < LEAST_PACKETS or fields(b"stsd", ">I") != (1,):
            return None
        ticks_per_s, ticks = fields(b"mdhd", ">8xII", ">16xIQ")
        delay_s, length_s, edit_at = 0.0, ticks / ticks_per_s, None
        if b"elst" in boxes:
            edits, length, first, speed = fields(b"elst", ">IIii", ">IQqi")
            if edits != 1 or first < 0 or speed != 1 << 16:
                return None
            delay_s, edit_at = first / ticks_per_s, boxes[b"elst"][0]
            length_s = length / fields(b"mvhd", ">8xI", ">16xI")[0] or length_s - delay_s
        names = b"stts", b"stsc", b"stsz", b"stco" if b"stco" in boxes else b"co64"
        durations, runs, sizes, chunks = map(table, names)
    except (KeyError, struct.error, ZeroDivisionError):
        return None
    return Index(durations, runs, sizes, chunks, edit_at, delay_s, length_s)


def _boxes(
    file: BinaryIO, position: int, end: int, parents: tuple[bytes, ...] = _PARENTS
) -> Iterator[tuple[bytes, int, int]]:
    """Each box's name, the name's position and the body's, down to the tables."""
    while position + 8 <= end:
        file.seek(position)
        size, name, large = struct.unpack(">I4sQ", file.read(16).ljust(16, b"\0"))
        size, body = (large, position + 16) if size == 1 else (size, position + 8)
        if size < 8:
            return
        yield name, position + 4, body
        if name in parents:
            below = parents[parents.index(name) + 1 :]
            yield from _boxes(file, body, min(position + size, end), below)
        position += size
