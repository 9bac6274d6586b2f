"""`lvqstream track`."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated

import typer

from lvqstream.cli import files, options
from lvqstream.cli.channel_options import ChannelOptions
from lvqstream.cli.console import progress, say
from lvqstream.cli.limits import read_limits
from lvqstream.cli.log_options import LogOptions
from lvqstream.cli.option_groups import option
from lvqstream.cli.views.summary import say_notes
from lvqstream.errors import require
from lvqstream.output import STATE, atomic_path


def track(
    model_file: options.ModelFile,
    manifest: Annotated[
        Path, typer.Argument(metavar="MANIFEST", help="A table of file, speed, and when or where.")
    ],
    along: Annotated[str, option("COLUMN", "The column with the odometer or the date.")],
    by: Annotated[
        str | None,
        option(
            "COLUMN,...",
            "The columns that tell wheels apart, besides the channel.",
            shown="car, vehicle, plate, wheel and the like",
        ),
    ] = None,
    state: Annotated[
        Path | None, option("FILE", "Go on from the drives in this file, and add these to it.")
    ] = None,
    forget: Annotated[
        str, option("NAME,...", "Take these cars, wheels or files out of the state.")
    ] = "",
    output: Annotated[
        Path | None, option("FILE.csv", "Write a row per drive and wheel.", "--output", "-o")
    ] = None,
    plot: Annotated[Path | None, option("FILE.png", "Draw each wheel's drives and trend.")] = None,
    report: options.Report = None,
    limits: Annotated[
        str | None, option("A,B,...", "The values to forecast.", shown="the model's")
    ] = None,
    rising: Annotated[
        bool, option("", "The value rises with wear, unlike a tread depth.", "--rising")
    ] = False,
    watch: Annotated[str, option("CLASS,...", "The classes that need attention.")] = "",
    reference: Annotated[
        int | None,
        option("N", "Take the first N drives on new tyres as each wheel's reference.", min=0),
    ] = None,
    gauge: Annotated[
        str | None, option("COLUMN", "A workshop's readings, where there are any, as references.")
    ] = None,
    memory: Annotated[
        float | None,
        option(
            "LENGTH",
            "Over how much of --along a drive fades.",
            shown="20000 km, 12500 mi or 180 days",
        ),
    ] = None,
    jobs: options.Jobs = None,
    *,
    channels: ChannelOptions,
    logs: LogOptions,
) -> None:
    """Follow each wheel over many drives: its state, its rate of wear and when limits are due."""
    from lvqstream import report as pictures
    from lvqstream.cli.views import fleet as view
    from lvqstream.cli.views.rows import write_csv
    from lvqstream.study import batch, tracking

    channels.choice()
    model = options.open_model(model_file)
    unit = model.quantity.unit if model.quantity else ""
    require(not manifest.is_dir(), f"{manifest}: is a folder; name a manifest that lists its files")
    rows = batch.recordings_for(model, manifest, encoding=logs.encoding)
    recordings = files.with_defaults(rows, None, logs)
    inputs, kinds = [manifest, logs.dbc, model_file], [None, None, None, STATE]
    files.check_outputs([output, plot, report, state], recordings, inputs=inputs, kinds=kinds)
    if plot:
        from lvqstream.report.style import check_picture

        check_picture(plot)
    options.say_caveats(model)
    with ThreadPoolExecutor(options.threads(jobs)) as pool, progress() as advance:
        fleet = tracking.track(
            model,
            recordings,
            along=along,
            by=by,
            state=state,
            forget=forget,
            memory=memory,
            limits=None if limits is None else read_limits(limits, unit),
            rising=rising,
            watch=watch,
            reference=reference,
            gauge=gauge,
            channel=channels.channel,
            channel_names=channels.channel_names,
            executor=pool,
            speed_options=logs.speed_options(model.speed_unit),
            progress=advance,
        )
    say_notes(fleet.notes)
    if output:
        with atomic_path(output) as scratch, scratch.open("a", encoding="utf-8", newline="") as out:
            write_csv(out, view.csv_rows(fleet))
    if output or sys.stdout.isatty():
        view.print_fleet(fleet)
    else:
        write_csv(sys.stdout, view.csv_rows(fleet))
    if plot:
        pictures.fleet_picture(fleet, plot)
    if report:
        pictures.fleet_report(fleet, report)
    if outputs := [str(path) for path in (output, plot, report, state) if path]:
        say(f"Wrote {', '.join(outputs)}")
    for error in fleet.errors:
        say(f"error: {error}")
    if fleet.errors:
        raise typer.Exit(1)
