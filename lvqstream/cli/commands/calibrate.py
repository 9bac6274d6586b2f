"""`lvqstream calibrate`."""

from typing import Annotated

import typer

from lvqstream.cli import files, options
from lvqstream.cli.console import progress
from lvqstream.cli.log_options import LogOptions
from lvqstream.cli.training import (
    ERROR_COST,
    MEMORY,
    REJECT_COST,
    WINDOW,
    CostTable,
    Output,
    save_and_show,
)


def calibrate(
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
    memory_s: Annotated[float | None, MEMORY] = None,
    *,
    logs: LogOptions,
) -> None:
    """Refit a model's thresholds for new costs or a new window, keeping its prototypes."""
    from lvqstream.model import Costs
    from lvqstream.sources.tables.costs import read_costs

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

    from lvqstream.study.recalibration import recalibrate

    with progress() as advance:
        trained = recalibrate(
            model,
            recordings,
            costs=Costs(model.costs.reject if reject_cost is None else reject_cost, errors),
            window_s=window_s,
            memory_s=memory_s,
            speed_options=speed_options,
            jobs=options.threads(jobs),
            progress=advance,
        )
    save_and_show(trained, output, report, speed_options)
