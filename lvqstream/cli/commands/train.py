"""`lvqstream train`."""

import re
from dataclasses import fields
from typing import Annotated, Any, Literal

import typer
from typer import Option

from lvqstream.cli import files, options
from lvqstream.cli.console import announce_compiling, progress
from lvqstream.cli.limits import read_limits
from lvqstream.cli.log_options import LogOptions
from lvqstream.cli.training import (
    ERROR_COST,
    MEASURE,
    MEMORY,
    REJECT_COST,
    WINDOW,
    CostTable,
    MaxWrong,
    Measure,
    Output,
    check_costs_or_share,
    save_and_show,
)
from lvqstream.output import MODEL

_CHOSEN = "chosen on held-out data"


def _sound(*names: str, **settings: Any) -> Any:
    return Option(*names, rich_help_panel="Sound", **settings)


def _model(*names: str, **settings: Any) -> Any:
    return Option(*names, rich_help_panel="Prototypes and metric", **settings)


def train(
    command: typer.Context,
    manifest: options.Manifest,
    output: Output,
    value: Annotated[
        str | None,
        Option(metavar="COLUMN", help="Estimate this measured column, such as depth_mm."),
    ] = None,
    limits: Annotated[
        str | None,
        Option(metavar="A,B,...", help="With --value: these divide the range into classes."),
    ] = None,
    speed_unit: Annotated[str, Option(metavar="UNIT", help="Any text, such as rpm.")] = "km/h",
    min_speed: Annotated[
        float | None,
        Option(metavar="V", help="Slower is standing.", show_default="20 km/h for road units"),
    ] = None,
    report: options.Report = None,
    seed: options.Seed = 0,
    channel: options.Channel = None,
    jobs: options.Jobs = None,
    window_s: Annotated[float, WINDOW] = 1.0,
    reject_cost: Annotated[float, REJECT_COST] = 3.0,
    error_cost: Annotated[float, ERROR_COST] = 15.0,
    cost_table: CostTable = None,
    max_wrong: MaxWrong = None,
    measure: Annotated[Measure, MEASURE] = "probability",
    memory_s: Annotated[float, MEMORY] = 600.0,
    frame: Annotated[int, _sound(metavar="N", help="A power of two from 64 to 8192.")] = 1024,
    bands: Annotated[
        int | None,
        _sound(min=2, max=256, metavar="N", help="How many bands.", show_default="32 or 64"),
    ] = None,
    low_hz: Annotated[
        float, _sound("--low", min=0, metavar="HZ", help="The lower band edge.")
    ] = 0.0,
    high_hz: Annotated[
        float | None,
        _sound("--high", metavar="HZ", help="The upper band edge.", show_default=_CHOSEN),
    ] = None,
    scale: Annotated[
        Literal["linear", "mel"] | None,
        _sound(help="The bands' spacing.", show_default="linear, or mel for 32 chosen bands"),
    ] = None,
    sample_rate: Annotated[
        int | None,
        _sound(min=1, metavar="HZ", help="The model's rate.", show_default="the audio's"),
    ] = None,
    calibrated: Annotated[
        bool, _sound("--calibrated", help="Keep the level. Only if the gain never changes.")
    ] = False,
    variant: Annotated[
        Literal["lvq1", "glvq", "grlvq", "gmlvq"], _model(help="The member of the LVQ family.")
    ] = "gmlvq",
    basis: Annotated[
        Literal["polynomial", "network"], _model(help="How prototypes follow speed.")
    ] = "polynomial",
    degree: Annotated[
        int | None, _model(min=0, max=12, metavar="N", help="0 is static.", show_default=_CHOSEN)
    ] = None,
    shrinkage: Annotated[
        float | None,
        _model(min=0, max=1, metavar="X", help="Toward a shared trend.", show_default=_CHOSEN),
    ] = None,
    layers: Annotated[
        str | None, _model(metavar="N,N", help="The network's widths.", show_default="16,16")
    ] = None,
    prototypes: Annotated[int, _model(min=1, max=64, metavar="N", help="Per class.")] = 1,
    rank: Annotated[int | None, _model(min=1, metavar="N", help="The rank of the matrix.")] = None,
    metric_degree: Annotated[
        int, _model(min=0, max=6, metavar="N", help="Above 0, the metric follows speed too.")
    ] = 0,
    *,
    logs: LogOptions,
) -> None:
    """Train a model on labelled or measured recordings, and score it on held-out ones."""
    from lvqstream.sources.manifest import Wanted, read_recordings
    from lvqstream.study.settings import Settings

    check_costs_or_share(command)
    # Each field of Settings is the parameter of the same name.
    given = {field.name: command.params[field.name] for field in fields(Settings)}
    given["layers"] = _widths(layers)
    if limits is not None and value is None:
        raise typer.BadParameter("needs --value and a column's name", param_hint="--limits")
    speed_options = logs.speed_options(speed_unit)
    wanted = Wanted(speed_options.unit, value=value, speeds="optional")
    recordings = files.with_defaults(read_recordings(manifest, wanted), channel, logs)
    given["limits"] = () if limits is None else read_limits(limits, recordings[0].value_unit)
    settings = Settings(**given)
    inputs = [manifest, logs.dbc, cost_table]
    files.check_outputs([output, report], recordings, inputs=inputs, kinds=[MODEL, None])

    from lvqstream.study import training

    announce_compiling()
    with progress() as advance:
        trained = training.train(
            recordings,
            settings,
            speed_options=speed_options,
            jobs=options.threads(jobs),
            progress=advance,
        )
    save_and_show(trained, output, report, speed_options)


def _widths(text: str | None) -> tuple[int, ...] | None:
    if text is None:
        return None
    widths = tuple(map(int, text.split(","))) if re.fullmatch(r"\d{1,9}(, *\d{1,9})*", text) else ()
    if not (1 <= len(widths) <= 16 and all(1 <= width <= 256 for width in widths)):
        raise typer.BadParameter(
            "give up to 16 widths of 1 to 256, as 16,16", param_hint="--layers"
        )
    return widths
