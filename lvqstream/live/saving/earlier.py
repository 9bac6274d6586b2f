"""What a manifest already holds of the same kind, so that a new recording can fill the gaps."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from lvqstream.arrays import Floats
from lvqstream.errors import LvqstreamError
from lvqstream.holding import held_for_s
from lvqstream.live.saving.coverage import Coverage
from lvqstream.live.saving.manifest_row import Row
from lvqstream.sources.audio import Audio
from lvqstream.sources.audio.decoders import open_decoder
from lvqstream.sources.manifest import Recording, label_key, read_manifest
from lvqstream.sources.speedlog.log import SpeedOptions, speed_log_for, speed_log_of_pulses
from lvqstream.sources.tacho import Tacho


def kind_of(row: Row) -> str:
    """The column that says which recordings count together: the label, or else the group."""
    return "label" if "label" in row else "group"


def key_of(row: Row) -> str:
    return label_key(row[kind_of(row)])


def count_earlier(
    manifest: Path, rows: list[Row], options: SpeedOptions, notes: list[str]
) -> dict[str, Coverage]:
    """The seconds at each speed, for the keys of `rows`. Problems become `notes`, not errors."""
    coverages, recordings = {key_of(row): Coverage(options.unit) for row in rows}, []
    try:
        if manifest.exists():
            unit, encoding = options.unit, options.encoding
            recordings = read_manifest(
                manifest, unit=unit, labelled=False, speeds="optional", encoding=encoding
            )
    except LvqstreamError as error:
        notes.append(f"earlier recordings are not counted: {str(error).splitlines()[0]}")
    # The channels of a file share their speeds, so its log is read once.
    drives = defaultdict(list)
    for each in recordings:
        if coverage := coverages.get(label_key(getattr(each, kind_of(rows[0])) or "")):
            drive = each.source, each.speed, each.offset, each.start_s, each.end_s
            drives[drive].append((each, coverage))
    for channels in drives.values():
        try:
            speeds, spans_s = _spans(channels[0][0], options)
        except LvqstreamError as error:
            notes.append(f"an earlier recording is not counted, and `train` would say: {error}")
            continue
        counted = ~np.isnan(speeds) & (spans_s > 0)
        distinct, which = np.unique(speeds[counted], return_inverse=True)
        for speed, seconds in zip(distinct, np.bincount(which, spans_s[counted]), strict=True):
            for _, coverage in channels:
                coverage.add(float(speed), float(seconds), earlier=True)
    return coverages


def _spans(row: Recording, options: SpeedOptions) -> tuple[Floats, Floats]:
    """Each speed reading, and for how many seconds of the row's audio it holds."""
    whole = Audio.of(open_decoder(row.path), row.channel, row.tacho_channel)
    audio = whole.segment(row.start_s, row.end_s)
    if isinstance(row.speed, Tacho):
        log = speed_log_of_pulses(Audio.of(whole.decoder, row.speed.channel), row.speed, options)
    elif isinstance(row.speed, Path):
        log = speed_log_for(whole, row.speed, row.offset, replace(options, bare_unit=row.log_unit))
    else:
        return np.array([row.speed], float), np.array([audio.duration_s])
    return log.speeds, held_for_s(log.times_s - audio.start_s, audio.duration_s)
