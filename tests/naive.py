"""Slow, plain NumPy twins of the kernels."""

import numpy as np
from numpy.polynomial.legendre import legvander

from lvqstream.kernels.front_end.decimate import impulse_responses


def frames_of(samples, frame):
    starts = range(0, len(samples) - frame + 1, frame // 2)
    return np.array([samples[i : i + frame] for i in starts], float).reshape(-1, frame)


def decimated(samples, decimation):
    samples = np.asarray(samples, float)[: len(samples) // decimation * decimation]
    for response in impulse_responses(decimation):
        held = np.append(np.full(len(response) - 1, samples[0]), samples)
        samples = np.convolve(held, response, "valid")[::2]
    return samples


def levels(front_end, samples):
    size, rate = front_end.fft_size, front_end.sample_rate / front_end.decimation
    window = np.hanning(size + 1)[:-1]
    frames = frames_of(decimated(samples, front_end.decimation), size)
    density = 2 * np.abs(np.fft.rfft(frames * window)) ** 2 / (rate * np.sum(window**2))
    bands = zip(front_end.edges[:-1], front_end.edges[1:], strict=True)
    db = 10 * np.log10(np.column_stack([density[:, a:b].mean(axis=1) for a, b in bands]) + 1e-20)
    return db if front_end.calibrated else db - db.mean(axis=1, keepdims=True)


def basis(basis, context):
    t = 2 * (np.clip(context, basis.low, basis.high) - basis.low) / (basis.high - basis.low) - 1
    ones = np.ones((len(t), 1))
    if not basis.layers:
        return np.hstack([ones, *(legvander(factor, basis.degree)[:, 1:] for factor in t.T)])
    for layer in basis.layers:
        t = t @ layer.weights + layer.biases
        t = t / (1 + np.abs(t))
    return np.hstack([ones, t])


def prototypes(codebook, context):
    return np.einsum("nb,pbf->npf", basis(codebook.basis, context), codebook.coefficients)


def distances(codebook, features, context):
    found = np.full((len(features), codebook.n_classes), np.inf)
    psi, w = basis(codebook.metric_basis, context), prototypes(codebook, context)
    for i, x in enumerate(features):
        omega = sum(weight * term for weight, term in zip(psi[i], codebook.omega, strict=True))
        omega = np.diag(omega) if omega.ndim == 1 else omega
        for p, k in enumerate(codebook.owners):
            found[i, k] = min(found[i, k], np.sum((omega @ (x - w[i, p])) ** 2))
    return found
