"""The two tests of Cordella et al., with `RejectOption` fitted on the training set alone."""

import numpy as np

from lvqstream import LVQ1, RejectOption
from lvqstream.learn.thresholds import improvement
from lvqstream.simulate.papers import clusters
from tools.markdown import print_table
from tools.trust.targets import Targets

RUNS = 30
PAPER = {1: 29.7, 2: 43.2}  # the best measure's I at Cm 15 and Cr 3


def mean_improvement(test: int, seed: int, **options) -> float:
    found = []
    for run in range(RUNS):
        rng = np.random.default_rng([seed, test, run])
        (x, y), (x_new, y_new) = clusters(test, rng), clusters(test, rng)
        model = RejectOption(LVQ1(random_state=run), **options).fit(x, y)
        nearest, accepted, _ = model.decide(x_new)
        found.append(improvement(y_new, nearest, accepted, model.costs_))
    return 100 * float(np.mean(found))


def report(targets: Targets, seed: int) -> None:
    default, rho = (
        {test: mean_improvement(test, seed, **options) for test in PAPER}
        for options in ({}, {"measure": "best"})
    )
    rows = [[test, PAPER[test], f"{rho[test]:.1f}", f"{default[test]:.1f}"] for test in PAPER]
    header = ["Test", "The paper's best", '`measure="best"`', "Probability"]
    print_table(f"Cordella's I in %, Cm 15 and Cr 3, mean of {RUNS} runs", header, rows)
    targets.at_least("Cordella's Test 1", default[1], rho[1])
    targets.at_least("Cordella's Test 2", default[2], 46)
