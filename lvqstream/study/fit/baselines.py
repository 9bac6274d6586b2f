"""What simpler methods score on the same bands, training rows and held-out windows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import GroupKFold
from sklearn.preprocessing import StandardScaler

from lvqstream.arrays import Floats, Ints
from lvqstream.study.corpus.corpus import Corpus, Rows
from lvqstream.study.corpus.folds import Span, Split, groups_of
from lvqstream.study.fit.fitting import Recipe
from lvqstream.study.fit.held_out import HeldOut
from lvqstream.study.fit.selection import CrossValidation, Trial, balanced_accuracy
from lvqstream.study.scores.baselines import CONSTANT, RIDGE, Baselines
from lvqstream.study.scores.outcomes import numbered

CHOSEN, STATIC, LDA = "this model", "static GMLVQ", "LDA given speed"
_PENALTIES = np.logspace(-4, 1, 6)  # of the ridge, per row


def class_baselines(validation: CrossValidation, chosen: Trial) -> dict[str, float]:
    """Balanced accuracy per held-out window in motion, without reject."""
    corpus, recipe = chosen.corpus, chosen.recipe
    static = Recipe(
        degree=0, rank=recipe.rank, pool=recipe.pool, iterations=recipe.iterations, seed=recipe.seed
    )
    answers = {CHOSEN: _nearest(chosen), STATIC: _nearest(validation.trial(corpus, static))}
    lengths = {each.span: len(each.scores.faults) for each in chosen.held_out}
    by_lda: dict[Span, Ints] = {}
    for fold in validation.split.folds:
        rows = corpus.rows(fold.train, recipe.pool)
        if np.bincount(rows.truth).min() < 2:  # LDA needs a spread within each class
            break
        lda = fit_lda(rows)
        by_lda |= {span: _lda_answers(corpus, span, lengths[span], lda) for span in fold.test}
    else:
        answers[LDA if corpus.uses_speed else "LDA"] = np.concatenate(
            [by_lda[span] for span in lengths]
        )
    windows = HeldOut.of(corpus, chosen.held_out)
    return {name: balanced_accuracy(corpus, windows, each) for name, each in answers.items()}


def _nearest(trial: Trial) -> Ints:
    return np.concatenate([each.scores.distances.argmin(axis=1) for each in trial.held_out])


def fit_lda(rows: Rows) -> Any:
    classes = rows.truth.max() + 1
    priors = np.full(classes, 1 / classes)
    lda = LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto", priors=priors)
    return lda.fit(rows.with_speed.astype(float), rows.truth)


def _lda_answers(corpus: Corpus, span: Span, windows: int, lda: Any) -> Ints:
    """For each window of the span, the class that LDA scores highest."""
    features = corpus.recordings[span.recording]
    levels, speeds, counts = features.sums(corpus.window_frames, span.start, span.stop)
    # LDA is linear, so the frames' scores add up to that of their sum.
    scores = np.c_[levels, speeds, counts][:windows] @ np.c_[lda.coef_, lda.intercept_].T
    return scores.argmax(axis=1) if scores.shape[1] > 1 else (scores[:, 0] > 0).astype(int)


def fit_baselines(corpus: Corpus, spans: Sequence[Span]) -> Baselines:
    """A value model's: on window means, with the penalty chosen on held-out groups."""
    rows = corpus.rows(spans, corpus.window_frames)
    values = corpus.values[rows.recording]
    groups = numbered(groups_of(corpus.recordings))[rows.recording]
    scaler = StandardScaler()
    table, penalties = scaler.fit_transform(rows.with_speed.astype(float)), np.ones(1)
    if (folds := min(5, len(np.unique(groups)))) > 1:
        penalties = len(values) * _PENALTIES
        errors = np.zeros(len(penalties))
        for train, test in GroupKFold(folds).split(table, groups=groups):
            slopes, offsets = _ridges(table[train], values[train], penalties)
            errors += np.abs(table[test] @ slopes + offsets - values[test, None]).mean(axis=0)
        penalties = penalties[[errors.argmin()]]
    slopes, [offset] = _ridges(table, values, penalties)
    weights = slopes[:, 0] / scaler.scale_
    weights = np.r_[weights, offset - weights @ scaler.mean_]
    return Baselines(weights, float(np.median(values)), corpus.values.min(), corpus.values.max())


def _ridges(table: Floats, values: Floats, penalties: Floats) -> tuple[Floats, Floats]:
    """A column of slopes and an offset for each penalty, all from one matrix of moments.

    scikit-learn's `Ridge` gives the same, and takes about twice as long.
    """
    centred = table - (mean := table.mean(axis=0))
    moments = centred.T @ centred + penalties[:, None, None] * np.eye(len(mean))
    slopes = np.linalg.solve(moments, centred.T @ values).T
    return slopes, values.mean() - mean @ slopes


def held_out_baselines(corpus: Corpus, split: Split) -> dict[str, Floats]:
    """Each baseline's value for each recording, from the fold that held it out."""
    found = {name: np.full(len(corpus.recordings), np.nan) for name in (RIDGE, CONSTANT)}
    for fold in split.folds:
        fitted = fit_baselines(corpus, fold.train)
        for index, _, _ in fold.test:
            for name, value in fitted.estimates(corpus.recordings[index]).items():
                found[name][index] = value
    return found
