"""A drive's live view, and the lines that listening and recording both show."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich.live import Live
from rich.text import Text

from lvqstream.cli.console import console, plain, say

if TYPE_CHECKING:
    from lvqstream.live.loop import CaptureLoop

Styled = str | tuple[str, str]

MARGIN = 10
_REDRAW_S = 0.15
_METER_DB = 80.0


@contextmanager
def showing(
    drive: "CaptureLoop", lines: Callable[[int, int], list[Text]]
) -> Iterator[Callable[[], None]]:
    """Yields a function that prints new notes and, on a terminal, draws `lines(width, height)`."""

    def tell_notes() -> None:
        for note in drive.take_notes():
            say(note)

    out = console()
    if not sys.stdout.isatty() or out.is_dumb_terminal:
        say(f"Listening to {drive.device.name} at {drive.sample_rate} Hz. Ctrl-C ends it.")
        yield tell_notes
        return

    drawn_s = -math.inf

    def draw() -> None:
        nonlocal drawn_s
        tell_notes()  # the view sends standard error above itself
        if time.monotonic() - drawn_s >= _REDRAW_S:
            drawn_s = time.monotonic()
            width, height = out.size
            shown = lines(width, height - 1)[: height - 1]
            for line in shown:
                line.truncate(width, overflow="ellipsis")
            view.update(Text("\n").join(shown), refresh=True)

    with Live(
        console=out,
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=sys.stderr.isatty(),
    ) as view:
        yield draw


def field(name: str, *parts: Styled) -> Text:
    return Text.assemble((name.ljust(MARGIN), "dim"), *parts)


def bar(share: float, width: int, style: str = "cyan") -> tuple[str, str]:
    filled = round(min(1.0, max(0.0, share)) * width)
    return "█" * filled + "·" * (width - filled), style


def input_lines(drive: "CaptureLoop", unit: str, width: int) -> list[Text]:
    """Time and device, level, and speed."""
    timeline, peak_db = drive.timeline, drive.peak_db
    minutes, seconds = divmod(int(timeline.time_s), 60)
    clock = f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    colour = "red" if peak_db > -1 else "yellow" if peak_db > -6 else "green"
    remark = ", too loud" if peak_db > -1 else ", no signal" if peak_db < -100 else ""
    meter = bar(1 + peak_db / _METER_DB, max(10, min(40, width - 40)), colour)
    speed: Styled = ("none", "bold red")
    if not math.isnan(timeline.speed):
        speed = (f"{timeline.speed:.1f} {plain(unit)}", "bold")
    return [
        field("Time", clock, ("  (Ctrl-C ends it)", "dim")),
        field("Input", f"{drive.sample_rate} Hz from {plain(drive.device.name)}"),
        field("Level", meter, f" {peak_db:4.0f} dBFS peak{remark}"),
        field("Speed", speed, (f"  from {plain(drive.feed.name)}", "dim")),
    ]
