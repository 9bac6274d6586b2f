"""`lvqstream record`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from lvqstream.cli import live_options as live
from lvqstream.cli.console import plain, print_table, say
from lvqstream.errors import LvqstreamError

if TYPE_CHECKING:
    from rich.text import Text

    from lvqstream.live import Recorder


def record(
    folder: Annotated[
        Path, Argument(metavar="DIR", help="The folder for the recordings and their manifest.csv.")
    ],
    label: Annotated[str, Option(metavar="L", help="The class being recorded, such as worn.")],
    group: Annotated[
        str, Option(metavar="G", help="The tyre set or specimen; validation holds out whole ones.")
    ],
    speed_unit: Annotated[str, Option(metavar="UNIT", help="The unit to log speeds in.")] = "km/h",
    speed: live.Speed = None,
    can: live.Can = None,
    dbc: live.Dbc = None,
    signal: live.Signal = None,
    bitrate: live.Bitrate = None,
    log_unit: live.LogUnit = None,
    device: live.Device = None,
    channel: live.Channel = 1,
    sample_rate: live.SampleRate = None,
    seconds: live.Seconds = None,
) -> None:
    """Record training data: a WAV, its speed log and a manifest row."""
    from lvqstream.cli.screen import showing
    from lvqstream.live import record as start

    inputs = live.checked(
        speed=speed,
        can=can,
        dbc=dbc,
        signal=signal,
        bitrate=bitrate,
        log_unit=log_unit,
        device=device,
        channel=channel,
        sample_rate=sample_rate,
        seconds=seconds,
    )
    drive = start(folder, label=label, group=group, speed_unit=speed_unit, **inputs)
    try:
        with (
            live.stopped_by_signals(drive),
            showing(drive, lambda width, height: _lines(drive, width, height)) as show,
        ):
            while not drive.wait(0.1):
                show()
    finally:
        _sum_up(drive)
    if not drive.listed:
        raise LvqstreamError(
            f"no part of it has both a sound and a speed, so it is not in {drive.manifest}; "
            "check the microphone's gain and the speed's source"
        )


def _unusable(drive: "Recorder") -> str:
    faults = drive.unusable_s.items()
    return ", ".join(f"{seconds:.1f} s {fault}" for fault, seconds in faults if seconds >= 0.05)


def _lines(drive: "Recorder", width: int, height: int) -> list["Text"]:
    from lvqstream.cli.screen import bar, field, input_lines

    ranges = drive.coverage.ranges()
    longest_s = max([30.0, *(each.seconds for each in ranges)])
    return [
        field("Label", (plain(drive.label), "bold"), f", group {plain(drive.group)}"),
        *input_lines(drive, drive.unit, width),
        field("Unusable", (_unusable(drive), "yellow") if _unusable(drive) else "none"),
        field(""),
        field("Recorded", f"{drive.coverage.total_s:.0f} s, by speed in {plain(drive.unit)}"),
        *(
            field(
                f"{f'{low:g}–{high:g}':>11} {seconds:5.0f} s ", bar(seconds / longest_s, width - 22)
            )
            for low, high, seconds in ranges
        ),
    ]


def _sum_up(drive: "Recorder") -> None:
    for note in drive.take_notes():
        say(note)
    if not drive.files.duration_s:
        return
    say(f"Saved {drive.files.duration_s:.1f} s in {drive.files.audio} and {drive.files.log.name}")
    if unusable := _unusable(drive):
        say(f"Of no use for training: {unusable}")
    if drive.listed:
        say(f"Added it to {drive.manifest}")
    if ranges := drive.coverage.ranges():
        rows = [(f"{low:g} to {high:g}", f"{seconds:.1f}") for low, high, seconds in ranges]
        print_table([f"speed ({drive.unit})", "seconds"], rows)
