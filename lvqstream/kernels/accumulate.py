"""Accumulate: add each decided window to the evidence for the drive's verdict."""

import math
from typing import NamedTuple

import numpy as np

from lvqstream import status
from lvqstream.arrays import Floats, Ints
from lvqstream.kernels.deciding.reading import Readings, ValueCalibration, read_estimate
from lvqstream.kernels.deciding.reliability import NONE, two_least
from lvqstream.kernels.jit import kernel, step
from lvqstream.status import ACCEPTED, AMBIGUOUS, UNFAMILIAR, UNSTEADY

_was_judged, _is_familiar = step(status.was_judged), step(status.is_familiar)

HEARD_SHARE = 0.25  # of the recent driving must have been familiar for a drive to have a value
PARKED_S = 300  # standing for this long leaves time to change a wheel
LEAST_DOUBT = 1e-6  # a stretch's margin is its log odds, which this keeps finite


class VerdictSettings(NamedTuple):
    """`lvqstream.model.VerdictRule` explains these."""

    fade: float  # the share of the evidence that each new window leaves
    prior_windows: float
    thresholds: Floats
    familiar_share: float
    least_windows: float
    min_speed: float  # below this, and at 0, the vehicle is standing
    parked_windows: float  # after more than this many of standing, a new drive begins


class EvidenceSums(NamedTuple):
    """The drive so far. The kernel updates it in place."""

    excess: Floats  # per class, the faded sum of its distance less the least distance
    driven: Floats  # per status, the faded count of the windows that were not standing
    counts: Ints  # per status, all windows
    stood: Ints  # one entry: the windows since the vehicle was last known to move


class Verdicts(NamedTuple):
    """The state of the drive after each window."""

    leaders: Ints
    margins: Floats
    enough_familiar: Ints  # 1 where enough of the judged windows were familiar for a verdict
    given: Ints  # the leader where there is a verdict, else NONE

    @classmethod
    def empty(cls, count: int) -> "Verdicts":
        empty = np.empty
        return cls(empty(count, "i8"), empty(count), empty(count, "i8"), empty(count, "i8"))


class Means(NamedTuple):
    """After each window: the drive's mean estimate or NaN, and the faded count of its windows."""

    estimates: Floats
    windows: Floats


@kernel
def accumulate(
    distances: Floats,
    statuses: Ints,
    causes: Ints,
    speeds: Floats,
    settings: VerdictSettings,
    evidence: EvidenceSums,
    out: Verdicts,
) -> None:
    for i in range(len(statuses)):
        if _begin_window(statuses[i], causes[i], speeds[i], settings, evidence):
            _add_window(distances[i], statuses[i], settings.fade, evidence)

        leader, least, second = two_least(evidence.excess)
        familiar = evidence.driven[ACCEPTED] + evidence.driven[AMBIGUOUS]
        judged = familiar + evidence.driven[UNFAMILIAR]
        # A mean, not a sum, so that a long doubtful drive does not become a certain one.
        margin = (second - least) / (judged + settings.prior_windows) if second > least else 0.0
        out.margins[i] = margin
        out.leaders[i] = leader if margin > 0 else NONE
        out.enough_familiar[i] = _is_enough(familiar, judged, settings)
        enough = out.enough_familiar[i] and margin >= settings.thresholds[leader]
        out.given[i] = out.leaders[i] if enough else NONE


@kernel
def mean_estimates(
    estimates: Floats,
    statuses: Ints,
    causes: Ints,
    speeds: Floats,
    settings: VerdictSettings,
    evidence: EvidenceSums,
    out: Means,
) -> None:
    """For a value model, whose `evidence.excess[0]` is the faded sum of the familiar estimates."""
    for i in range(len(statuses)):
        if _begin_window(statuses[i], causes[i], speeds[i], settings, evidence):
            _count(statuses[i], settings.fade, evidence)
            evidence.excess[0] *= settings.fade
            if _is_familiar(statuses[i]):
                evidence.excess[0] += estimates[i]
        familiar = evidence.driven[ACCEPTED] + evidence.driven[AMBIGUOUS]
        enough = _is_enough(familiar, familiar + evidence.driven[UNFAMILIAR], settings)
        fresh = familiar > 0 and familiar >= HEARD_SHARE * evidence.driven.sum()
        out.estimates[i] = evidence.excess[0] / familiar if enough and fresh else np.nan
        out.windows[i] = familiar


@kernel
def read_means(
    means: Means,
    calibration: ValueCalibration,
    thresholds: Floats,
    out: Verdicts,
    readings: Readings,
) -> None:
    """A value model's drive after each window: its reading, and the stretch that it lies in."""
    for i in range(len(means.windows)):
        reading, leader, likely = read_estimate(means.estimates[i], means.windows[i], calibration)
        readings.value[i], readings.low[i], readings.high[i] = reading
        likely = 0.5 if leader == NONE else min(likely, 1 - LEAST_DOUBT)
        out.leaders[i], out.margins[i] = leader, math.log(likely / (1 - likely))
        out.enough_familiar[i] = math.isfinite(reading[0])
        out.given[i] = leader if out.margins[i] >= thresholds[leader] else NONE


@step
def _begin_window(
    status: int, cause: int, speed: float, settings: VerdictSettings, evidence: EvidenceSums
) -> bool:
    """Whether the window is one of driving, as it is if the speed is unknown."""
    evidence.counts[status] += 1
    if not _was_judged(status) and not (speed >= settings.min_speed and speed != 0):
        evidence.stood[0] += 1  # also without a speed, as a parked car's bus sleeps
        return math.isnan(speed)
    # The earlier windows were judged at the same wrong speed, or may be of other tyres.
    if cause == UNSTEADY or evidence.stood[0] > settings.parked_windows:
        evidence.excess[:] = 0
        evidence.driven[:] = 0
    evidence.stood[0] = 0
    return True


@step
def _is_enough(familiar: float, judged: float, settings: VerdictSettings) -> bool:
    return familiar >= max(settings.familiar_share * judged, settings.least_windows)


@step
def _count(status: int, fade: float, evidence: EvidenceSums) -> None:
    for code in range(len(evidence.driven)):
        evidence.driven[code] *= fade
    evidence.driven[status] += 1


@step
def _add_window(distances: Floats, status: int, fade: float, evidence: EvidenceSums) -> None:
    _count(status, fade, evidence)
    _, least, _ = two_least(distances)
    for k in range(len(evidence.excess)):
        if _is_familiar(status):
            evidence.excess[k] = fade * evidence.excess[k] + (distances[k] - least)
        elif status == UNFAMILIAR:  # it counts among the judged windows, and so dilutes the mean
            evidence.excess[k] *= fade
        else:  # driving that was not heard: the count of judged windows fades, and their mean too
            evidence.excess[k] *= fade * fade
