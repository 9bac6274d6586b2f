"""`lvqstream classify`."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from lvqstream.cli import files, options
from lvqstream.cli.channel_options import ChannelOptions
from lvqstream.cli.console import say
from lvqstream.cli.log_options import LogOptions
from lvqstream.errors import LvqstreamError
from lvqstream.output import atomic_path

if TYPE_CHECKING:
    from lvqstream.sources.manifest import Recording

_MANIFEST_SUFFIXES = (".csv", ".tsv", ".txt", ".tab", ".xlsx", ".xls", ".ods")


def classify(
    model_file: options.ModelFile,
    audio: Annotated[
        list[Path], Argument(metavar="AUDIO...", help="Recordings, folders of them, or manifests.")
    ],
    speed: Annotated[
        str | None,
        Option(
            metavar="NUMBER|LOG", help="A constant speed or a speed log. A manifest has its own."
        ),
    ] = None,
    summary: Annotated[bool, Option("--summary", help="One verdict per file and channel.")] = False,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE.csv", help="Write CSV to this file.")
    ] = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE.png", help="Draw the drive, from one file only.")
    ] = None,
    jobs: options.Jobs = None,
    *,
    channels: ChannelOptions,
    logs: LogOptions,
) -> None:
    """Classify recordings: a table on a terminal, CSV in a pipe or a file."""
    from lvqstream.cli.batch import Batch
    from lvqstream.cli.views.row_ends import RowEnds

    choice = channels.choice()
    model = options.open_model(model_file)
    speed_options = logs.speed_options(model.speed_unit)
    listed = _recordings(audio, speed, model.speed_unit, logs.log_unit)
    recordings = files.with_defaults(listed, None, logs)
    if plot and len({each.source for each in recordings}) != 1:
        raise typer.BadParameter("draws one file at a time", param_hint="--plot")
    if plot and plot.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise typer.BadParameter("the name must end in .png, .svg or .pdf", param_hint="--plot")
    files.check_outputs([output, plot], recordings, inputs=[model_file, logs.dbc, *audio])
    options.say_caveats(model)

    ends = RowEnds(recordings, channels=choice.is_several or bool(choice.names))
    table = output is None and sys.stdout.isatty()
    batch = Batch(model, speed_options, choice, ends, summary, table)
    with ExitStack() as stack:
        out: IO[str] = sys.stdout
        if output:
            scratch = stack.enter_context(atomic_path(output))
            text = scratch.open("a", encoding="utf-8", errors="backslashreplace", newline="")
            out = stack.enter_context(text)
        classified, failures = batch.run(recordings, out, options.threads(jobs))
        if not classified:
            raise typer.Exit(1)  # inside the block, so that an earlier output stays
    if plot:
        from lvqstream.report import drive_picture

        drive_picture(model, classified, plot, speed_options=speed_options)
    if failures:
        what = "recordings" if ends.channels or ends.segments else "files"
        say(f"{failures} of {failures + len(classified)} {what} failed; the others were classified")
        raise typer.Exit(1)


def _recordings(
    paths: list[Path], speed: str | None, unit: str, log_unit: str | None
) -> Iterator["Recording"]:
    from lvqstream.sources.audio import audio_files
    from lvqstream.sources.manifest import Recording, read_manifest
    from lvqstream.sources.speed import speed_or_log

    manifests = {path for path in paths if path.suffix.lower() in _MANIFEST_SUFFIXES}
    if speed is None and manifests != set(paths):
        raise typer.BadParameter("give a number or a speed log", param_hint="--speed")
    if speed is not None and manifests == set(paths):
        raise typer.BadParameter("a manifest has its own speeds", param_hint="--speed")
    given = 0.0 if speed is None else speed_or_log(speed, unit, log_unit)
    count = 0
    for path in paths:
        if path in manifests:
            yield from read_manifest(path, unit=unit, labelled=False)
            continue
        found = audio_files(path) if path.is_dir() else [path]
        if not found:
            raise LvqstreamError(f"{path}: holds no recordings")
        yield from (Recording(file, str(file), "", given) for file in found)
        count += len(found)
    if count > 1 and isinstance(given, Path):
        say(
            f"Note: {given} gives the speed of all {count} recordings, which is right only if they "
            "were made at the same time. A manifest gives each its own log."
        )
