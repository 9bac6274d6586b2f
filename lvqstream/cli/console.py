"""Talking to the user: results on standard output, everything else on standard error."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import IO, TYPE_CHECKING

from rich.cells import cell_len, set_cell_size

from lvqstream.parallel import Progress
from lvqstream.text import ESCAPES, ESCAPES_IN_LINES

if TYPE_CHECKING:
    from rich.console import Console

Styled = str | tuple[str, str]  # a text, with or without its style
EIGHTHS = " ▁▂▃▄▅▆▇█"
_LONGEST_LABEL = 28


def plain(text: object) -> str:
    """`text` with its control characters escaped, so that a terminal only displays it."""
    return str(text).translate(ESCAPES)


def plain_cell(cell: object) -> object:
    """The same for a cell of CSV, which a pipe may lead to a terminal. It keeps tabs and lines."""
    harmless = not isinstance(cell, str) or cell.isprintable()
    return cell if harmless else str(cell).translate(ESCAPES_IN_LINES)


def short(label: str) -> str:
    """`plain`, and cut to what the live view has room for."""
    text, most = plain(label), _LONGEST_LABEL
    return text if cell_len(text) <= most else f"{set_cell_size(text, most - 1)}…"


def say(message: object) -> None:
    """Write a message of one or more lines to standard error. Work goes on if nobody reads it."""
    try:
        print(*map(plain, str(message).split("\n")), sep="\n", file=sys.stderr, flush=True)
    except BrokenPipeError:
        discard(sys.stderr)


def discard(file: IO[str]) -> None:
    """Send nowhere what `file` still buffers, and all that is written to it from now on."""
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), file.fileno())


def console(*, stderr: bool = False) -> "Console":
    """A rich console that treats strings as text, never as markup."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], *, title: str = "", text: int = 1
) -> None:
    """Print a table whose first `text` columns are text and whose others are numbers."""
    from rich import box
    from rich.table import Table

    table = Table(
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
        collapse_padding=True,
        show_header=any(header),
    )
    for index, name in enumerate(header):
        table.add_column(plain(name), justify="left" if index < text else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(plain, row))
    out = console()
    if title:
        out.print(plain(title), style="bold")
    out.print(table)
    out.print()


@contextmanager
def progress() -> Iterator[Progress]:
    """A progress bar on a terminal. Elsewhere, one line as each stage begins."""
    if not sys.stderr.isatty():
        say_once = cache(say)
        yield lambda stage, done, total: say_once(f"{stage}...")
        return

    import rich.progress

    with rich.progress.Progress(
        rich.progress.TextColumn("{task.description}", markup=False),
        rich.progress.BarColumn(),
        rich.progress.TaskProgressColumn(),
        rich.progress.TimeElapsedColumn(),
        console=console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bars:
        task = bars.add_task("")
        yield lambda stage, done, total: bars.update(
            task, description=plain(stage), completed=done, total=total
        )


@cache
def announce_compiling() -> None:
    """Print a notice if Numba starts to compile, once per process."""
    from numba.core import event

    say_once = cache(say)

    class Notice(event.Listener):
        def on_start(self, started: event.Event) -> None:
            say_once("Compiling for this processor, once. It can take 5 to 20 seconds.")

        def on_end(self, ended: event.Event) -> None:
            pass

    event.register("numba:compile", Notice())
