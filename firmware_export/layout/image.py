"""A model as it will lie in a chip's memory: its numbers, their checksum and the RAM it needs."""

import math
import zlib
from typing import NamedTuple

import numpy as np

from firmware_export import c_text
from firmware_export.layout import settings, tables
from firmware_export.layout.arithmetic import WIDE, choose_arithmetic
from firmware_export.layout.known_answers import known_scores
from firmware_export.layout.tables import Entry, label_size
from lvqstream.errors import LvqstreamError
from lvqstream.kernels.estimate import ANCHORS
from lvqstream.model import Model

MAX_NUMBERS = 1 << 21
MAX_LABEL_BYTES = 4095  # the longest string that a C99 compiler must take
STREAM_BYTES = 392  # sizeof(lvq_stream) on a 32-bit chip, at most


class Stored(NamedTuple):
    entry: Entry
    numbers: np.ndarray

    @property
    def c_type(self) -> str:
        wide = self.entry.kind in WIDE
        return "uint16_t" if self.entry.kind == "index" else "lvq_wide" if wide else "lvq_real"


class Region(NamedTuple):
    """A run of numbers that the checksum covers."""

    name: str
    content: bytes  # little-endian
    width: int  # of each number


class Image:
    def __init__(self, model: Model, *, fixed: bool) -> None:
        self.model = model
        _check_size(model)
        self.arithmetic = arithmetic = choose_arithmetic(model, fixed=fixed)
        known = known_scores(model)
        self.settings, self.quantity, self.tables = (
            [Stored(entry, arithmetic.numbers(entry)) for entry in entries]
            for entries in (
                settings.lay_out(model, arithmetic, known),
                settings.lay_out_quantity(model),
                tables.lay_out(model, known.distances),
            )
        )
        self.label_size = label_size(model)
        labels = b"".join(c_text.utf8(each).ljust(self.label_size, b"\0") for each in model.labels)
        narrow = [each for each in self.settings if each.entry.kind not in WIDE]
        wide = self.settings[len(narrow) :]
        self.regions = [
            _region("settings", narrow),
            _region(f"settings.{wide[0].entry.name}", wide),
            *([_region("quantity", self.quantity)] if self.quantity else []),
            *(_region(each.entry.name, [each]) for each in self.tables if each.numbers.size),
            *([Region("labels", labels, 1)] if labels else []),
        ]
        content = b"".join(region.content for region in self.regions)
        self.checksum, self.data_bytes = zlib.crc32(content), len(content)

    @property
    def margin_bits(self) -> int:
        return round(math.log2(self.arithmetic.scale(tables.margin_kind(self.model))))

    @property
    def arrays(self) -> list[tuple[str, str, int]]:
        """The type, name and length of each array in the model's state."""
        model, front_end, book = self.model, self.model.front_end, self.model.codebook
        bands, spread = front_end.n_bands, model.spread is not None
        borrowed, has_value = self.borrowed, model.quantity is not None
        classes = 0 if has_value else book.n_classes
        arrays = [
            ("lvq_wide", "distances", classes),
            ("lvq_sum", "distance_sums", 2 * classes),
            ("lvq_sum", "evidence", classes or 1),
            ("lvq_real", "frame", front_end.frame),
            ("lvq_real", "history", front_end.hop),
            ("lvq_real", "levels", bands),
            ("lvq_real", "means", bands * (1 + (spread or has_value))),
            ("lvq_real", "variances", 2 * bands * spread),
            ("lvq_real", "mean_phi", book.basis.size * (1 + has_value)),
            ("lvq_real", "recent", bands * (model.gate.recent_windows > 1)),
            ("lvq_real", "projection", ANCHORS * book.omega.shape[1] * has_value),
            *(("lvq_real", *each) for each in self._scratch.items() if each[0] not in borrowed),
        ]
        return [array for array in arrays if array[2]]

    @property
    def borrowed(self) -> dict[str, int]:
        """Where scratch arrays begin in the frame, whose first half is free between two FFTs."""
        starts, used = {}, 0
        for name, length in self._scratch.items():
            if used + length <= self.model.front_end.hop:
                starts[name], used = used, used + length
        return starts

    @property
    def _scratch(self) -> dict[str, int]:
        """The lengths of the arrays that serve one frame's comparison only."""
        book = self.model.codebook
        widest = max((len(layer.biases) for layer in book.basis.layers), default=0)
        terms, metric_terms = book.basis.size, len(book.omega)
        lengths = {
            "phi": max(terms, widest + 1),
            "psi": max(metric_terms, widest),
            "weights": metric_terms * terms,
        }
        return lengths if self.model.quantity else lengths | {"projection": book.omega.shape[1]}

    @property
    def state_bytes(self) -> int:
        sizes = {"lvq_real": 4, "lvq_wide": 8 if self.arithmetic.fixed else 4, "lvq_sum": 8}
        arrays = sum(sizes[c_type] * length for c_type, _, length in self.arrays)
        return STREAM_BYTES + arrays + arrays % 8  # padded to whole wide numbers


def _region(name: str, parts: list[Stored]) -> Region:
    arrays = [part.numbers.astype(part.numbers.dtype.newbyteorder("<")) for part in parts]
    return Region(name, b"".join(each.tobytes() for each in arrays), arrays[0].itemsize)


def _check_size(model: Model) -> None:
    book = model.codebook
    projected = book.coefficients[..., 0].size * book.omega.shape[0] * book.omega.shape[1]
    network = sum(layer.weights.size for layer in book.basis.layers)
    numbers = book.coefficients.size + book.omega.size + projected + network
    numbers += model.gate.whitener.size + sum(each.size for each in tables.spread(model))
    if numbers > MAX_NUMBERS or any(len(layer.biases) >> 16 for layer in book.basis.layers):
        raise LvqstreamError(
            f"this model's {numbers:,} numbers are too many for firmware; "
            "train it with fewer prototypes, bands or units, or a lower rank"
        )
    if label_size(model) - 1 > MAX_LABEL_BYTES:
        raise LvqstreamError(f"a label is over {MAX_LABEL_BYTES} bytes, too long for C; shorten it")
