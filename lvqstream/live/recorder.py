"""Collecting training data: a WAV, its speed log, and a manifest row for each channel."""

import math
import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from lvqstream.arrays import Floats
from lvqstream.channel_choice import Channel
from lvqstream.errors import LvqstreamError, require
from lvqstream.kernels.front_end.faults import block_fault
from lvqstream.live.inputs import Inputs
from lvqstream.live.loop import CaptureLoop
from lvqstream.live.saving.coverage import Coverage
from lvqstream.live.saving.description import Description, printable
from lvqstream.live.saving.earlier import count_earlier, key_of
from lvqstream.live.saving.files import DriveFiles, prepared_folder
from lvqstream.live.saving.manifest_row import Row, add_columns, append_rows, check_rows
from lvqstream.live.timeline import Piece
from lvqstream.status import CLIPPED, DROPOUT, SILENT, USABLE

MANIFEST = "manifest.csv"

_FAULT_NAMES = {DROPOUT: "lost", SILENT: "silent", CLIPPED: "clipped"}
_LIST_AFTER_S = 1.0


def record(
    folder: str | os.PathLike[str],
    *,
    label: str | Sequence[str] | None = None,
    group: str | Sequence[str],
    columns: Mapping[str, object] | None = None,
    speed_unit: str = "km/h",
    encoding: str | None = None,
    **inputs: Any,
) -> "Recorder":
    """Open a microphone and start recording into `folder`. Other keywords are those of `listen`.

    `columns` go into the manifest, beside `label` or in its place. Each of those values, the label
    and the group is one for all channels, or a list with one for each.

    >>> record("drives", label="worn", group="set-3", speed=80, seconds=60).wait()
    >>> columns = {"depth_mm": [7.1, 7.0, 6.2, 6.4], "odometer_km": 12500}
    >>> record("car", group="set-3", columns=columns, channel="all", speed=80, seconds=60).wait()
    """
    description = Description(label, group, list((columns or {}).items()), speed_unit)
    return Recorder(Path(folder), description, speed_unit, Inputs(**inputs), encoding)


class RecordedChannel:
    """One channel's manifest row. `coverage` counts the seconds with both a sound and a speed."""

    def __init__(self, channel: Channel, row: Row, coverage: Coverage) -> None:
        self.channel, self.row, self.coverage = channel, row, coverage
        self.unusable_s = dict.fromkeys([*_FAULT_NAMES.values(), "without a speed"], 0.0)
        self.listed = False
        """Whether the manifest has its row."""

    def count(self, samples: Floats, seconds: float, speed: float) -> None:
        if (fault := block_fault(samples)) != USABLE:
            self.unusable_s[_FAULT_NAMES[fault]] += seconds
        elif math.isnan(speed):
            self.unusable_s["without a speed"] += seconds
        else:
            self.coverage.add(speed, seconds)


class Recorder(CaptureLoop):
    """A running recording, with the state of each channel in `recorded`."""

    files: DriveFiles

    def __init__(
        self,
        folder: Path,
        description: Description,
        unit: str,
        inputs: Inputs,
        encoding: str | None = None,
    ) -> None:
        require(inputs.input is None and inputs.can_out is None, "only listen replays and sends")
        inputs.require_speed()
        printable("--speed-unit", unit)
        self.unit, self.manifest = unit, folder / MANIFEST
        self._encoding, self._listing_failed = encoding, False

        # What can be refused is refused before the microphone opens, and not after the drive.
        expected = description.rows(_expected_channels(inputs, description.most_values))
        with ExitStack() as cleanup:
            cleanup.enter_context(prepared_folder(folder))
            notes = check_rows(self.manifest, expected, unit, encoding)
            # --log-unit is that of today's readings. Earlier logs state their own.
            logs = replace(inputs.speed_options(unit), encoding=encoding, log_unit=None)
            earlier = count_earlier(self.manifest, expected, logs, notes)
            block_fault(np.zeros(1))  # compiles its kernel before audio starts to arrive
            super().__init__(inputs, cleanup, unit)
            self._notes.extend(notes)
            rows = description.rows(self.channels)
            # Now, a second before any row, since this replaces a file that others may append to.
            add_columns(self.manifest, list(rows[0]), unit, encoding)
            words = [_shared(rows, "label"), _shared(rows, "group")]
            self.files = DriveFiles(folder, words, self.channels, self.sample_rate, unit)
            cleanup.callback(self.files.close)
            names = {"file": self.files.audio.name, "speed": self.files.log.name}
            self.recorded = [
                RecordedChannel(channel, row | names, deepcopy(earlier[key_of(row)]))
                for channel, row in zip(self.channels, rows, strict=True)
            ]
            self._start(cleanup)

    def _process(self, piece: Piece) -> None:
        for each, samples in zip(self.recorded, piece.samples.T, strict=True):
            each.count(samples, len(samples) / self.sample_rate, self.timeline.speed)
        # The rows are written early, so that they are there however the recording ends.
        if not self._listing_failed and any(
            each.coverage.total_s >= _LIST_AFTER_S and not each.listed for each in self.recorded
        ):
            try:
                self._add_to_manifest(_LIST_AFTER_S / 2)  # together, where they are about level
            except LvqstreamError as error:
                self._listing_failed = True
                self._notes.append(f"{error}; trying again at the end")

    def _add_to_manifest(self, least_s: float) -> None:
        due = [each for each in self.recorded if each.coverage.total_s > least_s]
        if due := [each for each in due if not each.listed]:
            append_rows(self.manifest, [each.row for each in due], self.unit, self._encoding)
        for each in due:
            each.listed = True

    def _finish(self) -> None:
        longest_s = max(each.coverage.total_s for each in self.recorded)
        # A dead input may crackle for a moment, and is not listed for that.
        self._add_to_manifest(min(longest_s, _LIST_AFTER_S) / 2)


def _expected_channels(inputs: Inputs, most_values: int) -> list[Channel]:
    """Only the device can say how many "all" are, but names or values show what is expected."""
    choice = inputs.choice
    count = (len(choice.names) or max(2, most_values)) if choice.every else 1
    return [choice.named(number) for number in choice.numbers or choice.first(count)]


def _shared(rows: list[Row], heading: str) -> str:
    first, *others = {row.get(heading, "") for row in rows}
    return "" if others else first
