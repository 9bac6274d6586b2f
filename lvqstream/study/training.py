"""Training a model on labelled recordings."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

from threadpoolctl import threadpool_limits

from lvqstream.errors import require
from lvqstream.model import Model, Training
from lvqstream.model.model import MAX_CLASSES
from lvqstream.parallel import Progress, quiet
from lvqstream.sources.manifest import Recording, label_key
from lvqstream.sources.speedlog.log import SpeedOptions
from lvqstream.sources.units import canonical_unit
from lvqstream.study.batch import (
    Recordings,
    all_or_errors,
    listed_recordings,
    map_recordings,
    options_for,
)
from lvqstream.study.corpus import checks
from lvqstream.study.corpus.corpus import Corpus
from lvqstream.study.corpus.features import RecordingFeatures, read_all_features
from lvqstream.study.corpus.folds import full_spans, split
from lvqstream.study.corpus.sifting import sift
from lvqstream.study.fit.baselines import baselines
from lvqstream.study.fit.calibration import Calibration, calibrate
from lvqstream.study.fit.fitting import fit_model
from lvqstream.study.fit.labels import CHECK_LABELS, contradicted_labels
from lvqstream.study.fit.selection import CrossValidation
from lvqstream.study.scores.assessment import Assessment, assess
from lvqstream.study.scores.conclusion import conclusion
from lvqstream.study.scores.outcomes import Outcomes
from lvqstream.study.settings import Settings, frames_in
from lvqstream.text import listed, quoted

# Warnings that a new calibration outdates. The second is in files of format version 1.
_REMEASURED = CHECK_LABELS, "Faint white noise"


@dataclass(frozen=True)
class Trained:
    """A model, and how models made in the same way scored on held-out data."""

    model: Model
    outcomes: Outcomes
    held_out: Assessment
    baselines: dict[str, float]  # balanced accuracy per window, without reject
    notes: list[str]  # how the files were read

    def conclusion(self) -> list[str]:
        """What the held-out scores allow an engineer to claim, most important first."""
        unseen_groups = self.model.training.unseen_groups
        return conclusion(self.model, self.held_out, held_out=True, unseen_groups=unseen_groups)

    @classmethod
    def of(cls, corpus: Corpus, calibration: Calibration, baselines: dict[str, float]) -> "Trained":
        """Add the held-out scores, and what they say of the labels, to the model's record."""
        held_out = assess(calibration.outcomes, calibration.model.reject.measure)
        headline = {
            "window_accuracy": held_out.windows.accuracy,
            "window_coverage": held_out.windows.coverage,
            "window_accuracy_accepted": held_out.windows.accuracy_accepted,
            "drive_coverage": held_out.drives.coverage,
            "drive_accuracy_accepted": held_out.drives.accuracy_accepted,
            "wrong_verdicts_at_most": held_out.wrong_verdicts_at_most,
        }
        model = calibration.model
        warnings = [each for each in model.training.warnings if not each.startswith(_REMEASURED)]
        training = model.training.replace(
            warnings=(*warnings, *contradicted_labels(calibration.outcomes)),
            simulated=model.training.simulated or held_out.simulated,
            held_out={name: value for name, value in headline.items() if value is not None},
        )
        notes = [note for features in corpus.recordings for note in features.notes]
        model = model.replace(training=training)
        return cls(model, calibration.outcomes, held_out, baselines, notes)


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
    settings = settings or Settings()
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
        model = fit_model(corpus, recipe, full_spans(corpus.recordings), validation.speed_range)
        record = Training(
            recordings=tuple(features.identity for features in corpus.recordings),
            unseen_groups=held_out_by.unseen_groups,
            confounded=any(checks.confounding_columns(corpus)),
            split=held_out_by.description,
            recipe=recipe.record(),
            warnings=(*warnings, *checks.misleading(corpus)),
        )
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
        return Trained.of(corpus, calibration, baselines(validation, chosen))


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
    rows = listed_recordings(recordings, unit)
    labels = _labels(rows)
    costs = settings.costs(labels)
    options = options_for(unit, speed_options)
    rates = _sample_rates(rows, options, progress)
    front_ends = settings.front_ends(min(rates))
    window_frames = frames_in(settings.window_s, front_ends[0])
    by_front_end = read_all_features(
        rows, labels, front_ends, options, min_speed, executor, progress
    )
    kept, warnings = sift(by_front_end[0], labels, front_ends[0].hop_s)
    _check_lengths([by_front_end[0][i] for i in kept], labels, window_frames, front_ends[0].hop_s)
    if len(set(rates)) > 1:
        warnings.append(
            f"Sample rates from {min(rates)} to {max(rates)} Hz suggest several recorders, which "
            "may be heard in place of the class. Record every class with each."
        )
    corpora = [
        Corpus([read[i] for i in kept], labels, front_end, window_frames, unit, min_speed, costs)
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
            f"no recording of {quoted(label)} has more than {longest * hop_s:.2g} s of usable "
            f"sound, which is under half a window; use a shorter --window",
        )


def _labels(recordings: Sequence[Recording]) -> tuple[str, ...]:
    """The classes, in order of first appearance."""
    spellings: dict[str, str] = {}
    for recording in recordings:
        spellings.setdefault(label_key(recording.label), recording.label)
    labels = tuple(spellings.values())
    require(len(labels) >= 2, f"only one class, {listed(labels)}; training needs at least two")
    require(
        len(labels) <= MAX_CLASSES,
        f"{len(labels)} classes are over the limit of {MAX_CLASSES}; check the label column",
    )
    return labels


def _sample_rates(rows: list[Recording], options: SpeedOptions, progress: Progress) -> list[int]:
    # Only the headers matter here: no speed log is read, and any channel will do.
    rows = [replace(row, speed=0.0, channel=row.channel or 1) for row in rows]
    rates = map_recordings(
        lambda opened: opened.audio.sample_rate,
        rows,
        options,
        progress=progress,
        stage="Checking files",
    )
    return all_or_errors(rates)
