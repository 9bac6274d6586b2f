"""Memory for many recordings' levels, in blocks so large that freeing them gives them back."""

import threading

import numpy as np

from lvqstream.arrays import Floats

BLOCK_BYTES = 40 << 20  # glibc may serve up to 32 MiB from its heap, which seldom shrinks


class Shelf:
    """Hands out tables to any thread. A block is freed with the last of its tables."""

    def __init__(self, bands: int, dtype: type[np.floating], block_bytes: int = 0) -> None:
        self._left: Floats = np.empty((0, bands), dtype)
        self._block_rows = block_bytes // (bands * self._left.itemsize)
        self._lock = threading.Lock()

    def take(self, rows: int) -> Floats:
        """An unfilled table with a column per band."""
        with self._lock:
            if len(self._left) < rows:
                shape = max(rows, self._block_rows), self._left.shape[1]
                self._left = np.empty(shape, self._left.dtype)
            table, self._left = self._left[:rows], self._left[rows:]
        return table
