"""What a stream answers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lvqstream.arrays import Bools, Floats, Ints
from lvqstream.kernels.accumulate import Verdicts
from lvqstream.kernels.decide import Decided
from lvqstream.kernels.reliability import NONE
from lvqstream.kernels.score import Scores
from lvqstream.status import ACCEPTED, CAUSES, STATUSES


class Decision(NamedTuple):
    """One window. `label` repeats `nearest` only when `status` is "accepted"."""

    time_s: float
    speed: float
    label: str | None
    status: str
    nearest: str | None
    reliability: float


class Verdict(NamedTuple):
    """The drive so far. `status` is "accepted" or "undecided"."""

    label: str | None
    status: str
    nearest: str | None
    margin: float
    evidence_s: float  # driving that counts toward it, after fading
    reason: str | None  # when undecided, the window status that prevents a verdict
    probability: float | None = None  # that `nearest` is right
    why: str | None = None  # when undecided, the reason in words


@dataclass(frozen=True, eq=False)
class Decisions:
    """Consecutive windows: iterate for one `Decision` each, or read the columns as arrays.

    The `_index` columns point into `labels`, with −1 for none.
    """

    labels: tuple[str, ...]
    time_s: Floats
    speed: Floats
    status_code: Ints
    nearest_index: Ints
    reliability: Floats
    distances: Floats  # mean squared distance, a column per class
    residual_db: Floats
    level_db: Floats
    cause_code: Ints  # why a window is unfamiliar, as an index into `CAUSES`
    novelty: Floats  # this and the next two are what `model.gate` sets limits on
    recent_novelty: Floats
    loudness_db: Floats
    verdict_index: Ints  # the drive's verdict after each window
    verdict_margin: Floats

    @classmethod
    def of(
        cls,
        labels: tuple[str, ...],
        time_s: Floats,
        scores: Scores,
        decided: Decided,
        verdicts: Verdicts,
    ) -> "Decisions":
        """What the three stages made of the same windows."""
        return cls(
            labels=labels,
            time_s=time_s,
            speed=scores.speed,
            status_code=decided.statuses,
            nearest_index=decided.nearest,
            reliability=decided.reliability,
            distances=scores.distances,
            residual_db=scores.residual_db,
            level_db=scores.level_db,
            cause_code=decided.familiarity.causes,
            novelty=decided.familiarity.novelty,
            recent_novelty=decided.familiarity.recent_novelty,
            loudness_db=decided.familiarity.loudness_db,
            verdict_index=verdicts.given,
            verdict_margin=verdicts.margins,
        )

    @classmethod
    def none(cls, labels: tuple[str, ...]) -> "Decisions":
        floats, ints, table = np.empty(0), np.empty(0, np.int64), np.empty((0, len(labels)))
        return cls(
            labels=labels,
            time_s=floats,
            speed=floats,
            status_code=np.empty(0, np.uint8),
            nearest_index=ints,
            reliability=floats,
            distances=table,
            residual_db=floats,
            level_db=floats,
            cause_code=np.empty(0, np.uint8),
            novelty=floats,
            recent_novelty=floats,
            loudness_db=floats,
            verdict_index=ints,
            verdict_margin=floats,
        )

    @classmethod
    def join(cls, parts: Sequence["Decisions"]) -> "Decisions":
        """One or more runs of windows, end to end."""
        if len(parts) == 1:
            return parts[0]
        columns = ([getattr(part, column.name) for part in parts] for column in fields(cls)[1:])
        return cls(parts[0].labels, *map(np.concatenate, columns))

    def select(self, rows: slice | Bools | Ints) -> "Decisions":
        columns = (getattr(self, column.name)[rows] for column in fields(self)[1:])
        return Decisions(self.labels, *columns)

    @property
    def accepted(self) -> Bools:
        return self.status_code == ACCEPTED

    @property
    def status(self) -> NDArray[Any]:
        return np.array(STATUSES, object)[self.status_code]

    @property
    def cause(self) -> NDArray[Any]:
        """Why each unfamiliar window is so, and None for the others."""
        return np.array([None, *CAUSES[1:]], object)[self.cause_code]

    @property
    def nearest(self) -> NDArray[Any]:
        return self._names(self.nearest_index)

    @property
    def label(self) -> NDArray[Any]:
        return self._names(np.where(self.accepted, self.nearest_index, NONE))

    def _names(self, indices: Ints) -> NDArray[Any]:
        return np.array([*self.labels, None], object)[indices]

    def __len__(self) -> int:
        return len(self.time_s)

    def __iter__(self) -> Iterator[Decision]:
        columns = (getattr(self, name).tolist() for name in Decision._fields)
        return map(Decision, *columns) if len(self) else iter(())

    def __getitem__(self, index: int) -> Decision:
        nearest = (*self.labels, None)[self.nearest_index[index]]
        status = self.status_code[index]
        return Decision(
            float(self.time_s[index]),
            float(self.speed[index]),
            nearest if status == ACCEPTED else None,
            STATUSES[status],
            nearest,
            float(self.reliability[index]),
        )
