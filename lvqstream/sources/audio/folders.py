"""Finding the recordings in a folder."""

import os
from pathlib import Path

from lvqstream.sources.audio.measurements import MEASUREMENT_SUFFIXES, converted_name

AUDIO_SUFFIXES = frozenset(
    {".wav", ".wave", ".bwf", ".w64", ".rf64", ".aif", ".aiff", ".aifc", ".caf", ".au", ".flac"}
    | {".mp3", ".mp2", ".ogg", ".oga", ".opus", ".m4a", ".m4b", ".aac", ".wma", ".amr", ".awb"}
    | {".3ga", ".ac3", ".eac3", ".mka", ".weba", ".wv", ".ape"}
    | {".mp4", ".m4v", ".mov", ".3gp", ".3g2", ".mkv", ".webm", ".avi", ".wmv", ".asf", ".flv"}
    | {".ts", ".mts", ".m2ts", ".mpg", ".mpeg", ".ogv", ".mxf"}
)


def audio_files(folder: Path) -> list[Path]:
    """The recordings in and below `folder`, sorted, without hidden files and folders."""
    return [
        path
        for path in visible_files(folder)
        if path.suffix.lower() in AUDIO_SUFFIXES or _awaits_conversion(path)
    ]


def visible_files(folder: Path) -> list[Path]:
    """Sorted. A link to a folder is followed, unless it leads to what is searched anyway."""
    files: list[Path] = []
    searched = [folder.resolve()]

    def is_new(path: Path) -> bool:
        if not path.is_symlink():
            return True
        target = path.resolve()
        if any(target.is_relative_to(each) or each.is_relative_to(target) for each in searched):
            return False
        searched.append(target)
        return True

    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = [n for n in sorted(folders) if n[0] != "." and is_new(Path(parent, n))]
        files += [Path(parent, name) for name in names if name[0] != "."]
    return sorted(files)


def _awaits_conversion(path: Path) -> bool:
    """Such a file cannot be read, but it must not be skipped silently."""
    if path.suffix.lower() not in MEASUREMENT_SUFFIXES:
        return False
    return not any(wav.exists() for wav in (converted_name(path), path.with_suffix(".wav")))
