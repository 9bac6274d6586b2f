"""Fit prototypes to parts of recordings. The result has no reject rule yet."""

from dataclasses import asdict, dataclass, fields
from typing import Any

import msgspec
import numpy as np

from lvqstream.arrays import Floats
from lvqstream.errors import LvqstreamError, require
from lvqstream.learn import GLVQ, GMLVQ, GRLVQ, LVQ1, LVQRegressor
from lvqstream.model import Basis, Codebook, Model, Quantity, RejectRule, Spread, VerdictRule
from lvqstream.model.spread import FEWEST_FRAMES
from lvqstream.study.corpus.corpus import Rows
from lvqstream.study.corpus.portion import CorpusPart, balanced_samples
from lvqstream.study.settings import BasisKind, Settings, Variant
from lvqstream.text import quoted

_ESTIMATORS = {"glvq": GLVQ, "grlvq": GRLVQ, "gmlvq": GMLVQ}
_PARAMETER_NAMES = {
    "layers": "hidden_layers",
    "prototypes": "prototypes_per_class",
    "iterations": "max_iter",
    "seed": "random_state",
}


@dataclass(frozen=True)
class Recipe:
    """The options of one fit, as a model file records them.

    A field gets its value from the `Settings` field of the same name, and gives it to the
    estimator's parameter of that name (or of the name in `_PARAMETER_NAMES`).
    """

    variant: Variant = "gmlvq"
    basis: BasisKind = "polynomial"
    degree: int = 2
    class_degree: int | None = None
    value_degree: int = 2  # for a value model
    shrinkage: float = 0.0
    layers: tuple[int, ...] = (16, 16)
    prototypes: int = 1
    rank: int | None = None
    metric_degree: int = 0
    pool: int = 1  # consecutive frames that are averaged into one training row
    iterations: int = 25  # of margin training; 0 leaves the closed form
    spread: bool = False
    seed: int = 0

    @classmethod
    def asked_for(cls, settings: Settings) -> "Recipe":
        """The options that `settings` fixes, and defaults for those that it leaves open."""
        given = {field.name: getattr(settings, field.name, None) for field in fields(cls)}
        fixed: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
        return cls(**fixed)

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
        """Ready for `codebook_for`, whose samples bring their context and weights."""
        if self.variant == "lvq1":  # its iterations are of another kind
            return LVQ1(prototypes_per_class=self.prototypes, random_state=self.seed)
        kind = _ESTIMATORS[self.variant]
        options = {_PARAMETER_NAMES.get(name, name): value for name, value in vars(self).items()}
        known = options.keys() & {field.name for field in fields(kind)}
        return kind(**{name: options[name] for name in known})


def fit_model(data: CorpusPart, recipe: Recipe, speed_range: tuple[float, float]) -> Model:
    """A model fitted to `data`. Until calibrated, it rejects nothing and gives no verdict."""
    corpus = data.corpus
    classes, quantity = len(corpus.costs.errors), corpus.quantity
    if quantity is None:
        codebook = _fit_codebook(recipe, data)
    else:
        rows = data.rows(recipe.pool)
        codebook, quantity = _fit_continuum(recipe, rows, corpus.values[rows.recording], quantity)
    with_spread = recipe.spread and corpus.window_frames >= FEWEST_FRAMES
    return Model(
        labels=corpus.labels if quantity is None else quantity.labels,
        quantity=quantity,
        speed_unit=corpus.speed_unit,
        speed_range=speed_range,
        window_frames=corpus.window_frames,
        front_end=corpus.front_end,
        codebook=codebook,
        spread=_fit_spread(data, codebook) if with_spread else None,
        costs=corpus.costs,
        reject=RejectRule.accepting_all(classes),
        verdict=VerdictRule.never_deciding(classes),
        min_speed=corpus.min_speed,
        uses_speed=corpus.uses_speed,
    )


def _fit_codebook(recipe: Recipe, data: CorpusPart) -> Codebook:
    rows = data.rows(recipe.pool)
    book: Codebook = recipe.estimator().codebook_for(data.samples(recipe.pool))
    if recipe.variant == "lvq1":
        book = book.replace(
            basis=Basis(rows.speeds.min(keepdims=True), rows.speeds.max(keepdims=True))
        )
    # Thresholds found on the folds' models must suit the final one, so all share one scale:
    # the mean squared distance from a training row to its own class is 1.
    return book.replace(omega=book.omega / _typical_distance(book, rows))


def _fit_continuum(
    recipe: Recipe, rows: Rows, values: Floats, quantity: Quantity
) -> tuple[Codebook, Quantity]:
    """The anchors, and the quantity with the range of values that they stand for."""
    require(
        np.ptp(values) > 0,
        f"with one group held out, the others all have the same {quoted(quantity.name)}; "
        "record more groups at other values",
    )
    estimator = LVQRegressor(
        context=[-1],
        degree=recipe.degree,
        value_degree=recipe.value_degree,
        class_degree=recipe.class_degree or 0,
    ).fit(rows.with_speed, values)
    low, high = estimator.range_
    return estimator.codebook_, quantity.replace(low=low, high=high)


def _fit_spread(data: CorpusPart, codebook: Codebook) -> Spread | None:
    """In closed form, and scaled to weigh as much in a window's distance as its mean spectrum."""
    corpus = data.corpus
    rows = corpus.spreads(data.spans)
    if len(np.unique(rows.truth)) < len(corpus.labels):
        return None
    book = GMLVQ(degree=0, max_iter=0, random_state=0).codebook_for(balanced_samples(rows))
    wanted = _typical_distance(codebook, data.rows(corpus.window_frames))
    # Along the later rows of Ω the classes do not differ.
    omega = book.omega[0, : len(corpus.labels) - 1] * wanted / _typical_distance(book, rows)
    return Spread(book.coefficients[:, 0], omega)


def _typical_distance(book: Codebook, rows: Rows) -> float:
    """The RMS distance from the rows to their own classes."""
    distances = book.distances(rows.levels, rows.speeds[:, None])
    own = distances[np.arange(len(distances)), rows.truth].mean(dtype=float)
    return float(np.sqrt(max(own, 1e-6 * distances.mean(), 1e-20)))
