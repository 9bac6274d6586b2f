"""The manifest: a table of recordings with their speeds, and labels or measured values.

A file, a folder and a table in memory each become a `Sheet`, and one reader checks all three.
"""

from lvqstream.sources.manifest.headings import Wanted, find_columns
from lvqstream.sources.manifest.reading import Recordings, read_manifest, read_recordings
from lvqstream.sources.manifest.recording import Recording, label_key

__all__ = [
    "Recording",
    "Recordings",
    "Wanted",
    "find_columns",
    "label_key",
    "read_manifest",
    "read_recordings",
]
