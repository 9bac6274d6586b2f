import numpy as np
import pytest

from tests import naive
from tests.factories import random_codebook

VARIANTS = [
    {},
    {"degree": 0},
    {"factors": 0},
    {"factors": 2, "degree": 5, "metric_degree": 2},
    {"rank": None, "features": 13},
    {"rank": None, "metric_degree": 1, "per_class": 2},
    {"rank": 5, "features": 62, "per_class": 3},
    {"rank": 1, "features": 1},
    {"layers": (6, 4), "factors": 2, "metric_degree": 1},
]


@pytest.mark.parametrize("rows", [1, 16, 37])
@pytest.mark.parametrize("options", VARIANTS, ids=str)
def test_distances_match_numpy(options, rows):
    rng = np.random.default_rng(0)
    book = random_codebook(rng, **options)
    features = rng.normal(size=(rows, book.n_features)).astype(np.float32)
    context = rng.uniform(0, 140, (rows, len(book.basis.low)))  # some of it is clamped
    expected = naive.distances(book, features, context)
    np.testing.assert_allclose(book.distances(features, context), expected, rtol=1e-4, atol=1e-5)
    np.testing.assert_allclose(book.prototypes(context), naive.prototypes(book, context), atol=1e-4)


def test_features_far_from_the_origin_keep_their_precision():
    rng = np.random.default_rng(0)
    near = random_codebook(rng, degree=0)
    far = near.replace(coefficients=near.coefficients + 1e8)
    features, context = rng.normal(size=(5, 64)), np.zeros((5, 1))
    expected = naive.distances(near, features, context)
    np.testing.assert_allclose(far.distances(features + 1e8, context), expected, rtol=1e-3)
