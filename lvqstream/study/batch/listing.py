"""Turning what a user has into a list of recordings."""

import os
from collections.abc import Iterable
from pathlib import Path

from lvqstream.errors import require
from lvqstream.model import Model
from lvqstream.sources.manifest import Recording, read_manifest

Recordings = str | os.PathLike[str] | Iterable[Recording]  # a manifest's path, or its rows


def listed_recordings(
    source: Recordings, unit: str, *, labelled: bool = True, value: str | None = None
) -> list[Recording]:
    """The rows of a manifest, or the rows that were given in its place.

    `value` names the manifest's column of measured values, if they are needed.
    """
    if isinstance(source, str | os.PathLike):
        return read_manifest(Path(source), unit=unit, labelled=labelled, value=value)
    recordings = list(source)
    require(all(isinstance(each.label, str) for each in recordings), "labels must be text")
    return recordings


def recordings_for(model: Model, source: Recordings, *, measured: bool = False) -> list[Recording]:
    """The recordings as `model` needs them; if `measured`, with its labels or its values."""
    value = model.quantity.name if measured and model.quantity else None
    return listed_recordings(source, model.speed_unit, labelled=measured, value=value)
