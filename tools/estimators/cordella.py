"""Tables 1 and 2 of Cordella, De Stefano, Sansone and Vento: a reject option for LVQ1."""

from dataclasses import dataclass

import numpy as np

from lvqstream.learn import LVQ1
from lvqstream.learn.thresholds import fit_reject_rule, improvement
from lvqstream.model import Costs
from lvqstream.model.rules import RHO_MEASURES, Measure
from lvqstream.simulate.papers import CLUSTER_CENTRES, clusters
from tools.markdown import percent, print_table

# Table 1: (test, prototypes per class) → training set, test set. 0 prototypes is the Bayes rule.
PUBLISHED_RECOGNITION = {
    (1, 0): (97.5, 97.8),
    (1, 1): (97.5, 97.7),
    (2, 0): (89.7, 90.1),
    (2, 1): (89.6, 90.1),
    (2, 5): (88.6, 89.1),
}
# Table 2, one prototype per class: (Cm, Cr) → I for ρ1, ρ2 and ρ3 on Test 1, then on Test 2.
PUBLISHED_IMPROVEMENT = {
    (7, 3): ((0, 2.2, 4.3), (30.2, 6.8, 12.6)),
    (9, 3): ((0, 13.8, 13.8), (36.7, 10.7, 18.3)),
    (11, 3): ((0, 21.7, 20.6), (39.9, 11.3, 22.6)),
    (13, 3): ((0, 26.5, 24.8), (42.9, 16.7, 28.6)),
    (15, 3): ((0, 29.7, 27.5), (43.2, 20.2, 31.1)),
    (9, 4): ((0, 1.7, 4.3), (30.4, 6.8, 12.7)),
    (11, 4): ((0, 8.7, 12.4), (35.9, 9.8, 16.2)),
    (13, 4): ((0, 18.8, 18.4), (38.8, 8.4, 22.0)),
    (15, 4): ((0, 23.7, 22.5), (42.4, 13.8, 25.3)),
    (11, 5): ((0, 2.2, 4.3), (30.3, 6.9, 12.7)),
    (13, 5): ((0, 8.1, 11.4), (35.3, 9.2, 14.8)),
    (15, 5): ((0, 17.0, 15.6), (38.0, 6.0, 21.0)),
}
# The paper gives none. This one matches its N = 5 column on seeds 100 to 179; smaller steps leave
# spare prototypes trapped in other classes' clusters.
LEARNING_RATE = 0.25
RECOGNITION_SEEDS, REJECT_SEEDS = 100, 30
NAMES = ("ρ1", "ρ2", "ρ3")


@dataclass(frozen=True)
class Trial:
    """Squared distances and true classes, for the training set and then the test set."""

    distances: list[np.ndarray]
    truths: list[np.ndarray]

    @classmethod
    def run(cls, test: int, prototypes: int, seed: int) -> "Trial":
        random = np.random.default_rng([test, seed])
        points, truths = zip(clusters(test, random), clusters(test, random), strict=True)
        if not prototypes:  # the noise favours no class, so the Bayes rule is the nearest centre
            distances = [np.square(x[:, None] - CLUSTER_CENTRES).sum(axis=2) for x in points]
            return cls(distances, list(truths))
        model = LVQ1(
            prototypes_per_class=prototypes, learning_rate=LEARNING_RATE, random_state=seed
        )
        model.fit(points[0], truths[0])
        return cls([model.distances(x) for x in points], list(truths))

    def recognition(self, part: int) -> float:
        return float(np.mean(self.distances[part].argmin(axis=1) == self.truths[part]))

    def outcome(self, measure: Measure, error: float, reject: float, fitted_on: int) -> np.ndarray:
        """On the test set: the shares right, wrong and rejected, and I."""
        costs = Costs.uniform(len(CLUSTER_CENTRES), reject=reject, error=error)
        known = self.distances[fitted_on], self.truths[fitted_on]
        rule = fit_reject_rule(*known, costs, measures=[measure])
        nearest, reliability = rule.rank(self.distances[1])
        accepted, right = reliability >= rule.thresholds[nearest], nearest == self.truths[1]
        rates = np.mean([accepted & right, accepted & ~right, ~accepted], axis=1)
        return np.r_[rates, improvement(self.truths[1], nearest, accepted, costs)]


def report() -> None:
    cases = sorted([*PUBLISHED_RECOGNITION, (1, 5)])
    trials = {case: [Trial.run(*case, seed) for seed in range(RECOGNITION_SEEDS)] for case in cases}
    rows = []
    for (test, prototypes), runs in trials.items():
        row = [test, f"LVQ1, N = {prototypes}" if prototypes else "Bayes"]
        for part, paper in enumerate(PUBLISHED_RECOGNITION.get((test, prototypes), "––")):
            row += [paper, percent(run.recognition(part) for run in runs)]
        rows.append(row)
    header = ["Test", "Classifier", "Training, paper", "Training", "Test, paper", "Test"]
    print_table(f"Cordella's Table 1: recognition in %, {RECOGNITION_SEEDS} seeds", header, rows)
    for (test, prototypes), runs in trials.items():
        if prototypes:
            _report_rejects(test, prototypes, runs[:REJECT_SEEDS])


def _report_rejects(test: int, prototypes: int, runs: list[Trial]) -> None:
    rows, rates, gaps = [], [], []
    for (error, reject), published in PUBLISHED_IMPROVEMENT.items():
        rows.append([error, reject])
        rates.append([error, reject])
        for measure, paper in zip(RHO_MEASURES, published[test - 1], strict=True):
            unseen, scored = (
                np.array([run.outcome(measure, error, reject, part) for run in runs])
                for part in (0, 1)
            )
            rows[-1] += [paper] if prototypes == 1 else []
            rows[-1] += [percent(scored[:, 3]), f"{100 * unseen[:, 3].mean():.1f}"]
            rates[-1].append(" / ".join(f"{100 * rate:.1f}" for rate in scored[:, :3].mean(axis=0)))
            gaps.append(100 * scored[:, 3] - paper)
    kinds = ["paper", "scored", "unseen"] if prototypes == 1 else ["scored", "unseen"]
    title = f"Cordella's Table 2, Test {test}, N = {prototypes}"
    header = ["Cm", "Cr", *(f"{name} {kind}" for name in NAMES for kind in kinds)]
    print_table(f"{title}: I in %", header, rows)
    if prototypes == 1:
        inside = sum(gap.min() <= 0 <= gap.max() for gap in gaps)
        print(f"\n{inside} of {len(gaps)} published values lie within the range of the seeds.")
    print_table(f"{title}: right / wrong / rejected in %, scored", ["Cm", "Cr", *NAMES], rates)
