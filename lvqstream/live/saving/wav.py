"""A mono float WAV that is valid after every block, however the program ends."""

import struct
from typing import BinaryIO

import numpy as np

from lvqstream.arrays import Floats

_HEADER_BYTES = 94
_RIFF_LIMIT = 0xFFFFFFFF
_IEEE_FLOAT = 3


class GrowingWav:
    """Writes to an empty `file`, and flushes each block."""

    def __init__(self, file: BinaryIO, sample_rate: int) -> None:
        self._file, self._rate = file, sample_rate
        self.samples = 0
        file.write(self._header())

    def write(self, samples: Floats) -> None:
        self._file.seek(_HEADER_BYTES + 4 * self.samples)
        self._file.write(np.asarray(samples, "<f4").tobytes())
        self.samples += len(samples)
        self._file.seek(0)  # flushes, so the header never claims more than is there
        self._file.write(self._header())
        self._file.flush()

    def _header(self) -> bytes:
        """Past 4 GB the file turns into RF64, whose sizes take the place of a JUNK chunk."""
        data_bytes = 4 * self.samples
        riff_bytes = _HEADER_BYTES - 8 + data_bytes
        sizes = struct.pack("<QQQI", riff_bytes, data_bytes, self.samples, 0)
        if riff_bytes >= _RIFF_LIMIT:
            kind, sizes_name = b"RF64", b"ds64"
            riff_bytes = data_bytes = samples = _RIFF_LIMIT
        else:
            kind, sizes_name = b"RIFF", b"JUNK"
            sizes, samples = bytes(len(sizes)), self.samples
        # Coding, channels, sample rate, bytes per second, bytes per sample, bits, extension size.
        coding = struct.pack("<HHIIHHH", _IEEE_FLOAT, 1, self._rate, 4 * self._rate, 4, 32, 0)
        return (
            _chunk(kind, b"WAVE", size=riff_bytes)
            + _chunk(sizes_name, sizes, size=len(sizes))
            + _chunk(b"fmt ", coding, size=len(coding))
            + _chunk(b"fact", struct.pack("<I", samples), size=4)
            + _chunk(b"data", b"", size=data_bytes)
        )


def _chunk(name: bytes, start: bytes, *, size: int) -> bytes:
    return name + struct.pack("<I", size) + start
