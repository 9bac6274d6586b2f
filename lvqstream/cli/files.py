"""Listing a command's recordings, and checking its outputs before any work starts."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from lvqstream.cli.log_options import LogOptions
from lvqstream.errors import LvqstreamError
from lvqstream.output import check_output, real_path

if TYPE_CHECKING:
    from lvqstream.model import Model
    from lvqstream.sources.manifest import Recording


def with_defaults(
    recordings: Iterable["Recording"], channel: int | None, logs: LogOptions
) -> list["Recording"]:
    """Give `--channel` and `--speed-offset` to the recordings that have none of their own."""
    offset = logs.offset()
    return [
        replace(
            each,
            offset=offset if each.offset is None else each.offset,
            channel=each.channel or channel,
        )
        for each in recordings
    ]


def read_labelled(
    manifest: Path, unit: str, channel: int | None, logs: LogOptions, value: str | None = None
) -> list["Recording"]:
    """A manifest's recordings, with speeds in `unit`, and labels or else the column `value`."""
    from lvqstream.sources.manifest import read_manifest

    return with_defaults(read_manifest(manifest, unit=unit, value=value), channel, logs)


def read_measured(
    manifest: Path, model: "Model", channel: int | None, logs: LogOptions
) -> list["Recording"]:
    """A manifest's recordings with what `model` is scored against: labels, or its values."""
    value = model.quantity.name if model.quantity else None
    return read_labelled(manifest, model.speed_unit, channel, logs, value)


def check_outputs(
    outputs: Sequence[Path | None],
    recordings: Sequence["Recording"],
    *,
    inputs: Sequence[Path | None],
) -> None:
    """Refuse outputs that would replace each other, a recording, its log or one of `inputs`."""
    from lvqstream.sources.audio import AUDIO_SUFFIXES

    named = [path for path in outputs if path]
    if len({real_path(path) for path in named}) < len(named):
        raise LvqstreamError(f"{named[-1]}: is named for two outputs; give each its own file")
    paths = [*inputs, *(path for each in recordings for path in (each.path, each.speed))]
    for output in named:
        check_output(output, (path for path in paths if isinstance(path, Path)))
        if output.suffix.lower() in AUDIO_SUFFIXES:
            raise LvqstreamError(f"{output}: is a recording's name; choose another for the output")
