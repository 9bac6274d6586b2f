"""A short text by which a sound is recognised again, under whatever name or coding."""

import hashlib
from collections.abc import Iterable, Iterator
from itertools import accumulate

import numpy as np

from lvqstream.sources.audio.decoders import Samples

_PIECE = 1 << 14  # samples
_PIECES = (0, 1, 2, 4, 8, 16, 32, 64)
_ENOUGH = (_PIECES[-1] + 1) * _PIECE


class Fingerprint:
    """Hashes pieces of audio at growing offsets, after any constant lead-in.

    A shortened copy thus has the start of the original's fingerprint, while recordings that only
    open with the same test tone differ further on. Model files keep it, so it must not change.
    """

    def __init__(self) -> None:
        self._hashes = [hashlib.sha256() for _ in _PIECES]
        self._lead_in: np.float32 | None = None
        self._seen = 0  # samples since the lead-in

    @property
    def is_complete(self) -> bool:
        """Whether more samples would change nothing."""
        return self._seen >= _ENOUGH

    def push(self, block: Samples) -> None:
        if self.is_complete:
            return
        while len(block) and not self._seen:
            samples = _floats(block[:_PIECE])
            self._lead_in = samples[0] if self._lead_in is None else self._lead_in
            started = np.isfinite(samples) & (samples != self._lead_in)
            block = block[started.argmax() if started.any() else _PIECE :]
            if started.any():
                break
        for n, digest in zip(_PIECES, self._hashes, strict=True):
            start = n * _PIECE - self._seen
            digest.update(_floats(block[max(0, start) : max(0, start + _PIECE)]).tobytes())
        self._seen += len(block)

    def __str__(self) -> str:
        return "-".join(
            digest.hexdigest()[:12]
            for n, digest in zip(_PIECES, self._hashes, strict=True)
            if n == 0 or self._seen >= (n + 1) * _PIECE
        )


def fingerprint_of(blocks: Iterable[Samples]) -> str:
    """Reads only as many of the blocks as it needs."""
    found = Fingerprint()
    for block in blocks:
        found.push(block)
        if found.is_complete:
            break
    return str(found)


def prefixes(fingerprint: str) -> Iterator[str]:
    """The fingerprints of ever longer copies, up to the whole."""
    return accumulate(fingerprint.split("-")[: len(_PIECES)], "{}-{}".format)


def _floats(block: Samples) -> Samples:
    return (block.astype(np.float32) / (32768 if block.dtype == np.int16 else 1)).astype("<f4")
