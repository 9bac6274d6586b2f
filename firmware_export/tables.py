"""A model laid out as the C runtime reads it, still in float64 and the model's own units."""

import math
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from firmware_export import c_text
from firmware_export.known_answers import known_answers
from lvqstream.arrays import Floats, Ints
from lvqstream.model import Codebook, FrontEnd, Model
from lvqstream.model.rules import MEASURES

POWER_FLOOR = 1e-20

# What a number measures, which fixes its C type and its scale in fixed point.
Kind = Literal[
    "count", "index", "fraction", "twiddle", "level", "omega", "distance", "speed",
    "squared", "windows", "power",
]  # fmt: skip


class Entry(NamedTuple):
    """A table, or one setting. A `limit` is only compared with, so it may saturate."""

    name: str
    kind: Kind
    values: ArrayLike
    about: str = ""
    limit: bool = False


def radices(frame: int) -> list[int]:
    """The FFT's passes."""
    eights, twos = divmod(frame.bit_length() - 2, 3)
    return [8] * eights + [2] * twos


def centre_db(book: Codebook) -> Floats:
    return book.coefficients[:, 0].mean(axis=0)


def centred(book: Codebook) -> Floats:
    """The prototypes' coefficients less the centre, as (prototype, band, term)."""
    coefficients = book.coefficients.transpose(0, 2, 1).copy()
    coefficients[..., 0] -= centre_db(book)
    return coefficients


def projected(book: Codebook) -> Floats:
    """Every Ωₘ·W_b, as (prototype, row, m, b)."""
    rule = "mr,prb->prmb" if book.omega.ndim == 2 else "mrf,pfb->prmb"
    return np.einsum(rule, book.omega, centred(book))


def layers(book: Codebook) -> list[Floats]:
    """Each layer as a row per unit: its bias, then its weights."""
    return [np.column_stack([each.biases, each.weights.T]) for each in book.basis.layers]


def memory_windows(model: Model) -> float:
    """1/(1 − fade), which keeps its precision where the fade itself rounds to 1."""
    return -1 / math.expm1(-1 / model.verdict.memory_windows)


def label_size(model: Model) -> int:
    return 1 + max(len(c_text.utf8(label)) for label in model.labels)


def lay_out(model: Model, fft_scale: float) -> tuple[list[Entry], list[Entry]]:
    """The fields of `lvq_settings` and the tables of `lvq_model`, each in the C's order.

    The runtime's FFT gives `fft_scale` times that of samples with full scale at 1.
    """
    front_end, book, rule = model.front_end, model.codebook, model.reject
    density = front_end.gains[0] * np.diff(front_end.edges)[0] / fft_scale**2  # of one bin
    known = known_answers(model)
    counts = {
        "sample_rate_hz": front_end.sample_rate,
        "frame": front_end.frame,
        "window_frames": model.window_frames,
        "bands": front_end.n_bands,
        "calibrated": front_end.calibrated,
        "classes": len(model.labels),
        "prototypes": len(book.owners),
        "label_size": label_size(model),
        "terms": book.basis.size,
        "layers": len(book.basis.layers),
        "metric_terms": len(book.omega),
        "rows": book.omega.shape[1],
        "diagonal": book.omega.ndim == 2,
        "measure": MEASURES.index(rule.measure) + 1,
    }
    settings = [
        *(Entry(name, "count", int(value)) for name, value in counts.items()),
        Entry("lowest_speed", "speed", model.speed_range[0], limit=True),
        Entry("highest_speed", "speed", model.speed_range[1], limit=True),
        Entry("basis_low", "speed", book.basis.low[0]),
        Entry("basis_high", "speed", book.basis.high[0]),
        Entry("reliability_scale", "distance", 0 if rule.measure == "rho3" else rule.scale),
        Entry("residual_limit_db", "level", rule.residual_limit_db, limit=True),
        Entry("test_speed", "speed", known.speed),
        Entry("test_reliability", "fraction", known.reliability),
        Entry("power_floor", "power", POWER_FLOOR / density),
        Entry("density_db", "level", 10 * math.log10(density)),
        Entry("prior_windows", "windows", model.verdict.prior_windows),
        Entry("memory_windows", "windows", memory_windows(model)),
    ]
    return settings, _tables(model, known.distances)


def _tables(model: Model, test_distances: Floats) -> list[Entry]:
    front_end, book = model.front_end, model.codebook
    network = np.concatenate([[], *(each.ravel() for each in layers(book))])
    omega_order = "[band][m]" if book.omega.ndim == 2 else "[row][m][band]"
    tables: list[tuple[str, Kind, ArrayLike, str]] = [
        ("cosines", "fraction", _cosines(front_end), "cos(2 pi i / frame) over a quarter wave"),
        ("twiddles", "twiddle", _twiddles(front_end), "exp(-2 pi i j k / hop): [j][k - 1][re, im]"),
        ("centre_db", "level", centre_db(book), "The mean prototype, taken off every frame"),
        ("network", "level", network, "Each unit's bias and then its weights, layer by layer"),
        ("prototypes_db", "level", centred(book), "W less the centre: [prototype][band][b]"),
        ("omega", "omega", book.omega.swapaxes(0, 1), f"The metric: {omega_order}"),
        ("projected", "distance", projected(book), "Omega[m] W[b]: [prototype][row][m][b]"),
        ("thresholds", "fraction", model.reject.thresholds, "The reliability each class needs"),
        ("test_distances", "distance", test_distances, "The self-test's distance to each class"),
        ("places", "index", _places(front_end), "Where the FFT leaves each bin"),
        ("edges", "index", front_end.edges, "Band b holds the bins from edges[b] to the next"),
        ("units", "index", [len(each) for each in layers(book)], "The width of each layer"),
        ("owners", "index", book.owners, "The class of each prototype"),
        ("verdict_thresholds", "squared", model.verdict.thresholds, "The margin each class needs"),
    ]
    return [Entry(*table, limit=table[0].endswith("thresholds")) for table in tables]


def _cosines(front_end: FrontEnd) -> Floats:
    # As sines, so that the last is exactly 0.
    return np.sin(2 * np.pi * np.arange(front_end.frame // 4, -1, -1) / front_end.frame)


def _twiddles(front_end: FrontEnd) -> Floats:
    angles = -2 * np.pi * np.outer(range(front_end.hop // 8), range(1, 8)) / front_end.hop
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1).round(14) + 0.0


def _places(front_end: FrontEnd) -> Ints:
    """Each pass sorts the bins by one more digit, lowest first."""
    bins, places = np.arange(front_end.hop), np.zeros(front_end.hop, int)
    for radix in radices(front_end.frame):
        bins, digits = np.divmod(bins, radix)
        places = places * radix + digits
    return 2 * places
