"""Small sets whose right answers are known."""

import numpy as np


def blobs(rows=150, features=5, classes=3, gap=4.0, seed=0):
    """Unit Gaussians, with class k moved by `gap` along feature k."""
    y = np.arange(rows) % classes
    noise = np.random.default_rng(seed).normal(size=(rows, features))
    return noise + gap * np.eye(classes, features)[y], y


def drifting(rows=600, slopes=(0.2, 0.2, 0.2), gap=4.0, seed=0):
    """Blobs in which every feature rises with a speed from 20 to 120, the last column."""
    X, y = blobs(rows, gap=gap, seed=seed)
    speed = np.random.default_rng(seed + 1000).uniform(20, 120, (rows, 1))
    return np.c_[X + np.array(slopes)[y, None] * (speed - 70), speed], y
