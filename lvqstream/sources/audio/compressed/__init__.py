"""Compressed audio and videos, through PyAV. Importing this package imports PyAV."""

from lvqstream.sources.audio.compressed.reader import open_compressed

__all__ = ["open_compressed"]
