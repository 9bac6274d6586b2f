"""The second stage: a status for each scored window."""

from lvqstream.arrays import Floats
from lvqstream.kernels.decide import Decided, decide
from lvqstream.kernels.gate import Recent
from lvqstream.kernels.jit import as_input
from lvqstream.kernels.score import Scores
from lvqstream.model import Gate, RejectRule


class DecideStage:
    """Decides the windows of one drive, whether they come from a stream or were stored."""

    def __init__(
        self, gate: Gate, rule: RejectRule, bands: int, gaps: Floats | None = None
    ) -> None:
        """`gaps` replace the gate's, for windows that other prototypes have scored."""
        self._limits, self._recent = gate.limits, Recent.zeros(bands)
        if gaps is not None:
            self._limits = self._limits._replace(gaps=as_input(gaps, float))
        self._reliability, self._thresholds = rule.reliability, rule.thresholds

    def push(self, scores: Scores) -> Decided:
        return decide(scores, self._limits, self._recent, self._reliability, self._thresholds)
