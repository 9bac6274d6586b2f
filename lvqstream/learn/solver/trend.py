"""The first training phase, in closed form: prototypes that follow their class through context.

Graeber et al. minimise the auxiliary loss (eq. 4) alone. That is least squares on the basis φ. Here
each prototype is its mean, plus a trend that all classes share, plus a deviation of its own.
"""

from dataclasses import dataclass

import numpy as np

from lvqstream.arrays import Floats, Ints

# A basis term is damped where its variance over some samples is below this share of a wider one.
_POOLED_FLOOR = 0.003  # all samples, compared with the whole range of context
_SHARED_FLOOR = 0.05  # within classes, compared with all samples
_OWN_FLOOR = 0.25  # one class, compared with all samples


@dataclass(frozen=True)
class Trend:
    """Least-squares `coefficients` (prototype, term, feature), and how they may move later.

    A step θ adds own[p] @ θₚ + shared[p] @ θₛ to prototype p. Both are scaled so that it adds ‖θ‖²
    to the mean squared error, shrinkage's penalty included.
    """

    coefficients: Floats
    own: Floats
    shared: Floats
    shares: Floats  # of the samples' weight, per prototype
    residuals: Floats


def orthonormaliser(phi: Floats, weights: Floats, nominal: Floats) -> Floats:
    """Lower-triangular K such that the columns of φ·Kᵀ are orthonormal over the samples.

    The first stays the constant. A term that lower ones explain, such as a parabola through two
    contexts, becomes zero instead. `nominal` is each term's variance over the range of context.
    """
    mean, covariance = _moments(phi[:, 1:], weights)
    inverse = np.linalg.inv(_floored_cholesky(covariance, _POOLED_FLOOR * nominal))
    return np.block([[np.eye(1, phi.shape[1])], [-(inverse @ mean)[:, None], inverse]])


def fit_trend(
    features: Floats,
    phi: Floats,
    weights: Floats,
    members: list[Ints],
    shrinkage: float,
    own_terms: int | None = None,
) -> Trend:
    """Fit a prototype to each of `members`, on a basis `phi` that is orthonormal.

    Only the first `own_terms` after the constant may deviate from the shared trend; by default all.
    """
    terms = phi.shape[1] - 1
    shares = np.array([weights[rows].sum() for rows in members])
    means, covariances, moments = [], [], []
    for rows, share in zip(members, shares, strict=True):
        within = weights[rows] / share
        mean, covariance = _moments(phi[rows, 1:], within)
        weighted = (phi[rows] - np.r_[0, mean]) * within[:, None]
        means.append(mean)
        covariances.append(covariance)
        moments.append(weighted.T.astype(np.float32) @ features[rows])
    levels, crosses = np.split(np.array(moments, float), [1], axis=1)

    pooled = np.tensordot(shares, covariances, axes=1)
    shared_root = np.linalg.inv(_floored_cholesky(pooled, np.full(terms, _SHARED_FLOOR))).T
    shared_slopes = shared_root @ shared_root.T @ np.tensordot(shares, crosses, axes=1)

    coefficients = np.empty((len(members), 1 + terms, features.shape[1]))
    own = np.zeros((len(members), 1 + terms, 1 + terms))
    shared = np.empty((len(members), 1 + terms, terms))
    residuals = np.empty_like(features)
    for p, rows in enumerate(members):
        # A ridge of s/(1 − s) on the deviation, written so that s = 1 needs no division.
        root = _floored_cholesky(covariances[p], np.full(terms, _OWN_FLOOR))
        ridged = (1 - shrinkage) * root @ root.T + shrinkage * np.eye(terms)
        own_root = np.sqrt(1 - shrinkage) * np.linalg.inv(np.linalg.cholesky(ridged)).T
        if own_terms is not None:  # it is upper triangular, so this leaves the first terms' root
            own_root[:, own_terms:] = 0
        deviation = own_root @ own_root.T @ (crosses[p] - covariances[p] @ shared_slopes)

        pivot = np.vstack([-means[p], np.eye(terms)])  # slopes turn about the class's mean context
        coefficients[p] = pivot @ (shared_slopes + deviation)
        coefficients[p, :1] += levels[p]
        own[p] = np.c_[np.eye(1 + terms, 1), pivot @ own_root] / np.sqrt(shares[p])
        shared[p] = np.sqrt(shrinkage) * pivot @ shared_root
        fitted = np.dot(phi[rows].astype(np.float32), coefficients[p].astype(np.float32))
        residuals[rows] = np.subtract(features[rows], fitted, out=fitted)
    return Trend(coefficients, own, shared, shares, residuals)


def _moments(values: Floats, weights: Floats) -> tuple[Floats, Floats]:
    mean = weights @ values
    centred = values - mean
    return mean, centred.T @ (centred * weights[:, None])


def _floored_cholesky(covariance: Floats, floors: Floats) -> Floats:
    """The Cholesky factor, after adding the least ridge that lifts each pivot to its floor.

    A pivot is the variance of a term that earlier terms leave unexplained, so low degrees are
    preferred, and terms that the data determine well are not touched.
    """
    root = np.zeros_like(covariance)
    for j, floor in enumerate(floors):
        column = covariance[j:, j] - root[j:, :j] @ root[j, :j]
        column[0] = max(column[0], floor)
        root[j:, j] = column / np.sqrt(column[0])
    return root
