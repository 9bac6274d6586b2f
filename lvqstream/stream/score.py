"""The first stage: frames to windows, each scored against the prototypes."""

import numpy as np

from lvqstream.kernels.jit import as_input
from lvqstream.kernels.score import ComparedFrames, Scores, Scoring, Sums, score
from lvqstream.model import Model
from lvqstream.stream.frames import Frames

# With fewer classes or frames, or with more terms, comparing each frame is the quicker way.
_MANY_CLASSES, _MANY_FRAMES, _MOST_TERMS = 16, 16, 33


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
        self._scoring = Scoring(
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
            compared = phi[:0]
        elif self._compares_sums:
            phi = book.basis.columns(context)
            compared = book.search.project(frames.levels, phi)
        else:
            phi, compared = book.compare(frames.levels, context)
        score(ComparedFrames(*frames, phi, compared), self._scoring, self._sums, scores)
        return scores
