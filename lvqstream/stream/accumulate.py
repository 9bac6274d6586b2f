"""The third stage: decided windows to the verdict on the drive."""

import numpy as np

from lvqstream.arrays import Floats, Ints
from lvqstream.kernels.accumulate import Evidence, Verdicts, Weighing, accumulate
from lvqstream.kernels.reliability import NONE
from lvqstream.model import VerdictRule
from lvqstream.status import ACCEPTED, AMBIGUOUS, STATUSES, UNFAMILIAR
from lvqstream.stream.decisions import Verdict


class AccumulateStage:
    """Holds the evidence of one drive, whether its windows come from a stream or were stored."""

    def __init__(self, rule: VerdictRule, min_speed: float | None) -> None:
        self._rule = rule
        self._weighing = Weighing(
            fade=rule.fade,
            prior_windows=float(rule.prior_windows),
            thresholds=rule.thresholds,
            familiar_share=float(rule.familiar_share),
            min_speed=-np.inf if min_speed is None else float(min_speed),
        )
        self._evidence = Evidence(
            excess=np.zeros(len(rule.thresholds)),
            driven=np.zeros(len(STATUSES)),
            counts=np.zeros(len(STATUSES), np.int64),
        )
        self._latest: Verdicts | None = None

    def push(self, distances: Floats, statuses: Ints, speeds: Floats) -> Verdicts:
        """Add the drive's next windows, and return its state after each."""
        verdicts = accumulate(distances, statuses, speeds, self._weighing, self._evidence)
        if len(statuses):
            self._latest = verdicts
        return verdicts

    @property
    def counts(self) -> dict[str, int]:
        return dict(zip(STATUSES, self._evidence.counts.tolist(), strict=True))

    @property
    def driven(self) -> Floats:
        """Per status, the faded count of the windows that were not standing."""
        return self._evidence.driven.copy()

    def verdict(self, labels: tuple[str, ...], window_s: float) -> Verdict:
        if self._latest is None:
            return Verdict(None, "undecided", None, 0.0, 0.0, None)
        leader, given = self._latest.leaders[-1], self._latest.given[-1] != NONE
        judged = self._evidence.driven[[ACCEPTED, AMBIGUOUS, UNFAMILIAR]].sum()
        known = leader != NONE and self._rule.slope > 0
        return Verdict(
            label=labels[leader] if given else None,
            status="accepted" if given else "undecided",
            nearest=None if leader == NONE else labels[leader],
            margin=float(self._latest.margins[-1]),
            evidence_s=float(judged) * window_s,
            reason=None if given else STATUSES[self._why_undecided()],
            probability=float(self._rule.probability(self._latest.margins[-1])) if known else None,
        )

    def _why_undecided(self) -> int:
        """The commonest status of the recent driving, or of the standing if there was none."""
        windows = self._evidence.driven if self._evidence.driven.any() else self._evidence.counts
        windows = windows.copy()
        windows[AMBIGUOUS] += windows[ACCEPTED]
        windows[ACCEPTED] = 0
        return int(windows.argmax())
