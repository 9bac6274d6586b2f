"""A mono float WAV that is whole after every block, so that no ending can spoil it."""

import struct
from typing import BinaryIO

import numpy as np

from lvqstream.arrays import Floats

_HEADER = struct.Struct("<4sI4s 4sIQQQI 4sIHHIIHHH 4sII 4sI")
_RIFF_LIMIT = 0xFFFFFFFF
_IEEE_FLOAT = 3


class GrowingWav:
    """Writes to an empty `file`, and flushes each block."""

    def __init__(self, file: BinaryIO, sample_rate: int) -> None:
        self._file, self._rate = file, sample_rate
        self.samples = 0
        file.write(self._header())

    def write(self, samples: Floats) -> None:
        self._file.seek(_HEADER.size + 4 * self.samples)
        self._file.write(np.asarray(samples, "<f4").tobytes())
        self.samples += len(samples)
        self._file.seek(0)  # flushes, so the header never claims more than is there
        self._file.write(self._header())
        self._file.flush()

    def _header(self) -> bytes:
        """Past 4 GB the file turns into RF64, whose sizes take the place of a JUNK chunk."""
        data_bytes = 4 * self.samples
        sizes = _HEADER.size - 8 + data_bytes, data_bytes, self.samples
        large = sizes[0] >= _RIFF_LIMIT
        riff, data, samples = (_RIFF_LIMIT,) * 3 if large else sizes
        return _HEADER.pack(
            *(b"RF64" if large else b"RIFF", riff, b"WAVE"),
            *((b"ds64", 28, *sizes, 0) if large else (b"JUNK", 28, 0, 0, 0, 0)),
            *(b"fmt ", 18, _IEEE_FLOAT, 1, self._rate, 4 * self._rate, 4, 32, 0),
            *(b"fact", 4, samples),
            *(b"data", data),
        )
