"""A model laid out as the C runtime reads it, still in float64 and the model's own units."""

import math
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from firmware_export import c_text
from firmware_export.layout import continuum
from lvqstream.arrays import Floats, Ints
from lvqstream.model import Codebook, Gate, Model

_SAME_DB = 1e-6  # coefficients this close are one to float32 and to fixed point

# What a number measures, which fixes its C type and its scale in fixed point.
Kind = Literal[
    "count", "signed", "index", "fraction", "twiddle", "level", "omega", "distance", "speed",
    "squared", "windows", "power", "whitener", "novelty", "value", "odds",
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


def centred(model: Model) -> Floats:
    """The prototypes' coefficients less the centre, as (prototype, band, term).

    A value model has the parts of its continuum in place of prototypes.
    """
    book = model.codebook
    coefficients = book.coefficients.transpose(0, 2, 1).copy()
    coefficients[..., 0] -= centre_db(book)
    return continuum.parts(coefficients) if model.quantity else coefficients


def own_terms(book: Codebook) -> int:
    """How many terms, from the first, it takes to hold all that tells the prototypes apart."""
    differing = np.ptp(book.coefficients, axis=0).max(axis=1) > _SAME_DB
    return 1 + int(np.flatnonzero(differing).max(initial=0))


def projected(model: Model) -> Floats:
    """Every Ωₘ·W_b, as (prototype, row, m, b)."""
    book = model.codebook
    rule = "mr,prb->prmb" if book.omega.ndim == 2 else "mrf,pfb->prmb"
    return np.einsum(rule, book.omega, centred(model))


def spread(model: Model) -> tuple[Floats, Floats]:
    """The spread's metric, and its prototypes under it as (row, class). Both may have no rows."""
    if model.spread is None:
        return np.empty((0, model.front_end.n_bands)), np.empty((0, len(model.labels)))
    return model.spread.omega, model.spread.omega @ model.spread.prototypes.T


def gaps(gate: Gate) -> Floats:
    """The gaps in speed, if they widen the gate."""
    return gate.gaps if gate.gap_widening > 1 else gate.gaps[:0]


def layers(book: Codebook) -> list[Floats]:
    """Each layer as a row per unit: its bias, then its weights."""
    return [np.column_stack([each.biases, each.weights.T]) for each in book.basis.layers]


def memory_windows(model: Model) -> float:
    """1/(1 − fade), which keeps its precision where the fade itself rounds to 1."""
    return -1 / math.expm1(-1 / model.verdict.memory_windows)


def margin_kind(model: Model) -> Kind:
    return "odds" if model.quantity else "squared"


def label_size(model: Model) -> int:
    return 1 + max((len(c_text.utf8(label)) for label in model.labels), default=0)


def lay_out(model: Model, test_distances: Floats) -> list[Entry]:
    """The tables of `lvq_model` in the C's order: 32-bit numbers, wide ones, then indices."""
    front_end, book, gate = model.front_end, model.codebook, model.gate
    own, prototypes, products = own_terms(book), centred(model), projected(model)
    spread_omega, spread_points = spread(model)
    whitener = gate.whitener if gate.is_whitened else [1.0]
    network = np.concatenate([[], *(each.ravel() for each in layers(book))])
    omega_order = "[band][m]" if book.omega.ndim == 2 else "[row][m][band]"
    each = "part" if model.quantity else "prototype"
    quantity = model.quantity
    limits = continuum.in_spans(quantity, quantity.limits) if quantity else np.empty(0)
    margin, size = margin_kind(model), front_end.fft_size
    tables: list[tuple[str, Kind, ArrayLike, str]] = [
        ("cosines", "fraction", _cosines(size), "cos(2 pi i / fft_size) over a quarter wave"),
        ("twiddles", "twiddle", _twiddles(size), "cos(4 pi i / fft_size), as far as the FFT reads"),
        ("centre_db", "level", centre_db(book), "The mean prototype, taken off every frame"),
        ("network", "level", network, "Each unit's bias and then its weights, layer by layer"),
        ("prototypes_db", "level", prototypes[..., :own], f"W less the centre: [{each}][band][b]"),
        ("shared_db", "level", prototypes[0, :, own:], "The terms of W that all share: [band][b]"),
        ("omega", "omega", book.omega.swapaxes(0, 1), f"The metric: {omega_order}"),
        ("projected", "distance", products[..., :own], f"Omega[m] W[b]: [{each}][row][m][b]"),
        ("shared", "distance", products[0, ..., own:], "The same for shared terms: [row][m][b]"),
        ("spread_omega", "omega", spread_omega, "The spread's metric: [row][band]"),
        ("spread_points", "distance", spread_points, "Its prototypes under it: [row][class]"),
        ("whitener", "whitener", whitener, "The gate's lower triangle, or one weight for all"),
        ("gap_ends", "speed", gaps(gate)[:, 1:], "Speeds between which a class was not heard"),
        ("limits", "fraction", limits, "Between the stretches, in spans from the middle value"),
        ("thresholds", "fraction", model.reject.thresholds, "The reliability each class needs"),
        ("test_distances", "distance", test_distances, "The distances of the self-test's noise"),
        ("verdict_thresholds", margin, model.verdict.thresholds, "The margin each class needs"),
        ("places", "index", _places(size), "Where the FFT leaves each bin"),
        ("edges", "index", front_end.edges, "Band b holds the bins from edges[b] to the next"),
        ("units", "index", [len(each) for each in layers(book)], "The width of each layer"),
        ("owners", "index", book.owners, "The class of each prototype"),
        ("gap_owners", "index", gaps(gate)[:, 0], "The class of each gap in speed"),
    ]
    return [Entry(*table, limit=table[0].endswith(("thresholds", "ends"))) for table in tables]


def _cosines(size: int) -> Floats:
    # As sines, so that the last is exactly 0.
    return np.sin(2 * np.pi * np.arange(size // 4, -1, -1) / size)


def _twiddles(size: int) -> Floats:
    """Angles go up to seven eighths of the circle, and their sines lie a quarter further on."""
    steps = np.arange(7 * (size // 16 - 1) + size // 8 + 1)
    return np.cos(4 * np.pi * steps / size).round(14) + 0.0


def _places(size: int) -> Ints:
    """Each pass sorts the bins by one more digit, lowest first."""
    bins, places = np.arange(size // 2), np.zeros(size // 2, int)
    for radix in radices(size):
        bins, digits = np.divmod(bins, radix)
        places = places * radix + digits
    return 2 * places
