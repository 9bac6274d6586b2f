"""Regression with a continuum of prototypes."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from lvqstream.arrays import Floats
from lvqstream.errors import require
from lvqstream.kernels.scoring.estimate import anchor_weights, nearest_positions
from lvqstream.learn import validation
from lvqstream.learn.base import FLOATS, ContextEstimator
from lvqstream.learn.intervals import fit_line
from lvqstream.learn.solver.continuum import fit_continuum
from lvqstream.learn.solver.samples import Samples
from lvqstream.learn.validation import whole_number
from lvqstream.model import Basis
from lvqstream.model.codebook import MAX_DEGREE


@dataclass(kw_only=True, eq=False, repr=False)
class LVQRegressor(RegressorMixin, ContextEstimator):
    """Predicts the target t whose prototype w(c, t) is nearest, under a learned metric.

    The nearest t is then drawn toward the mean, as far as lowers the squared error in training,
    and kept within the trained range.

    Parameters
    ----------
    context : positions or names of the columns of X that are context, not features
    degree : int
        Of the polynomial in each context factor that all targets share.
    value_degree : 1 or 2
        Of the polynomial in the target.
    class_degree : int
        Of the polynomial in each context factor by which the target's effect changes.

    Attributes
    ----------
    codebook_ : `lvqstream.model.Codebook` of the prototypes at the least, middle and greatest t.
    range_ : the least and greatest t.
    offset_, slope_ : the line from the nearest t to the prediction.
    context_columns_, feature_columns_ : positions in X.
    """

    context: Any = None
    degree: int = 2
    value_degree: int = 2
    class_degree: int = 1

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn from the rows of X. A row of weight 0 counts as absent."""
        self.__dict__.pop("codebook_", None)
        table, targets = validate_data(self, X, y, dtype=FLOATS, y_numeric=True)
        weights = validation.sample_weights(sample_weight, len(targets))
        degree = whole_number("degree", self.degree, 0, MAX_DEGREE)
        value_degree = whole_number("value_degree", self.value_degree, 1, 2)
        class_degree = whole_number("class_degree", self.class_degree, 0, MAX_DEGREE)
        self._find_columns(table.shape[1])
        table, targets, weights = table[weights > 0], targets[weights > 0], weights[weights > 0]
        values, labels = np.unique(targets.astype(float), return_inverse=True)
        samples = Samples.gather(*self._split(table), labels, weights)

        self.range_ = low, high = float(values[0]), float(values[-1])
        positions = (2 * values[samples.labels] - low - high) / ((high - low) or 1)
        context = samples.context
        basis = Basis(context.min(axis=0), context.max(axis=0), degree if context.size else 0)
        self.codebook_ = fit_continuum(samples, positions, basis, value_degree, class_degree)
        self.offset_, self.slope_ = fit_line(self._nearest(table), targets, weights / weights.sum())
        return self

    def predict(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        nearest = self._nearest(validate_data(self, X, dtype=FLOATS, reset=False))
        require(np.isfinite(nearest).all(), "X holds values too far from the training data")
        return (self.offset_ + self.slope_ * nearest).clip(*self.range_)

    def prototypes(self, values: ArrayLike, context: ArrayLike | None = None) -> Floats:
        """The prototypes of these targets in the units of X, as (value, feature).

        `context` is one value per factor, and by default the middle of the trained range. Several
        contexts add a leading axis.
        """
        (rows, shape), (low, high) = self._contexts(context), self.range_
        positions = (2 * np.ravel(values) - low - high) / ((high - low) or 1)
        prototypes = anchor_weights(positions) @ self.codebook_.prototypes(rows)
        return prototypes.reshape(*shape, *prototypes.shape[1:])

    def _nearest(self, table: Floats) -> Floats:
        book, (features, context), (low, high) = self.codebook_, self._split(table), self.range_
        centre = book.coefficients[1, 0]  # far from the origin, the two projections would cancel
        centred = book.coefficients - np.outer(np.eye(book.basis.size, 1), centre)
        anchors = np.einsum("nb,abr->nar", book.basis(context), centred @ book.omega[0].T)
        gaps = ((features - centre) @ book.omega[0].T)[:, None] - anchors
        return (low + high + nearest_positions(gaps) * (high - low)) / 2
