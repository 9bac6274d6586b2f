"""Finding the recordings in a folder."""

from pathlib import Path

AUDIO_SUFFIXES = frozenset(
    {".wav", ".wave", ".bwf", ".w64", ".rf64", ".flac", ".mp3", ".ogg", ".oga", ".opus"}
    | {".aif", ".aiff", ".aifc", ".caf", ".au"}
    # These cannot be read, but a folder's recordings must not be skipped silently.
    | {".m4a", ".aac", ".wma", ".amr"}
)


def audio_files(folder: Path) -> list[Path]:
    """The recordings in and below `folder`, sorted, without hidden files and folders."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in AUDIO_SUFFIXES
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and not path.is_dir()
    )
