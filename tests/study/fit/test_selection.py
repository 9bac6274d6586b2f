from dataclasses import replace

import numpy as np
import pytest

from lvqstream.parallel import quiet
from lvqstream.study.campaign import Campaign
from lvqstream.study.fit import candidates
from lvqstream.study.fit.fitting import Recipe
from lvqstream.study.fit.selection import CrossValidation, Trial, _best
from lvqstream.study.settings import Settings
from tests.recordings import SETTINGS

START = Recipe(pool=11, iterations=2)
WOBBLE = np.array([0.01, -0.01, 0.01, -0.01])  # a standard error of 0.02 against an even trial


@pytest.mark.parametrize(
    ("scores", "known", "winner", "beaten"),
    [
        ({94: -0.4, 47: -0.3, 11: -0.4, 1: 0.0}, 11, 47, {11, 1}),  # the eighth is clearly beaten
        ({94: -0.4, 47: -0.3, 11: -0.31, 1: 0.0}, 11, 1, set()),  # it is within a standard error
        ({94: -0.3, 47: -0.4, 11: -0.2, 1: -0.25}, 11, 11, {47, 1}),  # a poor half hides nothing
        ({94: -0.4, 47: -0.3, 11: -0.4, 1: 0.0}, 1, 1, {11}),  # the leader stays in the running
        ({8: -0.3, 4: -0.4, 1: 0.0}, 4, 1, {4}),  # a short window has no eighth
        ({94: -0.3, 47: -0.3, 11: -0.3, 1: -0.3}, 11, 94, set()),
    ],
)
def test_single_frames_are_left_out_only_after_short_means_have_clearly_lost(
    scores, known, winner, beaten
):
    def trial_of(recipe):
        by_group = np.full(4, scores[recipe.pool] / 4) + WOBBLE * (scores[recipe.pool] == -0.31)
        return Trial(None, recipe, [], by_group, 0.0)

    recipes = [replace(START, pool=pool) for pool in scores]
    best, lost = _best(recipes, trial_of, replace(START, pool=known))
    assert best.recipe.pool == winner
    assert lost == beaten


def search(whines, monkeypatch, score):
    """The recipes that are tried if each has this score, and the winner."""
    tried = []

    def trial(self, corpus, recipe, shared):
        tried.append(recipe)
        return Trial(corpus, recipe, [], np.full(4, score(recipe) / 4), 0.0)

    monkeypatch.setattr(CrossValidation, "trial", trial)
    settings = Settings(**SETTINGS)
    campaign = Campaign(whines / "train.csv", settings)
    corpora, _ = campaign.read(campaign.front_ends)
    return tried, CrossValidation.of(corpora[0], None).choose(corpora, settings, quiet).recipe


@pytest.mark.parametrize(("lead", "follows_speed"), [(2e-7, False), (1e-4, True)])
def test_rounding_does_not_break_a_tie_with_static_prototypes(
    whines, monkeypatch, lead, follows_speed
):
    """Folds of one speed each cannot tell the shapes apart, and then the simplest is to win."""
    _, winner = search(whines, monkeypatch, lambda recipe: lead * (recipe.degree > 0))
    assert (winner.degree > 0) == follows_speed


def test_only_short_rows_that_have_clearly_lost_are_not_tried_under_the_chosen_shape(
    whines, monkeypatch
):
    stages = [[{"pool": pool} for pool in (94, 47, 2)], [{"degree": 2}, {"degree": 1}]]
    monkeypatch.setattr(
        "lvqstream.study.fit.selection.candidates", lambda *_: (START, [*stages, stages[0]])
    )
    scores = {94: -0.3, 47: -0.4, 11: -0.5, 2: -0.5}
    tried, _ = search(whines, monkeypatch, lambda recipe: scores[recipe.pool] - recipe.degree / 10)
    expected = [(2, 11), (2, 94), (2, 47), (2, 2), (1, 94), (1, 47)]
    assert [(recipe.degree, recipe.pool) for recipe in tried] == expected


@pytest.mark.parametrize("shape_changes", [False, True])
def test_many_classes_compare_shapes_in_closed_form_and_still_get_the_margin(
    whines, monkeypatch, shape_changes
):
    def shape(recipe):
        return recipe.degree, recipe.class_degree, recipe.shrinkage

    start = shape(search(whines, monkeypatch, lambda _: 0.0)[0][0])
    best = (0, None, 0.0) if shape_changes else start
    assert start[0] > 0
    monkeypatch.setattr(candidates, "_MANY_CLASSES", 2)
    tried, winner = search(whines, monkeypatch, lambda r: r.iterations / 100 + (shape(r) == best))
    assert {each.iterations for each in tried if shape(each) not in (start, best)} == {0}
    assert (shape(winner), winner.iterations) == (best, 25)

    _, winner = search(whines, monkeypatch, lambda r: -r.pool - r.iterations / 100)
    assert (winner.pool, winner.iterations) == (1, 0)
