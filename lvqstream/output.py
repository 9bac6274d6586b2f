"""Writing results without harming what is already there."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from lvqstream.errors import LvqstreamError


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """A scratch path that replaces `path` when the block succeeds, and vanishes when it fails."""
    if path.is_char_device() or path.is_fifo():  # /dev/stdout must be written to, not replaced
        yield path
        return
    target = path.resolve()
    scratch = target.with_name(f".{secrets.token_hex(4)}.partial{target.suffix}")
    try:
        yield scratch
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
    if path.exists() and any(each.exists() and path.samefile(each) for each in inputs):
        raise LvqstreamError(f"{path}: is also an input; choose another name for the output")


def spreadsheet_text(text: str) -> str:
    """`text` as a CSV cell that a spreadsheet shows instead of running it as a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text
