"""How true values lie about estimates, measured on held-out groups."""

import numpy as np
from scipy.special import ndtri, stdtrit

from lvqstream.arrays import Floats
from lvqstream.model.quantity import COVERAGE, Errors, Quantity

_FEWEST_GROUPS = 3  # a line through fewer leaves no error to measure
_DOUBT_GROUPS = 20  # a trend in the error counts half with this many groups
_GREATEST_TREND = 0.75  # by this share at most, an end's width differs from that in the middle
_LEAST_SHARED = 0.2
_RAREST_THIRD = 0.05  # one with a smaller share of the groups weighs less than the others
_NARROWEST = 0.005  # of the trained range


def fit_line(estimates: Floats, values: Floats, shares: Floats) -> tuple[float, float]:
    """The offset and slope of the least-squares line, which never falls. `shares` sum to 1."""
    slope = max(_slope(estimates, values, shares), 0.0)
    return float(shares @ (values - slope * estimates)), slope


def fit_errors(quantity: Quantity, estimates: Floats, values: Floats, groups: np.ndarray) -> Errors:
    """Each group weighs the same, and the fewer there are, the wider the interval."""
    _, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    span, count = quantity.high - quantity.low, float(len(sizes))
    if count < _FEWEST_GROUPS:
        return Errors(0.0, 1.0, span, span)
    shares = 1 / sizes[groups] / count
    offset, slope = fit_line(estimates, values, _evened(quantity, values, shares))
    centres = offset + slope * estimates
    errors = np.abs(values - centres)
    positions = 2 * (centres.clip(quantity.low, quantity.high) - quantity.low) / span - 1
    trend = _slope(positions, errors, shares) / (shares @ errors or 1)
    trend = np.clip(trend, -_GREATEST_TREND, _GREATEST_TREND) * count / (count + _DOUBT_GROUPS)
    # A group counts as several where its errors differ from each other, as those of a bearing's
    # many ages do. The share of the squared error that a group's mean holds says how far.
    means = np.bincount(groups, values - centres) / sizes
    count = count / max(np.mean(means**2) / (shares @ errors**2 or 1), _LEAST_SHARED)
    rank = min(1, COVERAGE * (count + 1) / count)  # a new group is one more among these
    scaled = errors / (1 + trend * positions)
    width = np.quantile(scaled, rank, weights=shares, method="inverted_cdf")
    # As for a Gaussian prediction interval, the line and the spread are themselves uncertain.
    level, freedom = (1 + COVERAGE) / 2, count - 2
    if count < _DOUBT_GROUPS:  # the largest of a few errors is often small by luck
        width = max(width, ndtri(level) * np.sqrt(shares @ scaled**2))
    width *= stdtrit(freedom, level) / ndtri(level) * np.sqrt((count + 3) / freedom)
    width = np.clip(width, _NARROWEST * span, span)
    return Errors(offset, slope, float(width * (1 - trend)), float(width * (1 + trend)))


def shared_share(errors: Floats, groups: np.ndarray) -> float:
    """How much of the errors' variance the members of a group have in common. A row per member.

    It is drawn toward a half, the more the fewer groups have several members.
    """
    _, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    sums = np.zeros((len(sizes), errors.shape[1]))
    np.add.at(sums, groups, errors)
    squares, several = np.bincount(groups, np.square(errors).sum(axis=1)), sizes > 1
    products = (np.square(sums).sum(axis=1) - squares)[several] / (sizes * (sizes - 1))[several]
    measured = products.sum() / ((squares / sizes)[several].sum() or 1)
    weight = several.sum() / (several.sum() + _DOUBT_GROUPS / 2)
    return float(np.clip(weight * measured + (1 - weight) / 2, _LEAST_SHARED, 1 - _LEAST_SHARED))


def _evened(quantity: Quantity, values: Floats, shares: Floats) -> Floats:
    """Each third of the range weighs the same, or a fleet of good tyres would flatter worn ones."""
    thirds = np.linspace(quantity.low, quantity.high, 4)[1:-1].searchsorted(values)
    weights = shares / np.bincount(thirds, shares).clip(min=_RAREST_THIRD)[thirds]
    return weights / weights.sum()


def _slope(x: Floats, y: Floats, shares: Floats) -> float:
    centred = x - shares @ x
    variance = shares @ centred**2
    return float(shares @ (centred * y) / variance) if variance > 1e-20 * (shares @ x**2) else 0.0
