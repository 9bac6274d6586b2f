"""`lvqstream listen`."""

import os
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated

from typer import Option

from lvqstream.cli.channel_options import ChannelOptions
from lvqstream.cli.console import say
from lvqstream.cli.live_options import LiveOptions, stopped_by_signals
from lvqstream.cli.options import ModelFile, open_model, say_caveats
from lvqstream.cli.views.row_ends import CHANNEL_COLUMNS
from lvqstream.cli.views.rows import columns, decision_rows, verdict_text, write_csv
from lvqstream.errors import LvqstreamError
from lvqstream.output import check_output, check_replaceable, spreadsheet_text

if TYPE_CHECKING:
    from lvqstream.live.listener import Listener
    from lvqstream.stream import Decision


def listen(
    model_file: ModelFile,
    *,
    live: LiveOptions,
    channels: ChannelOptions,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE.csv", help="Write each decision as it is made."),
    ] = None,
    record: Annotated[
        Path | None, Option(metavar="DIR", help="Also save the audio and speeds in this folder.")
    ] = None,
) -> None:
    """Classify what a microphone hears, as it happens."""
    from lvqstream.live.listener import Listener
    from lvqstream.live.saving.files import prepare_folder

    model = open_model(model_file)
    inputs = live.inputs(channels, needs_speed=model.uses_speed)
    if record is not None:
        prepare_folder(record)  # the output may be meant to go in it
    if output is not None:
        _check_growing_output(output, [model_file, *filter(None, [live.dbc])])
    say_caveats(model)
    if inputs.has_speed and not model.uses_speed:
        say("Note: this model was trained without speeds, so the speed changes no decision.")
    drive = Listener(model, inputs, record)
    try:
        with stopped_by_signals(drive):
            _follow(drive, output)
    finally:
        _print_summary(drive)


def _check_growing_output(output: Path, inputs: list[Path]) -> None:
    redirected = Path("/dev/stdin")
    check_output(output, [*inputs, redirected] if redirected.is_file() else inputs)
    check_replaceable(output)
    if not os.access(output if output.exists() else output.parent, os.W_OK):
        raise LvqstreamError(f"{output}: cannot write it: permission denied")


def _follow(drive: "Listener", output: Path | None) -> None:
    from lvqstream.cli.views.live.listening import ListenView
    from lvqstream.cli.views.live.screen import showing

    view, rows = ListenView(drive), _Rows(drive)
    writes_csv = output is not None or not sys.stdout.isatty()
    with ExitStack() as cleanup:
        show = cleanup.enter_context(showing(drive, view.lines))

        def open_csv() -> IO[str]:
            file: IO[str] = sys.stdout
            if output is not None:
                file = output.open("w", encoding="utf-8", errors="backslashreplace", newline="")
                cleanup.enter_context(file)
            write_csv(file, [rows.header])
            return file

        # An earlier output is replaced only once there is a decision to put in its place.
        table = None
        for decisions in drive.batches():
            if decisions and writes_csv:
                table = table or open_csv()
                write_csv(table, map(rows.of, decisions))
                table.flush()
            view.add(decisions)
            show()
        if writes_csv and table is None and not (output and output.is_file()):
            open_csv()


class _Rows:
    """The CSV that `classify` would write for the drive's recording."""

    def __init__(self, drive: "Listener") -> None:
        from lvqstream.cli.views.live.screen import names_channels
        from lvqstream.live.saving.files import as_saved

        self._model, named = drive.model, names_channels(drive)
        self._name = str(drive.files.audio) if drive.files else drive.device.name
        self.header = columns(drive.model) + CHANNEL_COLUMNS * named
        in_file = as_saved(drive.channels) if drive.files else drive.channels
        self._channel_cells: dict[str | None, tuple[str, ...]] = {
            str(channel): (str(number), spreadsheet_text(name or "")) * named
            for channel, (number, name) in zip(drive.channels, in_file, strict=True)
        }

    def of(self, decision: "Decision") -> tuple[str, ...]:
        (cells,) = decision_rows(self._model, self._name, [decision])
        return cells + self._channel_cells[decision.channel]


def _print_summary(drive: "Listener") -> None:
    from lvqstream.cli.views.live.screen import names_channels

    for note in drive.take_notes():
        say(note)
    if not (time_s := drive.timeline.time_s):
        return
    lost = f"; {drive.timeline.lost_s:.2f} s lost" if drive.timeline.lost_samples else ""
    named = names_channels(drive)
    windows = [
        ", ".join(f"{count} {status}" for status, count in stream.counts.items() if count) or "none"
        for stream in drive.streams
    ]
    say(f"Listened for {time_s:.1f} s{lost}. Windows:" + ("" if named else f" {windows[0]}."))
    if named:
        for channel, counts in zip(drive.channels, windows, strict=True):
            say(f"  {channel.title}: {counts}")
    if drive.files is not None:
        say(f"Saved {drive.files.audio} and {drive.files.log.name}")
    for stream in drive.streams:
        whose = f" for {stream.channel.title}" if named else ""
        say(f"Verdict{whose}: {verdict_text(drive.model, stream.verdict)}")
