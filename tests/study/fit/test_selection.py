from dataclasses import replace

import numpy as np
import pytest

from lvqstream.study.fit.fitting import Recipe
from lvqstream.study.fit.selection import Trial, _best

START = Recipe(pool=11, iterations=2)
WOBBLE = np.array([0.01, -0.01, 0.01, -0.01])  # a standard error of 0.02 against an even trial


@pytest.mark.parametrize(
    ("scores", "known", "winner"),
    [
        ({94: -0.4, 47: -0.3, 11: -0.4, 1: 0.0}, 11, 47),  # the eighth is clearly beaten
        ({94: -0.4, 47: -0.3, 11: -0.31, 1: 0.0}, 11, 1),  # it is within a standard error
        ({94: -0.3, 47: -0.4, 11: -0.2, 1: -0.25}, 11, 11),  # a poor half hides nothing
        ({94: -0.4, 47: -0.3, 11: -0.4, 1: 0.0}, 1, 1),  # the leader stays in the running
        ({8: -0.3, 4: -0.4, 1: 0.0}, 4, 1),  # a short window has no eighth
        ({94: -0.3, 47: -0.3, 11: -0.3, 1: -0.3}, 11, 94),
    ],
)
def test_single_frames_are_left_out_only_after_short_means_have_clearly_lost(scores, known, winner):
    def trial_of(recipe):
        by_group = np.full(4, scores[recipe.pool] / 4) + WOBBLE * (scores[recipe.pool] == -0.31)
        return Trial(None, recipe, [], by_group, 0.0)

    recipes = [replace(START, pool=pool) for pool in scores]
    assert _best(recipes, trial_of, replace(START, pool=known)).recipe.pool == winner
