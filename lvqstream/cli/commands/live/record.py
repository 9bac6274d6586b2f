"""`lvqstream record`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from lvqstream.cli.channel_options import ChannelOptions
from lvqstream.cli.live_options import LiveOptions, stopped_by_signals
from lvqstream.cli.row_options import RowOptions
from lvqstream.errors import LvqstreamError


def record(
    folder: Annotated[
        Path, Argument(metavar="DIR", help="The folder for the recordings and their manifest.csv.")
    ],
    speed_unit: Annotated[str, Option(metavar="UNIT", help="The unit to log speeds in.")] = "km/h",
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="The manifest's code page, as in cp1250.")
    ] = None,
    *,
    row: RowOptions,
    live: LiveOptions,
    channels: ChannelOptions,
) -> None:
    """Record a drive: a WAV, its speed log, and a manifest row for each channel."""
    from lvqstream.cli.views.live.recording import print_recorded, record_lines
    from lvqstream.cli.views.live.screen import showing
    from lvqstream.live import Recorder

    inputs = live.inputs(channels)
    description = row.description(speed_unit, several=inputs.choice.is_several)
    drive = Recorder(folder, description, speed_unit, inputs, encoding)
    try:
        with stopped_by_signals(drive), showing(drive, partial(record_lines, drive)) as show:
            while not drive.wait(0.1):
                show()
    finally:
        print_recorded(drive)
    unlisted = [each.channel.title for each in drive.recorded if not each.listed]
    if len(unlisted) == len(drive.recorded):
        raise LvqstreamError(
            f"no part of it has both a sound and a speed, so it is not in {drive.manifest}; "
            "check the microphone's gain and the speed's source"
        )
    if unlisted:
        working = ",".join(str(each.channel.number) for each in drive.recorded if each.listed)
        raise LvqstreamError(
            f"{drive.manifest} has no row for {', '.join(unlisted)}, which had no usable sound; "
            f"check the cable and gain, or record and describe only --channel {working}"
        )
