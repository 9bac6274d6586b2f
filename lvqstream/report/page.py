"""The report: one HTML file that needs nothing else."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from lvqstream.model import Model
from lvqstream.report import (
    facts,
    html,
    model_plots,
    score_plots,
    style,
    value_plots,
    value_wording,
    wording,
)
from lvqstream.report.spectra import Spectra, measure_spectra, shown_labels
from lvqstream.sources.speedlog.log import SpeedOptions
from lvqstream.study.evaluation import Evaluation
from lvqstream.study.scores.assessment import Assessment
from lvqstream.study.scores.outcomes import Outcomes
from lvqstream.study.scores.values import ValueAssessment
from lvqstream.study.training import Trained
from lvqstream.text import counted, percent

_MOST_UNDECIDED = 200


def training_report(
    trained: Trained, path: str | os.PathLike[str], *, speed_options: SpeedOptions | None = None
) -> None:
    model, scores = trained.model, trained.held_out
    folds = wording.FOLD_RANGE if trained.baselines else ""
    words = {
        "title": "Training report",
        "conclusion": trained.conclusion(),
        "method": f"Held out: {model.training.split}. {folds}",
        "baselines": [[name, percent(score)] for name, score in trained.baselines.items()],
        "trained_here": True,
    }
    _write(Path(path), model, scores, trained.outcomes, speed_options, words)


def evaluation_report(
    model: Model,
    evaluation: Evaluation,
    path: str | os.PathLike[str],
    *,
    speed_options: SpeedOptions | None = None,
) -> None:
    scores, seen = evaluation.main, evaluation.held_out is None
    words = {
        "title": "Evaluation report",
        "conclusion": evaluation.conclusion(model),
        "method": f"{counted(scores.recordings, 'recording')} that the model "
        f"{'was' if seen else 'was not'} trained on.",
        "baselines": [],
        "trained_here": seen,
    }
    _write(Path(path), model, scores, evaluation.outcomes, speed_options, words)


def _write(
    path: Path,
    model: Model,
    scores: Assessment,
    outcomes: Outcomes,
    speed_options: SpeedOptions | None,
    words: dict[str, Any],
) -> None:
    spectra, values = measure_spectra(model, outcomes.recordings, speed_options), scores.values
    with style.plot_style():
        pictures = {"relevances": _draw(model_plots.plot_relevances, model)}
        if model.labels:
            pictures |= _class_pictures(model, scores, outcomes)
        if values:
            pictures |= _value_pictures(model, scores, outcomes)
        else:
            pictures["differences"] = _draw(model_plots.plot_differences, model)
            pictures["projection"] = _draw(model_plots.plot_projection, model, spectra)
        shown = shown_labels(model)[: style.MOST_CLASSES_NAMED] if model.uses_speed else ()
        classes = {label: _draw_class(model, label, spectra) for label in shown}
    slices = {f"speed ({model.speed_unit})": scores.by_speed, **scores.by_column}
    html.write(
        path,
        "report.html",
        **words,
        model=model,
        simulated=scores.simulated,
        scores=wording.score_table(scores, wording.PLAIN_SCORES),
        gains=wording.score_table(scores, wording.GAINS),
        gains_key=wording.GAINS_KEY,
        reliability_key=wording.RELIABILITY_KEY,
        undecided=wording.undecided_table(outcomes, measured=values is not None),
        values=values and _value_words(model, values, outcomes),
        most_undecided=_MOST_UNDECIDED,
        interval_note=wording.interval_note(scores),
        unscored=wording.left_unscored(scores),
        slices={name: wording.slice_table(name, parts) for name, parts in slices.items() if parts},
        facts=facts.model_facts(model),
        drives_key=wording.DRIVES_KEY,
        pictures=pictures,
        classes=classes,
    )


def _class_pictures(model: Model, scores: Assessment, outcomes: Outcomes) -> dict[str, str]:
    labels = model.labels
    pictures = {
        "windows": _draw(score_plots.plot_confusion, labels, scores.window_confusion),
        "drives": _draw(score_plots.plot_confusion, labels, scores.drive_confusion, "undecided"),
        "densities": _draw(score_plots.plot_densities, model, outcomes),
        "performance": _draw(score_plots.plot_performance, model, outcomes),
        "curve": _draw(score_plots.plot_accuracy_reject, outcomes),
    }
    if model.uses_speed:
        pictures["speed"] = _draw(score_plots.plot_accuracy_by_speed, model, scores)
    if wording.reliability_bins(scores):
        pictures["reliability"] = _draw(score_plots.plot_reliability, scores)
    return pictures


def _value_pictures(model: Model, scores: Assessment, outcomes: Outcomes) -> dict[str, str]:
    assert model.quantity is not None
    figure = Figure(html.FIGURE_SIZE, layout="constrained")
    lines = value_plots.plot_value_prototypes(figure.subplots(), model)
    figure.colorbar(lines, label=style.value_label(model.quantity))
    return {
        "drive_estimates": _draw(value_plots.plot_estimates, model, outcomes),
        "window_estimates": _draw(value_plots.plot_estimates, model, outcomes, "window"),
        "error_by_value": _draw(value_plots.plot_error_by_value, scores),
        "error_by_speed": _draw(value_plots.plot_error_by_speed, model, scores)
        if model.uses_speed
        else "",
        "continuum": html.data_url(figure),
    }


def _value_words(model: Model, values: ValueAssessment, outcomes: Outcomes) -> dict[str, Any]:
    return {
        "name": values.name,
        "scores": value_wording.score_table(values),
        "note": f"{value_wording.ERRORS_KEY} {wording.interval_note(values)}",
        "baselines": value_wording.baseline_table(values),
        "baselines_key": value_wording.BASELINES_KEY,
        "limits": value_wording.limit_table(values),
        "limits_key": value_wording.LIMITS_KEY,
        "largest": value_wording.largest_errors(values, outcomes),
        "slices": {
            name: value_wording.slice_table(values, name, parts)
            for name, parts in value_wording.breakdowns(model, values).items()
        },
        "slices_key": value_wording.slices_key(values),
    }


def _draw(plot: Callable[..., None], *arguments: Any) -> str:
    figure = Figure(html.FIGURE_SIZE, layout="constrained")
    plot(figure.subplots(), *arguments)
    return html.data_url(figure)


def _draw_class(model: Model, label: str, spectra: Spectra) -> str:
    figure = Figure(html.FIGURE_SIZE, layout="constrained")
    left, right = figure.subplots(1, 2, sharey=True)
    model_plots.plot_measured(left, model, label, spectra)
    mesh = model_plots.plot_prototypes(right, model, label)
    left.set(title="Measured")
    right.set(title="Prototype", ylabel="")
    figure.colorbar(mesh, ax=right, label=style.level_label(model))
    return html.data_url(figure)
