"""A value model's continuum and quantity in the C's terms: places, parts and spans.

lvq_estimate.h and `lvq_quantity` explain them. They keep every weight and reading within −1…1.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lvqstream.arrays import Floats
from lvqstream.kernels.scoring.estimate import REACH
from lvqstream.model import Quantity
from lvqstream.model.quantity import Errors


class Line(NamedTuple):
    """`Errors` in spans: the centre at the first and the last place, and the half widths."""

    first: float
    last: float
    low_width: float
    high_width: float


def parts(anchors: Floats) -> Floats:
    """The middle, the slope and the curve, from the three anchors along the first axis."""
    low, middle, high = anchors
    return np.array([middle, REACH * (high - low) / 2, REACH**2 * ((high + low) / 2 - middle)])


def middle(quantity: Quantity) -> float:
    return (quantity.low + quantity.high) / 2


def estimates_at(quantity: Quantity, places: ArrayLike) -> Floats:
    return middle(quantity) + (np.asarray(places) - 0.5) * REACH * (quantity.high - quantity.low)


def places_of(quantity: Quantity, estimates: Floats) -> Floats:
    return 0.5 + (estimates - middle(quantity)) / (REACH * (quantity.high - quantity.low))


def centres(quantity: Quantity, errors: Errors) -> Floats:
    """At the first place and the last."""
    return errors.offset + errors.slope * estimates_at(quantity, [0, 1])


def widths(quantity: Quantity) -> list[float]:
    both = quantity.window, quantity.drive
    return [width for errors in both for width in (errors.low_width, errors.high_width)]


def span(quantity: Quantity) -> float:
    """Further from the middle than any value, limit or end of an interval, with room to round."""
    ends = [centres(quantity, errors) for errors in (quantity.window, quantity.drive)]
    points = np.concatenate([*ends, quantity.limits, [quantity.high]])
    return 1.01 * float(np.abs(points - middle(quantity)).max() + max(widths(quantity)))


def in_spans(quantity: Quantity, values: ArrayLike) -> Floats:
    return (np.asarray(values) - middle(quantity)) / span(quantity)


def line(quantity: Quantity, errors: Errors) -> Line:
    first, last = in_spans(quantity, centres(quantity, errors))
    return Line(first, last, errors.low_width / span(quantity), errors.high_width / span(quantity))


def limits(quantity: Quantity | None) -> Floats:
    return in_spans(quantity, quantity.limits) if quantity else np.empty(0)
