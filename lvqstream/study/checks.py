"""What in a set of recordings would make a score misleading, or cannot be used."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from lvqstream.errors import LvqstreamError
from lvqstream.kernels.status import CLIPPED, DROPOUT, SILENT, SOUND
from lvqstream.sources.files import listed, quoted
from lvqstream.study.fitting import SPEED_MARGIN, Corpus
from lvqstream.study.folds import VALIDATING_GROUPS, group_key, whole
from lvqstream.study.takes import Take

_MOST_NAMED = 5


def sift(takes: Sequence[Take], labels: tuple[str, ...]) -> tuple[list[int], list[str]]:
    """The takes that can be learnt from, and why the others are left out."""
    left_out = defaultdict(list)
    originals: dict[str, int] = {}
    for index in sorted(range(len(takes)), key=lambda i: -takes[i].heard.seconds):
        take = takes[index]
        if not take.usable.any():
            left_out[_why_unusable(take)].append(take.heard.name)
        elif (first := originals.setdefault(take.heard.fingerprint, index)) != index:
            original = takes[first].heard
            other = "" if takes[first].truth == take.truth else f", labelled {original.label}"
            left_out["duplicate audio"].append(f"{take.heard.name} (as {original.name}{other})")
    warnings = [f"Left out, {why}: {_some(names)}." for why, names in left_out.items()]
    kept = sorted(originals.values())
    present = {takes[index].truth for index in kept}
    if absent := [label for k, label in enumerate(labels) if k not in present]:
        raise LvqstreamError(" ".join([f"no usable audio of {listed(absent)}.", *warnings]))
    return kept, warnings


def _why_unusable(take: Take) -> str:
    _, faults, speeds = take.frames
    if not len(faults):
        return "shorter than a frame (see --frame)"
    if (sound := faults == SOUND).any():
        return "never above --min-speed" if np.isfinite(speeds[sound]).any() else "without a speed"
    reasons = {CLIPPED: "clipped", SILENT: "silent", DROPOUT: "holding NaN samples"}
    return f"{reasons[int(np.bincount(faults).argmax())]} throughout"


def misleading(corpus: Corpus) -> list[str]:
    """Reasons to trust a held-out score less, each with what to do."""
    checks = _few_groups, _lonely_speeds, _telling_columns, _faulty_audio
    return [warning for check in checks for warning in check(corpus)]


def _few_groups(corpus: Corpus) -> Iterator[str]:
    if any(take.recording.group is None for take in corpus.takes):
        yield (
            "The manifest has no group column, so the scores may reflect the individual tyres or "
            "machines and not their class. Name the set that each recording comes from."
        )
        return
    pairs = {(take.truth, group_key(take.recording)) for take in corpus.takes}
    counts = Counter(truth for truth, _ in pairs)
    for count, amount in ((1, "one group"), (2, "two groups")):
        if few := [label for k, label in enumerate(corpus.labels) if counts[k] == count]:
            yield (
                f"Only {amount} of {listed(few)}: the model may have learnt those individuals and "
                f"not the class. Record at least {VALIDATING_GROUPS} groups per class."
            )


def _lonely_speeds(corpus: Corpus) -> Iterator[str]:
    ranges = corpus.speeds_heard(whole(corpus.takes))
    low, high = corpus.speed_range(whole(corpus.takes))
    slack = 5 * SPEED_MARGIN * max(abs(low), abs(high))  # drives never end at just one speed
    for start, stop, lacking in (
        (ranges[:, 0].min(), ranges[:, 0].max(), ranges[:, 0] > ranges[:, 0].min() + slack),
        (ranges[:, 1].min(), ranges[:, 1].max(), ranges[:, 1] < ranges[:, 1].max() - slack),
    ):
        if lacking.any():
            heard, unheard = (
                np.array(corpus.labels)[rows].tolist() for rows in (~lacking, lacking)
            )
            yield (
                f"Speeds from {start:.4g} to {stop:.4g} {corpus.speed_unit} are covered only by "
                f"{listed(heard)}, so speed alone would hint at the class. The model declines "
                f"there; record {listed(unheard)} at those speeds."
            )


def _telling_columns(corpus: Corpus) -> Iterator[str]:
    takes = corpus.takes
    for column in dict.fromkeys(name for take in takes for name in take.recording.extra):
        classes, groups = defaultdict(set), defaultdict(set)
        for take in takes:
            value = take.recording.extra.get(column, "")
            classes[value].add(take.truth)
            groups[value].add(group_key(take.recording))
        for k, label in enumerate(corpus.labels):
            values = [value for value, own in classes.items() if k in own]
            # A value that stays within one group is held out with it, and so cannot leak.
            spans_groups = np.mean([len(groups[value]) for value in values]) >= 2
            if spans_groups and all(classes[value] == {k} for value in values):
                yield (
                    f"The column {quoted(column)} gives the class away: {quoted(label)} always has "
                    f"{listed(values, _MOST_NAMED)}, and no other class does. If that can be "
                    f"heard, the scores flatter; vary it within each class, and group by it."
                )


def _faulty_audio(corpus: Corpus) -> Iterator[str]:
    for fault, what in ((CLIPPED, "Clipping"), (DROPOUT, "Lost or NaN samples")):
        shares = {take.heard.name: np.mean(take.frames.faults == fault) for take in corpus.takes}
        worst = sorted((name for name in shares if shares[name]), key=lambda name: -shares[name])
        if worst:
            names = [f"{name} ({shares[name]:.1%} of frames)" for name in worst]
            advice = " Lower the gain." if fault == CLIPPED else ""
            yield f"{what} in {_some(names)}. Those frames are left out.{advice}"


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
