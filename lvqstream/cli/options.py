"""Arguments and options that several commands share."""

import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from lvqstream.cli.console import announce_compiling
from lvqstream.errors import LvqstreamError
from lvqstream.output import check_output

if TYPE_CHECKING:
    from lvqstream.model import Model
    from lvqstream.sources.manifest import Recording
    from lvqstream.sources.speedlog.log import SpeedOptions

SPEED_PANEL = "Speed logs"

ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A model that train wrote.")]
Manifest = Annotated[
    Path, Argument(metavar="MANIFEST", help="A table with the columns file, label and speed.")
]
Channel = Annotated[
    int | None, Option(min=1, metavar="N", help="The channel to use, counted from 1.")
]
Jobs = Annotated[
    int | None,
    Option("--jobs", "-j", min=1, metavar="N", help="Threads to use.", show_default="all cores"),
]
Json = Annotated[bool, Option("--json", help="Print the results as JSON.")]
Report = Annotated[
    Path | None, Option(metavar="FILE.html", help="Also write a self-contained report.")
]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, metavar="N", help="Same seed, same result.")]


def _log_option(metavar: str, text: str) -> object:
    return Option(metavar=metavar, help=text, rich_help_panel=SPEED_PANEL)


SpeedOffset = Annotated[
    str | None, _log_option("S|auto", "The time in the recording of the log's first row.")
]
SpeedColumn = Annotated[str | None, _log_option("NAME", "The log's column of speeds.")]
TimeColumn = Annotated[str | None, _log_option("NAME", "The log's column of times.")]
LogUnit = Annotated[str | None, _log_option("UNIT", "The unit of the log's speeds.")]
Dbc = Annotated[Path | None, _log_option("FILE", "The DBC that decodes CAN frames.")]
Signal = Annotated[str | None, _log_option("NAME", "The DBC's speed signal.")]


def parse_offset(text: str | None) -> float | Literal["auto"] | None:
    if text is None:
        return None
    if text.lower() == "auto":
        return "auto"
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not math.isfinite(seconds):
        raise typer.BadParameter('give seconds or "auto"', param_hint="--speed-offset")
    return seconds


def open_model(path: Path) -> "Model":
    """Load a model for a command that will run it."""
    from lvqstream.model import load

    announce_compiling()
    return load(path)


def threads(jobs: int | None) -> int:
    """`--jobs`, or else the number of cores that this process may use."""
    if jobs is None and hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return jobs or os.cpu_count() or 1


def log_options(
    unit: str,
    column: str | None,
    time_column: str | None,
    log_unit: str | None,
    dbc: Path | None,
    signal: str | None,
) -> "SpeedOptions":
    from lvqstream.sources.speedlog.log import SpeedOptions
    from lvqstream.sources.units import canonical_unit

    return SpeedOptions(canonical_unit(unit), column, log_unit, time_column, dbc, signal)


def check_outputs(
    outputs: Sequence[Path | None], recordings: Sequence["Recording"], inputs: Sequence[Path | None]
) -> None:
    """Refuse outputs that would replace an input or each other."""
    from lvqstream.sources.audio import AUDIO_SUFFIXES

    named = [path for path in outputs if path]
    if len({path.resolve() for path in named}) < len(named):
        raise LvqstreamError(f"{named[-1]}: is named for two outputs; give each its own file")
    paths = [*inputs, *(path for each in recordings for path in (each.path, each.speed))]
    for output in named:
        check_output(output, (path for path in paths if isinstance(path, Path)))
        if output.suffix.lower() in AUDIO_SUFFIXES:
            raise LvqstreamError(f"{output}: is a recording's name; choose another for the output")


def with_defaults(
    recordings: Iterable["Recording"], channel: int | None, speed_offset: str | None
) -> list["Recording"]:
    """Give `--channel` and `--speed-offset` to the recordings that have none of their own."""
    offset = parse_offset(speed_offset)
    return [
        replace(
            each,
            offset=offset if each.offset is None else each.offset,
            channel=each.channel or channel,
        )
        for each in recordings
    ]


def read_inputs(
    manifest: Path,
    logs: "SpeedOptions",
    outputs: Sequence[Path | None],
    inputs: Sequence[Path | None],
    channel: int | None,
    speed_offset: str | None,
) -> list["Recording"]:
    """A labelled manifest's rows, once it is clear that the outputs can be written."""
    from lvqstream.sources.manifest import read_manifest

    recordings = with_defaults(read_manifest(manifest, unit=logs.unit), channel, speed_offset)
    check_outputs(outputs, recordings, [manifest, logs.dbc, *inputs])
    return recordings
