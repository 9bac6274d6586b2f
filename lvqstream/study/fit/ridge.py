"""Fitting a value model's baselines: ridge regression and a constant."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, GroupKFold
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
    table, ridge = scaler.fit_transform(rows.with_speed.astype(float)), Ridge()
    if (folds := min(5, len(np.unique(groups)))) > 1:
        grid = {"alpha": len(values) * _PENALTIES}
        search = GridSearchCV(ridge, grid, cv=GroupKFold(folds), scoring="neg_mean_absolute_error")
        ridge = search.fit(table, values, groups=groups).best_estimator_
    else:
        ridge.fit(table, values)
    weights = ridge.coef_ / scaler.scale_
    return Baselines(
        np.r_[weights, ridge.intercept_ - weights @ scaler.mean_], float(np.median(values))
    )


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
