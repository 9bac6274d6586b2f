"""A training set in the form that every trainer takes."""

from dataclasses import dataclass

import numpy as np

from lvqstream.arrays import Floats, Ints
from lvqstream.errors import require
from lvqstream.model import Basis, Codebook

_CENTRE_ROWS = 128  # a rough median is enough to keep float32 precise for typical rows
_WIDEST = 1e18  # the square of a feature's span, and of its inverse, must fit a float32


@dataclass(frozen=True)
class Samples:
    """Distinct rows in a fixed order, with `features` = (x − centre) / span as float32.

    A model therefore depends neither on the order of the rows nor on whether a row is repeated or
    weighted. `weights` sum to 1, and a constant feature has span 0.
    """

    features: Floats
    context: Floats
    labels: Ints
    weights: Floats
    centre: Floats
    span: Floats

    @classmethod
    def gather(cls, features: Floats, context: Floats, labels: Ints, weights: Floats) -> "Samples":
        table = np.empty((len(labels), 1 + context.shape[1] + features.shape[1]), features.dtype)
        first_feature = 1 + context.shape[1]
        table[:, 0], table[:, 1:first_feature], table[:, first_feature:] = labels, context, features
        rows, weights = _distinct(table, weights)

        features = features[rows]
        low, high = features.min(axis=0).astype(float), features.max(axis=0).astype(float)
        span = high - low
        require(
            np.all((span == 0) | ((span > 1 / _WIDEST) & (span < _WIDEST))),
            f"each feature must span {1 / _WIDEST:g} to {_WIDEST:g}, or be constant: rescale X",
        )
        centre = np.median(features[:: 1 + len(features) // _CENTRE_ROWS], axis=0)
        features -= centre
        features *= _inverse(span).astype(features.dtype)
        return cls(
            features.astype(np.float32, copy=False),
            context[rows].astype(float),
            labels[rows],
            weights / weights.sum(),
            centre.astype(float),
            span,
        )

    def classes(self) -> list[Ints]:
        """The rows of each class."""
        return [np.flatnonzero(self.labels == k) for k in range(self.labels.max() + 1)]

    def codebook(
        self, basis: Basis, coefficients: Floats, owners: Ints, omega: Floats, metric_degree: int
    ) -> Codebook:
        """Prototypes and a metric over `features`, brought back to the user's units."""
        coefficients = coefficients * self.span
        coefficients[:, 0] += self.centre
        return Codebook(basis, coefficients, owners, omega * _inverse(self.span), metric_degree)


def _distinct(table: Floats, weights: Floats) -> tuple[Ints, Floats]:
    """One index for each distinct row that has weight, in order of bytes, and its total weight."""
    keys = table.view(f"S{table.shape[1] * table.itemsize}").ravel()
    order = np.argsort(keys)
    keys = keys[order]
    starts = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1]])
    totals = np.add.reduceat(weights[order], starts)
    return order[starts][totals > 0], totals[totals > 0]


def _inverse(span: Floats) -> Floats:
    return np.divide(1, span, out=np.zeros_like(span), where=span > 0)
