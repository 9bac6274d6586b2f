"""Writing results without harming what is already there."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from lvqstream.errors import LvqstreamError


def _is_stream(path: Path) -> bool:
    """Such as /dev/stdout, which is written to and never replaced, even when it leads to a file."""
    return path.is_char_device() or path.is_fifo() or str(path.parent) in ("/dev", "/dev/fd")


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """A scratch path that replaces `path` when the block succeeds, and vanishes when it fails."""
    if _is_stream(path):
        yield path
        return
    target = path.resolve()
    scratch = target.with_name(f".{secrets.token_hex(4)}.partial{target.suffix}")
    try:
        yield scratch
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)
    except OSError as error:
        if isinstance(error, BrokenPipeError) or error.filename not in (None, str(scratch)):
            raise
        raise LvqstreamError(f"{path}: cannot write it: {error.strerror}") from error
    finally:
        if os.path.lexists(scratch):
            scratch.unlink()


def check_output(path: Path, inputs: Iterable[Path]) -> None:
    """Refuse, before any work starts, an output that is an input or has nowhere to go."""
    if path.is_dir():
        raise LvqstreamError(f"{path}: is a folder; name the file to write")
    if not path.parent.is_dir():
        raise LvqstreamError(f'{path}: there is no folder "{path.parent}" to write it in')
    if not _is_stream(path) and not os.access(path.resolve().parent, os.W_OK):
        raise LvqstreamError(f"{path}: its folder cannot be written to")
    if path.exists() and any(each.exists() and path.samefile(each) for each in inputs):
        raise LvqstreamError(f"{path}: is also an input; choose another name for the output")


def spreadsheet_text(text: str) -> str:
    """`text` as a CSV cell that a spreadsheet shows instead of running it as a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text
