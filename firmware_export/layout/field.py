"""A row of the table in fields.py, and what its value is taken from."""

from collections.abc import Callable
from typing import NamedTuple

from numpy.typing import ArrayLike

from firmware_export.layout import continuum, known_answers, tables
from firmware_export.layout.arithmetic import C_TYPES, Arithmetic, Kind
from lvqstream.model import Model, Quantity


class ModelFacts:
    """A model, and whatever several fields take from it."""

    def __init__(self, model: Model, arithmetic: Arithmetic) -> None:
        self.model, self.arithmetic = model, arithmetic
        self.front_end, self.book, self.gate = model.front_end, model.codebook, model.gate
        self.reject, self.verdict = model.reject, model.verdict
        self.own_terms, self.gaps = tables.own_terms(self.book), tables.gaps(self.gate)
        self.centred, self.projected = tables.centred(model), tables.projected(model)
        self.bin_density = tables.bin_density(self.front_end, arithmetic.fft_scale(self.front_end))
        self.known_scores = known_answers.known_scores(model)
        speed = self.known_scores.speed
        self.known_gate = known_answers.known_gate(model, speed, arithmetic.held_speed)
        if model.quantity:  # only the rows of QUANTITY read these
            self.quantity: Quantity = model.quantity
            self.window = continuum.line(model.quantity, model.quantity.window)
            self.drive = continuum.line(model.quantity, model.quantity.drive)
            self.known_value = known_answers.known_value(model, model.quantity)


class Field(NamedTuple):
    """A count, a setting or a table.

    `value` gives it in float64 and the model's own units. A table has a `size`: its length, or
    its rows and its columns, as C in which a count goes by its name. The loader refuses a number
    that is not `within` these two C constants. A field that is only compared with may `saturate`.
    """

    name: str
    kind: Kind
    meaning: str
    value: Callable[[ModelFacts], ArrayLike] = lambda _: 0
    size: str | tuple[str, str] = ""
    within: tuple[str, str] | None = None
    saturate: bool = False

    @property
    def c_type(self) -> str:
        return C_TYPES.get(self.kind, "lvq_real")
