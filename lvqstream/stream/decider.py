"""The second half of a stream: frames to decisions and the drive's verdict."""

import numpy as np

from lvqstream.kernels import judge
from lvqstream.kernels.status import ACCEPTED, AMBIGUOUS, STATUSES, UNFAMILIAR
from lvqstream.kernels.windows import WindowSums
from lvqstream.model import Model
from lvqstream.stream.decisions import Decisions, Verdict
from lvqstream.stream.frames import Frames


class Decider:
    """Decides the windows of one drive, in constant memory."""

    def __init__(self, model: Model) -> None:
        self._model, book = model, model.codebook
        self._sums = WindowSums(
            model.window_frames, model.speed_range, book.coefficients, book.owners
        )
        self.none = Decisions.none(model.labels)
        self._evidence = np.zeros(len(model.labels) + 1)
        self._standing = judge.NONE, 0.0, judge.NONE  # leader, margin, verdict
        self._counts = np.zeros(len(STATUSES), np.int64)
        self._windows = 0

    def push(self, frames: Frames, *, last: bool = False) -> Decisions:
        """The windows that these frames complete. With `last`, half a window is enough."""
        model = self._model
        phi, distances = model.codebook.compare(frames.levels, frames.speeds[:, None])
        windows = self._sums.add(*frames, phi, distances, last=last)
        count = len(windows.faults)
        if not count:
            return self.none

        rule, verdict = model.reject, model.verdict
        nearest, reliability = rule.rank(windows.distances)
        limits = rule.residual_limit_db, rule.thresholds
        statuses = judge.gate(windows.faults, windows.residual_db, nearest, reliability, *limits)
        settings = verdict.fade, verdict.prior_windows, verdict.thresholds
        leaders, margins, verdicts = judge.accumulate(
            self._evidence, windows.distances, statuses, *settings
        )
        self._standing = int(leaders[-1]), float(margins[-1]), int(verdicts[-1])
        self._counts += np.bincount(statuses, minlength=len(STATUSES))
        self._windows += count
        starts = np.arange(self._windows - count, self._windows) * model.window_frames
        return Decisions(
            labels=model.labels,
            time_s=starts * model.front_end.hop / model.front_end.sample_rate,
            speed=windows.speed,
            status_code=statuses,
            nearest_index=nearest,
            reliability=reliability,
            distances=windows.distances,
            residual_db=windows.residual_db,
            verdict_index=verdicts,
            verdict_margin=margins,
        )

    def finish(self) -> Decisions:
        return self.push(Frames.none(self._model.front_end.n_bands), last=True)

    @property
    def counts(self) -> dict[str, int]:
        return dict(zip(STATUSES, self._counts.tolist(), strict=True))

    @property
    def verdict(self) -> Verdict:
        leader, margin, given = self._standing
        names = (*self._model.labels, None)
        evidence_s = float(self._evidence[-1]) * self._model.window_s
        if given != judge.NONE:
            return Verdict(names[given], "accepted", names[leader], margin, evidence_s, None)
        return Verdict(None, "undecided", names[leader], margin, evidence_s, self._obstacle())

    def _obstacle(self) -> str | None:
        counts = self._counts
        familiar = counts[ACCEPTED] + counts[AMBIGUOUS]
        if familiar + counts[UNFAMILIAR]:
            return STATUSES[UNFAMILIAR if counts[UNFAMILIAR] > familiar else AMBIGUOUS]
        return STATUSES[counts.argmax()] if self._windows else None
