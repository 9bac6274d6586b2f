"""Arguments and options that several commands share."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from lvqstream.cli.console import announce_compiling

if TYPE_CHECKING:
    from lvqstream.model import Model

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
