"""The results of both papers, and accuracy beside LDA."""

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import train_test_split

from lvqstream.learn import GLVQ, GMLVQ, GRLVQ
from lvqstream.model.rules import RHO_MEASURES
from lvqstream.simulate.papers import signals
from tests import needs
from tools.estimators import accuracy, cordella, recordings


@pytest.mark.parametrize(("test", "prototypes"), [(1, 1), (2, 1), (2, 5)])
def test_lvq1_recognises_within_a_point_of_cordellas_table_1(test, prototypes):
    trials = [cordella.Trial.run(test, prototypes, s) for s in range(cordella.RECOGNITION_SEEDS)]
    for part, published in enumerate(cordella.PUBLISHED_RECOGNITION[test, prototypes]):
        mean = 100 * np.mean([trial.recognition(part) for trial in trials])
        assert mean == pytest.approx(published, abs=1)


@pytest.mark.parametrize("test", [1, 2])
def test_the_measures_rank_as_in_cordellas_table_2(test):
    trials = [cordella.Trial.run(test, 1, seed) for seed in range(cordella.REJECT_SEEDS)]
    gains = 100 * np.array([[t.outcome(m, 15, 3, 1)[3] for m in RHO_MEASURES] for t in trials])
    published = cordella.PUBLISHED_IMPROVEMENT[15, 3][test - 1]
    assert np.all((gains.min(axis=0) <= published) & (published <= gains.max(axis=0)))
    assert gains.mean(axis=0)[0] < 1 if test == 1 else gains.mean(axis=0).argmax() == 0


@pytest.mark.parametrize("family", [GLVQ, GRLVQ, GMLVQ])
@pytest.mark.parametrize(
    ("kind", "settings", "least", "most"),
    [
        ("CS", {"degree": 0}, 1, 1),
        ("CS", {}, 1, 1),
        ("CS", {"basis": "network"}, 1, 1),
        ("VSL", {"degree": 0}, 0.8, 0.99),
        ("VSL", {}, 1, 1),
        ("VSL", {"basis": "network"}, 1, 1),
        ("VSNL", {}, 0.7, 0.95),
        ("VSNL", {"basis": "network"}, 0.995, 1),
    ],
)
def test_graebers_sets_need_the_basis_that_the_paper_says(family, kind, settings, least, most):
    X, X_test, y, y_test = train_test_split(*signals(kind), test_size=0.3, random_state=0)
    model = family(context=[-1], random_state=0, **settings).fit(X, y)
    assert least <= model.score(X_test, y_test) <= most


def test_a_network_of_nine_layers_trains_too():
    model = GLVQ(context=[-1], basis="network", hidden_layers=[12] * 9, random_state=0)
    assert model.fit(*signals("VSNL", 0, per_class=300)).score(*signals("VSNL", 1)) >= 0.995
    assert len(model.codebook_.basis.layers) == 9


@pytest.mark.parametrize(("name", "allowance"), [("digits", 0), ("cancer", 0.01), ("wine", 0.01)])
def test_gmlvq_keeps_up_with_lda(name, allowance):
    ours, lda = (accuracy.shuffled_scores(m, name) for m in (GMLVQ(), LinearDiscriminantAnalysis()))
    assert np.mean(ours) > np.mean(lda) - allowance


def test_gmlvq_scores_89_percent_on_the_large_set():
    X, y, X_test, y_test = accuracy.large_set()
    assert GMLVQ().fit(X, y).score(X_test, y_test) >= 0.89


@pytest.mark.real_data
def test_adaptive_gmlvq_leads_on_the_mean_of_the_public_recordings():
    lda, static, adaptive = np.mean(
        [
            [accuracy.held_out_score(model, split) for model in accuracy.baselines(split).values()]
            for split in recordings.splits(needs.shared("data"))
        ],
        axis=0,
    )
    assert adaptive > max(lda, static)
