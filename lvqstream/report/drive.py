"""The picture of one drive."""

import math
import os
import textwrap
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.collections import QuadMesh
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from lvqstream.arrays import Bools, Floats, runs
from lvqstream.errors import LvqstreamError
from lvqstream.model import Model, Quantity
from lvqstream.model.quantity import COVERAGE
from lvqstream.model.rules import NEVER
from lvqstream.output import atomic_path
from lvqstream.report import style
from lvqstream.report.readings import amount, reading_text, stretch_text
from lvqstream.sources.audio import Audio
from lvqstream.sources.manifest import Recording
from lvqstream.sources.speedlog.log import SpeedOptions
from lvqstream.sources.values import split_heading
from lvqstream.status import ACCEPTED, AMBIGUOUS, STATUSES, has_signal, is_familiar
from lvqstream.stream import Decisions, Framer, Verdict
from lvqstream.study.batch import OpenRecording, classify_recording, options_for
from lvqstream.text import probability

_COLUMNS = 600  # of the spectrogram, however long the drive
_HEADING_CHARACTERS = 105
_FITS_UNDER_COLOUR_BAR = 11  # characters
_VALUE_MARGIN = 0.1  # of the trained range, shown beyond each end


def plot_spectrogram(ax: Axes, model: Model, audio: Audio) -> QuadMesh:
    """The model's band levels over time, without removing each frame's mean level."""
    front_end = model.front_end.replace(calibrated=True)
    framer, done = Framer(front_end, audio.sample_rate), 0
    per_column = 1 + int(audio.duration_s / front_end.hop_s) // _COLUMNS
    sums, counts = np.zeros((_COLUMNS + 1, front_end.n_bands)), np.zeros((_COLUMNS + 1, 1))
    for block in audio.blocks():
        for levels, faults, _, _ in framer.push(block):
            sounding = np.flatnonzero(has_signal(faults))
            np.add.at(sums, (done + sounding) // per_column, levels[sounding])
            np.add.at(counts, (done + sounding) // per_column, 1)
            done += len(faults)
    columns = max(1, math.ceil(done / per_column))
    means = (sums / np.where(counts, counts, np.nan))[:columns]
    low, high = np.nanpercentile(means, [2, 99.8]) if counts.any() else (-100, 0)
    times_s = np.arange(columns + 1) * per_column * front_end.hop_s
    ax.set(ylabel="Frequency (Hz)")
    return ax.pcolormesh(times_s, front_end.edges_hz, means.T, cmap="magma", vmin=low, vmax=high)


def plot_speed(ax: Axes, model: Model, decisions: Decisions) -> None:
    """Each window's speed. The speeds at which the model answers are shaded."""
    ax.axhspan(*model.speed_range, color="#E8F0FE")
    ax.plot(decisions.time_s + model.window_s / 2, decisions.speed, color=style.INK)
    ax.set(ylabel=style.speed_label(model))


def _runs(rows: Bools, times_s: Floats, window_s: float) -> list[tuple[float, float]]:
    """The start and length of each stretch of consecutive windows."""
    starts, stops = runs(rows).T
    return list(zip(times_s[starts], (stops - starts) * window_s, strict=True))


def _stretch_colour(quantity: Quantity, index: int) -> str:
    """Stretches have an order, and nothing says which end is the bad one."""
    return to_hex(colormaps["viridis"](0.1 + 0.65 * index / len(quantity.limits)))


def plot_decisions(ax: Axes, model: Model, decisions: Decisions) -> None:
    """A row per class, pale where it was nearest but ambiguous, and a row per other status."""
    codes, nearest = decisions.status_code, decisions.nearest_index
    classes = np.arange(len(model.labels))
    if len(classes) > style.MOST_CLASSES_NAMED:
        classes = np.unique(nearest[is_familiar(codes)])
    others = np.unique(codes[~is_familiar(codes)])

    def bars(row: int, rows: Bools, colour: str, alpha: float) -> None:
        stretches = _runs(rows, decisions.time_s, model.window_s)
        ax.broken_barh(stretches, (row - 0.35, 0.7), color=colour, alpha=alpha, linewidth=0)

    for row, k in enumerate(classes.tolist()):
        colour = _stretch_colour(model.quantity, k) if model.quantity else style.colour(k)
        bars(row, (nearest == k) & (codes == ACCEPTED), colour, 1)
        bars(row, (nearest == k) & (codes == AMBIGUOUS), colour, 0.25)
    names = [style.text(model.labels[k]) for k in classes]
    if not model.labels:
        bars(0, codes == ACCEPTED, style.colour(0), 1)
        names = [STATUSES[ACCEPTED]]
    for row, code in enumerate(others, len(names)):
        bars(row, codes == code, style.MUTED, 1)
    names += [STATUSES[code] for code in others]
    ax.set_yticks(range(len(names)), names)
    ax.set_ylim(len(names) - 0.4, -0.6)
    pale = " (pale: nearest, but declined as ambiguous)" if model.labels else ""
    ax.set_title(f"Decisions{pale}", loc="left", size=9)
    if model.quantity:
        ax.invert_yaxis()  # the highest stretch on top, as on the axis of values


def plot_verdict(ax: Axes, model: Model, decisions: Decisions) -> None:
    """The leading class's probability as evidence gathers, filled wherever a verdict stands.

    A model that knows no probability for its verdicts gets the margin. A value model gets its
    windows' values, and the drive's value and interval against the limits.
    """
    if model.quantity:
        _plot_values(ax, model.quantity, decisions, model.window_s)
        return
    rule, ends_s, values = (
        model.verdict,
        decisions.time_s + model.window_s,
        decisions.verdict_margin,
    )
    thresholds, floor = np.unique(rule.thresholds[rule.thresholds < NEVER]), 0.0
    if rule.slope:  # without a margin no class leads, and nothing has a probability
        values = np.where(values > 0, rule.probability(values), np.nan)
        thresholds, floor = rule.probability(thresholds), 0.5
    ax.plot(ends_s, values, color=style.INK, linewidth=1)
    for k in np.unique(decisions.verdict_index[decisions.verdict_index >= 0]):
        given = decisions.verdict_index == k
        ax.fill_between(ends_s, values, floor, where=given, color=style.colour(k), alpha=0.6, lw=0)
    for threshold in thresholds:
        ax.axhline(threshold, color=style.INK, linestyle=":", linewidth=1)
    if not decisions.verdict_margin.any():
        ax.text(0.5, 0.3, "no evidence", ha="center", color=style.MUTED, transform=ax.transAxes)
    ax.set(ylabel="Probability" if rule.slope else "Margin")
    ax.set_ylim(floor, 1.02 if rule.slope else None)
    ax.set_title("Evidence for the verdict (dotted: enough)", loc="left", size=9)


def _plot_values(ax: Axes, quantity: Quantity, decisions: Decisions, window_s: float) -> None:
    ends_s, low, high = decisions.time_s + window_s, decisions.verdict_low, decisions.verdict_high
    margin = _VALUE_MARGIN * (quantity.high - quantity.low)
    bottom = np.fmin.reduce(low, initial=quantity.low - margin)
    top = np.fmax.reduce(high, initial=quantity.high + margin)
    _plot_stretches(ax, quantity, bottom, top)
    few = len(decisions) <= _COLUMNS
    dots: Any = {"ms": 5 if few else 1.5, "alpha": 0.7 if few else 0.3, "rasterized": not few}
    ax.plot(ends_s - window_s / 2, decisions.value, ".", color=style.INK, label="window", **dots)
    ax.plot(ends_s, decisions.verdict_value, color=style.RIGHT, lw=2, label="drive so far")
    interval = f"its {COVERAGE:.0%} interval"
    ax.fill_between(ends_s, low, high, color=style.RIGHT, alpha=0.25, lw=0, label=interval)
    if np.isnan(decisions.value).all():
        ax.text(0.5, 0.6, "no value", ha="center", color=style.MUTED, transform=ax.transAxes)
    name, unit = style.text(quantity.name, 30), style.text(quantity.unit)
    names_unit = not unit or split_heading(quantity.name)[1] == quantity.unit
    ax.set(ylabel=name if names_unit else f"{name} ({unit})", ylim=(bottom, top))
    _value_legend(ax)


def _plot_stretches(ax: Axes, quantity: Quantity, bottom: float, top: float) -> None:
    """The limits, the names of the stretches beside them, and hatching beyond the trained range."""
    hatch: Any = {"facecolor": "none", "edgecolor": "#D0D3D7", "hatch": "////", "lw": 0}
    ax.axhspan(bottom, quantity.low, label="not trained", **hatch)
    ax.axhspan(quantity.high, top, **hatch)
    for limit in quantity.limits:
        ax.axhline(limit, color=style.INK, linestyle=":", linewidth=1)
    edges = pairwise([bottom, *quantity.limits, top])
    for k, (label, (start, end)) in enumerate(zip(quantity.labels, edges, strict=False)):
        colour = _stretch_colour(quantity, k)
        ax.axhspan(start, end, 1.004, 1.014, color=colour, lw=0, clip_on=False, in_layout=False)
        if end - start > (top - bottom) / style.MOST_CLASSES_NAMED:
            beside = ax.get_yaxis_transform()
            name = ax.text(1.018, (start + end) / 2, label, size=8, va="center", transform=beside)
            name.set_in_layout(len(label) > _FITS_UNDER_COLOUR_BAR)


def _value_legend(ax: Axes) -> None:
    ax.legend(ncols=5, loc="lower left", bbox_to_anchor=(0, 1), borderaxespad=0.1, borderpad=0.1)


def _heading(model: Model, name: str, verdict: Verdict) -> str:
    """The verdict, and below it why there is none, or a value's stretch."""
    answer, why = style.text(verdict.label or "undecided"), verdict.why or ""
    if model.quantity and verdict.value is not None:
        answer, why = style.text(reading_text(model.quantity, verdict), 80), stretch_text(verdict)
    elif verdict.label and verdict.probability is not None:
        answer += f", probability {probability(verdict.probability)}"
    words = f"{style.text(name, 50)}: {answer}"
    if model.training.caveats:
        words += f"  (model {' and '.join(model.training.caveats)})"
    why = style.text(why, 300)
    lines = words, why[:1].upper() + why[1:]
    return "\n".join(textwrap.fill(line, _HEADING_CHARACTERS) for line in lines if line)


def drive_picture(
    model: Model,
    recording: Recording,
    path: str | os.PathLike[str],
    *,
    speed_options: SpeedOptions | None = None,
) -> None:
    """Write spectrogram, speed, decisions and verdict as one picture."""
    path = Path(path)
    if path.suffix[1:].lower() not in FigureCanvasBase.get_supported_filetypes():
        raise LvqstreamError(f"{path}: a picture's name must end in .png, .svg or .pdf")
    opened = OpenRecording.open(recording, options_for(model.speed_unit, speed_options))
    result = classify_recording(model, opened)
    assert result.verdict is not None
    rows = min(len(model.labels) or 1, style.MOST_CLASSES_NAMED) + 1
    heights = [2.4, 1.1, 0.25 * rows, 1.1]
    if model.quantity:
        codes = result.decisions.status_code
        heights = [1.6, 0.8, 0.2 * (rows - 1 + len(np.unique(codes[~is_familiar(codes)]))), 2.6]
    with style.plot_style(), atomic_path(path) as scratch:
        figure = Figure((10, sum(heights) + 1.3), layout="constrained")
        axes = figure.subplots(4, sharex=True, height_ratios=heights)
        mesh = plot_spectrogram(axes[0], model, opened.audio)
        figure.colorbar(mesh, ax=axes[0], label="dB re full scale²/Hz", pad=0.01, aspect=12)
        for ax, plot in zip(axes[1:], (plot_speed, plot_decisions, plot_verdict), strict=True):
            plot(ax, model, result.decisions)
        if model.quantity and recording.value is not None:
            measured = f"measured: {style.text(amount(model.quantity, recording.value))}"
            axes[-1].axhline(recording.value, color=style.WRONG, ls="--", lw=1.2, label=measured)
            _value_legend(axes[-1])
        axes[-1].set(xlabel="Time (s)", xlim=(0, opened.audio.duration_s))
        figure.suptitle(_heading(model, opened.audio.path.name, result.verdict), size=11)
        figure.savefig(scratch, dpi=110)
