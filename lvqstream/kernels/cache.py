"""Keeping Numba's cache in step with the kernels' source.

Numba looks only at a kernel's own file, though the machine code also holds the steps and constants
of others. So each kernel is cached under a name that changes with any of them.
"""

import functools
import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from types import FunctionType
from typing import Any

from numba.core import event

_PACKAGE = Path(__file__).resolve().parents[1]
# All that `lint-imports` lets a kernel import: the other kernels, and the modules at the root.
_SOURCES = sorted([*_PACKAGE.glob("kernels/**/[!.]*.py"), *_PACKAGE.glob("[!.]*.py")])


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:10]


_INSTALLATION = f"_lvq{_digest([bytes(_PACKAGE)])}_"  # several may share a cache
_ENDING = _INSTALLATION + _digest(map(Path.read_bytes, _SOURCES))


def named_for_source(function: Any) -> Any:
    """A copy of `function` that Numba takes for a new one whenever the source has changed."""
    copy = FunctionType(
        function.__code__, function.__globals__, None, function.__defaults__, function.__closure__
    )
    copy.__qualname__ += _ENDING
    return copy


@functools.cache
def _remove_outdated() -> None:
    """Delete what was compiled from other source, in the places that Numba's manual names."""
    files, chosen = f"*{_INSTALLATION}*.nb[ic]", os.environ.get("NUMBA_CACHE_DIR")
    with suppress(OSError, RuntimeError):  # the second if there is no home folder
        folder = Path(chosen or "~/.cache/numba").expanduser()
        for path in (*folder.glob(f"*/{files}"), *([] if chosen else _PACKAGE.rglob(files))):
            if _ENDING not in path.name:
                with suppress(OSError):
                    path.unlink()


class _Sweeper(event.Listener):
    """Searches the folders only in a run that has to compile anyway."""

    def on_start(self, started: event.Event) -> None:
        _remove_outdated()

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _Sweeper())
