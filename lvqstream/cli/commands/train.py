"""`lvqstream train` and `lvqstream calibrate`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Option

from lvqstream.cli import options
from lvqstream.cli.console import announce_compiling, progress, say
from lvqstream.cli.views.summary import print_trained

if TYPE_CHECKING:
    from lvqstream.sources.speedlog.log import SpeedOptions
    from lvqstream.study.training import Trained

_CHOSEN = "chosen on held-out data"


def _sound(*names: str, **settings: Any) -> Any:
    return Option(*names, rich_help_panel="Sound", **settings)


def _model(*names: str, **settings: Any) -> Any:
    return Option(*names, rich_help_panel="Prototypes and metric", **settings)


def _answers(*names: str, **settings: Any) -> Any:
    return Option(*names, rich_help_panel="When to answer", **settings)


Output = Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The model file to write.")]
CostTable = Annotated[
    Path | None,
    _answers("--costs", metavar="FILE.csv", help="A table of what each confusion costs."),
]
_WINDOW = _answers(min=0, metavar="S", help="Seconds per decision; 0 decides every frame.")
_REJECT = _answers(min=0, metavar="C", help="The cost of declining. A right answer gains 1.")
_ERROR = _answers(min=0, metavar="C", help="The cost of a wrong answer.")
_MEMORY = _answers(min=0, metavar="S", help="Seconds of driving over which evidence fades.")


def train(
    manifest: options.Manifest,
    output: Output,
    speed_unit: Annotated[str, Option(metavar="UNIT", help="Any text, such as rpm.")] = "km/h",
    min_speed: Annotated[
        float | None,
        Option(metavar="V", help="Slower is standing.", show_default="20 km/h for road units"),
    ] = None,
    report: options.Report = None,
    seed: options.Seed = 0,
    channel: options.Channel = None,
    jobs: options.Jobs = None,
    window: Annotated[float, _WINDOW] = 1.0,
    reject_cost: Annotated[float, _REJECT] = 3.0,
    error_cost: Annotated[float, _ERROR] = 15.0,
    costs: CostTable = None,
    memory: Annotated[float, _MEMORY] = 600.0,
    frame: Annotated[int, _sound(metavar="N", help="A power of two from 64 to 8192.")] = 1024,
    bands: Annotated[int, _sound(min=2, max=256, metavar="N", help="How many bands.")] = 64,
    low: Annotated[float, _sound(min=0, metavar="HZ", help="The lower band edge.")] = 0.0,
    high: Annotated[
        float | None, _sound(metavar="HZ", help="The upper band edge.", show_default=_CHOSEN)
    ] = None,
    scale: Annotated[Literal["linear", "mel"], _sound(help="The bands' spacing.")] = "linear",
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
    speed_offset: options.SpeedOffset = None,
    speed_column: options.SpeedColumn = None,
    time_column: options.TimeColumn = None,
    log_unit: options.LogUnit = None,
    dbc: options.Dbc = None,
    signal: options.Signal = None,
) -> None:
    """Train a model on labelled recordings, and score it on held-out ones."""
    from lvqstream.study.settings import Settings

    settings = Settings(
        speed_unit=speed_unit,
        min_speed=min_speed,
        window_s=window,
        memory_s=memory,
        frame=frame,
        bands=bands,
        low_hz=low,
        high_hz=high,
        scale=scale,
        sample_rate=sample_rate,
        calibrated=calibrated,
        variant=variant,
        basis=basis,
        degree=degree,
        shrinkage=shrinkage,
        layers=_widths(layers),
        prototypes=prototypes,
        rank=rank,
        metric_degree=metric_degree,
        reject_cost=reject_cost,
        error_cost=error_cost,
        cost_table=costs,
        seed=seed,
    )
    logs = options.log_options(speed_unit, speed_column, time_column, log_unit, dbc, signal)
    recordings = options.read_inputs(
        manifest, logs, [output, report], [costs], channel, speed_offset
    )

    from lvqstream.study import training

    announce_compiling()
    with progress() as advance:
        trained = training.train(
            recordings, settings, speed_options=logs, jobs=options.threads(jobs), progress=advance
        )
    _finish(trained, output, report, logs)


def calibrate(
    model_file: options.ModelFile,
    manifest: options.Manifest,
    output: Output,
    report: options.Report = None,
    channel: options.Channel = None,
    jobs: options.Jobs = None,
    window: Annotated[float | None, _WINDOW] = None,
    reject_cost: Annotated[float | None, _REJECT] = None,
    error_cost: Annotated[float | None, _ERROR] = None,
    costs: CostTable = None,
    memory: Annotated[float | None, _MEMORY] = None,
    speed_offset: options.SpeedOffset = None,
    speed_column: options.SpeedColumn = None,
    time_column: options.TimeColumn = None,
    log_unit: options.LogUnit = None,
    dbc: options.Dbc = None,
    signal: options.Signal = None,
) -> None:
    """Refit a model's thresholds for new costs or a new window, keeping its prototypes."""
    from lvqstream.model import Costs
    from lvqstream.sources.tables.costs import read_costs

    if costs and error_cost is not None:
        raise typer.BadParameter("give --costs or --error-cost, not both")
    model = options.open_model(model_file)
    logs = options.log_options(model.speed_unit, speed_column, time_column, log_unit, dbc, signal)
    recordings = options.read_inputs(
        manifest, logs, [output, report], [model_file, costs], channel, speed_offset
    )
    errors = read_costs(costs, model.labels) if costs else model.costs.errors
    if error_cost is not None:
        errors = Costs.uniform(len(model.labels), error=error_cost).errors

    from lvqstream.study.recalibration import recalibrate

    with progress() as advance:
        trained = recalibrate(
            model,
            recordings,
            costs=Costs(model.costs.reject if reject_cost is None else reject_cost, errors),
            window_s=window,
            memory_s=memory,
            speed_options=logs,
            jobs=options.threads(jobs),
            progress=advance,
        )
    _finish(trained, output, report, logs)


def _widths(text: str | None) -> tuple[int, ...] | None:
    if text is None:
        return None
    widths = tuple(map(int, text.split(","))) if re.fullmatch(r"\d{1,9}(, *\d{1,9})*", text) else ()
    if not (1 <= len(widths) <= 16 and all(1 <= width <= 256 for width in widths)):
        raise typer.BadParameter(
            "give up to 16 widths of 1 to 256, as 16,16", param_hint="--layers"
        )
    return widths


def _finish(trained: "Trained", output: Path, report: Path | None, logs: "SpeedOptions") -> None:
    trained.model.save(output)
    print_trained(trained)
    if report:
        from lvqstream.report import training_report

        training_report(trained, report, speed_options=logs)
    say(f"Wrote {output}" + (f" and {report}" if report else ""))
