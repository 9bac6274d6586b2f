"""Warnings about training data that would make a score misleading."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from lvqstream.sources.manifest import label_key
from lvqstream.status import CLIPPED, DROPOUT
from lvqstream.study.corpus.corpus import SPEED_MARGIN, Corpus
from lvqstream.study.corpus.folds import VALIDATING_GROUPS, full_spans, groups_of, groups_per_class
from lvqstream.study.corpus.speeds import wide_gaps
from lvqstream.text import counted, listed, quoted, some

_GROUPS_FOR_INTERVALS = 10
_ENTANGLED = 0.7  # a correlation
_NO_GROUPS = (
    "The manifest has no group column, so the scores may reflect the individual tyres or "
    "machines and not their {}. Name the set that each recording comes from."
)


def misleading(corpus: Corpus) -> list[str]:
    """Reasons to trust a held-out score less, each with what to do."""
    own = [_thin_values] if corpus.quantity else [_few_groups, _unshared_speeds]
    checks = [*own, _joined_groups, _no_speed, wide_gaps, confounding_columns, _faulty_audio]
    return [warning for check in checks for warning in check(corpus)]


def _no_speed(corpus: Corpus) -> Iterator[str]:
    if not corpus.uses_speed:
        yield (
            "No speeds were given, so the model is static and cannot tell standing from moving. If "
            "the speed varies, give it: the model then follows it, and declines at other speeds."
        )


def _joined_groups(corpus: Corpus) -> Iterator[str]:
    names: dict[object, dict[str, str]] = defaultdict(dict)
    for features, key in zip(corpus.recordings, groups_of(corpus.recordings), strict=True):
        if (group := features.recording.group) is not None:
            names[key].setdefault(label_key(group), group)
    if joined := [list(each.values()) for each in names.values() if len(each) > 1]:
        others = f" The same goes for {len(joined) - 1} more such." if joined[1:] else ""
        yield (
            f"The groups {listed(joined[0], 4)} have segments of the same file, so they are held "
            f"out together and count as one.{others}"
        )


def _few_groups(corpus: Corpus) -> Iterator[str]:
    if any(features.recording.group is None for features in corpus.recordings):
        yield _NO_GROUPS.format("class")
        return
    counts = groups_per_class(corpus.recordings, len(corpus.labels))
    for count, amount in ((1, "one group"), (2, "two groups")):
        if few := [label for k, label in enumerate(corpus.labels) if counts[k] == count]:
            yield (
                f"Only {amount} of {listed(few)}: the model may have learnt those individuals and "
                f"not the class. Record at least {VALIDATING_GROUPS} groups per class."
            )


def _thin_values(corpus: Corpus) -> Iterator[str]:
    assert corpus.quantity is not None
    name, recordings = quoted(corpus.quantity.name), corpus.recordings
    if any(features.recording.group is None for features in recordings):
        yield _NO_GROUPS.format(name)
    elif (groups := groups_per_class(recordings, 1)[0]) < _GROUPS_FOR_INTERVALS:
        yield (
            f"Only {counted(groups, 'group')}: the intervals rest on how those few were missed. "
            f"Record at least {_GROUPS_FOR_INTERVALS}, over the whole range of {name}."
        )
    speeds = [features.frames.speeds[features.usable].mean() for features in recordings]
    if np.ptp(speeds) > 0 and abs(np.corrcoef(speeds, corpus.values)[0, 1]) > _ENTANGLED:
        yield (
            f"The recordings' speeds rise or fall with {name}, so speed alone would hint at it. "
            "Record each value at all speeds."
        )


def _unshared_speeds(corpus: Corpus) -> Iterator[str]:
    ranges = corpus.class_speed_ranges(full_spans(corpus.recordings))
    low, high = corpus.speed_range(full_spans(corpus.recordings))
    slack = 5 * SPEED_MARGIN * max(abs(low), abs(high))  # drives never end at just one speed
    lows, highs = ranges.T
    for ends, lacking in ((lows, lows > lows.min() + slack), (highs, highs < highs.max() - slack)):
        if lacking.any():
            start, stop, labels = ends.min(), ends.max(), np.array(corpus.labels)
            covered, uncovered = labels[~lacking].tolist(), labels[lacking].tolist()
            yield (
                f"Speeds from {start:.4g} to {stop:.4g} {corpus.speed_unit} are covered only by "
                f"{listed(covered)}, so speed alone would hint at the class. The model declines "
                f"there; record {listed(uncovered)} at those speeds."
            )


def confounding_columns(corpus: Corpus) -> Iterator[str]:
    """A warning for each manifest column whose values give a class away."""
    recordings = corpus.recordings if corpus.quantity is None else []
    keys = groups_of(recordings)
    for column in dict.fromkeys(
        name for features in recordings for name in features.recording.extra
    ):
        classes, groups = defaultdict(set), defaultdict(set)
        for features, key in zip(recordings, keys, strict=True):
            value = features.recording.extra.get(column, "")
            classes[value].add(features.truth)
            groups[value].add(key)
        for k, label in enumerate(corpus.labels):
            values = [value for value, own in classes.items() if k in own]
            # A value that stays within one group is held out with it, and so cannot leak.
            spans_groups = np.mean([len(groups[value]) for value in values]) >= 2
            if spans_groups and all(classes[value] == {k} for value in values):
                yield (
                    f"The column {quoted(column)} gives the class away: {quoted(label)} always has "
                    f"{listed(values, 5)}, and no other class does. If that can be "
                    f"heard, the scores flatter; vary it within each class, and group by it."
                )


def _faulty_audio(corpus: Corpus) -> Iterator[str]:
    for fault, what in ((CLIPPED, "Clipping"), (DROPOUT, "Lost or NaN samples")):
        shares = {
            features.identity.name: np.mean(features.frames.faults == fault)
            for features in corpus.recordings
        }
        worst = sorted((name for name in shares if shares[name]), key=lambda name: -shares[name])
        if worst:
            names = [f"{name} ({shares[name]:.1%} of frames)" for name in worst]
            advice = " Lower the gain." if fault == CLIPPED else ""
            yield f"{what} in {some(names)}. Those frames are left out.{advice}"
