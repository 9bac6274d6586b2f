"""The second stage: a status for each scored window, and a value model's reading."""

from lvqstream.arrays import Floats
from lvqstream.kernels.decide import Decided, decide
from lvqstream.kernels.gate import Recent
from lvqstream.kernels.jit import as_input
from lvqstream.kernels.reading import OF_CLASSES
from lvqstream.kernels.score import Scores
from lvqstream.model import Gate, Quantity, RejectRule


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
    ) -> None:
        """`gaps` replace the gate's, for windows that other prototypes have scored."""
        self._limits, self.recent = gate.limits, Recent.zeros(bands)
        if gaps is not None:
            self._limits = self._limits._replace(gaps=as_input(gaps, float))
        calibration = quantity.calibration if quantity else OF_CLASSES
        self._rule = rule.reliability, rule.thresholds, calibration

    def push(self, scores: Scores, out: Decided | None = None) -> Decided:
        """A window whose fault is not `USABLE` keeps that fault as its status."""
        decided = out or Decided.empty(len(scores.faults))
        decide(scores, self._limits, self.recent, *self._rule, decided)
        return decided
