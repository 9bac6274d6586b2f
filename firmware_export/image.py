"""A model as it will lie in a chip's memory: its numbers, their checksum and the room it needs."""

import zlib
from typing import NamedTuple

import numpy as np

from firmware_export import c_text
from firmware_export.arithmetic import WIDE, choose_arithmetic
from firmware_export.tables import Entry, lay_out
from lvqstream.errors import LvqstreamError
from lvqstream.model import Model

MAX_NUMBERS = 1 << 21
MAX_LABEL_BYTES = 4095  # the longest string that a C99 compiler must take
STREAM_BYTES = 240  # sizeof(lvq_stream) on a 32-bit chip, at most
_SIZES = {"lvq_real": 4, "lvq_wide": 8, "lvq_sum": 8}


class Stored(NamedTuple):
    entry: Entry
    numbers: np.ndarray

    @property
    def c_type(self) -> str:
        wide = self.entry.kind in WIDE
        return "uint16_t" if self.entry.kind == "index" else "lvq_wide" if wide else "lvq_real"


class Image:
    def __init__(self, model: Model, *, fixed: bool) -> None:
        self.model = model
        _check_size(model)
        self.arithmetic = arithmetic = choose_arithmetic(model, fixed=fixed)
        self.settings, self.tables = (
            [Stored(entry, arithmetic.numbers(entry)) for entry in entries]
            for entries in lay_out(model, arithmetic.fft_scale(model.front_end.frame))
        )
        labels = [c_text.utf8(label) for label in model.labels]
        self.label_size = 1 + max(map(len, labels))
        stored = (each.numbers for each in self.settings + self.tables)
        content = b"".join(each.astype(each.dtype.newbyteorder("<")).tobytes() for each in stored)
        content += b"".join(label.ljust(self.label_size, b"\0") for label in labels)
        self.checksum, self.data_bytes = zlib.crc32(content), len(content)

    @property
    def arrays(self) -> list[tuple[str, str, int]]:
        """The type, name and length of each array in `lvq_memory`."""
        front_end, book = self.model.front_end, self.model.codebook
        widest = max((len(layer.biases) for layer in book.basis.layers), default=0)
        terms, metric_terms = book.basis.size, len(book.omega)
        return [
            ("lvq_wide", "distances", book.n_classes),
            ("lvq_sum", "level_sums", front_end.n_bands),
            ("lvq_sum", "phi_sums", terms),
            ("lvq_sum", "distance_sums", 2 * book.n_classes),
            ("lvq_sum", "evidence", book.n_classes),
            ("lvq_real", "frame", front_end.frame),
            ("lvq_real", "history", front_end.hop),
            ("lvq_real", "levels", front_end.n_bands),
            ("lvq_real", "phi", max(terms, widest + 1)),
            ("lvq_real", "psi", max(metric_terms, widest)),
            ("lvq_real", "weights", metric_terms * terms),
            ("lvq_real", "projection", book.omega.shape[1]),
        ]

    @property
    def state_bytes(self) -> int:
        return STREAM_BYTES + sum(_SIZES[c_type] * length for c_type, _, length in self.arrays)


def _check_size(model: Model) -> None:
    book = model.codebook
    projected = book.coefficients[..., 0].size * book.omega.shape[0] * book.omega.shape[1]
    network = sum(layer.weights.size for layer in book.basis.layers)
    numbers = book.coefficients.size + book.omega.size + projected + network
    if numbers > MAX_NUMBERS or any(len(layer.biases) >> 16 for layer in book.basis.layers):
        raise LvqstreamError(
            f"this model's {numbers:,} numbers are too many for firmware; "
            "train it with fewer prototypes, bands or units, or a lower rank"
        )
    if max(len(c_text.utf8(label)) for label in model.labels) > MAX_LABEL_BYTES:
        raise LvqstreamError(f"a label is over {MAX_LABEL_BYTES} bytes, too long for C; shorten it")
