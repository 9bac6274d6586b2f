"""The second half of a stream: frames go through score, decide and accumulate."""

from typing import NamedTuple

import numpy as np

from lvqstream.errors import require
from lvqstream.kernels.decide import Decided
from lvqstream.kernels.score import Scores
from lvqstream.model import Model
from lvqstream.stream.accumulate import AccumulateStage
from lvqstream.stream.carried import Carried
from lvqstream.stream.decide import DecideStage
from lvqstream.stream.decisions import Accumulated, Decisions, Verdict
from lvqstream.stream.declines import Declines
from lvqstream.stream.evidence import Evidence
from lvqstream.stream.frames import Frames
from lvqstream.stream.score import ScoreStage


class _Room(NamedTuple):
    """The arrays that the stages fill for the next windows. `decisions` holds the same ones."""

    scores: Scores
    decided: Decided
    drive: Accumulated
    decisions: Decisions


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
        self._tables: tuple[Scores, Decided] | None = None
        self._room: _Room | None = None

    def push(self, frames: Frames, *, last: bool = False) -> Decisions:
        """The windows that these frames complete. With `last`, half a window is enough."""
        windows = self._score.completed_by(len(frames.faults), last)
        if not windows:
            self._score.push(frames)
            return self.no_decisions
        prepared = self._room if windows == 1 else None
        room = prepared or self._room_with(*self._tables_for(windows))
        self._tables, self._room, self._windows = None, None, self._windows + windows
        scores = self._score.push(frames, last=last, out=room.scores)
        decided = self._decide.push(scores, room.decided)
        causes = decided.familiarity.causes
        (self._carried or self._own).push(
            scores.distances, decided.statuses, scores.speed, scores.estimate, causes, room.drive
        )
        self.declines.add(scores, decided)
        return room.decisions.copy()  # the verdict and its words still rest on these arrays

    def prepare(self) -> None:
        """Do a little of the work of the push that will end the window, which is the slowest."""
        if self._tables is None:
            self._tables = self._tables_for(1)
        elif self._room is None:
            self._room = self._room_with(*self._tables)
        else:
            self._score.catch_up()

    def _tables_for(self, windows: int) -> tuple[Scores, Decided]:
        return self._score.empty(windows), Decided.empty(windows)

    def _room_with(self, scores: Scores, decided: Decided) -> _Room:
        model, first, windows = self._model, self._windows, len(scores.faults)
        drive, length = Accumulated.blank(windows), model.window_frames * model.front_end.hop
        time_s = np.arange(first, first + windows) * length / model.front_end.sample_rate
        shown = scores if model.uses_speed else scores._replace(speed=np.full(windows, np.nan))
        return _Room(
            scores, decided, drive, Decisions.of(model.labels, time_s, shown, decided, drive)
        )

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
