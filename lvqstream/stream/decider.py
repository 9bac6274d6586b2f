"""The second half of a stream: frames to decisions and the drive's verdict."""

import numpy as np

from lvqstream.kernels.judge import NONE, Judgements
from lvqstream.kernels.windows import WindowSums
from lvqstream.model import Model
from lvqstream.model.rules import make_judge
from lvqstream.status import ACCEPTED, AMBIGUOUS, STATUSES, UNFAMILIAR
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
        self._judge = make_judge(model.reject, model.verdict)
        self._last: Judgements | None = None
        self._window_samples = model.window_frames * model.front_end.hop
        self._windows = 0

    def push(self, frames: Frames, *, last: bool = False) -> Decisions:
        """The windows that these frames complete. With `last`, half a window is enough."""
        model = self._model
        phi, distances = model.codebook.compare(frames.levels, frames.speeds[:, None])
        windows = self._sums.add(*frames, phi, distances, last=last)
        count = len(windows.faults)
        if not count:
            return self.none

        made = self._last = self._judge(windows.distances, windows.residual_db, windows.faults)
        step, first = self._window_samples, self._windows * self._window_samples
        self._windows += count
        return Decisions(
            labels=model.labels,
            time_s=np.arange(first, first + count * step, step) / model.front_end.sample_rate,
            speed=windows.speed,
            status_code=made.statuses,
            nearest_index=made.nearest,
            reliability=made.reliability,
            distances=windows.distances,
            residual_db=windows.residual_db,
            verdict_index=made.verdicts,
            verdict_margin=made.margins,
        )

    def finish(self) -> Decisions:
        return self.push(Frames.none(self._model.front_end.n_bands), last=True)

    @property
    def counts(self) -> dict[str, int]:
        return dict(zip(STATUSES, self._judge.counts.tolist(), strict=True))

    @property
    def verdict(self) -> Verdict:
        if self._last is None:
            return Verdict(None, "undecided", None, 0.0, 0.0, None)
        leader, margin, given = (column[-1].item() for column in self._last[3:])
        names = (*self._model.labels, None)
        evidence_s = float(self._judge.evidence[-1]) * self._model.window_s
        if given != NONE:
            return Verdict(names[given], "accepted", names[leader], margin, evidence_s, None)
        return Verdict(None, "undecided", names[leader], margin, evidence_s, self._obstacle())

    def _obstacle(self) -> str:
        counts = self._judge.counts
        familiar = counts[ACCEPTED] + counts[AMBIGUOUS]
        if familiar + counts[UNFAMILIAR]:
            return STATUSES[UNFAMILIAR if counts[UNFAMILIAR] > familiar else AMBIGUOUS]
        return STATUSES[counts.argmax()]
