"""What the second training phase minimises, as a function of one flat vector."""

from dataclasses import dataclass

import numpy as np

from lvqstream.arrays import Floats
from lvqstream.learn.solver.margin import Margin
from lvqstream.learn.solver.metrics import Metric, collapse
from lvqstream.learn.solver.trend import Trend


@dataclass(frozen=True)
class Objective:
    """margin_weight·margin + auxiliary_weight·‖θ‖²/features + regularization·penalty.

    The first two terms are eq. 4 of Graeber et al. The prototypes start at the auxiliary loss's
    minimum, and a step θ from there raises it by ‖θ‖², so it needs no pass over the samples.
    The vector holds each prototype's own step, the shared step, and the metric's factor A.
    """

    margin: Margin
    trend: Trend
    metric: Metric
    probes: Floats  # ψ at the contexts where collapse is measured
    margin_weight: float
    auxiliary_weight: float
    regularization: float

    @property
    def start(self) -> Floats:
        prototypes, terms, _ = self.trend.coefficients.shape
        axes = self.metric.start.shape[-1]
        steps = np.zeros((prototypes * terms + terms - 1) * axes)
        factor = np.zeros((self.probes.shape[1], *self.metric.start.shape))
        factor[0] = self.metric.start
        return np.r_[steps, factor.ravel()]

    def decode(self, vector: Floats) -> tuple[Floats, Floats]:
        """The prototypes' coefficients and Ω."""
        own, shared, factor = self._split(vector)
        moves = self.metric.colour(self.trend.own @ own + self.trend.shared @ shared)
        return self.trend.coefficients + moves, self.metric.whiten(factor)

    def __call__(self, vector: Floats) -> tuple[float, Floats]:
        own, shared, factor = self._split(vector)
        margin, by_coefficients, by_omega = self.margin(*self.decode(vector))
        by_moves = self.margin_weight * self.metric.colour_back(by_coefficients)
        pull = self.auxiliary_weight / by_coefficients.shape[-1]
        loss = self.margin_weight * margin + pull * (np.square(own).sum() + np.square(shared).sum())
        by_own = self.trend.own.mT @ by_moves + 2 * pull * own
        by_shared = (self.trend.shared.mT @ by_moves).sum(axis=0) + 2 * pull * shared

        by_factor = np.zeros_like(factor)
        if self.metric.trainable:
            penalty, by_penalty = self._penalty(factor)
            loss += self.regularization * penalty
            by_factor += self.margin_weight * self.metric.whiten_back(by_omega)
            by_factor += self.regularization * by_penalty
        return float(loss), np.r_[by_own.ravel(), by_shared.ravel(), by_factor.ravel()]

    def _penalty(self, factor: Floats) -> tuple[float, Floats]:
        """collapse + anchor·‖A − A₀‖². The anchor stops A learning a small set's noise."""
        value, by_probed = collapse(self.metric, np.tensordot(self.probes, factor, axes=1))
        anchor = self.metric.anchor
        drift = factor.copy()
        drift[0] -= self.metric.start
        gradient = np.tensordot(self.probes.T, by_probed, axes=1) + 2 * anchor * drift
        return value + anchor * np.square(drift).sum(), gradient

    def _split(self, vector: Floats) -> tuple[Floats, Floats, Floats]:
        prototypes, terms, _ = self.trend.coefficients.shape
        axes = self.metric.start.shape[-1]
        own, shared, factor = np.split(vector, np.cumsum([prototypes * terms, terms - 1]) * axes)
        return (
            own.reshape(prototypes, terms, axes),
            shared.reshape(terms - 1, axes),
            factor.reshape(-1, *self.metric.start.shape),
        )
