"""The same samples and speeds through the C and through `Stream`."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from firmware_export.layout.heads import head_of
from firmware_export.verify.probe import Command, Probe
from lvqstream.arrays import Bools, Floats, Ints, join
from lvqstream.holding import expiry_s
from lvqstream.kernels.scoring.score import Scores
from lvqstream.model import Model
from lvqstream.stream import Decisions, Stream
from lvqstream.stream.frames import Framer, Frames
from lvqstream.stream.reference import ReferenceStage
from lvqstream.stream.score import ScoreStage


class PythonAnswers(NamedTuple):
    """What Python makes of a drive.

    `perturbed` comes from samples with errors the size of the C's rounding. How far it moves shows
    how much of each window is decided by rounding alone, as in a band that holds nothing.
    """

    decisions: Decisions
    scores: Scores  # behind the decisions, with each band's residual
    perturbed: Scores
    anchors: tuple[Floats, ...]  # for both, a value model's residuals: (window, anchor, band)
    seconds: float  # of audio


class _Scorer:
    """A stream's first stage alone, and for a value model that of each anchor too."""

    def __init__(self, model: Model, hearing: Sequence[ReferenceStage] = ()) -> None:
        self.framer, self._hearing = Framer(model.front_end), hearing
        self._stages = [ScoreStage(each) for each in (model, *head_of(model).anchors())]
        self.scores: list[list[Scores]] = [[] for _ in self._stages]

    def push(self, frames: Frames, *, last: bool = False) -> None:
        for stage, scores in zip(self._stages, self.scores, strict=True):
            scores.append(stage.push(frames, last=last))
        for each in self._hearing:
            each.push(frames, last=last)


class SideBySide:
    """Feeds the probe, and gathers Python's answers. The stages in `hearing` get the frames too."""

    def __init__(
        self,
        model: Model,
        probe: Probe,
        speed: float | tuple[Floats, Floats],
        hearing: Sequence[ReferenceStage] = (),
    ) -> None:
        self._model, self._probe, self._stream = model, probe, Stream(model)
        self._scorers = _Scorer(model, hearing), _Scorer(model)
        self._decisions: list[Decisions] = []
        self._rng, self._rounding = np.random.default_rng(0), 2.0 ** (-19 if probe.fixed else -22)
        self.done, self._constant_speed = 0, None
        self._reading_samples: Ints = np.empty(0, np.int64)
        self._speeds: Floats = np.empty(0)
        if isinstance(speed, tuple):
            self._use_log(*speed)
        else:
            self._constant_speed = float(self._as_given(np.array(speed)))

    def _use_log(self, times_s: Floats, speeds: Floats) -> None:
        """The C can take a reading only between two samples, so both sides get it there."""
        rate, recent = self._model.front_end.sample_rate, expiry_s(times_s) > 0
        self._reading_samples = np.ceil((times_s[recent] * rate).clip(0, 2**53)).astype(np.int64)
        self._speeds = self._as_given(speeds[recent])
        self._stream.report_speed(self._reading_samples / rate, self._speeds)
        for scorer in self._scorers:
            scorer.framer.speed.report(self._reading_samples / rate, self._speeds)

    def _as_given(self, speeds: Floats) -> Floats:
        """Rounded as the C holds them. The ends of the model's range were rounded alike."""
        given = rounded = self._probe.speed_as_given(speeds)
        for end in self._model.speed_range:
            if np.isclose(near := self._probe.speed_as_given(end), end, atol=1):
                given = np.where(rounded == near, end, given)
        return given

    def push(self, samples: Ints, lost: Bools) -> None:
        first, last = self._reading_samples.searchsorted([self.done, self.done + len(samples)])
        starts = self._reading_samples[first:last] - self.done
        readings = dict(zip(starts, self._speeds[first:last], strict=True))
        speed = self._constant_speed if self._model.uses_speed else None
        changes = np.flatnonzero(lost[1:] != lost[:-1]) + 1
        for start, end in pairwise(sorted({0, len(samples), *readings, *changes})):
            if start in readings:
                self._probe.send(Command.REPORT_SPEED, speed=readings[start])
            if lost[start]:
                self._probe.push_lost(end - start, speed)
            else:
                self._probe.push(samples[start:end], speed)
        self.done += len(samples)

        floats = np.where(lost, np.nan, samples * 2.0 ** (1 - 8 * samples.itemsize))
        perturbed = floats * (1 + self._rng.uniform(-self._rounding, self._rounding, len(floats)))
        self._decisions.append(self._stream.push(floats, self._constant_speed))
        for scorer, block in zip(self._scorers, (floats, perturbed), strict=True):
            for frames in scorer.framer.push(block, self._constant_speed):
                scorer.push(frames)

    def finish(self) -> PythonAnswers:
        self._probe.send(Command.FINISH)
        decisions = Decisions.join([*self._decisions, self._stream.finish()])
        front_end = self._model.front_end
        for scorer in self._scorers:
            scorer.push(Frames.empty(0, front_end.n_bands, front_end.envelope), last=True)
        exact, perturbed = ([*map(join, scorer.scores)] for scorer in self._scorers)
        anchors = tuple(
            np.stack([each.residuals for each in alone], axis=1).astype(float)
            for _, *alone in (exact, perturbed)
            if alone
        )
        return PythonAnswers(decisions, exact[0], perturbed[0], anchors, self._stream.time_s)
