"""Calibrating a value model's intervals, and its answers about limits, on held-out data."""

from collections.abc import Sequence

import numpy as np
from scipy.special import logit

from lvqstream.arrays import Floats, Ints
from lvqstream.learn.caution import HeldOutAnswers, needed_probabilities
from lvqstream.learn.intervals import fit_errors, shared_share
from lvqstream.model import Model, Quantity, RejectRule
from lvqstream.model.rules import NEVER
from lvqstream.stream import AccumulateStage
from lvqstream.study.fit.verdicts import FEWEST_GROUPS, HeldOutDrive, undeciding_rule


def with_window_errors(model: Model, estimates: Floats, values: Floats, groups: Ints) -> Model:
    """`model`, with the interval of a window and the thresholds on its stretch."""
    assert model.quantity is not None
    errors = fit_errors(model.quantity, estimates, values, groups)
    quantity = model.quantity.replace(window=errors, drive=errors, drive_windows=1.0)
    thresholds = _thresholds(model, quantity, quantity.read(estimates)[1], values, groups)
    return model.replace(quantity=quantity, reject=RejectRule("probability", 1.0, thresholds))


def with_drive_errors(model: Model, drives: Sequence[HeldOutDrive], memory_windows: float) -> Model:
    """`model`, with the interval of a drive and the thresholds of its verdict."""
    assert model.quantity is not None
    # The margin of a stretch is its log odds, so a slope of 1 gives its probability back.
    rule = undeciding_rule(model, drives, memory_windows).replace(slope=1.0)
    ends = []
    for drive in drives:
        stage = AccumulateStage(rule, model.min_speed, model.quantity)
        means = stage.mean_estimates(drive.estimates, drive.statuses, drive.speeds, drive.causes)
        if len(means.estimates) and np.isfinite(means.estimates[-1]):
            ends.append((means.estimates[-1], means.windows[-1], drive.value, drive.group))
    if len({group for *_, group in ends}) < FEWEST_GROUPS:  # a drive is then no surer than a window
        return model.replace(verdict=rule)
    estimates, windows, values, groups = map(np.array, zip(*ends, strict=True))
    quantity = model.quantity.replace(
        drive=fit_errors(model.quantity, estimates, values, groups),
        drive_windows=max(1.0, float(np.median(windows))),
    )
    centres, widths = quantity.calibrated(estimates, windows)
    rule = rule.replace(shared_share=shared_share(np.c_[(values - centres) / widths], groups))
    needed = _thresholds(model, quantity, quantity.read(estimates, windows)[1], values, groups)
    margins = logit(needed.clip(1e-9, 1)).clip(max=NEVER)
    return model.replace(quantity=quantity, verdict=rule.replace(thresholds=margins))


def _thresholds(
    model: Model, quantity: Quantity, probabilities: Floats, values: Floats, groups: Ints
) -> Floats:
    """Per stretch, the probability from which to name it. Stretches are not balanced."""
    if not quantity.labels:
        return np.zeros(1)
    _, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    answers = HeldOutAnswers(
        reliability=probabilities.max(axis=1),
        nearest=probabilities.argmax(axis=1),
        truth=quantity.stretches(values),
        shares=1 / sizes[groups] / len(sizes),
        groups=groups,
    )
    return needed_probabilities(answers, model.costs, model.max_wrong)
