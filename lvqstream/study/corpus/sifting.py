"""Leaving unusable recordings, duplicates and speed glitches out of training."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from lvqstream import tuning
from lvqstream.arrays import runs
from lvqstream.errors import require
from lvqstream.sources.manifest import label_key
from lvqstream.status import CLIPPED, DROPOUT, SILENT, USABLE
from lvqstream.study.corpus.features import RecordingFeatures
from lvqstream.study.corpus.identity import Known
from lvqstream.study.corpus.values import ONE_CLASS, named
from lvqstream.text import some


def sift(
    recordings: Sequence[RecordingFeatures], labels: tuple[str, ...], hop_s: float
) -> tuple[list[int], list[str]]:
    """The indices of the recordings to keep, and warnings about what is left out.

    Each of `labels` must keep some. Glitches in the recordings' speeds are blanked in place.
    """
    left_out = defaultdict(list)
    if glitches := _blank_glitches(recordings, hop_s):
        left_out["brief speeds far above all others"] = glitches
    known, kept = Known(), {}
    for index in sorted(range(len(recordings)), key=lambda i: -recordings[i].identity.seconds):
        features, identity = recordings[index], recordings[index].identity
        if not features.usable.any():
            left_out[_why_unusable(features)].append(identity.name)
        elif not (original := known.original(identity)):
            known.add(identity)
            kept[id(identity)] = index
        elif id(original) in kept and _alike(recordings[kept[id(original)]], features):
            left_out["duplicate audio"].append(f"{identity.name} (as {original.name})")
        else:  # one of the labels is wrong, and nothing tells which
            kept.pop(id(original), None)
            left_out["duplicate audio under two labels"].append(
                f"{identity.name} and {original.name}"
            )
    warnings = [f"Left out, {why}: {some(names)}." for why, names in left_out.items()]
    present = {recordings[index].truth for index in kept.values()}
    absent = [label for k, label in enumerate(labels) if k not in present]
    advice = " ".join(warnings) or "List recordings of every class."
    require(kept and not absent, f"no usable audio{named(absent or ONE_CLASS)}. {advice}")
    return sorted(kept.values()), warnings


def _alike(first: RecordingFeatures, second: RecordingFeatures) -> bool:
    rows = first.recording, second.recording
    return len({label_key(row.label) if row.value is None else row.value for row in rows}) == 1


def _blank_glitches(recordings: Sequence[RecordingFeatures], hop_s: float) -> list[str]:
    """Blank brief, absurd speeds (a logger's "255"), which would widen the model's range."""
    speeds = np.concatenate([np.abs(each.speeds()) for each in recordings])
    usual = np.percentile(speeds, 95, overwrite_input=True) if len(speeds) else np.inf
    found = []
    for features in recordings:
        speeds = features.frames.speeds
        for start, stop in runs(speeds > tuning.GLITCH_FACTOR * usual):
            if (stop - start) * hop_s <= tuning.GLITCH_S and stop - start < len(speeds):
                found.append(
                    f"{speeds[start]:.4g} at {start * hop_s:.0f} s of {features.identity.name}"
                )
                speeds[start:stop], features.usable[start:stop] = np.nan, False
    return found


def _why_unusable(features: RecordingFeatures) -> str:
    faults, speeds = features.frames.faults, features.frames.speeds
    if not len(faults):
        return "shorter than a frame (see train's --frame)"
    if (good := faults == USABLE).any():
        known = np.isfinite(speeds[good]).any()
        return "never above train's --min-speed" if known else "without a speed"
    reasons = {CLIPPED: "clipped", SILENT: "silent", DROPOUT: "holding NaN samples"}
    return f"{reasons[int(np.bincount(faults).argmax())]} throughout"
