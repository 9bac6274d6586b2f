"""Recognising audio that has been seen before, under whatever name."""

import hashlib
from collections.abc import Iterable
from itertools import accumulate
from pathlib import Path

import numpy as np

from lvqstream.arrays import Floats
from lvqstream.model import TrainingRecord
from lvqstream.sources.audio import Audio
from lvqstream.sources.manifest import Recording, label_key

_PIECE = 1 << 14  # samples
_PIECES = (0, 1, 2, 4, 8, 16, 32, 64)


def identify(recording: Recording, audio: Audio) -> TrainingRecord:
    """A recording's name, label, group, length and fingerprint.

    The fingerprint hashes pieces of audio at growing offsets, after any constant lead-in.
    A shortened copy thus has the start of the original's fingerprint, while recordings that only
    open with the same test tone differ further on.
    """
    parts: list[Floats] = [np.empty(0, np.float32)]
    lead_in = None
    for block in audio.blocks():
        samples = block.astype(np.float32) / (32768 if block.dtype == np.int16 else 1)
        if len(parts) == 1:
            lead_in = samples[0] if lead_in is None else lead_in
            started = np.isfinite(samples) & (samples != lead_in)
            if started.any():
                parts.append(samples[started.argmax() :])
        else:
            parts.append(samples)
        if sum(map(len, parts)) >= (_PIECES[-1] + 1) * _PIECE:
            break
    opening = np.concatenate(parts).astype("<f4")
    pieces = (opening[n * _PIECE : (n + 1) * _PIECE] for n in _PIECES)
    hashed = [piece for n, piece in enumerate(pieces) if n == 0 or len(piece) == _PIECE]
    fingerprint = "-".join(hashlib.sha256(piece.tobytes()).hexdigest()[:12] for piece in hashed)
    name, seconds = Path(recording.path).name, round(audio.duration_s, 3)
    value = None if recording.value is None else float(recording.value)
    return TrainingRecord(name, recording.label, recording.group, seconds, fingerprint, value)


class Known:
    """A set of recordings in which others are looked up, by their audio or their group."""

    def __init__(self, identities: Iterable[TrainingRecord] = ()) -> None:
        self._by_fingerprint: dict[str, TrainingRecord] = {}
        self._by_prefix: dict[str, TrainingRecord] = {}
        self._groups: set[str] = set()
        self.all_grouped = True
        for each in identities:
            self.add(each)

    def add(self, identity: TrainingRecord) -> None:
        self._by_fingerprint.setdefault(identity.fingerprint, identity)
        for prefix in _prefixes(identity):
            self._by_prefix.setdefault(prefix, identity)
        if identity.group is None:
            self.all_grouped = False
        else:
            self._groups.add(label_key(identity.group))

    def original(self, identity: TrainingRecord) -> TrainingRecord | None:
        """The known recording of which this one is a copy, or a shorter or longer version."""
        shorter = (
            self._by_fingerprint[prefix]
            for prefix in _prefixes(identity)
            if prefix in self._by_fingerprint
        )
        return self._by_prefix.get(identity.fingerprint) or next(shorter, None)

    def overlap(self, identity: TrainingRecord) -> str | None:
        """Why a recording is not held out from the known ones, if it is not."""
        if original := self.original(identity):
            return f"its audio was in training, as {original.name}"
        if identity.group is not None and label_key(identity.group) in self._groups:
            return f"its group {identity.group} was in training"
        return None


def _prefixes(identity: TrainingRecord) -> Iterable[str]:
    return accumulate(identity.fingerprint.split("-")[: len(_PIECES)], "{}-{}".format)
