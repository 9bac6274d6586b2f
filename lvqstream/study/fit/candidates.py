"""The recipes that `train` tries for what the user left open."""

from dataclasses import replace

import numpy as np

from lvqstream.model.spread import FEWEST_FRAMES
from lvqstream.study.corpus.corpus import Corpus
from lvqstream.study.fit.fitting import Recipe
from lvqstream.study.settings import Settings

DEGREES = (0, 1, 2, 3)
SHRINKAGES = (0.0, 0.5, 0.9)
# Tread and engine orders sweep through the bands alike for all classes, which takes a high degree.
# What tells the classes apart changes slowly with speed.
SHARED_DEGREES, CLASS_DEGREE = (6, 10), 1
ITERATIONS = (2, 25)  # on pooled frames, long margin training can learn the individuals
_MANY_CLASSES = 16  # the margin costs rows times classes, so it then outweighs all other work
_VALUE_ROW_S = 1.0  # shorter means would fit the metric to noise that a drive averages away


def candidates(corpus: Corpus, settings: Settings) -> tuple[Recipe, list[list[dict]]]:
    """A middling recipe, under which the bands are compared, and stages of changes to try on it."""
    asked_for, window = Recipe.asked_for(settings), corpus.window_frames
    if corpus.quantity is not None:
        wanted = (*DEGREES, *SHARED_DEGREES) if settings.degree is None else (settings.degree,)
        degrees: list[dict] = [{"degree": degree} for degree in wanted]
        degrees = _supported(corpus, degrees) or degrees
        pool = max(window, round(_VALUE_ROW_S / corpus.front_end.hop_s))
        forms: list[dict] = [
            {"value_degree": n, "class_degree": m} for n in (1, 2) for m in (0, CLASS_DEGREE)
        ]
        start = replace(asked_for, pool=pool, iterations=0, **degrees[-1], **forms[0])
        return start, [degrees, forms]

    trainings, shapes = _trainings(window, settings), _shapes(corpus, settings)
    own = [shape for shape in shapes if shape.get("class_degree") is None]
    start = replace(asked_for, **trainings[len(trainings) // 2], **own[len(own) // 2])
    stages = [trainings, shapes] + [trainings] * (len(shapes) > 1)
    if len(corpus.labels) >= _MANY_CLASSES and len(shapes) > 1:
        # Shapes are compared in closed form, and the margin then has to beat the winner as it is.
        stages = [trainings, [shape | {"iterations": 0} for shape in shapes], [{}, *trainings]]
    return start, stages + [[{"spread": False}, {"spread": True}]] * (window >= FEWEST_FRAMES)


def _trainings(window_frames: int, settings: Settings) -> list[dict]:
    """The closed form on window means, then margin training on ever shorter means."""
    pools = sorted({1, max(1, window_frames // 8), max(1, window_frames // 2)}, reverse=True)
    if settings.variant == "lvq1":
        return [{"pool": pool} for pool in pools]
    margins = [
        {"pool": pool, "iterations": iterations}
        for pool in pools
        for iterations in (ITERATIONS[1:] if pool == 1 else ITERATIONS)
    ]
    # Single frames are too noisy for margin training to learn individuals, so it is always used.
    return [{"pool": window_frames, "iterations": 0}] * (window_frames > 1) + margins


def _shapes(corpus: Corpus, settings: Settings) -> list[dict]:
    """The ways in which prototypes may follow speed, simplest first."""
    shrinkages = SHRINKAGES[::-1] if settings.shrinkage is None else (settings.shrinkage,)
    if settings.basis == "network":
        return [{"degree": 0, "shrinkage": shrinkage} for shrinkage in shrinkages]
    if settings.degree is not None:  # the paper's polynomial, as it was asked for
        return [{"degree": settings.degree, "shrinkage": settings.shrinkage or 0.0}]
    if settings.variant == "lvq1":
        return [{"degree": 0, "shrinkage": 0.0}]
    own: list[dict] = [
        {"degree": degree, "class_degree": None, "shrinkage": shrinkage}
        for degree in DEGREES
        for shrinkage in (shrinkages if degree else (0.0,))
    ]
    shared = [
        {"degree": degree, "class_degree": CLASS_DEGREE, "shrinkage": settings.shrinkage or 0.0}
        for degree in SHARED_DEGREES
    ]
    return _supported(corpus, own + shared)


def _supported(corpus: Corpus, shapes: list[dict]) -> list[dict]:
    """Those whose degree is below the number of different speeds."""
    speeds = np.unique(np.concatenate([r.frames.speeds[r.usable] for r in corpus.recordings]))
    return [shape for shape in shapes if shape["degree"] < len(speeds)]
