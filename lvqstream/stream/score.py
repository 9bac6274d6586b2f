"""The first stage: frames to windows, each scored against the prototypes."""

import numpy as np

from lvqstream.kernels.jit import as_input
from lvqstream.kernels.scoring.score import ComparedFrames, Scores, Scoring, Sums, score
from lvqstream.model import Model
from lvqstream.stream.frames import Frames


class ScoreStage:
    """Holds the running sums of one drive's unfinished window."""

    def __init__(self, model: Model) -> None:
        self._codebook = codebook = model.codebook
        spread, unused = model.spread, as_input(np.empty((0, 0)), np.float64)
        self._quantity = quantity = model.quantity
        self._window_frames = model.window_frames
        self._scoring = Scoring(
            window_frames=model.window_frames,
            lowest_speed=float(model.speed_range[0]),
            highest_speed=float(model.speed_range[1]),
            coefficients=as_input(codebook.coefficients, np.float32),
            owners=codebook.owners,
            spread_prototypes=spread.prototypes if spread else unused,
            spread_omega=spread.omega if spread else unused,
            value_omega=codebook.omega[0] if quantity else unused,
            middle_value=(quantity.low + quantity.high) / 2 if quantity else 0.0,
            half_range=(quantity.high - quantity.low) / 2 if quantity else 0.0,
        )
        self._shape = 1 if quantity else codebook.n_classes, codebook.n_features
        self._sums = Sums.zeros(self._scoring, codebook.n_classes)
        self._no_scores = Scores.empty(0, *self._shape)

    def push(self, frames: Frames, *, last: bool = False) -> Scores:
        """The windows that these frames complete. With `last`, half a window is enough."""
        windows, rest = divmod(self._sums.frames + len(frames.faults), self._window_frames)
        windows += last and 2 * rest >= self._window_frames
        scores = Scores.empty(windows, *self._shape) if windows else self._no_scores
        book, context = self._codebook, frames.speeds[:, None]
        if self._quantity is not None:  # whole windows are compared, and no frames
            phi = book.basis.columns(context)
            distances = phi[:0]
        else:
            phi, distances = book.compare(frames.levels, context)
        score(ComparedFrames(*frames, phi, distances), self._scoring, self._sums, scores)
        return scores
