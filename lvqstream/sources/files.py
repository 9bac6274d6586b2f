"""Opening the user's files, and quoting them in messages."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from lvqstream.errors import LvqstreamError


@contextmanager
def opened(path: Path, max_bytes: int | None = None) -> Iterator[BinaryIO]:
    """`path` open for reading, with the system's complaints turned into ours."""
    try:
        if path.is_dir():
            raise LvqstreamError(f"{path}: is a folder, not a file")
        if not path.exists():
            raise LvqstreamError(f"{path}: no such file")
        if not path.is_file():
            raise LvqstreamError(f"{path}: is a pipe or a device; save it to a file first")
        size = path.stat().st_size
        if size == 0:
            raise LvqstreamError(f"{path}: the file is empty")
        if max_bytes is not None and size > max_bytes:
            raise LvqstreamError(
                f"{path}: is over the limit of {max_bytes >> 20} MiB for such a file; split it"
            )
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise LvqstreamError(f"{path}: cannot read it: {error.strerror or error}") from error


def quoted(text: str, width: int = 120) -> str:
    """The user's `text` in quotes, on one line and harmless to a terminal."""
    shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text[:width])
    return f'"{shown}…"' if len(text) > width else f'"{shown}"'


def listed(names: Sequence[str], most: int = 12) -> str:
    """The first few `names`, quoted."""
    shown = ", ".join(quoted(name, 60) for name in names[:most])
    return f"{shown} and {len(names) - most} more" if len(names) > most else shown
