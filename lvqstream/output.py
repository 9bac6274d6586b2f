"""Writing results without harming what is already there."""

import errno
import os
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lvqstream.errors import LvqstreamError

# What is not replaced by another kind. The first three are the `format` that such a file states.
MODEL, STATE, EVIDENCE = "lvqstream-model", "lvqstream-track", "lvqstream-evidence"
_NOUNS = {MODEL: "a model", STATE: "a fleet's state", EVIDENCE: "saved evidence"}
_BINARY, _TABLE = "a recording or other binary data", "a manifest or a speed log"

_END_BYTES = 4096
_FORMAT = re.compile(r'"format"\s*:\s*"(lvqstream-[\w-]+)"')
_PICTURE = re.compile(rb"\x89PNG|%PDF|\xff\xd8\xff|GIF8|II\*\0|RIFF....WEBP|....ftypavif", re.S)
_RESULT_HEADER = re.compile(r".*\bstatus\W+(nearest|drives)\b")
# Recordings come in too many formats to list, but all save these three have control characters.
_NO_TEXT = re.compile(r"[\0-\6\x0e-\x1a]|\A(#!AMR|NIST_1A|\s*-1 *\r?\n +\d+b?\s)")
_TABLE_HEADER = re.compile(
    r'([^\n<{]*[,;\t] *)?"?(file|path|audio|recording)|[^\n<{]*(speed|km/?h|mph|rpm)', re.I
)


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


def _kind_of(path: Path) -> str | None:
    """What a file holds, even a damaged one. None for a result, for other text and for no file."""
    if not path.is_file():
        return None
    with path.open("rb") as file:
        start = file.read(_END_BYTES)
        file.seek(max(0, path.stat().st_size - _END_BYTES))
        end = file.read(_END_BYTES)  # where an editor that sorts keys leaves the format
    encoding = "utf-16" if start.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
    text = start.decode(encoding, "replace")
    if text.lstrip().startswith("{"):
        stated = _FORMAT.search(text + end.decode(encoding, "replace"))
        return stated[1] if stated else None
    if _PICTURE.match(start) or _RESULT_HEADER.match(text):
        return None
    return _BINARY if _NO_TEXT.search(text) else _TABLE if _TABLE_HEADER.match(text) else None


def check_replaceable(path: Path, kind: str | None = None) -> None:
    """Refuse to write a file of this `kind` over one of another that may be the only copy."""
    try:
        found = _kind_of(path)
    except OSError as error:
        raise LvqstreamError(f"{path}: cannot see what it holds: {error.strerror}") from error
    if found not in (None, kind):
        raise LvqstreamError(
            f"{path}: holds {_NOUNS.get(found, found)}, which this output would replace; "
            "choose another name, or delete the file first"
        )


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """A scratch path that replaces `path` when the block succeeds, and is removed when it fails.

    The content reaches the disk first, so that a power cut leaves the old file or the new one.
    It is refused if `check_replaceable` refuses its kind.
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
            check_replaceable(path, _kind_of(scratch))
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
