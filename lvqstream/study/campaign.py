"""The recordings that a study is given: checked, then read under the candidate front ends."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

import numpy as np

from lvqstream.errors import LvqstreamError, require
from lvqstream.model import Costs, FrontEnd
from lvqstream.model.model import BASELINE_LABELS, MAX_CLASSES
from lvqstream.parallel import Progress, quiet
from lvqstream.sources.manifest import Recording, Recordings, Wanted, label_key, read_recordings
from lvqstream.sources.speedlog.log import SpeedOptions
from lvqstream.sources.tables.quantities import split_quantity
from lvqstream.sources.units import canonical_unit, turns_per_second
from lvqstream.study.batch import options_for
from lvqstream.study.batch.opening import OpenFile
from lvqstream.study.corpus.blocks import envelope_samples, offered_blocks
from lvqstream.study.corpus.corpus import Corpus
from lvqstream.study.corpus.excerpts import Excerpts, level_type
from lvqstream.study.corpus.features import read_all_features, truths_of
from lvqstream.study.corpus.makes import require_held_out, with_makes
from lvqstream.study.corpus.normal import held_out_singly, normal_rows
from lvqstream.study.corpus.sifting import sift
from lvqstream.study.corpus.values import ONE_CLASS, named, quantity_of
from lvqstream.study.settings import Settings, frames_in
from lvqstream.text import listed
from lvqstream.tuning import VALIDATING_GROUPS

_MOST_CODES = 12
_NUMERIC_LABELS = (
    "the labels are all numbers ({}). To estimate that quantity with an interval, give --value and "
    "the column's name; if they are classes, start each with a letter"
)
_TOO_FEW_FOR_A_BASELINE = (
    f"a baseline needs at least {VALIDATING_GROUPS} usable files, since its limit comes from how "
    "normal recordings differ; record 20 or more, on different days."
)


def read_corpora(
    empty: Corpus,
    rows: Sequence[Recording],
    speed_options: SpeedOptions | None,
    executor: Executor | None,
    progress: Progress,
    *,
    every_class: bool = True,
    front_ends: Sequence[FrontEnd] = (),
    **memory: Any,
) -> tuple[list[Corpus], list[str]]:
    """`empty` with the usable rows, under its front end or each of these, and what was left out."""
    front_ends = front_ends or [empty.front_end]
    options = options_for(empty.speed_unit, speed_options)
    tables = read_all_features(
        rows, empty.labels, front_ends, options, empty.min_speed, executor, progress, **memory
    )
    kept, left_out = sift(tables[0], empty.labels * every_class, empty.front_end.hop_s)
    pairs = zip(tables, front_ends, strict=True)
    corpora = [replace(empty, recordings=[t[i] for i in kept], front_end=f) for t, f in pairs]
    return corpora, left_out


class Campaign:
    """Making one refuses what is wrong with the table or the files' headers, before any work."""

    def __init__(
        self,
        recordings: Recordings,
        settings: Settings,
        speed_options: SpeedOptions | None = None,
        executor: Executor | None = None,
        progress: Progress = quiet,
        *,
        to_learn: bool = True,
    ) -> None:
        """Unless they are `to_learn` from, recordings may have any labels or values, or none."""
        self.settings = settings = replace(settings, speed_unit=canonical_unit(settings.speed_unit))
        self.executor, self.progress, self._warnings = executor, progress, list[str]()
        unit, value = settings.speed_unit, settings.value if to_learn else None
        wanted = Wanted(
            unit, True, value, "optional", optional_labels=settings.baseline or not to_learn
        )
        rows = read_recordings(recordings, wanted)
        require(rows, "there are no recordings to train on")
        if to_learn and value is None:
            rows = [replace(row, value=None) for row in rows]
        if not (has_speed := rows[0].speed is not None) and to_learn:
            settings.check_for_no_speed()
        labels: tuple[str, ...] = ONE_CLASS
        answers, quantity = labels, None
        if value is not None:
            answers = (quantity := quantity_of(value, rows, settings.limits)).labels
        elif to_learn and settings.baseline:
            rows, self._warnings = normal_rows(rows)
            rows, answers = held_out_singly(rows), BASELINE_LABELS
        elif to_learn:
            labels = answers = _labels(rows)
        self._rows = rows = with_makes(rows, settings.hold_out)
        if settings.hold_out is not None:
            require_held_out(rows, settings.hold_out)
        self._options = options_for(unit, speed_options)
        costs = settings.costs(answers, self._options.encoding) if to_learn else Costs.uniform(1)
        self._rates, seconds = _sizes(rows, progress)
        self._seconds = np.bincount(truths_of(rows, labels), seconds).astype(float)
        front_ends = settings.front_ends(min(self._rates))
        window, self._turns = frames_in(settings.window_s, front_ends[0]), None
        if has_speed and front_ends[0].sample_rate <= min(self._rates):
            self._turns = turns_per_second(unit, self._options.circumference_m)
        envelope = envelope_samples(front_ends[0], window, settings) if self._turns else 0
        self.front_ends = [each.replace(envelope=envelope) for each in front_ends]
        self.excerpts = Excerpts.needed(self._seconds, self.front_ends, window)
        self._empty = Corpus(
            recordings=(),
            labels=labels,
            front_end=self.front_ends[0],
            window_frames=window,
            speed_unit=unit,
            min_speed=settings.standing_speed if has_speed else None,
            costs=costs,
            quantity=quantity,
            baseline=settings.baseline and to_learn,
            make_column=settings.hold_out,
        )

    def read(
        self, front_ends: Sequence[FrontEnd], excerpts: Excerpts | None = None
    ) -> tuple[list[Corpus], list[str]]:
        """A corpus for each front end, and what had to be left out."""
        reading = self._empty, self._rows, self._options, self.executor, self.progress
        dtype, rates = level_type(self._seconds, front_ends), self._rates
        corpora, warnings = read_corpora(
            *reading, front_ends=front_ends, dtype=dtype, excerpts=excerpts
        )
        first, warnings = corpora[0], self._warnings + warnings
        _check_lengths(first, warnings)
        if quantity := first.quantity:  # again, as the range may have lost an end
            quantity = quantity_of(quantity.name, first.listed, self.settings.limits)
        if len(set(rates)) > 1:
            warnings.append(
                f"Sample rates from {min(rates)} to {max(rates)} Hz suggest several recorders, "
                "which may be heard in place of the class. Record every class with each."
            )
        offered = offered_blocks(first, self._turns, self.settings)
        return [replace(each, quantity=quantity, offered=offered) for each in corpora], warnings


def _check_lengths(corpus: Corpus, warnings: list[str]) -> None:
    frames = np.array([each.usable.sum() for each in corpus.recordings])
    heard = 2 * frames >= corpus.window_frames
    for k, label in enumerate(corpus.labels):
        longest_s = frames[corpus.truths == k].max() * corpus.front_end.hop_s
        require(
            heard[corpus.truths == k].any(),
            f"no recording{named([label])} has more than {longest_s:.2g} s of usable "
            f"sound, which is under half a window; use a shorter --window",
        )
    enough = len(set(corpus.files[heard])) >= VALIDATING_GROUPS
    require(enough or not corpus.baseline, " ".join([_TOO_FEW_FOR_A_BASELINE, *warnings]))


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
    require(
        len(labels) >= 2,
        f"only one class, {listed(labels)}; it takes at least two, or else `train --baseline`",
    )
    require(
        len(labels) <= MAX_CLASSES,
        f"{len(labels)} classes are over the limit of {MAX_CLASSES}; check the label column",
    )
    return labels


def _sizes(rows: list[Recording], progress: Progress) -> tuple[list[int], list[float]]:
    """Each file's rate and each row's length. Files that cannot be opened are refused together."""
    files, rates, errors = {row.source: row for row in rows}, [], []
    ends_s = {}
    for done, (source, row) in enumerate(files.items()):
        progress("Checking files", done, len(files))
        try:
            decoder = OpenFile(row, SpeedOptions()).decoder
            rates.append(decoder.sample_rate)
            ends_s[source] = decoder.duration_s
        except LvqstreamError as error:
            errors.append(str(error))
    require(not errors, "\n".join(errors))
    return rates, [
        max(0.0, min(ends_s[row.source], row.end_s or np.inf) - (row.start_s or 0)) for row in rows
    ]
