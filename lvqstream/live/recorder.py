"""Collecting training data: a WAV, its speed log and a row in the folder's manifest."""

import math
import os
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from lvqstream.errors import LvqstreamError
from lvqstream.kernels.faults import block_fault
from lvqstream.live.inputs import Inputs
from lvqstream.live.loop import CaptureLoop
from lvqstream.live.saving.coverage import Coverage
from lvqstream.live.saving.earlier import count_earlier
from lvqstream.live.saving.files import DriveFiles, prepare_folder
from lvqstream.live.saving.manifest_row import append_row, bytes_to_append
from lvqstream.live.timeline import Piece
from lvqstream.sources.manifest import label_key
from lvqstream.sources.speedlog.readings import SpeedOptions
from lvqstream.sources.units import canonical_unit
from lvqstream.status import CLIPPED, DROPOUT, SILENT, USABLE
from lvqstream.text import quoted

MANIFEST = "manifest.csv"

_FAULT_NAMES = {DROPOUT: "lost", SILENT: "silent", CLIPPED: "clipped"}
_LIST_AFTER_S = 1.0
_NARROWEST_RANGE = {"km/h": 10.0, "mph": 10.0, "kn": 1.0, "m/s": 1.0, "rpm": 10.0}


def record(
    folder: str | os.PathLike[str],
    *,
    label: str,
    group: str,
    speed_unit: str = "km/h",
    **inputs: Any,
) -> "Recorder":
    """Open a microphone and start recording into `folder`. The keywords are those of `listen`.

    >>> record("drives", label="worn", group="set-3", speed=80, seconds=60).wait()
    """
    return Recorder(Path(folder), label, group, speed_unit, Inputs(**inputs))


class Recorder(CaptureLoop):
    """A running recording. `coverage` counts the seconds with both a sound and a speed."""

    files: DriveFiles

    def __init__(self, folder: Path, label: str, group: str, unit: str, inputs: Inputs) -> None:
        for option, text in {"label": label, "group": group, "speed-unit": unit}.items():
            printable = " ".join(text.split()).replace("\u200c", "").isprintable()
            if not (label_key(text) and printable):
                raise LvqstreamError(f"--{option} {quoted(text)} is blank or not printable")
        self.label, self.group, self.unit = " ".join(label.split()), " ".join(group.split()), unit
        self.manifest = folder / MANIFEST
        self.coverage = Coverage(_NARROWEST_RANGE.get(canonical_unit(unit), 0.1))
        self.unusable_s = dict.fromkeys([*_FAULT_NAMES.values(), "without a speed"], 0.0)
        self.listed = False
        """Whether the manifest has its row."""
        self._tried_listing = False
        self._row = {"label": self.label, "group": self.group, "file": "", "speed": ""}

        prepare_folder(folder)
        # A manifest that cannot take the row is refused now, not after the drive.
        bytes_to_append(self.manifest, self._row, unit)
        dbc = Path(inputs.dbc) if inputs.dbc else None
        options = SpeedOptions(unit, dbc=dbc, signal=inputs.signal)
        notes = count_earlier(self.manifest, label, options, self.coverage)
        block_fault(np.zeros(1))  # compiles its kernel before audio starts to arrive
        with ExitStack() as cleanup:
            super().__init__(inputs, cleanup, unit)
            self._notes.extend(notes)
            self.files = DriveFiles(folder, [label, group], self.sample_rate, unit)
            cleanup.callback(self.files.close)
            self._row |= {"file": self.files.audio.name, "speed": self.files.log.name}
            self._start(cleanup)

    def _process(self, piece: Piece) -> None:
        seconds = len(piece.samples) / self.sample_rate
        if fault := self._fault(piece):
            self.unusable_s[fault] += seconds
        else:
            self.coverage.add(self.timeline.speed, seconds)
        # The row is written early, so that it is there however the recording ends.
        if not self._tried_listing and self.coverage.total_s >= _LIST_AFTER_S:
            self._tried_listing = True
            try:
                self._add_to_manifest()
            except LvqstreamError as error:
                self._notes.append(f"{error}; trying again at the end")

    def _fault(self, piece: Piece) -> str | None:
        if (fault := block_fault(piece.samples)) != USABLE:
            return _FAULT_NAMES[fault]
        return "without a speed" if math.isnan(self.timeline.speed) else None

    def _add_to_manifest(self) -> None:
        append_row(self.manifest, self._row, self.unit)
        self.listed = True

    def _finish(self) -> None:
        if self.coverage.total_s and not self.listed:
            self._add_to_manifest()
