"""Thresholds that held-out groups support: the fewer the groups, the higher the thresholds."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, stdtrit

from lvqstream.arrays import Bools, Floats, Ints
from lvqstream.model.rules import REJECT_ALL, Costs

_CAUTION = 1.5  # over the root of the number of groups, it is added to the log odds needed
_CONFIDENCE = 0.95
_CANDIDATES = 50
_ODD_WRONG = 0.25  # of the answers of one more group, where a share of wrong ones is tolerated


class HeldOutAnswers(NamedTuple):
    """One entry per held-out sample. `shares` are weights, and `groups` count from 0."""

    reliability: Floats
    nearest: Ints
    truth: Ints
    shares: Floats
    groups: Ints


def needed_probabilities(answers: HeldOutAnswers, costs: Costs, max_wrong: float | None) -> Floats:
    """Per class, from the tolerated share of wrong answers if there is one, or else the costs."""
    if max_wrong is None:
        return thresholds_for_costs(answers, costs)
    return np.full(len(costs.errors), threshold_for_share(answers, max_wrong, calibrated=True))


def thresholds_for_costs(answers: HeldOutAnswers, costs: Costs) -> Floats:
    """Per class, the probability from which to answer.

    They start at what the costs ask for, and rise until the answers that pass them beat declining.
    """
    odds = logit(costs.needed_probabilities) + _CAUTION / np.sqrt(len(np.unique(answers.groups)))
    needed = expit(odds)
    if not needed.any():  # no error costs more than a reject
        return needed
    losses = -costs.gains[answers.truth, answers.nearest]
    # Few steps, since each is another chance for a lucky handful of answers to pass.
    for thresholds in (expit(odds + step) for step in (0, 0.5, 1)):
        accepted = answers.reliability >= thresholds[answers.nearest]
        if _mean_at_most(losses, accepted, answers) <= costs.reject:
            return thresholds
    return np.full(len(needed), REJECT_ALL)


def threshold_for_share(answers: HeldOutAnswers, max_wrong: float, *, calibrated: bool) -> float:
    """The least threshold at which at most `max_wrong` of the answers are wrong.

    If the reliability is a `calibrated` probability, it must foretell no more than that either.
    """
    wrong = (answers.nearest != answers.truth).astype(float)
    steps = np.arange(_CANDIDATES) / _CANDIDATES
    for threshold in np.unique(np.quantile(answers.reliability, steps, method="lower")):
        accepted = answers.reliability >= threshold
        foretold = 1 - np.average(answers.reliability[accepted], weights=answers.shares[accepted])
        if calibrated and foretold > max_wrong:
            continue
        # Groups without an error show no spread, which is no proof of so small a share.
        odd = answers.shares.sum() / len(np.unique(answers.groups))
        odd_share = odd / (odd + answers.shares @ accepted)
        own = (1 - odd_share) * _mean_at_most(wrong, accepted, answers)
        if own + odd_share * _ODD_WRONG <= max_wrong:
            # Where every sample passes, still ask of an answer what was asked of their mean.
            return min(float(threshold), 1 - max_wrong) if calibrated else float(threshold)
    return REJECT_ALL


def _mean_at_most(losses: Floats, accepted: Bools, answers: HeldOutAnswers) -> float:
    """Student's upper confidence limit on the accepted samples' mean loss. A group is one trial."""
    weights = np.bincount(answers.groups, answers.shares * accepted)
    if np.count_nonzero(weights) < 2:
        return np.inf
    sums = np.bincount(answers.groups, answers.shares * accepted * losses) / weights.sum()
    shares = weights / weights.sum()
    mean, groups = sums.sum(), 1 / np.square(shares).sum()  # Kish's effective number
    freedom = max(groups - 1, 1)
    error = np.sqrt(np.square(sums - mean * shares).sum() * groups / freedom)
    return float(mean + stdtrit(freedom, _CONFIDENCE) * error)
