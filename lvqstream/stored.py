"""Versioned JSON files: a model, a drive's evidence, a fleet's history."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from lvqstream.builtin import as_builtin
from lvqstream.errors import LvqstreamError, require
from lvqstream.output import atomic_path

T = TypeVar("T")

_CHUNK_BYTES = 1 << 20  # `read` reserves all that it is asked for, however small the file


class _Header(msgspec.Struct):
    format: str
    version: int


class _Checked(msgspec.Struct):
    sha256: str
    content: msgspec.Raw


@dataclass(frozen=True)
class FileKind:
    format: str
    version: int  # the one that is written, and the newest that is read
    noun: str
    advice: str  # what to do about a damaged one
    max_bytes: int

    def read(self, path: str | os.PathLike[str], convert: Callable[[int, str], T]) -> T:
        """What `convert` makes of the file's version and text."""
        try:
            with Path(path).open("rb") as file:
                chunks = iter(partial(file.read, _CHUNK_BYTES), b"")
                content = b"".join(islice(chunks, self.max_bytes // _CHUNK_BYTES + 1))
        except OSError as error:
            raise LvqstreamError(
                f"{path}: cannot read the {self.noun}: {error.strerror}"
            ) from error
        require(
            len(content) <= self.max_bytes,
            f"{path}: a {self.noun} has at most {self.max_bytes >> 20} MB",
        )
        try:
            text = content.decode("utf-8-sig")
            header = msgspec.json.decode(text, type=_Header)
            require(header.format == self.format and header.version >= 1, "its format is unknown")
            if header.version <= self.version:
                return convert(header.version, text)
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            raise LvqstreamError(
                f"{path}: not a {self.noun}, or a damaged one ({error}); {self.advice}"
            ) from error
        raise LvqstreamError(
            f"{path}: written by a newer lvqstream ({self.noun} format {header.version}; this one "
            f"reads up to {self.version}); upgrade lvqstream"
        )

    def read_checked(
        self,
        path: str | os.PathLike[str],
        kind: type[T],
        migrate: Callable[[Any], Any] = lambda content: content,
    ) -> T:
        """The content that `write_checked` wrote, if not a digit of it has changed.

        `migrate` brings the plain JSON content of an earlier version up to date.
        """

        def convert(version: int, text: str) -> T:
            file = msgspec.json.decode(text, type=_Checked)
            require(file.sha256 == _checksum(file.content), "its checksum is wrong")
            if version == self.version:
                return msgspec.json.decode(file.content, type=kind, dec_hook=as_array)
            content = migrate(msgspec.json.decode(file.content))
            return msgspec.convert(content, kind, dec_hook=as_array)

        return self.read(path, convert)

    def write_checked(self, path: str | os.PathLike[str], content: object) -> None:
        encoded = msgspec.Raw(encode(content))
        header = {"format": self.format, "version": self.version, "sha256": _checksum(encoded)}
        text = msgspec.json.encode(header | {"content": encoded}) + b"\n"
        require(
            len(text) <= self.max_bytes,
            f"{path}: would pass the limit of {self.max_bytes >> 20} MB for a {self.noun}",
        )
        with atomic_path(Path(path)) as scratch:
            scratch.write_bytes(text)


def _checksum(content: msgspec.Raw) -> str:
    """White space is left out, so that an editor may indent the file."""
    return hashlib.sha256(msgspec.json.format(content, indent=-1)).hexdigest()


def encode(content: object) -> bytes:
    """As JSON, with arrays, NumPy's scalars and paths."""
    return msgspec.json.encode(content, enc_hook=_encodable)


def _encodable(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if (converted := as_builtin(value)) is value:
        raise TypeError(f"a {type(value).__name__} cannot be stored")
    return converted


def as_array(kind: type, content: Any) -> np.ndarray:
    """msgspec's hook for fields that are arrays."""
    try:
        return np.array(content, np.float64)
    except OverflowError as error:
        raise ValueError("a number is too large") from error
