"""A straight line through noisy drives, which forgets old ones and starts again after a jump.

Nobody says when the tyres were changed, so several lines run side by side, each from another
drive on. Each is weighed by how well it foretold the drives since (Bayesian online detection of
change points). Positions are in memories: a drive's weight falls by 1/e over a distance of 1.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lvqstream.arrays import Floats, Ints, assign

_LINES = 12
_FREEDOM = 6.0  # of Student's t: one odd drive is likelier than a Gaussian would have it
_CHANGES_PER_MEMORY = 0.5
_LEAST_CHANGE, _MOST_CHANGE = 0.005, 0.9  # the chance of one between two drives
# Three beliefs about the rate before any drive, in `reach` per memory: ordinary wear, which uses
# up the range in about two memories; another rate, either way; and a far faster one.
_RATE_SHARES = np.array([0.5, 0.47, 0.03])
_RATE_MEANS, _RATE_SPREADS = np.array([1.0, 0.0, 0.0]), np.array([0.5, 2.0, 15.0])
_TRUSTED_DRIVES = 6.0  # the stated noise counts as much as this many drives' scatter
_ODD_SQUARE = 9.0  # a drive further off is odd, and says no more of the scatter
_SURE, _LEAST_LEAP = 0.9, 0.5  # for a change: its probability, and its size in `reach`
_FARTHEST = 30.0  # memories; nothing is left of a drive by then


class Lines(NamedTuple):
    """As (drive, line), or for one drive without that axis. Levels and rates add a column axis."""

    shares: Floats  # the probability of each line
    starts: Ints  # the index of its first drive
    levels: Floats
    rates: Floats  # per memory
    level_variances: Floats
    covariances: Floats
    rate_variances: Floats


def follow(
    positions: Floats, heard: Floats, variances: Floats, shifts: Floats, reach: float, way: int = 0
) -> Lines:
    """The lines after each drive, from that drive and those before it.

    `heard` has a row per drive, and `variances` its own noise, which is NaN if it told nothing.
    `shifts` is the variance of a step in the level just before it, which is not a change of tyres.
    After a change, a row lies about `reach` from 0. `way` is the sign of wear's rate, if known.
    """
    count, columns = heard.shape
    made = Lines(
        np.empty((count, _LINES)),
        np.empty((count, _LINES), np.int64),
        *np.empty((2, count, _LINES, columns)),
        *np.empty((3, count, _LINES)),
    )
    sums, gap = _Sums(columns, reach, way), math.inf
    for drive, step in enumerate(np.diff(positions, prepend=positions[0]).tolist()):
        sums.move(min(step, _FARTHEST))
        gap += step
        if shifts[drive]:
            sums.shift(shifts[drive])
        if math.isfinite(variances[drive]):
            sums.add(drive, heard[drive], variances[drive], gap)
            gap = 0.0
        assign(made, drive, sums.solved())
    return made


class _Sums:
    """The faded sums of weighted least squares for each line, with the present position as 0."""

    def __init__(self, columns: int, reach: float, way: int) -> None:
        self._reach = reach
        spreads = _RATE_SPREADS if way else _RATE_SPREADS.clip(min=_RATE_SPREADS[1])
        self._beliefs = np.array([way * _RATE_MEANS * reach, (spreads * reach) ** -2])
        self._shares, self._starts = np.zeros(_LINES), np.zeros(_LINES, np.int64)
        self._moments = np.zeros((3, _LINES))  # Σw, Σw·x and Σw·x²
        self._moments[0] = 1
        self._products = np.zeros((2, _LINES, columns))  # Σw·y and Σw·x·y
        self._priors = np.ones((2, _LINES))  # the mean and 1/variance of the rate before any drive
        self._squares = self._drives = _TRUSTED_DRIVES

    def move(self, step: float) -> None:
        shift = math.exp(-step) * np.array([[1, 0, 0], [-step, 1, 0], [step**2, -2 * step, 1]])
        self._moments = shift @ self._moments
        self._moments[0] += 1e-100  # many long steps must not fade it to 0
        self._products[1] -= step * self._products[0]
        self._products *= shift[0, 0]

    def shift(self, variance: float) -> None:
        """Add this variance to the level and none to the rate, as an information filter does."""
        weight, first, _ = self._moments
        lost = np.array([weight, first]) * variance / (1 + variance * weight)
        self._products -= lost[..., None] * self._products[0]
        self._moments -= [lost[0] * weight, lost[0] * first, lost[1] * first]

    def solved(self) -> Lines:
        (weight, first, second), (total, product) = self._moments, self._products
        middle = first / weight
        mean, precision = self._priors
        rate_variances = 1 / ((second - first * middle).clip(min=0) + precision)
        rates = product - middle[:, None] * total + (mean * precision)[:, None]
        rates *= rate_variances[:, None]
        return Lines(
            shares=self._shares,
            starts=self._starts,
            levels=total / weight[:, None] - middle[:, None] * rates,
            rates=rates,
            level_variances=1 / weight + middle**2 * rate_variances,
            covariances=-middle * rate_variances,
            rate_variances=rate_variances,
        )

    def add(self, drive: int, heard: Floats, variance: float, gap: float) -> None:
        lines = self.solved()
        variance *= max(1.0, self._squares / self._drives)  # this wheel may scatter more
        expected = lines.level_variances + variance
        # The distances to several classes stray together, so they count as one reading.
        squares = np.square(heard - lines.levels).mean(axis=1) / expected
        change = min(max(-math.expm1(-_CHANGES_PER_MEMORY * gap), _LEAST_CHANGE), _MOST_CHANGE)
        restarted = self._reach**2 + variance
        with np.errstate(divide="ignore"):
            logs = np.log((1 - change) * self._shares) + _log_t(squares, expected)
        log_restarted = math.log(change) + _log_t(np.square(heard).mean() / restarted, restarted)
        if logs.max() > log_restarted:
            self._squares += min(squares[logs.argmax()], _ODD_SQUARE)
            self._drives += 1

        weights = ((_FREEDOM + 1) / (_FREEDOM + squares)).clip(max=1) / variance
        new = logs.argsort()[: len(_RATE_SHARES)]  # the least likely lines make room
        logs[new], weights[new] = log_restarted + np.log(_RATE_SHARES), 1 / variance
        self._starts[new], self._priors[:, new] = drive, self._beliefs
        self._moments[:, new] = self._products[:, new] = 0
        self._moments[0] += weights
        self._products[0] += weights[:, None] * heard
        self._shares = np.exp(logs - logs.max())
        self._shares /= self._shares.sum()


def _log_t(squares: Floats, variances: Floats | float) -> Floats:
    """The log density of Student's t, less a constant. `squares` are in units of `variances`."""
    return -(np.log(variances) + (_FREEDOM + 1) * np.log1p(squares / _FREEDOM)) / 2


def changes_seen(
    lines: Lines, heard: Floats, shifts: Floats, reach: float
) -> tuple[Ints, list[int]]:
    """After each drive, the first drive on the present tyres; and the drives that showed a change.

    A change takes a likely new line whose first two drives both lie far from the level before
    them. Later drives can undo it.
    """
    told = np.flatnonzero(np.isfinite(heard[:, 0]))
    before = np.einsum("dl,dlc->dc", lines.shares, lines.levels)[told[:-2]]
    squares = (np.square(heard[rows] - before).mean(axis=1) for rows in (told[1:-1], told[2:]))
    leaps = np.zeros(len(heard), bool)
    least = (_LEAST_LEAP * reach) ** 2 + _ODD_SQUARE * shifts[told[1:-1]]
    leaps[told[1:-1]] = np.minimum(*squares) >= least

    since, noticed = np.zeros(len(heard), np.int64), []
    start = latest = 0
    for drive, stop in pairwise([*told.tolist(), len(heard)]):
        shares, starts = lines.shares[drive], lines.starts[drive]
        later, earlier = (start < starts) & (starts < drive), starts < start
        best = int(starts[(shares * (starts < drive)).argmax()])
        if shares @ earlier >= _SURE:
            start = best if leaps[best] else int(since[best])
        elif shares @ later >= _SURE and leaps[best]:
            start = best
            if start > latest:  # and not the last change again, placed better
                noticed.append(latest := drive)
        since[drive:stop] = start
    return since, noticed
