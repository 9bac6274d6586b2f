"""The first stage: frames to windows, each scored against the prototypes."""

import numpy as np

from lvqstream.kernels.jit import as_input
from lvqstream.kernels.lanes import LANES
from lvqstream.kernels.score import ComparedFrames, Scores, Scoring, Sums, score
from lvqstream.model import Model
from lvqstream.stream.frames import Frames


class ScoreStage:
    """Holds the running sums of one drive's unfinished window."""

    def __init__(self, model: Model) -> None:
        self._codebook = codebook = model.codebook
        self._scoring = Scoring(
            window_frames=model.window_frames,
            lowest_speed=float(model.speed_range[0]),
            highest_speed=float(model.speed_range[1]),
            coefficients=as_input(codebook.coefficients, np.float32),
            owners=codebook.owners,
        )
        self._classes = codebook.n_classes
        self._sums = Sums.zeros(self._classes, codebook.basis.size, codebook.n_features)
        self._no_scores = Scores.empty(0, self._classes)
        self._waiting: list[Frames] = []
        self._window_filled = 0  # frames, counting those that wait

    def push(self, frames: Frames, *, last: bool = False) -> Scores:
        """The windows that these frames complete. With `last`, half a window is enough."""
        window_frames = self._scoring.window_frames
        windows, self._window_filled = divmod(
            self._window_filled + len(frames.faults), window_frames
        )
        if last and 2 * self._window_filled >= window_frames:
            windows, self._window_filled = windows + 1, 0
        # A few frames cost the kernels as much as one, so live input is gathered first.
        if not windows and len(frames.faults) < LANES and len(self._waiting) < LANES - 1:
            self._waiting.append(Frames(frames.levels.copy(), frames.faults, frames.speeds))
            return self._no_scores
        if self._waiting:
            frames = Frames.join([*self._waiting, frames])
            self._waiting.clear()

        phi, distances = self._codebook.compare(frames.levels, frames.speeds[:, None])
        compared = ComparedFrames(frames.levels, frames.faults, frames.speeds, phi, distances)
        scores = Scores.empty(windows, self._classes)
        score(compared, self._scoring, self._sums, scores)
        return scores
