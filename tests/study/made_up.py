"""Decisions made without a model."""

from dataclasses import fields

import numpy as np

from lvqstream.stream import Decisions


def windows(nearest, statuses, distances=None):
    zeros, nearest = np.zeros(len(nearest)), np.array(nearest)
    columns = {field.name: zeros for field in fields(Decisions)} | {
        "labels": ("a", "b"),
        "speed": zeros + 50,
        "status_code": np.array(statuses),
        "nearest_index": nearest,
        "distances": np.zeros((len(zeros), 2)) if distances is None else distances,
        "cause_code": zeros.astype(int),
        "verdict_index": nearest,
    }
    return Decisions(**columns)
