"""Fitting a value model's baselines: ridge regression and a constant."""

from collections.abc import Sequence

import numpy as np
from sklearn.model_selection import GroupKFold
from sklearn.preprocessing import StandardScaler

from lvqstream.arrays import Floats
from lvqstream.study.corpus.corpus import Corpus
from lvqstream.study.corpus.folds import Span, Split, groups_of
from lvqstream.study.scores.baselines import CONSTANT, RIDGE, Baselines
from lvqstream.study.scores.outcomes import numbered

_PENALTIES = np.logspace(-4, 1, 6)  # per row


def fit_baselines(corpus: Corpus, spans: Sequence[Span]) -> Baselines:
    """On window means, with the penalty chosen on held-out groups."""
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
    return Baselines(np.r_[weights, offset - weights @ scaler.mean_], float(np.median(values)))


def _ridges(table: Floats, values: Floats, penalties: Floats) -> tuple[Floats, Floats]:
    """A column of slopes and an offset for each penalty, all from one matrix of moments."""
    centred = table - (mean := table.mean(axis=0))
    moments = centred.T @ centred + penalties[:, None, None] * np.eye(len(mean))
    slopes = np.linalg.solve(moments, centred.T @ values).T
    return slopes, values.mean() - mean @ slopes


def held_out_baselines(corpus: Corpus, split: Split) -> dict[str, Floats]:
    """Each baseline's value for each recording, from the fold that held it out."""
    found = {name: np.full(len(corpus.recordings), np.nan) for name in (RIDGE, CONSTANT)}
    low, high = corpus.values.min(), corpus.values.max()
    for fold in split.folds:
        fitted = fit_baselines(corpus, fold.train)
        for index, _, _ in fold.test:
            for name, value in fitted.estimates(corpus.recordings[index], low, high).items():
                found[name][index] = value
    return found
