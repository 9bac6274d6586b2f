"""An output folder in which only the simulator's own, unchanged files are ever replaced."""

import hashlib
import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from lvqstream.errors import LvqstreamError
from lvqstream.output import atomic_path

LEDGER = ".simulated"
_HEADING = "# SHA-256 of the files that lvqstream simulated here, and may replace"


class OwnFolder:
    """Lists a checksum of each file that it writes in a ledger, to tell them from edited ones."""

    def __init__(self, path: Path, names: Iterable[str]) -> None:
        """Make the folder, or refuse if one of `names` is taken by somebody else's file."""
        self.path = path
        self._ledger = path / LEDGER
        self._lock = threading.Lock()
        self._entries = self._read_ledger()
        for file in (path / name for name in names):
            if os.path.lexists(file) and not self._is_own(file):
                raise _in_the_way(file)
        path.mkdir(parents=True, exist_ok=True)
        self.sort_ledger()

    @contextmanager
    def writing(self, name: str) -> Iterator[Path]:
        """A scratch path for the file `name`.

        The checksum is on the disk before the file gets its name, so that a run which was
        interrupted can be repeated.
        """
        with atomic_path(self.path / name) as scratch:
            yield scratch
            entry = _entry(scratch, name)
            with self._lock, self._ledger.open("a", encoding="utf-8") as ledger:
                self._entries.add(entry)
                print(entry, file=ledger, flush=True)
                os.fsync(ledger.fileno())

    def sort_ledger(self) -> None:
        """Sort the ledger, so that it does not depend on the order in which threads finished."""
        with atomic_path(self._ledger) as scratch:
            scratch.write_text("\n".join([_HEADING, *sorted(self._entries), ""]), encoding="utf-8")

    def _is_own(self, file: Path) -> bool:
        return file.is_file() and not file.is_symlink() and _entry(file, file.name) in self._entries

    def _read_ledger(self) -> set[str]:
        if not os.path.lexists(self._ledger):
            return set()
        lines = self._ledger.read_text(encoding="utf-8", errors="replace").splitlines()
        if lines[:1] != [_HEADING]:
            raise _in_the_way(self._ledger)
        return set(lines[1:])


def _entry(file: Path, name: str) -> str:
    with file.open("rb") as content:
        return f"{hashlib.file_digest(content, 'sha256').hexdigest()}  {name}"


def _in_the_way(file: Path) -> LvqstreamError:
    return LvqstreamError(
        f"{file}: the simulator did not write this, or it has been changed since; "
        "move it or choose another folder"
    )
