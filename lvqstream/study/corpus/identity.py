"""Recognising audio that has been seen before, under whatever name."""

from collections.abc import Iterable
from typing import Generic, TypeVar

from lvqstream.model import TrainingRecord
from lvqstream.sources.audio.fingerprint import prefixes
from lvqstream.sources.manifest import label_key

T = TypeVar("T")


class Sounds(Generic[T]):
    """Fingerprints, each with the first recording that had it."""

    def __init__(self) -> None:
        self._whole: dict[str, T] = {}
        self._by_prefix: dict[str, T] = {}

    def add(self, fingerprint: str, identity: T) -> None:
        self._whole.setdefault(fingerprint, identity)
        for prefix in prefixes(fingerprint):
            self._by_prefix.setdefault(prefix, identity)

    def find(self, fingerprint: str) -> T | None:
        """The recording with this sound, or with a shorter or longer version of it."""
        shorter = (self._whole[each] for each in prefixes(fingerprint) if each in self._whole)
        return self._by_prefix.get(fingerprint) or next(shorter, None)


class Known:
    """A set of recordings in which others are looked up, by their audio, file or group."""

    def __init__(self, identities: Iterable[TrainingRecord] = ()) -> None:
        self._sounds, self._files = Sounds[TrainingRecord](), Sounds[TrainingRecord]()
        self._groups: set[str] = set()
        self.all_grouped = True
        for each in identities:
            self.add(each)

    def add(self, identity: TrainingRecord) -> None:
        self._sounds.add(identity.fingerprint, identity)
        for fingerprint in identity.cut_from or [identity.fingerprint]:
            self._files.add(fingerprint, identity)
        if identity.group is None:
            self.all_grouped = False
        else:
            self._groups.add(label_key(identity.group))

    def original(self, identity: TrainingRecord) -> TrainingRecord | None:
        """The known recording of which this one is a copy, or a shorter or longer version."""
        return self._sounds.find(identity.fingerprint)

    def overlap(self, identity: TrainingRecord, used: str = "in training") -> str | None:
        """Why a recording is not held out from the known ones, if it is not."""
        if original := self.original(identity):
            return f"its audio was {used}, as {original.name}"
        for fingerprint in identity.cut_from or [identity.fingerprint]:
            if other := self._files.find(fingerprint):
                return f"its file was {used}, as {other.name}"
        if identity.group is not None and label_key(identity.group) in self._groups:
            return f"its group {identity.group} was {used}"
        return None
