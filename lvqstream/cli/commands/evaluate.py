"""`lvqstream evaluate` and `lvqstream inspect`."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from typing import TYPE_CHECKING

import typer

from lvqstream.cli import options
from lvqstream.cli.console import print_table, progress, say
from lvqstream.cli.views import summary

if TYPE_CHECKING:
    from lvqstream.model import Model
    from lvqstream.study.evaluation import Evaluation

_MOST_SLICES = 30


def evaluate(
    model_file: options.ModelFile,
    manifest: options.Manifest,
    report: options.Report = None,
    as_json: options.Json = False,
    channel: options.Channel = None,
    jobs: options.Jobs = None,
    speed_offset: options.SpeedOffset = None,
    speed_column: options.SpeedColumn = None,
    time_column: options.TimeColumn = None,
    log_unit: options.LogUnit = None,
    dbc: options.Dbc = None,
    signal: options.Signal = None,
) -> None:
    """Score a model on labelled recordings. Those that it was trained on are kept apart."""
    from lvqstream.study import evaluation

    model = options.open_model(model_file)
    logs = options.log_options(model.speed_unit, speed_column, time_column, log_unit, dbc, signal)
    recordings = options.read_inputs(manifest, logs, [report], [model_file], channel, speed_offset)
    with ThreadPoolExecutor(options.threads(jobs)) as pool, progress() as advance:
        found = evaluation.evaluate(
            model, recordings, speed_options=logs, executor=pool, progress=advance
        )
    summary.say_notes(found.notes)
    if report:
        from lvqstream.report import evaluation_report

        evaluation_report(model, found, report, speed_options=logs)
        say(f"Wrote {report}")
    if as_json:
        content = {
            "held_out": found.held_out and asdict(found.held_out),
            "seen_in_training": found.seen and asdict(found.seen),
            "overlap": found.overlap,
            "duplicates": found.duplicates,
            "unseen_groups": found.unseen_groups,
            "model_caveats": model.training.caveats,
            "errors": found.errors,
        }
        print(json.dumps(content, indent=2, allow_nan=False))
    else:
        _print_evaluation(model, found)
    for error in found.errors:
        say(f"error: {error}")
    if found.errors:
        raise typer.Exit(1)


def _print_evaluation(model: "Model", found: "Evaluation") -> None:
    from lvqstream.report import wording

    scores = found.main
    title = "Held-out scores" if found.held_out else "Scores on training data (not held out)"
    summary.print_scores(scores, title)
    summary.print_confusion(scores, scores.drive_confusion, "drive", "undecided")
    for name, slices in {
        f"speed ({model.speed_unit})": scores.by_speed,
        **scores.by_column,
    }.items():
        note = ""
        if len(slices) > _MOST_SLICES:
            note = f": the {_MOST_SLICES} of {len(slices)} with the lowest P (--json has all)"
            slices = sorted(slices, key=lambda part: (part.windows.p is None, part.windows.p or 0))
        if slices:
            print_table(*wording.slice_table("", slices[:_MOST_SLICES]), title=f"By {name}{note}")
    summary.print_lines(wording.DRIVES_KEY, style="dim")
    summary.print_lines(*found.conclusion(model), style="bold")


def inspect(model_file: options.ModelFile) -> None:
    """Show what a model is, what it was trained on, and how it scored."""
    import numpy as np

    from lvqstream.text import hertz, percent

    model = options.open_model(model_file)
    summary.print_model(model)
    rows = []
    for label in model.labels:
        own = [each for each in model.training.recordings if each.label == label]
        groups = len({each.group for each in own} - {None})
        rows.append((label, len(own), groups, f"{sum(each.seconds for each in own):.0f}"))
    print_table(["class", "recordings", "groups", "seconds"], rows, title="Training data")
    if not model.costs.is_uniform:
        costs = [
            (label, *(f"{cost:g}" for cost in row))
            for label, row in zip(model.labels, model.costs.errors, strict=True)
        ]
        print_table(["true \\ answered", *model.labels], costs, title="What an error costs")
    if scores := model.training.held_out:
        named = [(name.replace("_", " "), percent(value)) for name, value in scores.items()]
        print_table(
            ["", ""], named, title="Held-out scores" + " (simulated)" * model.training.simulated
        )

    relevances = model.codebook.relevances(np.array([[np.mean(model.speed_range)]]))[0]
    edges = model.front_end.edges_hz
    bands = [
        (
            f"{hertz(edges[b])} to {hertz(edges[b + 1])} Hz",
            percent(relevances[b]),
        )
        for b in np.argsort(-relevances, kind="stable")[:5]
    ]
    print_table(["", ""], bands, title="Most relevant bands")
    summary.print_warnings(model)
