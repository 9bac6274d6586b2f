"""What a manifest already holds for a label, so that a new recording can fill the gaps."""

from pathlib import Path

import numpy as np

from lvqstream.arrays import Floats
from lvqstream.errors import LvqstreamError
from lvqstream.holding import held_for_s
from lvqstream.live.saving.coverage import Coverage
from lvqstream.sources.audio import open_audio
from lvqstream.sources.manifest import Recording, label_key, read_manifest
from lvqstream.sources.speedlog.log import SpeedOptions, speed_log_for


def count_earlier(
    manifest: Path, label: str, options: SpeedOptions, coverage: Coverage
) -> list[str]:
    """Add the label's recordings to `coverage`. Problems are returned as notes, not raised."""
    if not manifest.exists():
        return []
    try:
        rows = read_manifest(manifest, unit=options.unit)
    except LvqstreamError as error:
        return [f"earlier recordings are not counted: {str(error).splitlines()[0]}"]
    notes = []
    for row in rows:
        if label_key(row.label) == label_key(label):
            try:
                speeds, spans_s = _spans(row, options)
            except LvqstreamError as error:
                notes.append(f"an earlier recording is not counted: {error}")
                continue
            counted = ~np.isnan(speeds) & (spans_s > 0)
            distinct, which = np.unique(speeds[counted], return_inverse=True)
            for speed, seconds in zip(distinct, np.bincount(which, spans_s[counted]), strict=True):
                coverage.add(float(speed), float(seconds), earlier=True)
    return notes


def _spans(row: Recording, options: SpeedOptions) -> tuple[Floats, Floats]:
    """Each speed reading, and for how many seconds of the recording it holds."""
    audio = open_audio(row.path, row.channel)
    if not isinstance(row.speed, Path):
        return np.array([row.speed]), np.array([audio.duration_s])
    log = speed_log_for(audio, row.speed, row.offset, options)
    return log.speeds, held_for_s(log.times_s, audio.duration_s)
