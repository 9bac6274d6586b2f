"""The artificial data sets of the two papers. Rows come in order, so shuffle any folds."""

from typing import Literal

import numpy as np

from lvqstream.arrays import Floats, Ints
from lvqstream.errors import LvqstreamError

Signals = Literal["CS", "VSL", "VSNL"]
CLUSTER_CENTRES = np.array([[0.0, 1.0], [0.0, -1.0], [1.0, 0.0], [-1.0, 0.0]])
_CLUSTER_VARIANCE = 0.1
_PER_CLUSTER = 500
_NOISE_SAMPLES = 223  # a tenth of Test 2
_NOISE_REACH = 2.5


def clusters(test: Literal[1, 2], seed: int | np.random.Generator = 0) -> tuple[Floats, Ints]:
    """Cordella et al.: four Gaussian clusters, to which Test 2 adds uniform noise of any class."""
    if test not in (1, 2):
        raise LvqstreamError(f"the paper has Test 1 and Test 2, not {test!r}")
    random = np.random.default_rng(seed)
    labels = np.repeat(np.arange(len(CLUSTER_CENTRES)), _PER_CLUSTER)
    points = random.normal(CLUSTER_CENTRES[labels], np.sqrt(_CLUSTER_VARIANCE))
    if test == 1:
        return points, labels
    noise = random.uniform(-_NOISE_REACH, _NOISE_REACH, (_NOISE_SAMPLES, 2))
    return np.r_[points, noise], np.r_[labels, np.arange(_NOISE_SAMPLES) % len(CLUSTER_CENTRES)]


def signals(
    kind: Signals, seed: int | np.random.Generator = 0, per_class: int = 1000
) -> tuple[Floats, Ints]:
    """Graeber et al.: a cosine, a line and a triangle of 64 features, then the context c.

    Their amplitude, offset and slope follow a factor that is 1 (CS), c (VSL) or cos c (VSNL).
    """
    context = np.linspace(0, 4 * np.pi, per_class, endpoint=False)[:, None]
    factors = {"CS": np.ones_like(context), "VSL": context, "VSNL": np.cos(context)}
    if kind not in factors:
        raise LvqstreamError(f"the paper's sets are CS, VSL and VSNL, not {kind!r}")
    factor, ramp = factors[kind], np.linspace(0, 10, 32)
    cosine = 5 * factor * np.cos(np.linspace(0, 64, 64))
    line = 5 + 5 * factor * np.ones(64)
    triangle = 10 + factor * np.r_[ramp, 10 - ramp]
    features = np.r_[cosine, line, triangle]
    features += np.random.default_rng(seed).uniform(-0.5, 0.5, features.shape)
    return np.c_[features, np.tile(context, (3, 1))], np.repeat(np.arange(3), per_class)


def fading_sensors(
    seed: int | np.random.Generator = 0, per_class: int = 1000
) -> tuple[Floats, Ints]:
    """Two sensors of four features see the same three classes, then comes the context c in 0…1.

    Noise drowns the first sensor as c rises and the second as it falls. The class means stay put,
    so only a metric that follows c can use the better sensor. Graeber et al. pose this problem, but
    give no set for it.
    """
    random = np.random.default_rng(seed)
    labels = np.repeat(np.arange(3), per_class)
    context = random.uniform(0, 1, (len(labels), 1))
    noise = np.repeat(0.25 * 16 ** np.c_[context, 1 - context], 4, axis=1)
    means = 2 * np.tile(np.eye(3, 4), 2)
    return np.c_[random.normal(means[labels], noise), context], labels
