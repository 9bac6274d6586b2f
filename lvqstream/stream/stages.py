"""The second half of a stream: frames go through score, decide and accumulate."""

import numpy as np

from lvqstream.errors import require
from lvqstream.model import Model
from lvqstream.stream.accumulate import AccumulateStage
from lvqstream.stream.carried import Carried
from lvqstream.stream.decide import DecideStage
from lvqstream.stream.decisions import Decisions, Verdict
from lvqstream.stream.declines import Declines
from lvqstream.stream.evidence import Evidence
from lvqstream.stream.frames import Frames
from lvqstream.stream.score import ScoreStage


class Decider:
    """Turns the frames of one drive into `Decisions` and a `Verdict`, in constant memory."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._score = ScoreStage(model)
        self._decide = DecideStage.of(model)
        self._own = AccumulateStage.of(model)
        self._carried: Carried | None = None
        self.declines = Declines(model)
        self.no_decisions = Decisions.none(model)
        self._windows = 0

    def push(self, frames: Frames, *, last: bool = False) -> Decisions:
        """The windows that these frames complete. With `last`, half a window is enough."""
        model, scores = self._model, self._score.push(frames, last=last)
        if not (windows := len(scores.faults)):
            return self.no_decisions
        decided = self._decide.push(scores)
        causes = decided.familiarity.causes
        drive = (self._carried or self._own).push(
            scores.distances, decided.statuses, scores.speed, scores.estimate, causes
        )
        self.declines.add(scores, decided)

        first, length = self._windows, model.window_frames * model.front_end.hop
        self._windows += windows
        time_s = np.arange(first, self._windows) * length / model.front_end.sample_rate
        shown = scores if model.uses_speed else scores._replace(speed=np.full(windows, np.nan))
        decisions = Decisions.of(model.labels, time_s, shown, decided, drive)
        return decisions.copy()  # the verdict and its words still rest on these arrays

    def finish(self) -> Decisions:
        return self.push(Frames.empty(0, self._model.front_end.n_bands), last=True)

    @property
    def _accumulate(self) -> AccumulateStage:
        return self._carried.deciding if self._carried else self._own

    @property
    def evidence(self) -> Evidence:
        drive = self._carried.kept if self._carried else self._own
        return Evidence(self._model.fingerprint, drive.sums, drive.driven)

    def restore(self, evidence: Evidence) -> None:
        """Go on from an earlier drive's evidence. Call it before the first frames."""
        require(isinstance(evidence, Evidence), "evidence is a stream's, or Evidence.load(path)")
        require(
            evidence.model == self._model.fingerprint,
            "this evidence was gathered with another model; start without it",
        )
        require(len(evidence.sums) == len(self._own.sums), "the evidence does not fit the model")
        self._carried = Carried(self._model, evidence.sums, evidence.windows)

    @property
    def counts(self) -> dict[str, int]:
        return self._accumulate.counts

    @property
    def verdict(self) -> Verdict:
        verdict = self._accumulate.verdict(self._model.labels, self._model.window_s)
        return self.declines.explained(verdict)
