"""GLVQ with a learned metric, which may adapt to context too."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from lvqstream.arrays import Floats
from lvqstream.learn.base import FLOATS
from lvqstream.learn.glvq import GLVQ
from lvqstream.learn.margin import Activation
from lvqstream.learn.metrics import Diagonal, Matrix, Metric, Scatter
from lvqstream.learn.settings import number, whole
from lvqstream.model.codebook import MAX_DEGREE

_SPARE_RANK = 5  # rows beyond one per class, with which the margin can discount noisy samples


class GRLVQ(GLVQ):
    """GLVQ with a relevance per feature (Hammer and Villmann). It takes `GLVQ`'s parameters and:

    Parameters
    ----------
    metric_degree : int
        Of the polynomial by which the metric follows each context factor. At 0 it is fixed.
    regularization : float
        The weight of the penalty that stops the metric collapsing onto one direction.
    """

    def __init__(
        self,
        *,
        metric_degree: int = 0,
        regularization: float = 0.02,
        prototypes_per_class: Any = 1,
        context: Any = None,
        basis: str = "polynomial",
        degree: int = 2,
        hidden_layers: Sequence[int] = (16, 16),
        shrinkage: float = 0.0,
        margin_weight: float = 1.0,
        auxiliary_weight: float = 0.5,
        activation: Activation = "sigmoid",
        slope: float = 8.0,
        max_iter: int = 15,
        class_weight: Any = None,
        random_state: Any = None,
    ) -> None:
        super().__init__(
            prototypes_per_class=prototypes_per_class,
            context=context,
            basis=basis,
            degree=degree,
            hidden_layers=hidden_layers,
            shrinkage=shrinkage,
            margin_weight=margin_weight,
            auxiliary_weight=auxiliary_weight,
            activation=activation,
            slope=slope,
            max_iter=max_iter,
            class_weight=class_weight,
            random_state=random_state,
        )
        self.metric_degree = metric_degree
        self.regularization = regularization

    def relevances(self, context: ArrayLike | None = None) -> Floats:
        """Each feature's weight in the distance, in the units of X and summing to 1.

        `context` is as for `prototypes`.
        """
        rows, shape = self._contexts(context)
        return self.codebook_.relevances(rows).reshape(*shape, -1)

    def relevance_matrix(self, context: ArrayLike | None = None) -> Floats:
        """Λ = ΩᵀΩ in the units of X, with trace 1. Its diagonal is `relevances`."""
        rows, shape = self._contexts(context)
        omega = self.codebook_.omega_at(rows)
        if omega.ndim == 2:
            omega = omega[:, None] * np.eye(omega.shape[1])
        matrix = omega.mT @ omega
        matrix /= _nonzero(np.linalg.trace(matrix))[:, None, None]
        return matrix.reshape(*shape, *matrix.shape[1:])

    def _metric(self, scatter: Scatter) -> Metric:
        return Diagonal(scatter)

    def _metric_settings(self) -> tuple[int, float]:
        degree = whole("metric_degree", self.metric_degree, 0, MAX_DEGREE)
        return degree, number("regularization", self.regularization)


class GMLVQ(ClassNamePrefixFeaturesOutMixin, TransformerMixin, GRLVQ):
    """GLVQ with a relevance matrix (Schneider et al.). It takes `GRLVQ`'s parameters and:

    Parameters
    ----------
    rank : int, "full" or None
        The rows of Ω, at most one per feature. None gives the number of classes plus 5.
    """

    def __init__(
        self,
        *,
        rank: int | str | None = None,
        metric_degree: int = 0,
        regularization: float = 0.02,
        prototypes_per_class: Any = 1,
        context: Any = None,
        basis: str = "polynomial",
        degree: int = 2,
        hidden_layers: Sequence[int] = (16, 16),
        shrinkage: float = 0.0,
        margin_weight: float = 1.0,
        auxiliary_weight: float = 0.5,
        activation: Activation = "sigmoid",
        slope: float = 8.0,
        max_iter: int = 15,
        class_weight: Any = None,
        random_state: Any = None,
    ) -> None:
        super().__init__(
            metric_degree=metric_degree,
            regularization=regularization,
            prototypes_per_class=prototypes_per_class,
            context=context,
            basis=basis,
            degree=degree,
            hidden_layers=hidden_layers,
            shrinkage=shrinkage,
            margin_weight=margin_weight,
            auxiliary_weight=auxiliary_weight,
            activation=activation,
            slope=slope,
            max_iter=max_iter,
            class_weight=class_weight,
            random_state=random_state,
        )
        self.rank = rank

    def transform(self, X: ArrayLike) -> Floats:
        """Ω(c)·(x − w̄(c)), about the mean prototype, with the most discriminating axis first.

        Squared Euclidean distances between rows of one context are then the model's distances.
        """
        check_is_fitted(self)
        features, context = self._split(validate_data(self, X, dtype=FLOATS, reset=False))
        codebook = self.codebook_
        centred = features - codebook.basis(context) @ codebook.coefficients.mean(axis=0)
        terms = zip(codebook.metric_basis(context).T, codebook.omega, strict=True)
        return np.sum([psi[:, None] * (centred @ omega.T) for psi, omega in terms], axis=0)

    @property
    def _n_features_out(self) -> int:
        return int(self.codebook_.omega.shape[1])

    def _metric(self, scatter: Scatter) -> Metric:
        if self.rank is None:
            return Matrix(scatter, scatter.classes + _SPARE_RANK)
        return Matrix(
            scatter, len(scatter.span) if self.rank == "full" else whole("rank", self.rank, 1)
        )


def _nonzero(totals: Floats) -> Floats:
    """Only features that are all constant leave no metric to normalise."""
    return np.where(totals > 0, totals, 1)
