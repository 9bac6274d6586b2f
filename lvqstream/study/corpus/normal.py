"""Which recordings a baseline takes for normal sound."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from lvqstream.errors import require
from lvqstream.model import Model
from lvqstream.model.model import BASELINE_LABELS, NORMAL
from lvqstream.sources.manifest import Recording, label_key
from lvqstream.study.corpus.groups import group_keys
from lvqstream.text import counted, listed, quoted
from lvqstream.tuning import VALIDATING_GROUPS

_NORMAL = BASELINE_LABELS[NORMAL]


def is_normal(model: Model | None, rows: Sequence[Recording]) -> list[bool]:
    """Each row whose label is blank, `normal`, or the one that the model was trained on."""
    trained_on = model.training.recordings if model else ()
    keys = {"", _NORMAL, *(label_key(each.label) for each in trained_on)}
    return [label_key(row.label) in keys for row in rows]


def normal_rows(
    rows: Sequence[Recording], model: Model | None = None
) -> tuple[list[Recording], list[str]]:
    """The rows to learn from, and a warning on their labels. `model` has learnt before."""
    labels, normal = {label_key(row.label) for row in rows}, np.array(is_normal(model, rows), bool)
    if len(labels) > 1:  # beside other labels, a blank says nothing
        normal &= [bool(label_key(row.label)) for row in rows]
    elif model is None and not normal.all():
        warning = f"All recordings are labelled {quoted(rows[0].label)}, and were learnt as normal."
        return list(rows), [warning]
    kept = list(compress(rows, normal))
    others = listed([*dict.fromkeys(row.label for row in compress(rows, ~normal))], 4)
    require(
        kept,
        f"a baseline learns only normal sound, and the labels are {others}; label the normal "
        f'recordings "{_NORMAL}" (or put them in a folder of that name), or list only them, '
        "without labels",
    )
    warning = f"Left out, as not normal: {counted(len(rows) - len(kept), 'recording')} of {others}."
    return kept, [warning] * (len(kept) < len(rows))


def held_out_singly(rows: list[Recording]) -> list[Recording]:
    """Without their groups if those are too few to hold out, as on one machine's own sound."""
    if len(set(group_keys(rows))) >= VALIDATING_GROUPS:
        return rows
    return [replace(row, group=None) for row in rows]
