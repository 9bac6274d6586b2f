"""Fit prototypes to parts of recordings. The result has no reject rule yet."""

from dataclasses import asdict, dataclass
from typing import Any

import msgspec
import numpy as np

from lvqstream.errors import LvqstreamError
from lvqstream.learn import GLVQ, GMLVQ, GRLVQ, LVQ1
from lvqstream.model import Basis, Codebook, Model, RejectRule, VerdictRule
from lvqstream.study.corpus.corpus import Corpus, Rows
from lvqstream.study.settings import BasisKind, Variant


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


def fit_model(
    corpus: Corpus, recipe: Recipe, rows: Rows, speed_range: tuple[float, float]
) -> Model:
    """A model with prototypes, and rules that reject nothing and give no verdict."""
    classes = len(corpus.labels)
    return Model(
        labels=corpus.labels,
        speed_unit=corpus.speed_unit,
        speed_range=speed_range,
        window_frames=corpus.window_frames,
        front_end=corpus.front_end,
        codebook=_fit_codebook(recipe, rows),
        costs=corpus.costs,
        reject=RejectRule.accepting_all(classes),
        verdict=VerdictRule.never_deciding(classes),
        min_speed=corpus.min_speed,
    )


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
