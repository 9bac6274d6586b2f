"""Scores that are ratios of sums, and intervals that treat a group as one observation.

A resample of groups only reweights the sums, so it costs nothing per window.
"""

from collections.abc import Mapping

import numpy as np
from scipy.special import betaincinv

from lvqstream.arrays import Bools, Floats, Ints

BOOTSTRAP_GROUPS = 8  # with fewer, resampling them says little
_RESAMPLES = 2000

Sums = dict[str, np.ndarray]  # by name, with a value per sample, bin, group or resample
Ratios = Mapping[str, tuple[str, str]]  # each score's numerator and denominator
Intervals = dict[str, tuple[float, float]]  # 95%


def summed(terms: Sums, bins: Ints, length: int = 0) -> Sums:
    return {name: np.bincount(bins, term, length) for name, term in terms.items()}


def divided(sums: Sums, ratios: Ratios) -> dict[str, Floats]:
    """NaN where the denominator is 0."""
    return {
        name: sums[top] / np.where(sums[bottom] > 0, sums[bottom], np.nan)
        for name, (top, bottom) in ratios.items()
    }


def defined(scores: dict[str, Floats], index: int) -> dict[str, float | None]:
    """One bin's scores, with None for NaN."""
    return {name: None if np.isnan(x[index]) else float(x[index]) for name, x in scores.items()}


def intervals(terms: Sums, groups: Ints, ratios: Ratios) -> Intervals:
    """From each sample's terms and group. Empty with too few groups."""
    distinct, groups = np.unique(groups, return_inverse=True)
    if len(distinct) < BOOTSTRAP_GROUPS:
        return {}
    from scipy.stats import bootstrap  # slow to import

    # A ratio can be undefined in some resamples, so the sums are resampled and then divided.
    resampled = bootstrap(
        list(summed(terms, groups).values()),
        lambda *sums, axis: np.sum(sums, axis=axis),
        paired=True,
        n_resamples=_RESAMPLES,
        batch=100,
        method="percentile",
        rng=0,
    ).bootstrap_distribution
    found = {}
    for name, values in divided(dict(zip(terms, resampled, strict=True)), ratios).items():
        if not np.isnan(values).all():
            low, high = np.nanpercentile(values, [2.5, 97.5])
            # Groups that all agree show no spread, which is not certainty.
            if high - low > 1e-9 * max(abs(low), abs(high)):
                found[name] = float(low), float(high)
    return found


def share_at_most(failed: Bools, groups: Ints) -> float | None:
    """The 95% Clopper–Pearson limit on the share that fails, as if each group were one trial."""
    trials = len(np.unique(groups))
    if not trials:
        return None
    failures = trials * failed.mean()
    return float(betaincinv(failures + 1, trials - failures, 0.95)) if failures < trials else 1.0
