"""Audio files."""

from lvqstream.sources.audio.file import Audio, open_audio
from lvqstream.sources.audio.folders import audio_files

__all__ = ["Audio", "audio_files", "open_audio"]
