"""The second stage: a status for each scored window, and a value model's reading."""

import math
from typing import Self

from lvqstream.arrays import Floats
from lvqstream.kernels.deciding.decide import Decided, decide
from lvqstream.kernels.deciding.gate import Recent
from lvqstream.kernels.deciding.reading import OF_CLASSES
from lvqstream.kernels.jit import as_input
from lvqstream.kernels.scoring.score import Scores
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
        self._limits, self._recent = limits, Recent.zeros(bands)
        calibration = quantity.calibration if quantity else OF_CLASSES
        self._rule = rule.reliability, rule.thresholds, calibration

    @classmethod
    def of(cls, model: Model, gaps: Floats | None = None) -> Self:
        bands = model.front_end.n_bands
        return cls(model.gate, model.reject, bands, gaps, model.quantity, model.faint_speed)

    def push(self, scores: Scores) -> Decided:
        """A window whose fault is not `USABLE` keeps that fault as its status."""
        decided = Decided.empty(len(scores.faults))
        decide(scores, self._limits, self._recent, *self._rule, decided)
        return decided
