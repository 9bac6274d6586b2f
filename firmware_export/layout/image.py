"""A model as it lies in a chip's memory and in its .bin file. lvq_tables.h has the shape."""

import json
import math
import zlib
from typing import NamedTuple

import numpy as np

from firmware_export import c_text
from firmware_export.layout import memory, settings, tables
from firmware_export.layout.arithmetic import WIDE, choose_arithmetic
from firmware_export.layout.known_answers import known_scores
from firmware_export.layout.tables import Entry, label_size
from lvqstream.errors import LvqstreamError
from lvqstream.model import Model

FORMAT = 2  # LVQ_FORMAT
MAGIC = {False: b"LVQF", True: b"LVQI"}  # by whether it is in fixed point
MAX_NUMBERS = 1 << 21
MAX_LABEL_BYTES = 4095  # the longest string that a C99 compiler must take
_ALIGNMENT, _CHECKSUM_BYTES = 8, 4


class Stored(NamedTuple):
    entry: Entry
    numbers: np.ndarray

    @property
    def content(self) -> bytes:
        return self.numbers.astype(self.numbers.dtype.newbyteorder("<")).tobytes()


class Part(NamedTuple):
    """A member of the C's struct: a struct of `fields`, or else an array that is its one field."""

    name: str
    c_type: str
    fields: list[Stored]
    is_struct: bool = False

    @property
    def content(self) -> bytes:
        return b"".join(field.content for field in self.fields)


class Image:
    """`parts` are followed by the labels, `filler` zeros and the checksum."""

    def __init__(self, model: Model, *, fixed: bool) -> None:
        self.model = model
        _check_size(model)
        self.arithmetic = choose_arithmetic(model, fixed=fixed)
        known = known_scores(model)
        fields = self._stored(settings.lay_out(model, self.arithmetic, known))
        counts = [each.entry for each in fields if each.entry.kind == "count"]
        numbers = [each for each in fields if each.entry.kind != "count"]
        self.quantity = self._stored(settings.lay_out_quantity(model))
        arrays = [_array(each) for each in self._stored(tables.lay_out(model, known.distances))]
        narrow = [Part("quantity", "lvq_quantity", self.quantity, is_struct=True)]
        narrow += [each for each in arrays if each.c_type == "lvq_real"]
        rest = [Part("settings", "lvq_settings", numbers, is_struct=True)]
        rest += [each for each in arrays if each.c_type != "lvq_real"]
        self.label_size = label_size(model)
        labels = b"".join(c_text.utf8(each).ljust(self.label_size, b"\0") for each in model.labels)

        names = [part.name for part in narrow + rest] + ["labels"]
        at = len(self._head(counts, dict.fromkeys(names, 0)).content)
        if (at + sum(len(part.content) for part in narrow)) % _ALIGNMENT:
            narrow += map(_array, self._stored([Entry("gap", "count", [0], "Aligns what follows")]))
        body, offsets = [part for part in narrow + rest if part.content], {}
        for part in body:
            offsets[part.name], at = at, at + len(part.content)
        self.filler = -(at + len(labels) + _CHECKSUM_BYTES) % _ALIGNMENT
        before_wide = sum(len(each.content) for each in numbers if each.entry.kind not in WIDE)
        assert before_wide % _ALIGNMENT == 0, "lvq_settings needs an even number of 32-bit fields"
        head = self._head(
            counts,
            {name: offsets.get(name, 0) for name in names} | {"labels": at if labels else 0},
            size=at + len(labels) + self.filler + _CHECKSUM_BYTES,
            wide_at=offsets["settings"] + before_wide,
            short_at=min(offsets[part.name] for part in body if part.c_type == "uint16_t"),
            text_at=at,
        )
        self.parts = [head, *body]
        self.head = {field.entry.name: int(field.numbers) for field in head.fields}
        content = b"".join(part.content for part in self.parts) + labels + bytes(self.filler)
        self.checksum = zlib.crc32(content)
        self.content = content + self.checksum.to_bytes(_CHECKSUM_BYTES, "little")

    @property
    def margin_bits(self) -> int:
        return round(math.log2(self.arithmetic.scale(tables.margin_kind(self.model))))

    @property
    def state_bytes(self) -> int:
        words = memory.room_words(self.head)
        return memory.state_bytes(self.head, words, fixed=self.arithmetic.fixed)

    def _stored(self, entries: list[Entry]) -> list[Stored]:
        return [Stored(entry, self.arithmetic.numbers(entry)) for entry in entries]

    def _head(
        self,
        counts: list[Entry],
        offsets: dict[str, int],
        *,
        size: int = 0,
        wide_at: int = 0,
        short_at: int = 0,
        text_at: int = 0,
    ) -> Part:
        entries = [
            *settings.counts(
                magic=int.from_bytes(MAGIC[self.arithmetic.fixed], "little"),
                format=FORMAT,
                size=size,
                size_inverted=size ^ 0xFFFFFFFF,
                wide_at=wide_at,
                short_at=short_at,
                text_at=text_at,
                interface_key=_key(*self.interface.values()),
                evidence_key=self._evidence_key,
            ),
            Entry("margin_bits", "signed", self.margin_bits),
            *counts,
            *settings.counts(**offsets),
        ]
        return Part("head", "lvq_model", self._stored(entries), is_struct=True)

    @property
    def interface(self) -> dict[str, object]:
        """What a program is written against, so that a model which it loads may not differ."""
        model, front_end, quantity = self.model, self.model.front_end, self.model.quantity
        return {
            "sample rate": int(front_end.sample_rate),
            "frame": int(front_end.frame),
            "use of --calibrated": bool(front_end.calibrated),
            "speed unit": model.speed_unit if model.uses_speed else None,
            "scale of speeds": self.arithmetic.speed_bits,
            "labels": [str(label) for label in model.labels],
            "quantity": (quantity.name, quantity.unit) if quantity else None,
        }

    @property
    def _evidence_key(self) -> int:
        """The memory and the scale count too, since the C's bounds on the sums rest on them."""
        memory_windows = float(self.model.verdict.memory_windows)
        arithmetic = self.arithmetic
        return _key(
            self.model.fingerprint, memory_windows, arithmetic.fixed, arithmetic.distance_bits
        )


def is_intact(content: bytes) -> bool:
    """Whether these bytes are a whole .bin file."""
    body, checksum = content[:-_CHECKSUM_BYTES], content[-_CHECKSUM_BYTES:]
    is_model = content.startswith(tuple(MAGIC.values()))
    return is_model and zlib.crc32(body) == int.from_bytes(checksum, "little")


def _key(*facts: object) -> int:
    return zlib.crc32(json.dumps(facts).encode())


def _array(stored: Stored) -> Part:
    c_types = {"index": "uint16_t", "count": "uint32_t"} | dict.fromkeys(WIDE, "lvq_wide")
    return Part(stored.entry.name, c_types.get(stored.entry.kind, "lvq_real"), [stored])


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
