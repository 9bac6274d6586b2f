"""A float WAV that is valid after every block, however the program ends."""

import struct
from collections.abc import Sequence
from typing import BinaryIO
from uuid import UUID
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from lvqstream.arrays import Floats
from lvqstream.channel_choice import Channel

_RIFF_LIMIT = 0xFFFFFFFF
_OTHER_BYTES = 60  # "WAVE", the chunks JUNK and fact, and the head of the data chunk
_IEEE_FLOAT, _EXTENSIBLE = 3, 0xFFFE
_FLOAT_SUBFORMAT = UUID("00000003-0000-0010-8000-00aa00389b71").bytes_le


class GrowingWav:
    """Writes to an empty `file`, and flushes each block."""

    def __init__(self, file: BinaryIO, channels: Sequence[Channel], sample_rate: int) -> None:
        self._file, self._frame_bytes = file, 4 * len(channels)
        self._description = _format(len(channels), sample_rate) + _track_list(channels)
        self.samples = 0
        """Of each channel."""
        self._header_bytes = file.write(self._header())

    def write(self, samples: Floats) -> None:
        """Add `samples`, which have a column for each channel."""
        self._file.seek(self._header_bytes + self._frame_bytes * self.samples)
        self._file.write(np.asarray(samples, "<f4").tobytes())
        self.samples += len(samples)
        self._file.seek(0)  # flushes, so the header never claims more than is there
        self._file.write(self._header())
        self._file.flush()

    def _header(self) -> bytes:
        """Past 4 GB the file turns into RF64, whose sizes take the place of a JUNK chunk."""
        data_bytes = self._frame_bytes * self.samples
        riff_bytes = _OTHER_BYTES + len(self._description) + data_bytes
        sizes = struct.pack("<QQQI", riff_bytes, data_bytes, self.samples, 0)
        if riff_bytes >= _RIFF_LIMIT:
            kind, sizes_name = b"RF64", b"ds64"
            riff_bytes = data_bytes = samples = _RIFF_LIMIT
        else:
            kind, sizes_name = b"RIFF", b"JUNK"
            sizes, samples = bytes(len(sizes)), self.samples
        return (
            struct.pack("<4sI4s", kind, riff_bytes, b"WAVE")
            + _chunk(sizes_name, sizes)
            + self._description
            + _chunk(b"fact", struct.pack("<I", samples))
            + struct.pack("<4sI", b"data", data_bytes)
        )


def _format(count: int, rate: int) -> bytes:
    """More than two channels need the extensible form. Its empty mask says: no loudspeakers."""
    coding, extension = _IEEE_FLOAT, b""
    if count > 2:
        coding, extension = _EXTENSIBLE, struct.pack("<HI", 32, 0) + _FLOAT_SUBFORMAT
    # Coding, channels, sample rate, bytes per second, bytes per frame, bits, extension size.
    fields = coding, count, rate, 4 * count * rate, 4 * count, 32, len(extension)
    return _chunk(b"fmt ", struct.pack("<HHIIHHH", *fields) + extension)


def _track_list(channels: Sequence[Channel]) -> bytes:
    """Each channel's input and name in iXML, where field recorders put them."""
    root = Element("BWFXML")
    tracks = SubElement(root, "TRACK_LIST")
    SubElement(tracks, "TRACK_COUNT").text = str(len(channels))
    for place, channel in enumerate(channels, 1):
        track = SubElement(tracks, "TRACK")
        SubElement(track, "CHANNEL_INDEX").text = str(channel.number)
        SubElement(track, "INTERLEAVE_INDEX").text = str(place)
        SubElement(track, "NAME").text = channel.title
    text = tostring(root, "UTF-8", xml_declaration=True)
    return _chunk(b"iXML", text + b" " * (len(text) % 2))


def _chunk(name: bytes, content: bytes) -> bytes:
    return name + struct.pack("<I", len(content)) + content
