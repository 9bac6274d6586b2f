"""The loop over recordings: one pass per file, on any `concurrent.futures.Executor`."""

from lvqstream.sources.manifest import Recordings
from lvqstream.study.batch.classifying import (
    Classifier,
    Result,
    Streamed,
    classify_files,
    classify_recording,
    stream_recordings,
)
from lvqstream.study.batch.listing import recordings_for
from lvqstream.study.batch.opening import OpenRecording, options_for
from lvqstream.study.batch.passes import SampleConsumer, all_or_errors, map_recordings, read_one

__all__ = [
    "Classifier",
    "OpenRecording",
    "Recordings",
    "Result",
    "SampleConsumer",
    "Streamed",
    "all_or_errors",
    "classify_files",
    "classify_recording",
    "map_recordings",
    "options_for",
    "read_one",
    "recordings_for",
    "stream_recordings",
]
