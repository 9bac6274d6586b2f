"""The third stage: decided windows to the verdict on the drive."""

from typing import Self

import numpy as np

from lvqstream.arrays import Floats, Ints, select
from lvqstream.kernels.accumulate import (
    PARKED_S,
    EvidenceSums,
    Means,
    VerdictSettings,
    accumulate,
    mean_estimates,
    read_means,
)
from lvqstream.kernels.deciding.reliability import NONE
from lvqstream.model import Model, Quantity, VerdictRule
from lvqstream.status import ACCEPTED, AMBIGUOUS, STATUSES, UNFAMILIAR
from lvqstream.stream.decisions import Accumulated, Verdict


class AccumulateStage:
    """Holds the evidence of one drive, whether its windows come from a stream or were stored."""

    def __init__(
        self,
        rule: VerdictRule,
        min_speed: float | None,
        quantity: Quantity | None = None,
        parked_windows: float = np.inf,
    ) -> None:
        self._rule, self._quantity = rule, quantity
        self._settings = VerdictSettings(
            fade=rule.fade,
            prior_windows=float(rule.prior_windows),
            thresholds=rule.thresholds,
            familiar_share=float(rule.familiar_share),
            least_windows=float(rule.least_windows),
            min_speed=-np.inf if min_speed is None else float(min_speed),
            parked_windows=float(parked_windows),
        )
        self._evidence = EvidenceSums(
            excess=np.zeros(len(rule.thresholds)),
            driven=np.zeros(len(STATUSES)),
            counts=np.zeros(len(STATUSES), np.int64),
            stood=np.zeros(1, np.int64),
        )
        self._latest: Accumulated | None = None

    @classmethod
    def of(cls, model: Model) -> Self:
        """A model with the gate of format version 1 keeps that release's verdicts too."""
        samples = model.window_frames * model.front_end.hop
        parked = (
            PARKED_S * model.front_end.sample_rate // samples if model.gate.is_whitened else np.inf
        )
        return cls(model.verdict, model.min_speed, model.quantity, parked)

    def push(
        self,
        distances: Floats,
        statuses: Ints,
        speeds: Floats,
        estimates: Floats | None = None,
        causes: Ints | None = None,
    ) -> Accumulated:
        """Add the drive's next windows, and return its state after each.

        A value model takes their `estimates` in place of their `distances`. Without the gate's
        `causes`, no window ends the evidence before it.
        """
        verdicts, readings = state = Accumulated.blank(len(statuses))
        if self._quantity is None or estimates is None:
            causes = _or_familiar(causes, statuses)
            accumulate(
                distances, statuses, causes, speeds, self._settings, self._evidence, verdicts
            )
        else:
            means = self.mean_estimates(estimates, statuses, speeds, causes)
            read_means(means, self._quantity.calibration, self._rule.thresholds, verdicts, readings)
        if len(statuses):
            self._latest = state
        return state

    def mean_estimates(
        self, estimates: Floats, statuses: Ints, speeds: Floats, causes: Ints | None = None
    ) -> Means:
        """Add a value model's next windows, and return the drive's estimate after each."""
        means = Means(np.empty(len(statuses)), np.empty(len(statuses)))
        causes = _or_familiar(causes, statuses)
        mean_estimates(estimates, statuses, causes, speeds, self._settings, self._evidence, means)
        return means

    @property
    def counts(self) -> dict[str, int]:
        return dict(zip(STATUSES, self._evidence.counts.tolist(), strict=True))

    @property
    def driven(self) -> Floats:
        """Per status, the faded count of the windows that were not standing."""
        return self._evidence.driven.copy()

    @property
    def sums(self) -> Floats:
        """Per class, the faded sum of its excess distance; or that of a value model's estimates."""
        return self._evidence.excess[: 1 if self._quantity else None].copy()

    def restore(self, sums: Floats, driven: Floats) -> None:
        """Go on from the `sums` and `driven` of an earlier drive."""
        self._evidence.excess[: len(sums)], self._evidence.driven[:] = sums, driven

    def verdict(self, labels: tuple[str, ...], window_s: float) -> Verdict:
        if self._latest is None:
            return Verdict(None, "undecided", None, 0.0, 0.0, None)
        verdicts, readings = select(self._latest, slice(-1, None))
        value, low, high = (None if np.isnan(each[0]) else float(each[0]) for each in readings)
        leader, margin = verdicts.leaders[0], verdicts.margins[0]
        labelled = verdicts.given[0] != NONE
        given = labelled or (value is not None and not labels)
        judged = self._evidence.driven[[ACCEPTED, AMBIGUOUS, UNFAMILIAR]].sum()
        known = leader != NONE and self._rule.slope > 0
        return Verdict(
            label=labels[leader] if labelled else None,
            status="accepted" if given else "undecided",
            nearest=None if leader == NONE else labels[leader],
            margin=float(margin),
            evidence_s=float(judged) * window_s,
            reason=None
            if given
            else STATUSES[self._why_undecided() if value is None else AMBIGUOUS],
            probability=float(self._rule.probability(margin)) if known else None,
            value=value,
            low=low,
            high=high,
        )

    def _why_undecided(self) -> int:
        """The commonest status of the recent driving, or of the standing if there was none."""
        windows = self._evidence.driven if self._evidence.driven.any() else self._evidence.counts
        windows = windows.copy()
        windows[AMBIGUOUS] += windows[ACCEPTED]
        windows[ACCEPTED] = 0
        return int(windows.argmax())


def _or_familiar(causes: Ints | None, statuses: Ints) -> Ints:
    return np.zeros_like(statuses) if causes is None else causes
