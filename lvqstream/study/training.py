"""Training a model on labelled recordings."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

from threadpoolctl import threadpool_limits

from lvqstream.errors import LvqstreamError, require
from lvqstream.model import Model, Training
from lvqstream.model.model import MAX_CLASSES
from lvqstream.parallel import Progress, quiet
from lvqstream.sources.manifest import Recording, Recordings, Wanted, label_key, read_recordings
from lvqstream.sources.speedlog.log import SpeedOptions
from lvqstream.sources.tables.quantities import split_quantity
from lvqstream.sources.units import canonical_unit
from lvqstream.study.batch import options_for
from lvqstream.study.batch.opening import OpenFile
from lvqstream.study.corpus import checks
from lvqstream.study.corpus.corpus import Corpus
from lvqstream.study.corpus.features import RecordingFeatures, read_all_features
from lvqstream.study.corpus.folds import full_spans, split
from lvqstream.study.corpus.portion import Portion
from lvqstream.study.corpus.sifting import sift
from lvqstream.study.corpus.values import ONE_CLASS, named, quantity_of
from lvqstream.study.fit.baselines import baselines
from lvqstream.study.fit.calibration import Calibration, calibrate
from lvqstream.study.fit.fitting import fit_model
from lvqstream.study.fit.labels import CHECK_LABELS, CHECK_VALUES, contradicted_labels
from lvqstream.study.fit.ridge import fit_baselines, held_out_baselines
from lvqstream.study.fit.selection import CrossValidation
from lvqstream.study.scores.assessment import Assessment, assess
from lvqstream.study.scores.conclusion import conclusion
from lvqstream.study.scores.outcomes import Outcomes
from lvqstream.study.settings import Settings, frames_in
from lvqstream.text import listed

# Warnings that a new calibration outdates. The last is in files of format version 1.
_REMEASURED = CHECK_LABELS, CHECK_VALUES, "Faint white noise"
_MOST_CODES = 12
_NUMERIC_LABELS = (
    "the labels are all numbers ({}). To estimate that quantity with an interval, give --value and "
    "the column's name; if they are classes, start each with a letter"
)


@dataclass(frozen=True)
class Trained:
    """A model, and how models made in the same way scored on held-out data."""

    model: Model
    outcomes: Outcomes
    held_out: Assessment
    baselines: dict[str, float]  # balanced accuracy per window, without reject; only for classes
    notes: list[str]  # how the files were read

    def conclusion(self) -> list[str]:
        """What the held-out scores allow an engineer to claim, most important first."""
        unseen_groups = self.model.training.unseen_groups
        return conclusion(self.model, self.held_out, held_out=True, unseen_groups=unseen_groups)

    @classmethod
    def of(cls, corpus: Corpus, calibration: Calibration, baselines: dict[str, float]) -> "Trained":
        """Add the held-out scores, and what they say of the labels, to the model's record."""
        model = calibration.model
        held_out = assess(calibration.outcomes, model.reject.measure, model.quantity)
        warnings = [each for each in model.training.warnings if not each.startswith(_REMEASURED)]
        training = model.training.replace(
            warnings=(*warnings, *contradicted_labels(calibration.outcomes)),
            simulated=model.training.simulated or held_out.simulated,
            held_out=_headline(held_out),
        )
        notes = [note for features in corpus.recordings for note in features.notes]
        model = model.replace(training=training)
        return cls(model, calibration.outcomes, held_out, baselines, notes)


def _headline(scores: Assessment) -> dict[str, float]:
    """The figures that a model file keeps."""
    figures: dict[str, float | None] = {}
    if values := scores.values:
        figures |= {
            "drive_share_with_value": values.drives.share_with_value,
            "drive_mean_error": values.drives.mean_error,
            "drive_bias": values.drives.bias,
            "drive_interval_coverage": values.drives.interval_coverage,
            "drive_interval_width": values.drives.interval_width,
            "window_share_with_value": values.windows.share_with_value,
            "window_mean_error": values.windows.mean_error,
            "window_interval_coverage": values.windows.interval_coverage,
        }
    if scores.labels:
        figures |= {
            "window_accuracy": scores.windows.accuracy,
            "window_coverage": scores.windows.coverage,
            "window_accuracy_accepted": scores.windows.accuracy_accepted,
            "drive_coverage": scores.drives.coverage,
            "drive_accuracy_accepted": scores.drives.accuracy_accepted,
            "wrong_verdicts_at_most": scores.wrong_verdicts_at_most,
        }
    return {name: value for name, value in figures.items() if value is not None}


@contextmanager
def workers(jobs: int) -> Iterator[Executor | None]:
    """Threads for files and folds. BLAS gets one each, so results do not depend on `jobs`."""
    require(jobs >= 1, "jobs must be at least 1")
    with threadpool_limits(1), ThreadPoolExecutor(jobs) as pool:
        yield pool if jobs > 1 else None


def train(
    recordings: Recordings,
    settings: Settings | None = None,
    *,
    speed_options: SpeedOptions | None = None,
    jobs: int = 1,
    progress: Progress = quiet,
) -> Trained:
    """Choose a model on held-out data, fit it to all the data, and calibrate when it answers."""
    settings = Settings() if settings is None else settings
    require(
        isinstance(settings, Settings),
        "the second argument is a Settings; labels go in the table of recordings, as in "
        '{"audio": arrays, "sample_rate": 48000, "label": labels}',
    )
    with workers(jobs) as executor:
        corpora, warnings = read_corpora(recordings, settings, speed_options, executor, progress)
        first = corpora[0]
        first.checked_speed_range(full_spans(first.recordings))
        held_out_by = split(first.recordings, first.labels, first.window_frames)
        validation = CrossValidation(first, held_out_by, executor)
        chosen = validation.choose(corpora, settings, progress)
        corpus, recipe = chosen.corpus, chosen.recipe

        stage = "Fitting the model and its thresholds"
        progress(stage, 0, 3)
        model = fit_model(Portion(corpus), recipe, validation.speed_range)
        record = Training(
            recordings=tuple(features.identity for features in corpus.recordings),
            unseen_groups=held_out_by.unseen_groups,
            confounded=any(checks.confounding_columns(corpus)),
            split=held_out_by.description,
            recipe=recipe.record(),
            warnings=(*warnings, *checks.misleading(corpus)),
        )
        if corpus.quantity is not None:
            weights, median = fit_baselines(corpus, full_spans(corpus.recordings))
            record = record.replace(ridge=tuple(weights.tolist()), median_value=median)
        progress(stage, 1, 3)
        calibration = calibrate(
            model.replace(training=record, max_wrong=settings.max_wrong),
            corpus,
            chosen.held_out,
            measure=settings.measure,
            memory_s=settings.memory_s,
            time_blocks=partial(validation.time_blocks, corpus, recipe),
        )
        progress(stage, 2, 3)
        if corpus.quantity is None:
            return Trained.of(corpus, calibration, baselines(validation, chosen))
        outcomes = replace(calibration.outcomes, baselines=held_out_baselines(corpus, held_out_by))
        return Trained.of(corpus, replace(calibration, outcomes=outcomes), baselines={})


def read_corpora(
    recordings: Recordings,
    settings: Settings,
    speed_options: SpeedOptions | None,
    executor: Executor | None,
    progress: Progress,
) -> tuple[list[Corpus], list[str]]:
    """A corpus for each candidate front end, and what had to be left out."""
    settings = replace(settings, speed_unit=canonical_unit(settings.speed_unit))
    unit, min_speed = settings.speed_unit, settings.standing_speed
    rows = read_recordings(recordings, Wanted(unit, value=settings.value, speeds="optional"))
    require(rows, "there are no recordings to train on")
    if rows[0].speed is None:
        settings.check_for_no_speed()
        min_speed = None
    if settings.value is None:
        rows = [replace(row, value=None) for row in rows]
        quantity, labels = None, _labels(rows)
    else:
        quantity, labels = quantity_of(settings.value, rows, settings.limits), ONE_CLASS
    costs = settings.costs(labels if quantity is None else quantity.labels)
    options = options_for(unit, speed_options)
    rates = _sample_rates(rows, progress)
    front_ends = settings.front_ends(min(rates))
    window_frames = frames_in(settings.window_s, front_ends[0])
    by_front_end = read_all_features(
        rows, labels, front_ends, options, min_speed, executor, progress
    )
    kept, warnings = sift(by_front_end[0], labels, front_ends[0].hop_s)
    _check_lengths([by_front_end[0][i] for i in kept], labels, window_frames, front_ends[0].hop_s)
    if settings.value is not None:  # again, as the range may have lost an end
        quantity = quantity_of(settings.value, [rows[i] for i in kept], settings.limits)
    if len(set(rates)) > 1:
        warnings.append(
            f"Sample rates from {min(rates)} to {max(rates)} Hz suggest several recorders, which "
            "may be heard in place of the class. Record every class with each."
        )
    corpora = [
        Corpus(
            [read[i] for i in kept],
            labels,
            front_end,
            window_frames,
            unit,
            min_speed,
            costs,
            quantity,
        )
        for read, front_end in zip(by_front_end, front_ends, strict=True)
    ]
    return corpora, warnings


def _check_lengths(
    recordings: list[RecordingFeatures], labels: tuple[str, ...], window: int, hop_s: float
) -> None:
    for k, label in enumerate(labels):
        longest = max(int(features.usable.sum()) for features in recordings if features.truth == k)
        require(
            2 * longest >= window,
            f"no recording{named([label])} has more than {longest * hop_s:.2g} s of usable "
            f"sound, which is under half a window; use a shorter --window",
        )


def _labels(recordings: Sequence[Recording]) -> tuple[str, ...]:
    """The classes, in order of first appearance."""
    spellings: dict[str, str] = {}
    for recording in recordings:
        spellings.setdefault(label_key(recording.label), recording.label)
    labels = tuple(spellings.values())
    numbers = [split_quantity(label) for label in labels]
    # A few whole numbers are commonly codes for classes. Fractions, units or many are measurements.
    if all(digits for digits, _ in numbers) and len({unit for _, unit in numbers}) == 1:
        codes = len(labels) <= _MOST_CODES and all(label.isdecimal() for label in labels)
        require(codes or len(labels) < 2, _NUMERIC_LABELS.format(listed(labels, 3)))
    require(len(labels) >= 2, f"only one class, {listed(labels)}; training needs at least two")
    require(
        len(labels) <= MAX_CLASSES,
        f"{len(labels)} classes are over the limit of {MAX_CLASSES}; check the label column",
    )
    return labels


def _sample_rates(rows: list[Recording], progress: Progress) -> list[int]:
    """Of each file. Those that cannot be opened are refused together, before any work."""
    files, rates, errors = {row.source: row for row in rows}.values(), [], []
    for done, row in enumerate(files):
        progress("Checking files", done, len(files))
        try:
            rates.append(OpenFile(row, SpeedOptions()).decoder.sample_rate)
        except LvqstreamError as error:
            errors.append(str(error))
    require(not errors, "\n".join(errors))
    return rates
