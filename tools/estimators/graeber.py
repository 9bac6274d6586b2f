"""The artificial comparison of Graeber et al., and the two problems that they leave open."""

import numpy as np
from scipy.stats import entropy
from sklearn.model_selection import StratifiedKFold, cross_validate, train_test_split
from sklearn.preprocessing import scale

from lvqstream.learn import GLVQ, GMLVQ, GRLVQ
from lvqstream.simulate.papers import fading_sensors, signals
from tools.estimators.accuracy import SMALL_SETS
from tools.markdown import percent, print_table

KINDS = ("CS", "VSL", "VSNL")
PROTOTYPES = {
    "static": {"degree": 0},
    "polynomial, degree 2": {"degree": 2},
    "polynomial, degree 6": {"degree": 6},
    "network": {"basis": "network"},
}


def report(seeds: int) -> None:
    print_table(
        f"Graeber's artificial sets: test accuracy in %, {seeds} seeds",
        ["Prototypes", "Estimator", *KINDS],
        (
            [name, family.__name__, *(_signals(family, options, kind, seeds) for kind in KINDS)]
            for name, options in PROTOTYPES.items()
            for family in (GLVQ, GRLVQ, GMLVQ)
        ),
    )
    print_table(
        f"Fading sensors: test accuracy in %, {seeds} seeds",
        ["Estimator", "`degree`", "Fixed metric", "`metric_degree=1`", "`metric_degree=2`"],
        (
            [family.__name__, degree, *(_fading(family, degree, m, seeds) for m in range(3))]
            for family in (GRLVQ, GMLVQ)
            for degree in (0, 2)
        ),
    )
    weights = (0, GRLVQ().regularization)
    print_table(
        "GRLVQ run for 300 iterations: features in use (exp of the relevances' entropy), accuracy",
        ["Set", "Features", "Activation", *(f"`regularization={weight}`" for weight in weights)],
        (
            [name, load().data.shape[1], kind, *(_collapse(load, kind, w) for w in weights)]
            for name, load in SMALL_SETS.items()
            for kind in ("identity", "sigmoid")
        ),
    )


def _signals(family, options, kind, seeds) -> str:
    scores = []
    for seed in range(seeds):
        X, X_test, y, y_test = train_test_split(
            *signals(kind, seed), test_size=0.3, random_state=seed
        )
        model = family(context=[-1], random_state=seed, **options).fit(X, y)
        scores.append(model.score(X_test, y_test))
    return percent(scores)


def _fading(family, degree, metric_degree, seeds) -> str:
    model = family(context=[-1], degree=degree, metric_degree=metric_degree)
    return percent(
        model.fit(*fading_sensors(2 * seed)).score(*fading_sensors(2 * seed + 1))
        for seed in range(seeds)
    )


def _collapse(load, activation, regularization) -> str:
    X, y = load(return_X_y=True)
    model = GRLVQ(activation=activation, regularization=regularization, max_iter=300)
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    result = cross_validate(model, scale(X), y, cv=folds, return_estimator=True)
    in_use = [np.exp(entropy(fold.relevances())) for fold in result["estimator"]]
    return f"{np.mean(in_use):.1f}, {100 * result['test_score'].mean():.1f}%"
