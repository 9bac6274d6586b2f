"""A new gate and new thresholds for a trained model. Its prototypes and metric stay as they are."""

from collections.abc import Sequence

from lvqstream.builtin import as_builtin
from lvqstream.errors import LvqstreamError, require
from lvqstream.model import Costs, Model, RejectRule, VerdictRule
from lvqstream.model.rules import Measure
from lvqstream.model.words import words_for
from lvqstream.parallel import Progress, quiet
from lvqstream.sources.speedlog.log import SpeedOptions
from lvqstream.study.agreement import disagreements
from lvqstream.study.batch import Recordings
from lvqstream.study.campaign import read_corpora
from lvqstream.study.corpus.corpus import Corpus
from lvqstream.study.corpus.features import RecordingFeatures
from lvqstream.study.corpus.folds import split
from lvqstream.study.corpus.identity import Known
from lvqstream.study.corpus.makes import is_known_make
from lvqstream.study.corpus.normal import held_out_singly, normal_rows
from lvqstream.study.corpus.values import measured_recordings, named, require_model, with_limits
from lvqstream.study.fit.recipe import Recipe
from lvqstream.study.fit.selection import cross_validate
from lvqstream.study.heads import HEADS
from lvqstream.study.settings import Settings, check_answering, frames_in
from lvqstream.study.training import Trained, calibrated, workers
from lvqstream.text import counted, some
from lvqstream.tuning import MOST_ODD, VALIDATING_GROUPS


def recalibrate(
    model: Model,
    recordings: Recordings,
    *,
    costs: Costs | None = None,
    limits: Sequence[float] | None = None,
    measure: Measure | None = None,
    max_wrong: float | None = None,
    window_s: float | None = None,
    memory_s: float | None = None,
    speed_options: SpeedOptions | None = None,
    jobs: int = 1,
    progress: Progress = quiet,
) -> Trained:
    """Refit the gate, the reject rule and the verdict. What is None stays as the model has it.

    New `costs` set the thresholds unless `max_wrong` is given too. A model from format version 1
    gets probabilities unless `measure` says otherwise. A value model can be given new
    `limits`; its costs then become uniform, unless `costs` is given too.

    A model is too confident on its training data, so it decides only the unseen recordings.
    Recordings from its training are cross-validated, with models fitted by the same recipe.
    """
    require_model(given := model)
    options = as_builtin((limits, measure, max_wrong, window_s, memory_s))
    limits, measure, max_wrong, window_s, memory_s = options
    if memory_s is None:
        memory_s = model.verdict.memory_windows * model.window_s
    frames = model.window_frames if window_s is None else frames_in(window_s, model.front_end)
    measure = measure or (model.reject.measure if model.gate.variances.measured else "probability")
    check_answering(measure, max_wrong)
    require(
        frames == model.window_frames or not model.front_end.envelope,
        "the envelope's prototypes hold only for the window that they were fitted to; train again "
        "with this --window",
    )
    if limits is not None:
        model = with_new_limits(model, limits)
    if costs or max_wrong:
        require(not model.baseline, "costs and --max-wrong are not for a baseline")
        require(model.labels, "costs and --max-wrong need --limits")
    model = model.replace(
        costs=costs or model.costs,
        max_wrong=max_wrong or (None if costs else model.max_wrong),
        window_frames=frames,
        blocks=tuple(each for each in model.blocks if frames >= each.feature.fewest_frames),
    )
    require(model.features, "this model has only the spread, which needs a longer --window")
    head, before, rows = HEADS[model.kind], model.training, measured_recordings(model, recordings)
    warnings: list[str] = []
    if model.baseline:
        rows, warnings = normal_rows(rows, model)
        rows = held_out_singly(rows)

    with workers(jobs) as executor:
        [read], left_out = read_corpora(Corpus.of(model), rows, speed_options, executor, progress)
        known, warnings = Known(before.recordings + before.adapted_on), warnings + left_out
        seen = Corpus.of(model, [each for each in read.recordings if known.overlap(each.identity)])
        unseen = [each for each in read.recordings if not known.overlap(each.identity)]
        if model.baseline:
            _require_normal(given, unseen)

        progress("Fitting thresholds", 0, 1)
        trial, descriptions = None, []
        # An adapted model's recipe would not give its prototypes again.
        if not before.adaptation and head.can_hold_out(seen):
            trial = cross_validate(seen, Recipe.of(model), split(seen), executor)
            corpus = Corpus.of(model, [*seen.recordings, *unseen])
            validated, descriptions = trial.split.unseen_groups, [trial.split.description]
        else:
            if names := some([each.identity.name for each in seen.recordings]):
                warnings.append(f"Left out of the thresholds, as they were in training: {names}.")
            _require_every_class(model, corpus := Corpus.of(model, unseen))
            validated = known.all_grouped and bool(
                min(corpus.groups_per_class) >= VALIDATING_GROUPS
            )
        head.require_calibrating(model, corpus, measure)
        fresh = f"{counted(len(unseen), 'recording')} that the prototypes were not fitted to"
        # Enough makes, none of which the prototypes that scored it had been fitted to.
        unheard = corpus.makes is not None and (not trial or trial.split.kind == "make")
        identities = [each.identity for each in corpus.recordings]
        record = before.replace(
            calibration=tuple(each for each in identities if not known.original(each)),
            unseen_groups=validated,
            unheard_makes=unheard and not any(is_known_make(model, e.recording) for e in unseen),
            split="; ".join(descriptions + [fresh] * bool(unseen)),
            warnings=tuple(dict.fromkeys([*before.warnings, *warnings])),
        )
        return calibrated(model.replace(training=record), corpus, trial, measure, memory_s)


def with_new_limits(model: Model, limits: Sequence[float]) -> Model:
    """`model` with these limits and uniform costs, ready for `recalibrate`."""
    if model.quantity is None:
        raise LvqstreamError("--limits is for a model that was trained with --value")
    quantity, old = with_limits(model.quantity, limits), model.costs
    classes = max(1, len(quantity.labels))
    error = old.errors.max() if model.labels else Settings.error_cost
    return model.replace(
        quantity=quantity,
        labels=quantity.labels,
        costs=Costs.uniform(classes, reject=old.reject, error=error),
        reject=RejectRule.accepting_all(classes).replace(measure=model.reject.measure),
        verdict=VerdictRule.never_deciding(classes, model.verdict.memory_windows),
        max_wrong=model.max_wrong if quantity.labels else None,
    )


def _require_normal(model: Model, unseen: list[RecordingFeatures]) -> None:
    """Labels are optional here, and a limit that was set on a fault would hide it."""
    odd = disagreements(model, unseen)
    require(
        len(odd) <= MOST_ODD * len(unseen),
        f"{len(odd)} of {counted(len(unseen), 'new recording')} do not sound normal to this "
        f"baseline ({some([unseen[index].recording.title for index in odd], 3)}), and a limit set "
        "on them would hide such a change. If they are normal, train on them too, or use "
        "`lvqstream adapt`",
    )


def _require_every_class(model: Model, unseen: Corpus) -> None:
    if absent := [label for k, label in enumerate(unseen.labels) if k not in unseen.truths]:
        require(
            not model.training.adaptation,
            f"an adapted model needs new recordings of every class or value from its own "
            f"{words_for(model).car}. To change only costs or limits, calibrate the model that "
            "it came from, and adapt again",
        )
        raise LvqstreamError(
            f"every recording{named(absent)} was in training, and too few to hold out again; "
            "give unseen recordings of every class or value, or the whole training manifest too"
        )
