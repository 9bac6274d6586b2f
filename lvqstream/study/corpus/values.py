"""The measured values of recordings, and the checks that they can be learnt or scored."""

import math
from collections.abc import Sequence
from dataclasses import replace
from numbers import Real

import numpy as np

from lvqstream.arrays import Floats
from lvqstream.errors import LvqstreamError, require
from lvqstream.model import Model, Quantity
from lvqstream.model.frozen import LARGEST
from lvqstream.model.model import MAX_CLASSES
from lvqstream.sources.manifest import Recording, label_key
from lvqstream.study.batch import Recordings, recordings_for
from lvqstream.study.corpus.makes import with_makes
from lvqstream.text import listed, quoted, some

# A value model is fitted as one class, so that no range of values narrows its speeds or its folds.
# So is a baseline.
ONE_CLASS = ("the recordings",)


def fitted_classes(model: Model) -> tuple[str, ...]:
    return model.labels if model.kind == "classes" else ONE_CLASS


def named(labels: Sequence[str]) -> str:
    """For a message: " of" and these classes, or nothing for a value model's."""
    return "" if tuple(labels) == ONE_CLASS else f" of {listed(labels)}"


def require_model(model: object) -> None:
    advice = "the first argument is a model: `lvqstream.load(path)`, or a result's `.model`"
    require(isinstance(model, Model), advice)


def measured_recordings(model: Model, source: Recordings) -> list[Recording]:
    """The rows of a manifest with what `model` is scored against: their labels, or their values."""
    rows = with_makes(recordings_for(model, source, measured=True), model.training.make_column)
    require(rows, "there are no recordings")
    if model.quantity is None:
        return [replace(row, value=None) for row in rows]
    values_of(rows, model.quantity)
    return rows


def values_of(recordings: Sequence[Recording], quantity: Quantity | None = None) -> Floats:
    """Each recording's value, which must be in the unit of `quantity` if both state one."""
    lacking = [
        each.title
        for each in recordings
        if not (isinstance(each.value, Real) and abs(each.value) < math.sqrt(LARGEST))
    ]
    require(not lacking, f"no finite value is given for {some(lacking)}")
    if quantity is not None and quantity.unit:
        for unit in {each.value_unit for each in recordings} - {""}:
            require(
                label_key(unit) == label_key(quantity.unit),
                f"the values are in {quoted(unit)} and the model's in {quoted(quantity.unit)}; "
                "convert them",
            )
    return np.array([each.value for each in recordings], float)


def quantity_of(name: str, recordings: Sequence[Recording], limits: Sequence[float]) -> Quantity:
    """The quantity that these recordings can teach, before it is calibrated."""
    distinct = np.unique(values_of(recordings))
    if len(distinct) < 2:
        raise LvqstreamError(
            f"every usable recording has {quoted(name)} {distinct[0]:g}; training needs at "
            "least two values, and better many over the whole range"
        )
    quantity = Quantity(name, recordings[0].value_unit, float(distinct[0]), float(distinct[-1]))
    return with_limits(quantity, limits)


def with_limits(quantity: Quantity, limits: Sequence[float]) -> Quantity:
    check_limits(limits)
    low, high = quantity.low, quantity.high
    if outside := [f"{limit:g}" for limit in limits if not low < limit < high]:
        raise LvqstreamError(
            f"--limits {', '.join(outside)} must lie inside the trained range of "
            f"{quoted(quantity.name)}, {low:g} to {high:g}: nothing was heard on the other side. "
            "Leave it out, or train on recordings beyond it too"
        )
    return quantity.replace(limits=sorted(limits))


def check_limits(limits: Sequence[float]) -> None:
    numbers = np.ndim(limits) == 1 and all(isinstance(x, Real) and math.isfinite(x) for x in limits)
    require(numbers, "--limits must be finite numbers, as in 1.6,3")
    require(len({f"{x:.12g}" for x in limits}) == len(limits), "--limits names a limit twice")
    require(len(limits) < MAX_CLASSES, f"--limits takes at most {MAX_CLASSES - 1} limits")
