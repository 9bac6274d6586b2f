"""How true values lie about estimates, measured on held-out groups."""

import numpy as np
from scipy.special import stdtrit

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
    """Student's prediction interval about the least-squares line. Each group weighs the same."""
    _, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    span = quantity.high - quantity.low
    if len(sizes) < _FEWEST_GROUPS:
        return Errors(0.0, 1.0, span, span)
    shares = 1 / sizes[groups] / len(sizes)
    offset, slope = fit_line(estimates, values, _evened(quantity, values, shares))
    centres = offset + slope * estimates
    errors = values - centres
    positions = 2 * (centres.clip(quantity.low, quantity.high) - quantity.low) / span - 1
    trend = _slope(positions, abs(errors), shares) / (shares @ abs(errors) or 1)
    trend = np.clip(trend, -_GREATEST_TREND, _GREATEST_TREND) * len(sizes)
    trend /= len(sizes) + _DOUBT_GROUPS
    # Kish's effective sample size: a group counts as several where its errors differ from each
    # other, as those of a bearing's many ages do.
    means = np.bincount(groups, errors) / sizes
    count = len(sizes) / max(np.mean(means**2) / (shares @ errors**2 or 1), _LEAST_SHARED)
    variance = shares @ np.square(errors / (1 + trend * positions)) * count / (count - 2)
    variance *= 1 + _leverage(quantity, values, shares) / count
    width = stdtrit(count - 2, (1 + COVERAGE) / 2) * np.sqrt(variance)
    width = np.clip(width, _NARROWEST * span, span)
    return Errors(offset, slope, float(width * (1 - trend)), float(width * (1 + trend)))


def _leverage(quantity: Quantity, values: Floats, shares: Floats) -> float:
    """The line's mean leverage over the trained range, times n: 2 for evenly spread values."""
    mean, span = shares @ values, quantity.high - quantity.low
    spread = max(float(shares @ (values - mean) ** 2), (_NARROWEST * span) ** 2)
    return float(1 + ((quantity.low + span / 2 - mean) ** 2 + span**2 / 12) / spread)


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
