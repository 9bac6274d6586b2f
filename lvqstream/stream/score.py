"""The first stage: frames to windows, each scored against the prototypes."""

from typing import Any

import numpy as np

from lvqstream.kernels.jit import as_input, unnamed
from lvqstream.kernels.score import Scores, Scoring, Sums, score
from lvqstream.model import Model
from lvqstream.stream.frames import Frames

# With fewer classes or frames, or with more terms, comparing each frame is the quicker way.
_MANY_CLASSES, _MANY_FRAMES, _MOST_TERMS = 16, 16, 33
# A call of the kernels costs more than this many frames do, so single hops are gathered first.
_GATHERED, _MOST_GATHERED, _LONGEST_GATHERED = 48, 56, 16
_NEAR_END = 2  # frames; none waits this near a window's end, whose push is the slowest


def _compares_sums(model: Model) -> bool:
    """Whether a window's distances are linear in a few sums, and best found from those."""
    book = model.codebook
    linear = len(book.owners) == book.n_classes and not book.metric_degree
    many = book.n_classes >= _MANY_CLASSES and model.window_frames >= _MANY_FRAMES
    return linear and many and book.basis.size <= _MOST_TERMS


class ScoreStage:
    """Holds the running sums of one drive's unfinished window."""

    def __init__(self, model: Model) -> None:
        self._codebook = codebook = model.codebook
        spread, unused = model.spread, as_input(np.empty((0, 0)), np.float64)
        self._quantity = quantity = model.quantity
        self._window_frames, self._compares_sums = model.window_frames, _compares_sums(model)
        scoring = Scoring(
            window_frames=model.window_frames,
            lowest_speed=float(model.speed_range[0]),
            highest_speed=float(model.speed_range[1]),
            coefficients=as_input(codebook.coefficients, np.float32),
            owners=codebook.owners,
            product_weights=codebook.search.product_weights if self._compares_sums else unused,
            spread_prototypes=spread.prototypes if spread else unused,
            spread_omega=spread.omega if spread else unused,
            value_omega=codebook.omega[0] if quantity else unused,
            middle_value=(quantity.low + quantity.high) / 2 if quantity else 0.0,
            half_range=(quantity.high - quantity.low) / 2 if quantity else 0.0,
        )
        self._shape = 1 if quantity else codebook.n_classes, codebook.n_features
        self._scoring = unnamed(scoring)
        self._sums = unnamed(Sums.zeros(scoring, codebook.n_classes))
        self._no_scores = Scores.empty(0, *self._shape)
        self._buffer = Frames.empty(_MOST_GATHERED + _LONGEST_GATHERED, codebook.n_features)
        self._waiting = 0  # frames in the buffer
        self._window_filled = 0  # frames, counting those that wait

    def empty(self, windows: int) -> Scores:
        return Scores.empty(windows, *self._shape) if windows else self._no_scores

    def completed_by(self, frames: int, last: bool) -> int:
        """How many windows a push of this many frames would return."""
        windows, rest = divmod(self._window_filled + frames, self._window_frames)
        return windows + (last and 2 * rest >= self._window_frames)

    def push(self, frames: Frames, *, last: bool = False, out: Scores | None = None) -> Scores:
        """The windows that these frames complete. With `last`, half a window is enough."""
        scores = out or self.empty(self.completed_by(len(frames.faults), last))
        windows = len(scores.faults)
        filled = self._window_filled + len(frames.faults) - windows * self._window_frames
        self._window_filled = max(filled, 0)
        start, stop = self._waiting, self._waiting + len(frames.faults)
        urgent = windows or self._window_frames - filled <= _NEAR_END
        if stop - start <= _LONGEST_GATHERED and (start or not urgent):
            self._buffer.levels[start:stop] = frames.levels
            self._buffer.faults[start:stop] = frames.faults
            self._buffer.speeds[start:stop] = frames.speeds
            self._buffer.level_db[start:stop] = frames.level_db
            self._waiting = stop
            if urgent or stop >= _MOST_GATHERED:
                self._score_waiting(scores)
        else:
            if self._waiting:
                self._score_waiting(self._no_scores)
            self._score(frames, scores)
        return scores

    def catch_up(self) -> None:
        """Score the frames that wait, if a push would soon have to."""
        near_end = self._window_frames - self._window_filled <= 2 * _NEAR_END
        if self._waiting >= (1 if near_end else _GATHERED):
            self._score_waiting(self._no_scores)

    def _score_waiting(self, scores: Scores) -> None:
        self._score(Frames._make([each[: self._waiting] for each in self._buffer]), scores)
        self._waiting = 0

    def _score(self, frames: Frames, scores: Scores) -> None:
        book, context = self._codebook, frames.speeds[:, None]
        if self._quantity is not None:  # whole windows are compared, and no frames
            phi = book.basis.columns(context)
            compared = phi[:0]
        elif self._compares_sums:
            phi = book.basis.columns(context)
            compared = book.search.project(frames.levels, phi)
        else:
            phi, compared = book.compare(frames.levels, context)
        given: Any = (*frames, phi, compared)
        score(given, self._scoring, self._sums, unnamed(scores))
