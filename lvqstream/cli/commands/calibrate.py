"""`lvqstream calibrate`."""

from typing import Annotated

import typer

from lvqstream.cli import files, options
from lvqstream.cli.console import progress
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


def calibrate(
    command: typer.Context,
    model_file: options.ModelFile,
    manifest: options.Manifest,
    output: Output,
    report: options.Report = None,
    channel: options.Channel = None,
    jobs: options.Jobs = None,
    window_s: Annotated[float | None, WINDOW] = None,
    reject_cost: Annotated[float | None, REJECT_COST] = None,
    error_cost: Annotated[float | None, ERROR_COST] = None,
    cost_table: CostTable = None,
    max_wrong: MaxWrong = None,
    measure: Annotated[Measure | None, MEASURE] = None,
    memory_s: Annotated[float | None, MEMORY] = None,
    *,
    logs: LogOptions,
) -> None:
    """Refit a model's gate and thresholds, as for new costs, keeping its prototypes."""
    from lvqstream.model import Costs
    from lvqstream.sources.tables.costs import read_costs

    check_costs_or_share(command)
    if cost_table and error_cost is not None:
        raise typer.BadParameter("give --costs or --error-cost, not both")
    model = options.open_model(model_file)
    speed_options = logs.speed_options(model.speed_unit)
    recordings = files.read_labelled(manifest, speed_options.unit, channel, logs)
    inputs = [manifest, logs.dbc, model_file, cost_table]
    files.check_outputs([output, report], recordings, inputs=inputs)
    errors = read_costs(cost_table, model.labels) if cost_table else model.costs.errors
    if error_cost is not None:
        errors = Costs.uniform(len(model.labels), error=error_cost).errors
    costs = None
    if cost_table or error_cost is not None or reject_cost is not None:
        costs = Costs(model.costs.reject if reject_cost is None else reject_cost, errors)

    from lvqstream.study.recalibration import recalibrate

    with progress() as advance:
        trained = recalibrate(
            model,
            recordings,
            costs=costs,
            measure=measure,
            max_wrong=max_wrong,
            window_s=window_s,
            memory_s=memory_s,
            speed_options=speed_options,
            jobs=options.threads(jobs),
            progress=advance,
        )
    save_and_show(trained, output, report, speed_options)
