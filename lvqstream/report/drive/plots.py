"""The plots of one drive."""

import math
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.colors import to_hex

from lvqstream.arrays import Bools, Floats, runs
from lvqstream.model import Model, Quantity
from lvqstream.model.quantity import COVERAGE
from lvqstream.model.rules import NEVER
from lvqstream.report import style
from lvqstream.sources.audio import Audio
from lvqstream.sources.audio.decoders import Samples
from lvqstream.status import ACCEPTED, AMBIGUOUS, STATUSES, has_signal, is_familiar
from lvqstream.stream import Decisions, Framer

_COLUMNS = 600  # of the spectrogram, however long the drive
_FITS_UNDER_COLOUR_BAR = 11  # characters
_VALUE_MARGIN = 0.1  # of the trained range, shown beyond each end


class Spectrogram:
    """The model's band levels over time, without removing each frame's mean level."""

    def __init__(self, model: Model, audio: Audio) -> None:
        self._front_end = front_end = model.front_end.replace(calibrated=True)
        self._framer, self._start_s = Framer(front_end, audio.sample_rate), audio.start_s
        self._per_column = 1 + int(audio.duration_s / front_end.hop_s) // _COLUMNS
        self._sums = np.zeros((_COLUMNS + 1, front_end.n_bands))
        self._counts, self._done = np.zeros((_COLUMNS + 1, 1)), 0

    def push(self, samples: Samples) -> None:
        for levels, faults, _, _ in self._framer.push(samples):
            sounding = np.flatnonzero(has_signal(faults))
            np.add.at(self._sums, (self._done + sounding) // self._per_column, levels[sounding])
            np.add.at(self._counts, (self._done + sounding) // self._per_column, 1)
            self._done += len(faults)

    def plot(self, ax: Axes) -> QuadMesh:
        columns, counts = max(1, math.ceil(self._done / self._per_column)), self._counts
        means = (self._sums / np.where(counts, counts, np.nan))[:columns]
        low, high = np.nanpercentile(means, [2, 99.8]) if counts.any() else (-100, 0)
        times_s = self._start_s + np.arange(columns + 1) * self._per_column * self._front_end.hop_s
        ax.set(ylabel="Frequency (Hz)")
        edges_hz = self._front_end.edges_hz
        return ax.pcolormesh(times_s, edges_hz, means.T, cmap="magma", vmin=low, vmax=high)


def plot_spectrogram(ax: Axes, model: Model, audio: Audio) -> QuadMesh:
    """The model's band levels over time, without removing each frame's mean level."""
    spectrogram = Spectrogram(model, audio)
    for block in audio.blocks():
        spectrogram.push(block)
    return spectrogram.plot(ax)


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
    bottom, top = quantity.low - margin, quantity.high + margin
    low, high = style.drawn_interval(quantity, low, high, bottom, top)
    _plot_stretches(ax, quantity, bottom, top)
    few = len(decisions) <= _COLUMNS
    dots: Any = {"ms": 5 if few else 1.5, "alpha": 0.7 if few else 0.3, "rasterized": not few}
    ax.plot(ends_s - window_s / 2, decisions.value, ".", color=style.INK, label="window", **dots)
    ax.plot(ends_s, decisions.verdict_value, color=style.RIGHT, lw=2, label="drive so far")
    interval = f"its {COVERAGE:.0%} interval"
    ax.fill_between(ends_s, low, high, color=style.RIGHT, alpha=0.25, lw=0, label=interval)
    if np.isnan(decisions.value).all():
        ax.text(0.5, 0.6, "no value", ha="center", color=style.MUTED, transform=ax.transAxes)
    ax.set(ylabel=style.value_label(quantity), ylim=(bottom, top))
    value_legend(ax)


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


def value_legend(ax: Axes) -> None:
    style.legend_above(ax, ncols=5, borderaxespad=0.1, borderpad=0.1)
