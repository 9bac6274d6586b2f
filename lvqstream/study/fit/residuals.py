"""How far windows lie from the prototype of their known class or value."""

import numpy as np

from lvqstream.arrays import Floats
from lvqstream.model import Model
from lvqstream.study.corpus.corpus import Corpus
from lvqstream.study.corpus.folds import full_spans

_CHUNK = 1024  # windows, each of which holds every prototype


def class_prototypes(model: Model, k: int, levels: Floats, speeds: Floats) -> Floats:
    """For each window, the prototype of class `k` that is nearest in dB."""
    book, nearest = model.codebook, np.empty(levels.shape)
    own = book.coefficients[book.owners == k]
    for start in range(0, len(levels), _CHUNK):
        rows = slice(start, start + _CHUNK)
        prototypes = np.einsum("nb,pbf->npf", book.basis(speeds[rows, None]), own)
        best = np.square(levels[rows, None] - prototypes).sum(axis=2).argmin(axis=1)
        nearest[rows] = prototypes[np.arange(len(best)), best]
    return nearest


def class_residuals(model: Model, corpus: Corpus) -> Floats:
    """A row per class: its mean spectrum less its prototype, at speeds that the model answers."""
    rows = corpus.rows(full_spans(corpus.recordings), corpus.window_frames)
    low, high = model.speed_range
    means = np.zeros((len(model.labels), model.front_end.n_bands))
    for k in range(len(means)):
        if (own := (rows.truth == k) & (low <= rows.speeds) & (rows.speeds <= high)).any():
            levels = rows.levels[own]
            means[k] = (levels - class_prototypes(model, k, levels, rows.speeds[own])).mean(axis=0)
    return means
