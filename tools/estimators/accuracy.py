"""Accuracy beside LDA, on scikit-learn's standard sets and on the public recordings."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from sklearn.datasets import load_breast_cancer, load_digits, load_wine, make_classification
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.preprocessing import scale

from lvqstream.learn import GLVQ, GMLVQ, GRLVQ, LVQ1
from tools.estimators.recordings import Split, splits, table_splits
from tools.markdown import percent, print_table

SMALL_SETS = {"wine": load_wine, "cancer": load_breast_cancer, "digits": load_digits}
SHUFFLES = 10
ON_RECORDINGS = {"context": [-1], "class_weight": "balanced", "random_state": 0}


def large_set(rows: int = 20_000) -> tuple[np.ndarray, ...]:
    """X and y to train on, then 5,000 more rows of each to test on."""
    X, y = make_classification(
        rows + 5000,
        64,
        n_informative=16,
        n_redundant=16,
        n_classes=3,
        n_clusters_per_class=1,
        random_state=0,
    )
    X = scale(X)
    return X[:rows], y[:rows], X[rows:], y[rows:]


def shuffled_scores(model, name: str) -> list[float]:
    """The accuracy over five stratified folds, for each shuffle."""
    X, y = SMALL_SETS[name](return_X_y=True)
    folds = (StratifiedKFold(5, shuffle=True, random_state=seed) for seed in range(SHUFFLES))
    return [cross_val_score(model, scale(X), y, cv=cv).mean() for cv in folds]


def report_standard() -> None:
    X, y, X_test, y_test = large_set()
    models = {family.__name__: family(random_state=0) for family in (LVQ1, GLVQ, GRLVQ, GMLVQ)}
    print_table(
        f"Standard sets: accuracy in % with default settings, {SHUFFLES} shuffles of 5 folds",
        ["Estimator", *SMALL_SETS, "20k × 64"],
        (
            [
                name,
                *(percent(shuffled_scores(model, small)) for small in SMALL_SETS),
                f"{100 * model.fit(X, y).score(X_test, y_test):.1f}",
            ]
            for name, model in (models | {"LDA": LinearDiscriminantAnalysis()}).items()
        ),
    )


def held_out_score(model, split: Split) -> float:
    _, frames, held_out = split
    model.fit(frames.table[~held_out], frames.labels[~held_out])
    return balanced_accuracy_score(frames.labels[held_out], model.predict(frames.table[held_out]))


def baselines(split: Split) -> dict:
    classes = len(np.unique(split[1].labels))
    return {
        "LDA with speed": LinearDiscriminantAnalysis(priors=np.full(classes, 1 / classes)),
        "Static GMLVQ": GMLVQ(degree=0, **ON_RECORDINGS),
        "Adaptive GMLVQ": GMLVQ(**ON_RECORDINGS),
    }


def report_recordings(data: Path) -> None:
    variants = {
        "with Ω(c)": GMLVQ(metric_degree=1, **ON_RECORDINGS),
        "with a network": GMLVQ(basis="network", **ON_RECORDINGS),
        "Adaptive GRLVQ": GRLVQ(**ON_RECORDINGS),
        "with λ(c)": GRLVQ(metric_degree=1, **ON_RECORDINGS),
    }

    def scores(some: Iterable[Split]) -> dict[str, dict[str, float]]:
        return {
            split[0]: {
                name: held_out_score(model, split)
                for name, model in (baselines(split) | variants).items()
            }
            for split in some
        }

    rows = scores(splits(data))
    names = list(next(iter(rows.values())))
    rows["**Mean**"] = {name: np.mean([row[name] for row in rows.values()]) for name in names}
    rows |= scores(table_splits(data))
    print_table(
        "Public recordings: balanced accuracy per frame in %, level kept",
        ["Held out", *names],
        ([name, *(f"{100 * score:.1f}" for score in row.values())] for name, row in rows.items()),
    )
