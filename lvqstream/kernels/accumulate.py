"""Accumulate: add each decided window to the evidence for the drive's verdict."""

from typing import NamedTuple

import numpy as np

from lvqstream import status
from lvqstream.arrays import Floats, Ints
from lvqstream.kernels.decide import NONE, two_least
from lvqstream.kernels.jit import kernel, step

_was_judged, _is_familiar = step(status.was_judged), step(status.is_familiar)


class Weighing(NamedTuple):
    fade: float  # the share of the evidence that each new window leaves
    prior_windows: float
    thresholds: Floats  # per class, the margin that a verdict needs


class Evidence(NamedTuple):
    """The drive so far. The kernel updates it in place."""

    excess: Floats  # per class, the faded sum of its distance less the least distance
    windows: Floats  # one number: the faded count of judged windows
    counts: Ints  # windows of each status


class Verdicts(NamedTuple):
    """The state of the drive after each window."""

    leaders: Ints
    margins: Floats
    given: Ints  # the leader where its margin is enough, else NONE


def accumulate(
    distances: Floats, statuses: Ints, weighing: Weighing, evidence: Evidence
) -> Verdicts:
    count = len(statuses)
    verdicts = Verdicts(np.empty(count, np.int64), np.empty(count), np.empty(count, np.int64))
    _accumulate(distances, statuses, weighing, evidence, verdicts)
    return verdicts


@kernel
def _accumulate(
    distances: Floats, statuses: Ints, weighing: Weighing, evidence: Evidence, out: Verdicts
) -> None:
    for i in range(len(statuses)):
        evidence.counts[statuses[i]] += 1
        # An unfamiliar window is driving that supports no class, so it dilutes the evidence.
        if _was_judged(statuses[i]):
            _, least, _ = two_least(distances[i])
            for k in range(len(evidence.excess)):
                excess = distances[i, k] - least if _is_familiar(statuses[i]) else 0.0
                evidence.excess[k] = weighing.fade * evidence.excess[k] + excess
            evidence.windows[0] = weighing.fade * evidence.windows[0] + 1
        leader, least, second = two_least(evidence.excess)
        # A mean, not a sum, so that a long doubtful drive does not become a certain one.
        windows = evidence.windows[0] + weighing.prior_windows
        margin = (second - least) / windows if second > least else 0.0
        out.margins[i] = margin
        out.leaders[i] = leader if margin > 0 else NONE
        out.given[i] = out.leaders[i] if margin >= weighing.thresholds[leader] else NONE
