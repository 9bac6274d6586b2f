"""From a model's raw sums to readings, which outlive that model."""

import math
import os

import numpy as np
from msgspec.structs import replace

from lvqstream.errors import require
from lvqstream.model import Model
from lvqstream.model.quantity import NORMAL_QUANTILE
from lvqstream.sources.manifest import label_key
from lvqstream.study.history.placing import column_key
from lvqstream.study.history.records import DriveSums, History, Measure, Scale, StoredReading
from lvqstream.text import counted, listed, quoted

_GUESSED = "an earlier model heard it, whose order of classes is not known"
_FAINT_ODDS = 1e-6  # log odds per standard error that keep the classes' order, and claim no more


def require_same_measure(history: History, model: Model, path: str | os.PathLike[str]) -> None:
    stored, own = history.measure, _measure_of(model)
    if stored:
        require(
            _compared(stored) == _compared(own),
            f"{path}: holds readings of {_words(stored)}, and this model gives {_words(own)}. It "
            "was left as it is; use a model that gives the same, or name a new state file",
        )
    else:
        require(
            _may_fit(history, model),
            f"{path}: its drives do not look like {_words(own)}, which this model gives. It was "
            "left as it is; track once with the model that heard them, or name a new state file",
        )


def _may_fit(history: History, model: Model) -> bool:
    """Version 1 named no measure. Estimates far off the range have another unit."""
    heard, quantity = [each.heard for each in history.drives() if each.heard], model.quantity
    if any(len(each.sums) != (1 if quantity else len(model.labels)) for each in heard):
        return False
    if not (quantity and heard) or next(history.drives()).model == model.fingerprint:
        return True
    estimates = np.array([each.sums[0] / each.familiar_windows for each in heard])
    beyond = abs(estimates - estimates.clip(quantity.low, quantity.high))
    return bool(np.median(beyond) <= quantity.high - quantity.low)


def _measure_of(model: Model) -> Measure:
    if model.quantity:
        return Measure(model.quantity.name, model.quantity.unit)
    return Measure(labels=tuple(sorted(model.labels, key=label_key)))


def _compared(measure: Measure) -> tuple[str, ...]:
    return column_key(measure.quantity), measure.unit, *map(label_key, measure.labels)


def _words(measure: Measure) -> str:
    unit = f" in {quoted(measure.unit)}" * bool(measure.unit)
    return listed(measure.labels) or quoted(measure.quantity) + unit


def read_drives(history: History, model: Model) -> list[str]:
    """Give a reading to each drive that `model` heard, as it is calibrated now. Returns notes.

    Version 1 kept only sums. Those of another model are read as if this one had heard them, with a
    further error, until that model reads them itself.
    """
    history.measure = history.measure or _measure_of(model)
    unread = [each.model for each in history.drives() if each.heard and not each.reading]
    for name in {*unread, model.fingerprint}:
        guess = name != model.fingerprint
        reader = _Reader(model, guess=guess)
        history.scales[name], why = reader.scale, _GUESSED * (guess and not model.quantity)
        for drives in (wheel.drives for wheel in history.wheels):
            heard = {n: d.heard for n, d in enumerate(drives) if d.heard and d.model == name}
            for n, reading in zip(heard, reader.read([*heard.values()]), strict=True):
                drives[n] = replace(drives[n], reading=reading, why=why)
    guessed = len(unread) - unread.count(model.fingerprint)
    taken = f"taken to be {_words(history.measure)}" if model.quantity else "guessed"
    return [
        f"The state had no readings for {counted(guessed, 'recording')} that an earlier model "
        f"heard, so they are {taken}. Track once with that model to have them exactly."
    ] * bool(guessed)


def log_odds_per_margin(model: Model) -> float:
    """A model that has no probabilities still tells which class is nearest."""
    return model.verdict.slope or _FAINT_ODDS / model.verdict.drive_spread


def label_order(model: Model) -> list[int]:
    """For each value of a reading, the index of its class in `model`."""
    return [model.labels.index(label) for label in _measure_of(model).labels]


class _Reader:
    def __init__(self, model: Model, *, guess: bool) -> None:
        rule, book, self._model = model.verdict, model.codebook, model
        if quantity := model.quantity:
            low, high = quantity.low, quantity.high
            errors = (
                np.array([quantity.drive.low_width, quantity.drive.high_width]) / NORMAL_QUANTILE
            )
            further = math.sqrt(rule.shared_share) * errors.mean()
        else:
            speeds = np.full((len(book.owners), 1), np.mean(model.speed_range))
            apart = book.distances(book.prototypes(speeds[:1])[0].astype(np.float32), speeds)
            self._slope = _FAINT_ODDS / rule.drive_spread if guess else log_odds_per_margin(model)
            high = self._slope * max(float(apart.std(axis=1).max()), 2 * rule.drive_spread)
            low, errors, further = -high, np.full(2, self._slope * rule.drive_spread), 2 * high
        self._further_error = further * guess
        lasting = np.hypot(math.sqrt(rule.shared_share) * errors, self._further_error)
        self.scale = Scale(float(low), float(high), tuple(lasting.tolist()))

    def read(self, heard: list[DriveSums]) -> list[StoredReading]:
        if not heard:
            return []
        model, sums = self._model, np.array([each.sums for each in heard])
        familiar, judged = np.array([(h.familiar_windows, h.judged_windows) for h in heard]).T
        if model.quantity:
            centres, widths = model.quantity.calibrated(sums[:, 0] / familiar, familiar)
            values, errors = centres[:, None], widths / NORMAL_QUANTILE
        else:
            distances = (
                sums[:, label_order(model)] / (judged + model.verdict.prior_windows)[:, None]
            )
            values = self._slope * (distances.mean(axis=1, keepdims=True) - distances)
            errors = np.full(len(heard), self._slope * model.verdict.drive_spread)
        errors = np.hypot(errors, self._further_error)
        return list(map(StoredReading, map(tuple, values.tolist()), errors.tolist()))
