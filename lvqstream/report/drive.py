"""The picture of one drive."""

import math
import os
import textwrap
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.collections import QuadMesh
from matplotlib.figure import Figure

from lvqstream.arrays import Bools, Floats, runs
from lvqstream.errors import LvqstreamError
from lvqstream.model import Model
from lvqstream.model.rules import NEVER
from lvqstream.output import atomic_path
from lvqstream.report import style
from lvqstream.sources.audio import Audio
from lvqstream.sources.manifest import Recording
from lvqstream.sources.speedlog.log import SpeedOptions
from lvqstream.status import ACCEPTED, AMBIGUOUS, STATUSES, has_signal, is_familiar
from lvqstream.stream import Decisions, Framer, Verdict
from lvqstream.study.batch import OpenRecording, classify_recording, options_for
from lvqstream.text import probability

_COLUMNS = 600  # of the spectrogram, however long the drive
_HEADING_CHARACTERS = 105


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


def _stretches(rows: Bools, times_s: Floats, window_s: float) -> list[tuple[float, float]]:
    """The start and length of each stretch of consecutive windows."""
    starts, stops = runs(rows).T
    return list(zip(times_s[starts], (stops - starts) * window_s, strict=True))


def plot_decisions(ax: Axes, model: Model, decisions: Decisions) -> None:
    """A row per class, pale where it was nearest but ambiguous, and a row per other status."""
    codes, nearest = decisions.status_code, decisions.nearest_index
    classes = np.arange(len(model.labels))
    if len(classes) > style.MOST_CLASSES_NAMED:
        classes = np.unique(nearest[is_familiar(codes)])
    others = np.unique(codes[~is_familiar(codes)])

    def bars(row: int, rows: Bools, colour: str, alpha: float) -> None:
        stretches = _stretches(rows, decisions.time_s, model.window_s)
        ax.broken_barh(stretches, (row - 0.35, 0.7), color=colour, alpha=alpha, linewidth=0)

    for row, k in enumerate(classes.tolist()):
        bars(row, (nearest == k) & (codes == ACCEPTED), style.colour(k), 1)
        bars(row, (nearest == k) & (codes == AMBIGUOUS), style.colour(k), 0.25)
    for row, code in enumerate(others, len(classes)):
        bars(row, codes == code, style.MUTED, 1)
    names = [style.text(model.labels[k]) for k in classes] + [STATUSES[code] for code in others]
    ax.set_yticks(range(len(names)), names)
    ax.set_ylim(len(names) - 0.4, -0.6)
    ax.set_title("Decisions (pale: nearest, but declined as ambiguous)", loc="left", size=9)


def plot_verdict(ax: Axes, model: Model, decisions: Decisions) -> None:
    """The leading class's probability as evidence gathers, filled wherever a verdict stands.

    A model that knows no probability for its verdicts gets the margin.
    """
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


def _heading(model: Model, name: str, verdict: Verdict) -> str:
    """The verdict, and below it why there is none."""
    words = f"{style.text(name, 50)}: {style.text(verdict.label or 'undecided')}"
    if verdict.label and verdict.probability is not None:
        words += f", probability {probability(verdict.probability)}"
    if model.training.caveats:
        words += f"  (model {' and '.join(model.training.caveats)})"
    why = style.text(verdict.why or "", 300)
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
    rows = min(len(model.labels), style.MOST_CLASSES_NAMED) + 1
    heights = [2.4, 1.1, 0.25 * rows, 1.1]
    with style.plot_style(), atomic_path(path) as scratch:
        figure = Figure((10, sum(heights) + 1.3), layout="constrained")
        axes = figure.subplots(4, sharex=True, height_ratios=heights)
        mesh = plot_spectrogram(axes[0], model, opened.audio)
        figure.colorbar(mesh, ax=axes[0], label="dB re full scale²/Hz", pad=0.01, aspect=12)
        for ax, plot in zip(axes[1:], (plot_speed, plot_decisions, plot_verdict), strict=True):
            plot(ax, model, result.decisions)
        axes[-1].set(xlabel="Time (s)", xlim=(0, opened.audio.duration_s))
        figure.suptitle(_heading(model, opened.audio.path.name, result.verdict), size=11)
        figure.savefig(scratch, dpi=110)
