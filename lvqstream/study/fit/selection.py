"""Cross-validation, and choosing what the user left open by it."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from lvqstream.learn.relevance import default_rank
from lvqstream.parallel import Progress, ordered_map
from lvqstream.status import has_good_input, was_judged
from lvqstream.stream import Decisions
from lvqstream.study.corpus.corpus import Corpus
from lvqstream.study.corpus.folds import Fold, Span, Split, full_spans
from lvqstream.study.fit.fitting import Recipe, fit_model
from lvqstream.study.settings import Settings

DEGREES = (0, 1, 2, 3)
SHRINKAGES = (0.0, 0.5, 0.9)
ITERATIONS = (2, 25)  # on pooled frames, long margin training can learn the individuals
# Windows at answered speeds are the model's job, but there are few and they saturate. So windows at
# any speed count too, and single frames break the remaining ties.
_ANY_SPEED_WEIGHT, _FRAME_WEIGHT = 0.25, 0.1


@dataclass(frozen=True)
class Trial:
    """A recipe's decisions on held-out spans, each from the model of its fold."""

    corpus: Corpus
    recipe: Recipe
    held_out: list[tuple[Span, Decisions]]
    score: float


def balanced_accuracy(
    corpus: Corpus, held_out: Sequence[tuple[Span, Decisions]], counts: Callable = has_good_input
) -> float:
    """Of `nearest` over windows in motion; by default, at speeds that are not answered too."""
    right, total = np.zeros((2, len(corpus.labels)))
    for span, decisions in held_out:
        scored, truth = (
            counts(decisions.status_code),
            corpus.recordings[span.recording].truth,
        )
        if corpus.min_speed is not None:
            scored &= decisions.speed >= corpus.min_speed
        right[truth] += np.sum(decisions.nearest_index[scored] == truth)
        total[truth] += scored.sum()
    return float(np.mean(right / total.clip(min=1)))


class CrossValidation:
    """Tries recipes on one split."""

    def __init__(self, corpus: Corpus, split: Split, executor: Executor | None) -> None:
        self.split, self._executor = split, executor
        self.speed_range = corpus.checked_speed_range(full_spans(corpus.recordings))
        self._ranges = [corpus.speed_range(fold.train) for fold in split.folds]
        # Thresholds come from the windows that a fold's own model would answer. With only two
        # speeds there are none, and then those that the final model would answer have to serve.
        if not self._every_class_is_answered(corpus):
            self._ranges = [self.speed_range] * len(split.folds)

    def _every_class_is_answered(self, corpus: Corpus) -> bool:
        answered = np.zeros(len(corpus.labels))
        for fold, (low, high) in zip(self.split.folds, self._ranges, strict=True):
            if low > high:
                return False
            for index, start, stop in fold.test:
                features = corpus.recordings[index]
                speeds = features.frames.speeds[start:stop][features.usable[start:stop]]
                answered[features.truth] += np.sum((low <= speeds) & (speeds <= high))
        return bool(answered.min() >= corpus.window_frames)

    def trial(self, corpus: Corpus, recipe: Recipe) -> Trial:
        folds = zip(self.split.folds, self._ranges, strict=True)
        results = list(ordered_map(partial(_try_fold, corpus, recipe), folds, self._executor))
        held_out = sorted((pair for pairs, _ in results for pair in pairs), key=lambda p: p[0])
        right, total = np.sum([counts for _, counts in results], axis=0)
        by_frame = float(np.mean(right / total.clip(min=1)))
        score = balanced_accuracy(corpus, held_out, was_judged) + _FRAME_WEIGHT * by_frame
        score += _ANY_SPEED_WEIGHT * balanced_accuracy(corpus, held_out)
        return Trial(corpus, recipe, held_out, score)

    def choose(self, corpora: Sequence[Corpus], settings: Settings, progress: Progress) -> Trial:
        """Settle the band edge, the training, degree with shrinkage, and the training again.

        The first candidate wins a tie.
        """
        window, static = corpora[0].window_frames, settings.variant == "lvq1"
        pools = sorted({1, max(1, window // 8), max(1, window // 2)}, reverse=True)
        trainings: list[dict] = [
            {"pool": pool, "iterations": iterations}
            for pool in pools
            for iterations in (ITERATIONS[1:] if pool == 1 or static else ITERATIONS)
        ]
        shapes = _shapes(settings)
        rank = settings.rank or default_rank(len(corpora[0].labels), corpora[0].front_end.n_bands)
        start = Recipe.asked_for(settings)
        start = replace(start, rank=rank, **trainings[0], **shapes[len(shapes) // 2])
        stages = [trainings, shapes] + [trainings] * (len(shapes) > 1)
        done, total = 0, len(corpora) + sum(map(len, stages))

        def best_of(candidates: list[tuple[Corpus, Recipe]], known: Trial | None) -> Trial:
            nonlocal done
            best = None
            for corpus, recipe in candidates:
                progress("Choosing a model on held-out data", done, total)
                trial = known if known and known.recipe == recipe else self.trial(corpus, recipe)
                best = trial if best is None or trial.score > best.score else best
                done += 1
            assert best is not None
            return best

        best = best_of([(corpus, start) for corpus in corpora], None)
        for stage in stages:
            best = best_of([(best.corpus, replace(best.recipe, **each)) for each in stage], best)
        return best


def _shapes(settings: Settings) -> list[dict]:
    """The ways in which prototypes may follow speed, simplest first."""
    shrinkages = SHRINKAGES[::-1] if settings.shrinkage is None else (settings.shrinkage,)
    if settings.basis == "network":
        return [{"degree": 0, "shrinkage": shrinkage} for shrinkage in shrinkages]
    if settings.degree is not None:  # the paper's polynomial, as it was asked for
        return [{"degree": settings.degree, "shrinkage": settings.shrinkage or 0.0}]
    return [
        {"degree": degree, "shrinkage": shrinkage}
        for degree in ((0,) if settings.variant == "lvq1" else DEGREES)
        for shrinkage in (shrinkages if degree else (0.0,))
    ]


def _try_fold(
    corpus: Corpus, recipe: Recipe, job: tuple[Fold, tuple[float, float]]
) -> tuple[list[tuple[Span, Decisions]], np.ndarray]:
    """The fold's held-out windows, and per class its right and total held-out frames."""
    fold, speed_range = job
    model = fit_model(corpus, recipe, corpus.rows(fold.train, recipe.pool), speed_range)
    levels, speeds, truth = corpus.rows(fold.test, 1)
    right = model.codebook.distances(levels, speeds[:, None]).argmin(axis=1) == truth
    counts = [np.bincount(truth, weights, len(corpus.labels)) for weights in (right, None)]
    return [(span, corpus.decide(model, span)) for span in fold.test], np.array(counts, float)
