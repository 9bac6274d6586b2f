"""The third stage: decided windows to the verdict on the drive."""

import numpy as np

from lvqstream.arrays import Floats, Ints
from lvqstream.kernels.accumulate import Evidence, Verdicts, Weighing, accumulate
from lvqstream.kernels.decide import NONE
from lvqstream.model import VerdictRule
from lvqstream.status import ACCEPTED, AMBIGUOUS, STATUSES, UNFAMILIAR
from lvqstream.stream.decisions import Verdict


class AccumulateStage:
    """Holds the evidence of one drive, whether its windows come from a stream or were stored."""

    def __init__(self, rule: VerdictRule) -> None:
        self._weighing = Weighing(rule.fade, float(rule.prior_windows), rule.thresholds)
        self._evidence = Evidence(
            excess=np.zeros(len(rule.thresholds)),
            windows=np.zeros(1),
            counts=np.zeros(len(STATUSES), np.int64),
        )
        self._latest: Verdicts | None = None

    def push(self, distances: Floats, statuses: Ints) -> Verdicts:
        """Add the drive's next windows, and return its state after each."""
        verdicts = accumulate(distances, statuses, self._weighing, self._evidence)
        if len(statuses):
            self._latest = verdicts
        return verdicts

    @property
    def counts(self) -> dict[str, int]:
        return dict(zip(STATUSES, self._evidence.counts.tolist(), strict=True))

    def verdict(self, labels: tuple[str, ...], window_s: float) -> Verdict:
        if self._latest is None:
            return Verdict(None, "undecided", None, 0.0, 0.0, None)
        leader, given = self._latest.leaders[-1], self._latest.given[-1] != NONE
        return Verdict(
            label=labels[leader] if given else None,
            status="accepted" if given else "undecided",
            nearest=None if leader == NONE else labels[leader],
            margin=float(self._latest.margins[-1]),
            evidence_s=float(self._evidence.windows[0]) * window_s,
            reason=None if given else STATUSES[self._why_undecided()],
        )

    def _why_undecided(self) -> int:
        counts = self._evidence.counts
        familiar = counts[ACCEPTED] + counts[AMBIGUOUS]
        if counts[UNFAMILIAR] > familiar:
            return UNFAMILIAR
        return AMBIGUOUS if familiar else int(counts.argmax())
