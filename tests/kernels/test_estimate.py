import numpy as np

from lvqstream.kernels.scoring.estimate import anchor_weights, nearest_positions


def test_the_continuum_is_the_parabola_through_the_anchors_and_then_its_tangent():
    anchors, inside = np.array([2.0, -1.0, 5.0]), np.linspace(-1, 1, 9)
    parabola = np.polynomial.Polynomial.fit([-1, 0, 1], anchors, 2)
    np.testing.assert_allclose(anchor_weights(inside) @ anchors, parabola(inside))
    beyond = [parabola(end) + 0.5 * end * parabola.deriv()(end) for end in (-1, 1)]
    np.testing.assert_allclose(anchor_weights(np.array([-1.5, 1.5])) @ anchors, beyond)


def test_the_nearest_position_is_that_of_a_far_finer_search():
    gaps, fine = np.random.default_rng(0).normal(size=(30, 3, 4)), np.linspace(-2, 2, 4001)
    searched = fine[np.square(anchor_weights(fine) @ gaps).sum(axis=2).argmin(axis=1)]
    np.testing.assert_allclose(nearest_positions(gaps), searched, atol=0.01)


def test_a_spectrum_far_beyond_stops_at_the_reach_and_one_without_a_signal_has_no_position():
    gaps = np.array([[11.0, 10, 9], [-9, -10, -11], [np.nan] * 3])[..., None]
    np.testing.assert_array_equal(nearest_positions(gaps), [2, -2, np.nan])
