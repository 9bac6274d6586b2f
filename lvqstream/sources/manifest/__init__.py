"""The manifest: a table of recordings with their speeds, and labels or measured values."""

from lvqstream.sources.manifest.recording import Recording, label_key
from lvqstream.sources.manifest.table import find_columns, read_manifest

__all__ = ["Recording", "find_columns", "label_key", "read_manifest"]
