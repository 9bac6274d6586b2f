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
        return np.concatenate([steps, factor], axis=None)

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
        loss = self.margin_weight * margin + pull * (np.vdot(own, own) + np.vdot(shared, shared))
        by_own = self.trend.own.mT @ by_moves + 2 * pull * own
        by_shared = (self.trend.shared.mT @ by_moves).sum(axis=0) + 2 * pull * shared

        by_factor = np.zeros_like(factor)
        if self.metric.trainable:
            penalty, by_penalty = self._penalty(factor)
            loss += self.regularization * penalty
            by_factor += self.margin_weight * self.metric.whiten_back(by_omega)
            by_factor += self.regularization * by_penalty
        return float(loss), np.concatenate([by_own, by_shared, by_factor], axis=None)

    def _penalty(self, factor: Floats) -> tuple[float, Floats]:
        """collapse + anchor·‖A − A₀‖². The anchor stops A learning a small set's noise."""
        value, by_probed = collapse(self.metric, _mixed(self.probes, factor))
        anchor = self.metric.anchor
        drift = factor.copy()
        drift[0] -= self.metric.start
        gradient = _mixed(self.probes.T, by_probed) + 2 * anchor * drift
        return value + anchor * float(np.vdot(drift, drift)), gradient

    def _split(self, vector: Floats) -> tuple[Floats, Floats, Floats]:
        prototypes, terms, _ = self.trend.coefficients.shape
        rows = vector[: (prototypes * terms + terms - 1) * self.metric.start.shape[-1]]
        steps = rows.reshape(prototypes * terms + terms - 1, -1)
        return (
            steps[: prototypes * terms].reshape(prototypes, terms, -1),
            steps[prototypes * terms :],
            vector[len(rows) :].reshape(-1, *self.metric.start.shape),
        )


def _mixed(weights: Floats, stack: Floats) -> Floats:
    """The sum of `stack` under each row of `weights`."""
    return (weights @ stack.reshape(len(stack), -1)).reshape(-1, *stack.shape[1:])
