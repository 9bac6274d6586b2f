"""`lvqstream evaluate`."""

import json
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

import typer

from lvqstream.cli import files, options
from lvqstream.cli.console import print_table, progress, say
from lvqstream.cli.log_options import LogOptions
from lvqstream.cli.views import summary
from lvqstream.cli.views.summary import MOST_SLICES

if TYPE_CHECKING:
    from lvqstream.model import Model
    from lvqstream.study.evaluation import Evaluation
    from lvqstream.study.scores.assessment import Assessment


def evaluate(
    model_file: options.ModelFile,
    manifest: options.Manifest,
    report: options.Report = None,
    as_json: options.Json = False,
    channel: options.Channel = None,
    jobs: options.Jobs = None,
    *,
    logs: LogOptions,
) -> None:
    """Score a model on labelled or measured recordings. Those from its training are kept apart."""
    from lvqstream.study import evaluation

    model = options.open_model(model_file)
    options.say_if_old_gate(model)
    speed_options = logs.speed_options(model.speed_unit)
    recordings = files.read_measured(manifest, model, channel, logs)
    files.check_outputs([report], recordings, inputs=[manifest, logs.dbc, model_file], kinds=[None])
    with ThreadPoolExecutor(options.threads(jobs)) as pool, progress() as advance:
        found = evaluation.evaluate(
            model, recordings, speed_options=speed_options, executor=pool, progress=advance
        )
    summary.say_notes(found.notes)
    if report:
        from lvqstream.report import evaluation_report

        evaluation_report(model, found, report, speed_options=speed_options)
        say(f"Wrote {report}")
    if as_json:
        content = {
            "held_out": found.held_out and found.held_out.as_dict(),
            "seen_in_training": found.seen and found.seen.as_dict(),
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
    scores = found.main
    title = "Held-out scores" if found.held_out else "Scores on training data (not held out)"
    summary.print_lines(*found.conclusion(model), style="bold")
    summary.print_scores(scores, title)
    if scores.values:
        summary.print_value_breakdowns(model, scores.values)
    else:
        _print_breakdowns(model, scores)
    summary.print_reminder(found.conclusion(model))


def _print_breakdowns(model: "Model", scores: "Assessment") -> None:
    from lvqstream.report import wording

    breakdowns = {f"speed ({model.speed_unit})": scores.by_speed} | scores.by_column
    for name, slices in breakdowns.items():
        note = ""
        if len(slices) > MOST_SLICES:
            note = f": the {MOST_SLICES} of {len(slices)} with the lowest P (--json has all)"
            slices = sorted(slices, key=lambda part: (part.windows.p is None, part.windows.p or 0))
        if slices:
            print_table(*wording.slice_table("", slices[:MOST_SLICES]), title=f"By {name}{note}")
    summary.print_lines(wording.DRIVES_KEY, style="dim")
