import numpy as np
import pytest

from lvqstream.errors import LvqstreamError
from lvqstream.simulate.papers import clusters, fading_sensors, signals


def test_test_1_has_four_clusters_of_variance_a_tenth():
    X, y = clusters(1)
    assert np.bincount(y).tolist() == [500] * 4
    for k, centre in enumerate([(0, 1), (0, -1), (1, 0), (-1, 0)]):
        np.testing.assert_allclose(X[y == k].mean(axis=0), centre, atol=0.05)
        np.testing.assert_allclose(np.cov(X[y == k].T), 0.1 * np.eye(2), atol=0.02)


def test_test_2_adds_uniform_noise_of_every_class():
    X, y = clusters(2)
    assert len(X) == 2223 and np.bincount(y[2000:]).min() == 55
    assert 2.4 < np.abs(X[2000:]).max() <= 2.5


@pytest.mark.parametrize(("kind", "factor"), [("CS", 1), ("VSL", np.pi), ("VSNL", -1)])
def test_signals_have_their_shapes_at_a_context_of_pi(kind, factor):
    X, y = signals(kind)
    assert X.shape == (3000, 65) and y[[250, 1250, 2250]].tolist() == [0, 1, 2]
    cosine, line, triangle = X[[250, 1250, 2250]]
    assert cosine[-1] == line[-1] == triangle[-1] == pytest.approx(np.pi)
    np.testing.assert_allclose(cosine[:-1], 5 * factor * np.cos(64 * np.arange(64) / 63), atol=0.5)
    np.testing.assert_allclose(line[:-1], 5 + 5 * factor, atol=0.5)
    corners = 10 + factor * np.array([0, 10, 10, 0])
    np.testing.assert_allclose(triangle[[0, 31, 32, 63]], corners, atol=0.5)


def test_the_quiet_sensor_changes_with_context():
    X, y = fading_sensors()
    for rows, ratio in [(X[:, -1] < 0.2, 0.1), (X[:, -1] > 0.8, 10)]:
        noise = X[rows & (y == 0)].std(axis=0)
        assert noise[:4].mean() / noise[4:8].mean() == pytest.approx(ratio, rel=0.25)


def test_the_seed_alone_decides_the_noise():
    assert np.array_equal(signals("CS", 1)[0], signals("CS", 1)[0])
    assert not np.array_equal(clusters(1, 1)[0], clusters(1, 2)[0])


def test_a_set_that_the_papers_lack_is_refused():
    with pytest.raises(LvqstreamError, match="CS, VSL and VSNL"):
        signals("vsl")
    with pytest.raises(LvqstreamError, match="Test 1 and Test 2"):
        clusters(3)
