"""`lvqstream record`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from lvqstream.cli.console import plain, print_table, say
from lvqstream.cli.live_options import LiveOptions, stopped_by_signals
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
    *,
    live: LiveOptions,
) -> None:
    """Record training data: a WAV, its speed log and a manifest row."""
    from lvqstream.cli.views.screen import showing
    from lvqstream.live import Recorder

    drive = Recorder(folder, label, group, speed_unit, live.inputs())
    try:
        with (
            stopped_by_signals(drive),
            showing(drive, lambda width, height: _lines(drive, width, height)) as show,
        ):
            while not drive.wait(0.1):
                show()
    finally:
        _print_summary(drive)
    if not drive.listed:
        raise LvqstreamError(
            f"no part of it has both a sound and a speed, so it is not in {drive.manifest}; "
            "check the microphone's gain and the speed's source"
        )


def _unusable(drive: "Recorder") -> str:
    faults = drive.unusable_s.items()
    return ", ".join(f"{seconds:.1f} s {fault}" for fault, seconds in faults if seconds >= 0.05)


def _lines(drive: "Recorder", width: int, height: int) -> list["Text"]:
    from lvqstream.cli.views.screen import bar, field, input_lines

    coverage = drive.coverage
    ranges = coverage.ranges()
    longest_s = max([30.0, *(each.seconds + each.earlier_s for each in ranges)])
    earlier = f" + {coverage.earlier_s:.0f} s earlier" if coverage.earlier_s else ""
    lines = [
        field("Label", (plain(drive.label), "bold"), f", group {plain(drive.group)}"),
        *input_lines(drive, drive.unit, width),
        field("Unusable", (_unusable(drive), "yellow") if _unusable(drive) else "none"),
        field(""),
        field("Recorded", f"{coverage.total_s:.0f} s{earlier}, by speed in {plain(drive.unit)}"),
    ]
    for low, high, seconds, earlier_s in ranges:
        text = f"{f'{low:g}–{high:g}':>11} {seconds:5.0f} s "
        text += f"+ {earlier_s:5.0f} s " if earlier else ""
        lines.append(field(text, bar((seconds + earlier_s) / longest_s, width - len(text) - 2)))
    return lines


def _print_summary(drive: "Recorder") -> None:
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
        header = [f"speed ({drive.unit})", "seconds"]
        header += [f"earlier, as {drive.label}"] if drive.coverage.earlier_s else []
        rows = [
            (f"{low:g} to {high:g}", f"{seconds:.1f}", f"{earlier_s:.1f}")[: len(header)]
            for low, high, seconds, earlier_s in ranges
        ]
        print_table(header, rows)
