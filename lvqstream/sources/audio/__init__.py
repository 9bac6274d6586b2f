"""Audio files."""

from lvqstream.sources.audio.file import AUDIO_SUFFIXES, Audio, audio_files, open_audio

__all__ = ["AUDIO_SUFFIXES", "Audio", "audio_files", "open_audio"]
