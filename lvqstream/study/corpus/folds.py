"""How data is held out: by make, else by group, else by recording, else by blocks of time."""

import math
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from lvqstream.arrays import Bools, Ints
from lvqstream.errors import require
from lvqstream.study.corpus.corpus import Corpus, Span
from lvqstream.study.corpus.speeds import HeardSpeeds
from lvqstream.study.corpus.values import ONE_CLASS
from lvqstream.text import quoted
from lvqstream.tuning import VALIDATING_GROUPS

Unit = Literal["make", "group", "recording"]

FOLDS = 5
_SMALL_WORK = 120  # folds times units: a small campaign can afford folds that hold out less of it


class Fold(NamedTuple):
    train: list[Span]
    test: list[Span]


class Split(NamedTuple):
    """Folds that hold each frame out once. `unseen_groups`: enough groups to trust the scores."""

    kind: Literal[Unit, "time"]
    folds: list[Fold]
    description: str
    unseen_groups: bool


def split(corpus: Corpus) -> Split:
    """The strictest split that leaves every class in every fold's training data."""
    HeardSpeeds(corpus).checked()
    one_class, cut = corpus.labels == ONE_CLASS, any(each.is_segment for each in corpus.listed)
    makes = f"entries of {quoted(column)}" if (column := corpus.make_column) else "makes"
    levels: list[tuple[Unit, Ints | None, str]] = [
        ("make", corpus.makes, makes),
        ("group", corpus.groups if corpus.grouped.all() else None, "groups"),
        ("recording", corpus.files, "files" if cut else "recordings"),
    ]
    for kind, units, noun in levels:
        if units is None or (fewest := corpus.per_class(units).min()) < 2:
            continue
        enough = bool(fewest >= VALIDATING_GROUPS)
        if (enough or not one_class) and (folds := _deal(corpus, units)):
            description = f"{units.max() + 1} {noun} in {len(folds)} folds, each held out once"
            return Split(kind, folds, description, enough and kind != "recording")
    # Blocks of one recording would only show that it can be recognised.
    advice = f"a value needs at least {VALIDATING_GROUPS} files, so that some can be held out"
    require(not one_class, advice)
    return split_by_time(corpus)


def split_within_makes(corpus: Corpus) -> Split:
    """Folds that hold out groups and keep their makes. A make of one group is never held out."""
    assert corpus.makes is not None
    members = defaultdict[int, dict[int, None]](dict)
    for make, group in zip(corpus.makes, corpus.groups, strict=True):
        members[make][group] = None
    dealt = [group for own in members.values() if len(own) > 1 for group in own]
    folds = _folds(corpus, (np.isin(corpus.groups, dealt[fold::FOLDS]) for fold in range(FOLDS)))
    return Split("group", folds, f"{len(dealt)} groups of known makes", True)


def _folds(corpus: Corpus, tests: Iterable[Bools]) -> list[Fold]:
    """One for each choice of recordings to hold out, if that leaves every class to train on."""
    return [
        Fold(*([corpus.spans[i] for i in np.flatnonzero(side)] for side in (~test, test)))
        for test in tests
        if test.any() and set(corpus.truths[~test]) == set(corpus.truths)
    ]


def _deal(corpus: Corpus, units: Ints) -> list[Fold] | None:
    """None if some fold would have to train without a class.

    The recordings of a unit stay together. Units are dealt out in order of class, value and speed,
    so that each fold gets a spread of them.
    """
    speeds = np.array([each.speeds().mean() for each in corpus.recordings])
    values = np.nan_to_num(corpus.values)

    def order(unit: int) -> tuple[list[int], float, float]:
        own = units == unit
        return sorted(set(corpus.truths[own])), values[own].mean(), speeds[own].mean()

    dealt = sorted(range(units.max() + 1), key=order)
    fewest = min(max(FOLDS, _SMALL_WORK // len(dealt)), corpus.per_class(units).max())
    # Units that hold several classes can put a whole class in one fold; more folds part them.
    for count in range(fewest, min(len(dealt), 4 * FOLDS) + 1):
        folds = _folds(corpus, (np.isin(units, dealt[fold::count]) for fold in range(count)))
        if len(folds) == count:
            return folds
    return None


def split_by_time(corpus: Corpus) -> Split:
    window = corpus.window_frames
    gap = max(2, window // 4)
    step = window * math.ceil(4 * gap / window)  # whole windows, at least four gaps
    counts = (np.bincount(np.flatnonzero(each.usable) // step) for each in corpus.recordings)
    starts = [step * np.flatnonzero(each > step / 2) for each in counts]  # of half-usable blocks
    longest = np.zeros(len(corpus.labels), int)
    np.maximum.at(longest, corpus.truths, list(map(len, starts)))
    require(
        longest.min() >= 2,
        f"too little audio of {quoted(corpus.labels[longest.argmin()])} to hold any out: "
        "give two recordings of every class, a longer one of this, or a shorter --window",
    )
    folds = [Fold([], []) for _ in range(min(FOLDS, longest.min()))]
    for (index, _, end), own in zip(corpus.spans, starts, strict=True):
        cuts = [int(part[0]) if len(part) else end for part in np.array_split(own, len(folds))]
        for fold, (start, stop) in zip(folds, pairwise([0, *cuts[1:], end]), strict=True):
            fold.test.append(Span(index, start, stop))
            fold.train.append(Span(index, 0, max(0, start - gap)))
            fold.train.append(Span(index, min(end, stop + gap), end))
    description = f"{len(folds)} separated blocks of time in each recording, each held out once"
    return Split("time", folds, description, False)
