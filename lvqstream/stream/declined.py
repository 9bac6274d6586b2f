"""The latest windows of a drive that were declined for their sound or their speed."""

from typing import NamedTuple

import numpy as np

from lvqstream.arrays import Floats, Ints, join, select
from lvqstream.kernels.deciding.decide import Decided
from lvqstream.kernels.scoring.score import Scores
from lvqstream.model import Model
from lvqstream.status import OUT_OF_RANGE, UNFAMILIAR
from lvqstream.stream.diagnosis import MeanSpectra

KEPT_STRETCHES = 32
_STRETCH_S = 1.0  # a shorter window is too noisy to say what has changed
_MOST_WAITING = 64


class Windows(NamedTuple):
    number: Ints  # counted from the drive's start
    status: Ints
    cause: Ints
    nearest: Ints
    estimate: Floats
    speed: Floats
    level_db: Floats
    loudness_db: Floats
    residuals: Floats

    @classmethod
    def of(cls, first: int, scores: Scores, decided: Decided) -> "Windows":
        return cls(
            number=np.arange(first, first + len(decided.statuses)),
            status=decided.statuses,
            cause=decided.familiarity.causes,
            nearest=decided.nearest,
            estimate=scores.estimate,
            speed=scores.speed,
            level_db=scores.level_db,
            loudness_db=decided.familiarity.loudness_db,
            residuals=scores.residuals,
        )


class DeclinedWindows:
    """Keeps half a minute each of unfamiliar and out-of-range windows. Standing is not kept."""

    def __init__(self, model: Model) -> None:
        self._codebook, self._quantity = model.codebook, model.quantity
        self._per_stretch = max(1, round(_STRETCH_S / model.window_s))
        ints, floats = np.empty(0, int), np.empty(0)
        residuals = np.empty((0, model.front_end.n_bands), np.float32)
        self._kept = Windows._make([*[ints] * 4, *[floats] * 4, residuals])
        self._waiting: list[tuple[Scores, Decided]] = []
        self._count = self._sorted = 0

    def add(self, scores: Scores, decided: Decided) -> None:
        self._waiting.append((scores, decided))
        self._count += len(decided.statuses)
        if self._count - self._sorted > _MOST_WAITING:  # one by one, it would slow every stream
            self._sort_out()

    def _sort_out(self) -> Windows:
        if self._waiting:
            parts = [self._kept]
            for scores, decided in self._waiting:
                parts.append(Windows.of(self._sorted, scores, decided))
                self._sorted += len(decided.statuses)
            every, most = join(parts), (KEPT_STRETCHES + 1) * self._per_stretch
            outside = (every.status == OUT_OF_RANGE) & (every.speed != 0)
            rows = [np.flatnonzero(each)[-most:] for each in (every.status == UNFAMILIAR, outside)]
            self._kept, self._waiting = select(every, np.sort(np.concatenate(rows))), []
        return self._kept

    def last(self, status: int, stretches: int, *, consecutive: bool) -> Windows:
        """The last stretches with this status, and as many of the other kind since they began.

        The open stretch waits unless it is alone, so the result changes about once a second.
        """
        kept = self._sort_out()
        stretch = kept.number // self._per_stretch
        own, unfinished = stretch[kept.status == status], self._count // self._per_stretch
        if consecutive:
            own = own[own >= unfinished - stretches]
        if not len(own):
            return select(kept, slice(0))
        if own[0] == unfinished:
            return select(kept, stretch == unfinished)
        rows = (np.unique(own[own < unfinished])[-stretches:][0] <= stretch) & (
            stretch < unfinished
        )
        if len(others := np.unique(stretch[rows & (kept.status != status)])) > stretches:
            rows &= (kept.status == status) | (stretch >= others[-stretches])
        return select(kept, rows)

    def heard(self, windows: Windows) -> MeanSpectra:
        """The windows' spectra, averaged over each stretch."""
        book = self._codebook
        if self._quantity is None:  # a class's prototypes are averaged, which will do for a hint
            members = book.owners == windows.nearest[:, None]
            weights = members / members.sum(axis=1, keepdims=True)
        else:
            weights = self._quantity.weights(windows.estimate)
        prototypes = book.prototypes(windows.speed[:, None])
        levels = windows.residuals + np.einsum("np,npf->nf", weights, prototypes)
        stretch = windows.number // self._per_stretch
        _, starts, counts = np.unique(stretch, return_index=True, return_counts=True)
        return MeanSpectra(
            levels=np.add.reduceat(levels, starts) / counts[:, None],
            speeds=np.add.reduceat(windows.speed, starts) / counts,
            counts=counts,
        )
