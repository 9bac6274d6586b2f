"""Audio files."""

from lvqstream.sources.audio.file import Audio, open_audio
from lvqstream.sources.audio.folders import AUDIO_SUFFIXES, audio_files

__all__ = ["AUDIO_SUFFIXES", "Audio", "audio_files", "open_audio"]
