"""The second stage: a status for each scored window, and a value model's reading."""

import math
from typing import Any, Self

from lvqstream.arrays import Floats
from lvqstream.kernels.decide import Decided, decide
from lvqstream.kernels.gate import Recent
from lvqstream.kernels.jit import as_input, unnamed
from lvqstream.kernels.reading import OF_CLASSES
from lvqstream.kernels.score import Scores
from lvqstream.model import Gate, Model, Quantity, RejectRule


class DecideStage:
    """Decides the windows of one drive, whether they come from a stream or were stored.

    A window is accepted if it is familiar and its nearest class, if any, is reliable enough.
    """

    def __init__(
        self,
        gate: Gate,
        rule: RejectRule,
        bands: int,
        gaps: Floats | None = None,
        quantity: Quantity | None = None,
        faint_speed: float = math.inf,
    ) -> None:
        """`gaps` replace the gate's, for windows that other prototypes have scored."""
        limits = gate.limits(faint_speed)
        if gaps is not None:
            limits = limits._replace(gaps=as_input(gaps, float))
        self._gate = unnamed(limits), unnamed(Recent.zeros(bands))
        calibration = quantity.calibration if quantity else OF_CLASSES
        self._rule = unnamed(rule.reliability), rule.thresholds, unnamed(calibration)

    @classmethod
    def of(cls, model: Model, gaps: Floats | None = None) -> Self:
        bands = model.front_end.n_bands
        return cls(model.gate, model.reject, bands, gaps, model.quantity, model.faint_speed)

    def push(self, scores: Scores, out: Decided | None = None) -> Decided:
        """A window whose fault is not `USABLE` keeps that fault as its status."""
        decided = out or Decided.empty(len(scores.faults))
        plain: Any = (*decided[:3], unnamed(decided.familiarity), unnamed(decided.readings))
        limits, recent = self._gate
        decide(unnamed(scores), limits, recent, *self._rule, plain)
        return decided
