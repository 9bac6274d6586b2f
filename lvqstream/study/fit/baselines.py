"""What simpler methods score on the same bands, training rows and held-out windows."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from lvqstream.arrays import Floats
from lvqstream.stream import Decisions
from lvqstream.study.corpus.corpus import Corpus, Rows
from lvqstream.study.corpus.folds import Span
from lvqstream.study.fit.fitting import Recipe
from lvqstream.study.fit.selection import CrossValidation, Trial, balanced_accuracy

CHOSEN, STATIC, LDA = "this model", "static GMLVQ", "LDA given speed"


def baselines(validation: CrossValidation, chosen: Trial) -> dict[str, float]:
    """Balanced accuracy per held-out window in motion, without reject."""
    corpus, recipe = chosen.corpus, chosen.recipe
    static = validation.trial(
        corpus,
        Recipe(
            degree=0,
            rank=recipe.rank,
            pool=recipe.pool,
            iterations=recipe.iterations,
            seed=recipe.seed,
        ),
    )
    scores = {
        CHOSEN: balanced_accuracy(corpus, chosen.held_out),
        STATIC: balanced_accuracy(corpus, static.held_out),
    }
    windows, by_lda = dict(chosen.held_out), []
    for fold in validation.split.folds:
        rows = corpus.rows(fold.train, recipe.pool)
        if np.bincount(rows.truth).min() < 2:  # LDA needs a spread within each class
            return scores
        lda = fit_lda(rows)
        by_lda += [(span, _relabelled(corpus, span, windows[span], lda)) for span in fold.test]
    return scores | {LDA: balanced_accuracy(corpus, by_lda)}


def fit_lda(rows: Rows) -> Any:
    classes = rows.truth.max() + 1
    priors = np.full(classes, 1 / classes)
    lda = LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto", priors=priors)
    return lda.fit(rows.with_speed.astype(float), rows.truth)


def window_means(values: Floats, frames: np.ndarray, window_frames: int, windows: int) -> Floats:
    """The mean in each window of `values`, which has a row for each of these frame numbers."""
    sums, counts = np.zeros((windows + 1, values.shape[1])), np.zeros((windows + 1, 1))
    np.add.at(sums, frames // window_frames, values)
    np.add.at(counts, frames // window_frames, 1)
    return (sums / counts.clip(min=1))[:windows]


def _relabelled(corpus: Corpus, span: Span, decisions: Decisions, lda: Any) -> Decisions:
    """The same windows, with the class that LDA scores highest as their nearest."""
    features = corpus.recordings[span.recording]
    frames = np.flatnonzero(features.usable[span.start : span.stop])
    levels, speeds = features.pooled(1, span.start, span.stop)
    scores = levels @ lda.coef_[:, :-1].T + speeds[:, None] * lda.coef_[:, -1] + lda.intercept_
    means = window_means(scores, frames, corpus.window_frames, len(decisions))
    nearest = means.argmax(axis=1) if means.shape[1] > 1 else (means[:, 0] > 0).astype(int)
    return replace(decisions, nearest_index=nearest)
