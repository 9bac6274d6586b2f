"""The second stage: a status for each scored window."""

from lvqstream.arrays import Floats, Ints
from lvqstream.kernels.decide import Decided, Limits, decide
from lvqstream.model import RejectRule


class DecideStage:
    """Applies a reject rule to windows, whether they come from a stream or were stored."""

    def __init__(self, rule: RejectRule) -> None:
        self._reliability = rule.reliability
        self._limits = Limits(float(rule.residual_limit_db), rule.thresholds)

    def push(self, distances: Floats, residual_db: Floats, faults: Ints) -> Decided:
        """A window whose fault is not `USABLE` keeps that fault as its status."""
        return decide(distances, residual_db, faults, self._reliability, self._limits)
