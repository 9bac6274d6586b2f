"""What the pictures share: colours, legends, axis labels and the escaping of labels."""

import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from lvqstream.arrays import Floats
from lvqstream.errors import require
from lvqstream.model import Model, Quantity
from lvqstream.output import atomic_path, check_replaceable
from lvqstream.sources.values import split_heading
from lvqstream.text import ValueRange

# Okabe and Ito's colours, which stay apart for colour-blind readers.
_COLOURS = ("#0072B2", "#E69F00", "#D55E00", "#009E73", "#CC79A7", "#56B4E9", "#333333", "#8C6D31")
RIGHT, WRONG, MUTED, INK = "#0072B2", "#D55E00", "#9AA0A6", "#202124"
LIMIT: Any = {"color": INK, "linestyle": ":", "linewidth": 1}  # a limit's or a threshold's line
MOST_CLASSES_NAMED = 16
_LONGEST_NAME = 22

_SETTINGS: Any = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "lvqstream",
}


def colour(index: int) -> str:
    return _COLOURS[index % len(_COLOURS)]


def class_colours(model: Model) -> list[str]:
    """A value's classes have an order, and nothing says which end is the bad one."""
    if model.quantity:
        shades = matplotlib.colormaps["viridis"](np.linspace(0.1, 0.75, len(model.labels)))
        return [*map(to_hex, shades)]
    return [RIGHT, WRONG] if model.baseline else [*map(colour, range(len(model.labels)))]


def text(name: str, longest: int = _LONGEST_NAME) -> str:
    """A label as matplotlib will show it: printable, short enough, and never read as TeX."""
    shown = "".join(char if char.isprintable() else "?" for char in name)
    shown = shown if len(shown) <= longest else shown[: longest - 1] + "…"
    return shown.replace("$", r"\$")


def legend_above(ax: Axes, *entries: Any, **options: Any) -> None:
    options.setdefault("borderaxespad", 0.2)
    ax.legend(*entries, loc="lower left", bbox_to_anchor=(0, 1), **options)


def name_places(ax: Axes, names: Sequence[str]) -> None:
    """Name the places 0, 1, 2 and so on of the horizontal axis."""
    ax.set_xticks(range(len(names)), names)
    ax.tick_params(axis="x", labelrotation=45 if len(names) > 5 else 0)


def class_legend(ax: Axes, handles: Sequence[Any], labels: Sequence[str]) -> None:
    if len(labels) <= MOST_CLASSES_NAMED:
        names = [text(label) for label in labels]
        columns = min(len(names), 4 if max(map(len, names)) < 10 else 2)
        legend_above(ax, handles, names, ncols=columns, handlelength=1.2, columnspacing=1.2)


def speed_text(model: Model, speed: float) -> str:
    return f"{speed:.4g} {text(model.speed_unit)}"


def speed_label(model: Model) -> str:
    return f"Speed ({text(model.speed_unit)})"


def drawn_interval(
    quantity: Quantity, low: Floats, high: Floats, bottom: float, top: float
) -> tuple[Floats, Floats]:
    """An open end runs to the edge of the picture."""
    return np.where(low <= quantity.low, bottom, low), np.where(high >= quantity.high, top, high)


def value_label(quantity: ValueRange) -> str:
    """The quantity's name, and its unit unless the name has it."""
    name = text(quantity.name, 30)
    has_unit = not quantity.unit or split_heading(quantity.name)[1] == quantity.unit
    return name if has_unit else f"{name} ({text(quantity.unit)})"


def level_label(model: Model) -> str:
    return "dB re full scale²/Hz" if model.front_end.calibrated else "dB re the frame's mean"


@contextmanager
def plot_style() -> Iterator[None]:
    with matplotlib.rc_context(_SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # a browser has more fonts
        yield


def check_picture(path: str | os.PathLike[str]) -> None:
    kinds = FigureCanvasBase.get_supported_filetypes().keys() - {"pgf"}  # which needs TeX
    known = Path(path).suffix[1:].lower() in kinds
    require(known, f"{path}: a picture's name must end in .png, .svg or .pdf")
    check_replaceable(Path(path))


@contextmanager
def picture(path: str | os.PathLike[str], size: tuple[float, float]) -> Iterator[Figure]:
    """A figure of `size` inches to draw on, which is then written to `path`."""
    check_picture(path)
    with plot_style(), atomic_path(Path(path)) as scratch:
        figure = Figure(size, layout="constrained")
        yield figure
        figure.savefig(scratch, dpi=110)
