"""Finding the files that the user names, also in a manifest written on another system."""

import os
import unicodedata
from pathlib import Path, PureWindowsPath

_is_file = os.path.isfile  # Path.is_file raises for an overlong name


class Finder:
    """Resolves names against one folder, listing each folder below it at most once."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._listings: dict[Path, dict[str, list[str]]] = {}

    def find(self, name: str) -> Path | None:
        """The file called `name`, as written or as Windows and macOS would understand it."""
        name = name.strip('"')  # Explorer's "Copy as path" adds quotes
        if _is_file(as_written := self._folder / os.path.expanduser(name)):  # noqa: PTH111
            return as_written
        windows = PureWindowsPath(name)
        parts = windows.parts
        # C:\drives\worn\a.wav, copied here with its manifest: the longest tail that exists.
        starts = range(max(1, len(parts) - 32), len(parts)) if windows.drive else [0]
        return next(filter(None, (self._walk(parts[start:]) for start in starts)), None)

    def _walk(self, parts: tuple[str, ...]) -> Path | None:
        path = self._folder
        for part in parts:
            spellings = [part] if part == ".." else self._listing(path).get(_folded(part), [])
            if part not in spellings and len(spellings) != 1:
                return None
            path /= part if part in spellings else spellings[0]
        return path if _is_file(path) else None

    def _listing(self, folder: Path) -> dict[str, list[str]]:
        if folder not in self._listings:
            listing = self._listings[folder] = {}
            try:
                for entry in folder.iterdir():
                    listing.setdefault(_folded(entry.name), []).append(entry.name)
            except OSError:
                pass  # not a folder that can be listed, so nothing is found in it
        return self._listings[folder]


def existing_path(name: str) -> Path | None:
    """`name` as a path, if anything has that name."""
    return Path(name) if os.path.exists(name) else None  # noqa: PTH110 - never raises


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
