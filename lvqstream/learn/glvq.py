"""Generalised LVQ, with prototypes that may adapt to context."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lvqstream.arrays import Ints
from lvqstream.errors import require
from lvqstream.learn.base import PrototypeClassifier
from lvqstream.learn.solver.margin import ACTIVATIONS, Activation, Margin
from lvqstream.learn.solver.metrics import Euclidean, Metric, Scatter
from lvqstream.learn.solver.network import fit_network
from lvqstream.learn.solver.objective import Objective
from lvqstream.learn.solver.samples import Samples
from lvqstream.learn.solver.trainer import first_phase, second_phase
from lvqstream.learn.validation import choice, number, whole_number
from lvqstream.model import Basis, Codebook
from lvqstream.model.codebook import MAX_DEGREE


@dataclass(kw_only=True, eq=False, repr=False)
class GLVQ(PrototypeClassifier):
    """Generalised LVQ (Sato and Yamada); with `context`, the A-GLVQ of Graeber et al.

    Parameters
    ----------
    prototypes_per_class : int, one int per class, or a dict by label
    context : positions or names of the columns of X that are context, not features
    basis : "polynomial" or "network"
        How prototypes depend on context.
    degree : int
        Of the polynomial in each context factor. At 0, context is ignored.
    class_degree : None or int
        Terms of a higher degree than this are the same for all classes. None shares none.
    hidden_layers : the width of each of the network's layers
    shrinkage : float, 0 to 1
        Pulls each class's context terms toward the trend that all classes share; 1 leaves only it.
    margin_weight, auxiliary_weight : float
        Of the margin loss, and of the squared error that keeps prototypes representative.
    activation : "sigmoid", "softplus", "swish" or "identity"
        f in the margin loss Σ f(μ).
    slope : float
        The activation's steepness.
    max_iter : int
        L-BFGS iterations on the margin. Stopping early is part of the regularisation.
    class_weight : None, "balanced", or a dict by label
    random_state : None, int or RandomState
        Matters only with a network or several prototypes per class.
    """

    context: Any = None
    basis: str = "polynomial"
    degree: int = 2
    class_degree: int | None = None
    hidden_layers: Sequence[int] = (16, 16)
    shrinkage: float = 0.0
    margin_weight: float = 1.0
    auxiliary_weight: float = 0.5
    activation: Activation = "sigmoid"
    slope: float = 8.0
    max_iter: int = 15

    def _train(
        self, samples: Samples, prototypes: Ints, random: np.random.Generator
    ) -> tuple[Codebook, int]:
        metric_degree, regularization = self._metric_settings()
        shrinkage = number("shrinkage", self.shrinkage, 1)
        activation = choice("activation", self.activation, ACTIVATIONS)
        slope = number("slope", self.slope)
        require(slope > 0, "slope must be above 0")
        class_degree = self.class_degree
        if class_degree is not None:
            class_degree = whole_number("class_degree", class_degree, 0, MAX_DEGREE)
            require(self.basis != "network", "class_degree is for basis='polynomial'")
        start = first_phase(
            samples,
            basis=self._basis(samples, random),
            metric_degree=metric_degree if samples.context.size else 0,
            class_degree=class_degree,
            prototypes=prototypes,
            shrinkage=shrinkage,
            random=random,
        )
        metric = self._metric(start.scatter)
        rank = len(metric.start)
        objective = Objective(
            margin=Margin(samples, start.phi, start.psi, start.owners, rank, activation, slope),
            trend=start.trend,
            metric=metric,
            probes=start.probes,
            margin_weight=number("margin_weight", self.margin_weight),
            auxiliary_weight=number("auxiliary_weight", self.auxiliary_weight),
            regularization=regularization,
        )
        return second_phase(samples, start, objective, whole_number("max_iter", self.max_iter, 0))

    def _basis(self, samples: Samples, random: np.random.Generator) -> Basis:
        degree = whole_number("degree", self.degree, 0, MAX_DEGREE)
        kind = choice("basis", self.basis, ("polynomial", "network"))
        if kind == "network":
            require(samples.context.size, "basis='network' needs context: name its columns")
            sizes = [
                whole_number("a hidden layer", size, 1)
                for size in np.ravel(self.hidden_layers).tolist()
            ]
            require(sizes, "hidden_layers needs at least one width, such as (16, 16)")
            return fit_network(samples, sizes, random)
        low, high = samples.context.min(axis=0), samples.context.max(axis=0)
        return Basis(low, high, degree if samples.context.size else 0)

    def _metric(self, scatter: Scatter) -> Metric:
        return Euclidean(scatter)

    def _metric_settings(self) -> tuple[int, float]:
        """The metric's degree in context, and the weight of the penalty on its collapse."""
        return 0, 0.0
