"""Writing results without harming what is already there."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lvqstream.errors import LvqstreamError


def _is_stream(path: Path) -> bool:
    """Whether `path` is a device or a pipe. /dev/stdout counts even when it leads to a file."""
    return path.is_char_device() or path.is_fifo() or str(path.parent) in ("/dev", "/dev/fd")


def real_path(path: Path) -> Path:
    """The file that writing to `path` would change, after following symbolic links."""
    target = Path(os.path.realpath(path))
    try:
        target.stat()
    except OSError as error:
        if error.errno == errno.ELOOP:
            raise LvqstreamError(
                f"{path}: leads into a loop of symbolic links; choose another name for the output"
            ) from error
    return target


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """A scratch path that replaces `path` when the block succeeds, and is removed when it fails.

    The content reaches the disk first, so that a power cut leaves the old file or the new one.
    A device or a pipe cannot be replaced, and is written to directly.
    """
    if _is_stream(path):
        yield path
        return
    target = real_path(path)
    scratch = target.with_name(f".{secrets.token_hex(4)}.partial{target.suffix}")
    try:
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)
        _sync_folder(target.parent)
    except OSError as error:
        if isinstance(error, BrokenPipeError) or error.filename not in (None, str(scratch)):
            raise
        raise LvqstreamError(f"{path}: cannot write it: {error.strerror}") from error
    finally:
        if os.path.lexists(scratch):
            scratch.unlink()


def _sync_folder(folder: Path) -> None:
    """Put a rename on the disk, where the system allows: Windows and some file systems do not."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def check_output(path: Path, inputs: Iterable[Path]) -> None:
    """Refuse, before any work starts, an output that is an input or has nowhere to go."""
    if path.is_dir():
        raise LvqstreamError(f"{path}: is a folder; name the file to write")
    if not path.parent.is_dir():
        raise LvqstreamError(f'{path}: there is no folder "{path.parent}" to write it in')
    if not _is_stream(path) and not os.access(real_path(path).parent, os.W_OK):
        raise LvqstreamError(f"{path}: its folder cannot be written to")
    if path.exists() and any(each.exists() and path.samefile(each) for each in inputs):
        raise LvqstreamError(f"{path}: is also an input; choose another name for the output")


def spreadsheet_text(text: str) -> str:
    """`text` as a CSV cell that a spreadsheet shows instead of running it as a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text
