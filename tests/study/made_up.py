"""Decisions made without a model."""

import numpy as np

from lvqstream.stream import Decisions


def windows(nearest, statuses, distances=None):
    zeros, nearest = np.zeros(len(nearest)), np.array(nearest)
    distances = np.zeros((len(zeros), 2)) if distances is None else distances
    columns = np.array(statuses), nearest, zeros, distances, zeros, nearest, zeros
    return Decisions(("a", "b"), zeros, zeros + 50, *columns)
