"""verify's comparison must excuse rounding, and nothing else."""

import numpy as np
import pytest

from firmware_export.verify.compare import compare
from firmware_export.verify.probe import Answers
from lvqstream import Stream
from lvqstream.status import AMBIGUOUS, SILENT, UNFAMILIAR
from tests.factories import hum, hum_model


def judged(model, **changes):
    """Python against a copy of itself in which window 3 has these values."""
    python = Stream(model).push(hum("worn", 2), 80.0)
    own = {"label_index": python.nearest_index, "verdict_reason": python.status_code}
    columns = {name: np.array(getattr(python, name, own.get(name))) for name in Answers._fields}
    for name, change in changes.items():
        columns[name][3] = change(columns[name][3]) if callable(change) else change
    return compare(model, python, python, Answers(**columns), fixed=False)


@pytest.mark.parametrize(
    "changes",
    [
        {"status_code": AMBIGUOUS, "label_index": -1},
        {"status_code": UNFAMILIAR, "label_index": -1},
        {"status_code": SILENT, "label_index": -1},
        {"nearest_index": 0, "label_index": 0},
        {"label_index": -1},
        {"verdict_index": 1},
        {"distances": lambda value: value * 1.001},
        {"distances": np.nan},
        {"reliability": lambda value: value + 0.001},
        {"residual_db": lambda value: value + 0.01},
        {"verdict_margin": lambda value: value * 1.01},
        {"speed": 80.1},
    ],
    ids=lambda changes: next(iter(changes)),
)
def test_any_real_difference_is_a_mismatch(changes):
    assert judged(hum_model()).mismatching == 0
    found = judged(hum_model(), **changes)
    assert found.mismatching == 1
    assert found.examples[0].startswith("at 0.77 s")


def test_a_window_on_its_threshold_lowers_agreement_but_is_no_mismatch():
    model = hum_model()
    lowest = Stream(model).push(hum("worn", 2), 80.0).reliability[3]
    model = model.replace(reject=model.reject.replace(thresholds=[0.2, 0.2, lowest]))
    python = Stream(model).push(hum("worn", 2), 80.0)
    labels = np.where(python.accepted, python.nearest_index, -1)
    statuses = python.status_code.copy()
    statuses[3], labels[3] = AMBIGUOUS, -1
    rest = {name: getattr(python, name, None) for name in Answers._fields}
    c = Answers(**rest | {"status_code": statuses, "label_index": labels})
    found = compare(model, python, python, c, fixed=False)
    assert (found.mismatching, found.agreeing) == (0, found.windows - 1)
