"""Finding the recordings in a folder."""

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
    return sorted(
        path
        for path in folder.rglob("*")
        if (path.suffix.lower() in AUDIO_SUFFIXES or _awaits_conversion(path))
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and not path.is_dir()
    )


def _awaits_conversion(path: Path) -> bool:
    """Such a file cannot be read, but it must not be skipped silently."""
    if path.suffix.lower() not in MEASUREMENT_SUFFIXES:
        return False
    return not any(wav.exists() for wav in (converted_name(path), path.with_suffix(".wav")))
