"""One fit: spans of takes and a recipe in, a model that answers everything out."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import msgspec
import numpy as np

from lvqstream.arrays import Floats, Ints
from lvqstream.errors import LvqstreamError
from lvqstream.learn import GLVQ, GMLVQ, GRLVQ, LVQ1
from lvqstream.model import Basis, Codebook, Costs, FrontEnd, Model, RejectRule, VerdictRule
from lvqstream.stream import Decider, Decisions, Frames
from lvqstream.study.corpus.features import RecordingFeatures
from lvqstream.study.corpus.folds import Span
from lvqstream.study.settings import BasisKind, Variant
from lvqstream.text import quoted

MAX_ROWS = 30_000  # per fit; more rows of the same recordings no longer change the model
SPEED_MARGIN = 0.02  # of the highest speed
_CHUNK_FRAMES = 1 << 16


@dataclass(frozen=True)
class Recipe:
    """Everything about one fit. A training row is the mean of `pool` consecutive frames."""

    variant: Variant = "gmlvq"
    basis: BasisKind = "polynomial"
    degree: int = 2
    shrinkage: float = 0.0
    layers: tuple[int, ...] = (16, 16)
    prototypes: int = 1
    rank: int | None = None
    metric_degree: int = 0
    pool: int = 1
    iterations: int = 25  # of margin training
    seed: int = 0

    @classmethod
    def of(cls, model: Model) -> "Recipe":
        """The recipe that a model's prototypes were fitted by."""
        try:
            recipe = msgspec.convert(model.training.recipe, cls)
            if model.training.recipe and recipe.pool >= 1:
                return recipe
        except msgspec.ValidationError:
            pass
        raise LvqstreamError("the model does not say how it was trained; give unseen recordings")

    def record(self) -> dict[str, Any]:
        return asdict(self) | {"layers": list(self.layers)}

    def estimator(self) -> Any:
        common: dict[str, Any] = {
            "prototypes_per_class": self.prototypes,
            "class_weight": "balanced",
            "random_state": self.seed,
        }
        if self.variant == "lvq1":
            return LVQ1(**common)
        common |= {"context": [-1], "basis": self.basis, "degree": self.degree}
        common |= {"hidden_layers": self.layers, "shrinkage": self.shrinkage}
        common |= {"max_iter": self.iterations}
        if self.variant == "glvq":
            return GLVQ(**common)
        if self.variant == "grlvq":
            return GRLVQ(metric_degree=self.metric_degree, **common)
        return GMLVQ(metric_degree=self.metric_degree, rank=self.rank, **common)


class Rows(NamedTuple):
    levels: Floats
    speeds: Floats
    truth: Ints

    @property
    def with_speed(self) -> Floats:
        return np.column_stack([self.levels, self.speeds.astype(np.float32)])


@dataclass(frozen=True)
class Corpus:
    """Takes under one front end, and what every model fitted to them shares."""

    takes: Sequence[RecordingFeatures]
    labels: tuple[str, ...]
    front_end: FrontEnd
    window_frames: int
    speed_unit: str
    min_speed: float | None
    costs: Costs

    @classmethod
    def of(cls, model: Model, takes: Sequence[RecordingFeatures]) -> "Corpus":
        shared = model.labels, model.front_end, model.window_frames, model.speed_unit
        return cls(takes, *shared, model.min_speed, model.costs)

    def rows(self, spans: Sequence[Span], pool: int) -> Rows:
        """Training rows, thinned evenly within each class that has more than its share."""
        frames = np.zeros(len(self.labels))
        for index, start, stop in spans:
            frames[self.takes[index].truth] += self.takes[index].usable[start:stop].sum()
        strides = np.ceil(frames / pool / (MAX_ROWS / len(self.labels))).clip(min=1).astype(int)
        parts = []
        for index, start, stop in spans:
            take = self.takes[index]
            levels, speeds = (a[:: strides[take.truth]] for a in take.pooled(pool, start, stop))
            parts.append((levels.copy(), speeds, np.full(len(speeds), take.truth)))
        return Rows(*map(np.concatenate, zip(*parts, strict=True)))

    def speeds_heard(self, spans: Sequence[Span]) -> Floats:
        """Each class's lowest and highest usable speed."""
        ranges = np.tile([np.inf, -np.inf], (len(self.labels), 1))
        for index, start, stop in spans:
            take = self.takes[index]
            speeds, (low, high) = take.frames.speeds[start:stop], ranges[take.truth]
            speeds = speeds[take.usable[start:stop]]
            ranges[take.truth] = speeds.min(initial=low), speeds.max(initial=high)
        return ranges

    def speed_range(self, spans: Sequence[Span]) -> tuple[float, float]:
        """The speeds that every class was heard at, plus a margin. Low exceeds high if none."""
        ranges = self.speeds_heard(spans)
        low, high = ranges[:, 0].max(), ranges[:, 1].min()
        margin = SPEED_MARGIN * max(abs(low), abs(high))
        floor = -np.inf if self.min_speed is None else self.min_speed
        return float(max(low - margin, floor)), float(high + margin)

    def checked_speed_range(self, spans: Sequence[Span]) -> tuple[float, float]:
        low, high = self.speed_range(spans)
        if low > high:
            ranges = self.speeds_heard(spans)
            slow, fast = ranges[:, 1].argmin(), ranges[:, 0].argmax()
            raise LvqstreamError(
                f"no speed is shared by every class: {quoted(self.labels[slow])} was heard only up "
                f"to {ranges[slow, 1]:g} {self.speed_unit} and {quoted(self.labels[fast])} only "
                f"from {ranges[fast, 0]:g}; record the classes at overlapping speeds"
            )
        return low, high

    def fit(self, recipe: Recipe, rows: Rows, speed_range: tuple[float, float]) -> Model:
        """A model with prototypes, and rules that reject nothing and give no verdict."""
        classes = len(self.labels)
        return Model(
            labels=self.labels,
            speed_unit=self.speed_unit,
            speed_range=speed_range,
            window_frames=self.window_frames,
            front_end=self.front_end,
            codebook=_fit_codebook(recipe, rows),
            costs=self.costs,
            reject=RejectRule.accepting_all(classes),
            verdict=VerdictRule.never_deciding(classes),
            min_speed=self.min_speed,
        )

    def decide(self, model: Model, span: Span) -> Decisions:
        """A span's windows, through the second half of a stream."""
        decider, (levels, faults, speeds) = Decider(model), self.takes[span.take].frames
        parts = []
        for start in range(span.start, span.stop, _CHUNK_FRAMES):
            chunk = slice(start, min(start + _CHUNK_FRAMES, span.stop))
            parts.append(decider.push(Frames(levels[chunk], faults[chunk], speeds[chunk])))
        return Decisions.join([*parts, decider.finish()])


def _fit_codebook(recipe: Recipe, rows: Rows) -> Codebook:
    if recipe.variant == "lvq1":
        book = recipe.estimator().fit(rows.levels, rows.truth).codebook_
        book = book.replace(
            basis=Basis(rows.speeds.min(keepdims=True), rows.speeds.max(keepdims=True))
        )
    else:
        book = recipe.estimator().fit(rows.with_speed, rows.truth).codebook_
    # Thresholds found on the folds' models must suit the final one, so all share one scale:
    # the mean squared distance from a training row to its own class is 1.
    distances = book.distances(rows.levels, rows.speeds[:, None])
    own = distances[np.arange(len(distances)), rows.truth].mean(dtype=float)
    return book.replace(omega=book.omega / np.sqrt(max(own, 1e-6 * distances.mean(), 1e-20)))
