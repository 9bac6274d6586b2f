"""New thresholds for a trained model. Its prototypes and metric stay as they are."""

from dataclasses import replace

from lvqstream.model import Costs, Model
from lvqstream.sources.speed import SpeedOptions
from lvqstream.study import checks
from lvqstream.study.batch import Progress, Recordings, listed_recordings, options_for, quiet
from lvqstream.study.calibration import calibrate
from lvqstream.study.evaluation import Overlap
from lvqstream.study.fitting import Corpus, Recipe
from lvqstream.study.folds import VALIDATING_GROUPS, group_key, split, whole
from lvqstream.study.selection import CrossValidation
from lvqstream.study.settings import frames_in
from lvqstream.study.takes import read_takes
from lvqstream.study.training import Trained, workers


def recalibrate(
    model: Model,
    recordings: Recordings,
    *,
    costs: Costs | None = None,
    window_s: float | None = None,
    memory_s: float | None = None,
    speed_options: SpeedOptions | None = None,
    jobs: int = 1,
    progress: Progress = quiet,
) -> Trained:
    """Refit the reject rule and the verdict. What is left at None stays as the model has it.

    The model is too sure of what it was trained on. So only unseen recordings are used if they
    cover every class; otherwise all are held out in turn from stand-ins with the model's recipe.
    """
    if memory_s is None:
        memory_s = model.verdict.memory_windows * model.window_s
    frames = model.window_frames if window_s is None else frames_in(window_s, model.front_end)
    model = model.replace(costs=costs or model.costs, window_frames=frames)
    labels, unit, before = model.labels, model.speed_unit, model.training
    rows, options = listed_recordings(recordings, unit), options_for(unit, speed_options)

    with workers(jobs) as executor:
        reading = [model.front_end], options, model.min_speed, executor, progress
        [takes] = read_takes(rows, labels, *reading)
        kept, left_out = checks.sift(takes, labels)
        takes = [takes[index] for index in kept]
        corpus = Corpus.of(model, takes)
        overlap = Overlap(before.recordings)
        unseen = [take for take in takes if not overlap.reason(take.heard)]

        progress("Fitting thresholds", 0, 1)
        if len({take.truth for take in unseen}) == len(labels):
            corpus = replace(corpus, takes=unseen)
            held_out = [(span, corpus.decide(model, span)) for span in whole(unseen)]
            description = f"{len(unseen)} recordings that the prototypes were not fitted to"
            grouped = [take for take in unseen if take.recording.group is not None]
            groups = [
                {group_key(take.recording) for take in grouped if take.truth == k}
                for k in range(len(labels))
            ]
            validated = overlap.knows_groups and min(map(len, groups)) >= VALIDATING_GROUPS
        else:
            by = split(takes, labels, frames)
            held_out = (
                CrossValidation(corpus, by, executor).trial(corpus, Recipe.of(model)).held_out
            )
            description, validated = by.description, by.unseen_groups
        calibration = calibrate(corpus, held_out, memory_s)

    record = before.replace(
        calibration=tuple(take.heard for take in corpus.takes if not overlap.has_audio(take.heard)),
        unseen_groups=validated,
        split=description,
        warnings=tuple(dict.fromkeys([*before.warnings, *left_out])),
    )
    return Trained.of(model.replace(training=record), corpus, calibration, {})
