"""An exported stream, driven from Python. templates/probe.c.j2 is the other half."""

import struct
from enum import IntEnum
from typing import Annotated, NamedTuple, Protocol, get_type_hints

import numpy as np

from firmware_export.layout.arithmetic import FRACTION_BITS, LEVEL_BITS, WINDOW_BITS
from firmware_export.layout.heads import head_of
from firmware_export.layout.memory import evidence_bytes
from firmware_export.layout.reference import NUMBERS as REFERENCE_NUMBERS
from firmware_export.layout.reference import Rules
from lvqstream.arrays import Floats, Ints
from lvqstream.errors import LvqstreamError
from lvqstream.model import Model
from lvqstream.stream.reference import REFUSALS, Reference

Command = IntEnum("Command", [  # the export's calls, by their names
    "INIT", "SELF_TEST", "PUSH_I16", "PUSH_I24", "PUSH_I32", "PUSH_LOST", "PUSH_LEVELS",
    "REPORT_SPEED", "FINISH", "LOAD", "SAVE", "RESTORE", "RESET", "BEGIN_REFERENCE",
    "GET_REFERENCE", "FINISH_REFERENCE", "CANCEL_REFERENCE", "FORGET_REFERENCE",
], start=0)  # fmt: skip
REFERENCE_RESULTS = ("taken", *REFUSALS, "not_begun")
RESTORE_RESULTS = ("restored", "not_started", "damaged", "other_model")
LOAD_RESULTS = (
    "loaded", "not_started", "misaligned", "foreign", "other_version", "truncated", "bad_checksum",
    "other_interface", "bad_sizes", "too_large", "out_of_bounds", "bad_answer",
)  # fmt: skip
SELF_TEST_RESULTS = ("passed", "not started", "bad checksum", "bad answer")
_BLOCK = 1 << 14  # samples to a command
_NOT_A_NUMBER, _SPEED_MAX, _UNBOUNDED = -(2**31), 2e30, 3.4e38  # as in lvq_math.h


class Machine(Protocol):
    order: str

    def call(self, command: bytes, payload: bytes) -> bytes: ...

    def close(self) -> None: ...


class Progress(NamedTuple):
    """`lvq_reference_progress`"""

    taken: bool
    outlook: str
    windows: int
    odd: int


class ProbeAnswers(NamedTuple):
    """The C's decisions, named and scaled as in `Decisions`, and in the order of its reply.

    Beside each is what the probe reads it from, and for a number the kind that gives its scale.
    """

    status_code: Annotated[Ints, "decision->status"]
    label_index: Annotated[Ints, "decision->label"]
    nearest_index: Annotated[Ints, "decision->nearest"]
    verdict_index: Annotated[Ints, "verdict.label"]
    verdict_reason: Annotated[Ints, "verdict.reason"]
    verdict_nearest: Annotated[Ints, "verdict.nearest"]
    cause_code: Annotated[Ints, "decision->cause"]
    band: Annotated[Ints, "decision->band"]
    has_speed: Annotated[Ints, "decision->has_speed"]
    has_value: Annotated[Ints, "decision->has_value"]
    verdict_has_value: Annotated[Ints, "verdict.has_value"]
    speed: Annotated[Floats, "decision->speed", "speed"]
    reliability: Annotated[Floats, "decision->reliability", "fraction"]
    residual_db: Annotated[Floats, "decision->residual_db", "level"]
    level_db: Annotated[Floats, "decision->level_db", "level"]
    novelty: Annotated[Floats, "decision->novelty", "novelty"]
    recent_novelty: Annotated[Floats, "decision->recent_novelty", "novelty"]
    scatter: Annotated[Floats, "decision->scatter", "novelty"]
    loudness_db: Annotated[Floats, "decision->loudness_db", "level"]
    band_db: Annotated[Floats, "decision->band_db", "level"]
    order: Annotated[Floats, "decision->order", "level"]
    verdict_novelty: Annotated[Floats, "verdict.novelty", "novelty"]
    verdict_margin: Annotated[Floats, "verdict.margin", "margin"]
    verdict_windows: Annotated[Floats, "verdict.windows", "windows"]
    verdict_probability: Annotated[Floats, "verdict.probability", "fraction"]
    value: Annotated[Floats, "decision->value", "value"]  # these six are 0 where there is none
    low: Annotated[Floats, "decision->low", "value"]
    high: Annotated[Floats, "decision->high", "value"]
    verdict_value: Annotated[Floats, "verdict.value", "value"]
    verdict_low: Annotated[Floats, "verdict.low", "value"]
    verdict_high: Annotated[Floats, "verdict.high", "value"]
    estimate: Floats  # of no meaning where no frame had a signal and a speed; NaN for a class model
    distances: Floats  # no columns for a value model


_HINTS = get_type_hints(ProbeAnswers, include_extras=True).values()
_READ = [hint.__metadata__ for hint in _HINTS if hasattr(hint, "__metadata__")]
CODES = [read[0] for read in _READ if len(read) == 1]
NUMBERS = dict(_READ[len(CODES) :])  # the window's scores follow them
REPLY_WORDS = (_BLOCK // 32 + 1) * (len(_READ) + 256)


def encoded(values: Floats | float, one: float, *, fixed: bool) -> np.ndarray:
    """As `lvq_real`, saturating. In fixed point, 1 becomes `one`."""
    values = np.asarray(values, float)
    largest = (2**31 - 1) / one if fixed else float(np.finfo(np.float32).max)
    inside = values.clip(-largest, largest)
    if fixed:
        return np.where(np.isfinite(values), np.rint(inside * one), _NOT_A_NUMBER).astype(np.int32)
    return np.where(np.isfinite(values), inside, values).astype(np.float32)


class Probe:
    """Mirrors `Stream`, and gathers the decisions for `answers`."""

    def __init__(self, machine: Machine, model: Model, *, fixed: bool) -> None:
        self._machine, self.fixed, self._head = machine, fixed, head_of(model)
        self.model = model
        self._real = np.dtype(machine.order + ("i4" if fixed else "f4"))
        self._word, self._replies = np.dtype(machine.order + "i8"), bytearray()
        rate, classes = model.front_end.sample_rate, len(model.labels)
        started, c_classes, self.speed_one, *self._scales = self._ask(Command.INIT, rate)
        if not started or c_classes != classes:
            raise LvqstreamError(
                f"the folder holds another model than this one, which has {classes} classes "
                f"and takes {rate} Hz; export into a new folder"
            )

    def self_test(self) -> str:
        return SELF_TEST_RESULTS[self._ask(Command.SELF_TEST)[0]]

    def load(self, content: bytes) -> str:
        """Offer a .bin file to a probe that was built to load."""
        result, _, _, *self._scales = self._ask(Command.LOAD, payload=content)
        return LOAD_RESULTS[result]

    def save(self) -> bytes:
        return bytes(self._ask(Command.SAVE))

    def restore(self, saved: bytes, hours_off: int = 0) -> str:
        return RESTORE_RESULTS[self._ask(Command.RESTORE, hours_off, saved)[0]]

    def begin_reference(self, state: float = 0) -> bool:
        """`state` is a value, or a class's index."""
        index = struct.pack(f"{self._machine.order}i", 0 if self.model.quantity else int(state))
        known = self._packed(state, self._scales[2]) if self.model.quantity else index
        return bool(self._ask(Command.BEGIN_REFERENCE, payload=known)[0])

    def progress(self) -> Progress:
        taken, outlook, windows, odd = self._ask(Command.GET_REFERENCE)
        return Progress(bool(taken), REFERENCE_RESULTS[outlook], windows, odd)

    def finish_reference(self) -> str:
        return REFERENCE_RESULTS[self._ask(Command.FINISH_REFERENCE)[0]]

    def reference(self) -> Reference | None:
        """The one that was taken, read from the bytes that the C saves."""
        first = evidence_bytes(self._head.counts, fixed=self.fixed) - 4
        numbers = np.frombuffer(self.save()[first:-4], self._real).astype(float)
        if self.fixed:
            numbers[:REFERENCE_NUMBERS] /= 2**FRACTION_BITS
            numbers[REFERENCE_NUMBERS:] /= 2**LEVEL_BITS
        return Rules(self.model).reference(numbers) if len(numbers) else None

    def push(self, samples: Ints, speed: float | None = None, *, bits: int | None = None) -> None:
        ordered = samples.astype(f"{self._machine.order}i{samples.itemsize}")
        command = Command[f"PUSH_I{bits or 8 * samples.itemsize}"]
        for start in range(0, max(1, len(samples)), _BLOCK):
            block = ordered[start : start + _BLOCK]
            self._replies += self._call(command, len(block), speed, block.tobytes())

    def push_lost(self, count: int, speed: float | None = None) -> None:
        for start in range(0, count, _BLOCK):
            self._replies += self._call(Command.PUSH_LOST, min(_BLOCK, count - start), speed, b"")

    def push_levels(self, levels_db: Floats, fault: int, speed: float | None = None) -> None:
        levels = self._packed(levels_db, 2**LEVEL_BITS)
        self._replies += self._call(Command.PUSH_LEVELS, fault, speed, levels)

    def send(self, command: Command, speed: float | None = None) -> None:
        """Make a call whose only answers are decisions, if it has any."""
        self._replies += self._call(command, 0, speed, b"")

    def speed_as_given(self, speeds: Floats | float) -> Floats:
        """Speeds after rounding to what the C takes."""
        values = encoded(speeds, self.speed_one, fixed=self.fixed).astype(float) / self.speed_one
        return np.where(np.isfinite(speeds), values.clip(-_SPEED_MAX, _SPEED_MAX), np.nan)

    @property
    def words(self) -> Ints:
        """The decisions so far, bit for bit, a row each."""
        words = np.frombuffer(bytes(self._replies), self._word).astype(np.int64)
        return words.reshape(-1, len(_READ) + self._head.counts["scores"])

    @property
    def answers(self) -> ProbeAnswers:
        codes, bits = np.split(self.words.T, [len(CODES)])
        score_kind = "margin" if self._head.scores_are_distances else "fraction"
        kinds = [*NUMBERS.values(), *[score_kind] * self._head.counts["scores"]]
        if self.fixed:
            novelty_one, margin_bits, value_one = self._scales
            ones = {"speed": self.speed_one, "novelty": novelty_one, "margin": 2.0**margin_bits}
            ones |= {"fraction": 2**FRACTION_BITS, "level": 2**LEVEL_BITS}
            ones |= {"value": value_one, "windows": 2**WINDOW_BITS}
            numbers, unbounded = bits / np.c_[[ones[k] for k in kinds]], np.abs(bits) == 2**31 - 1
        else:
            numbers = bits.astype(np.uint32).view(np.float32).astype(float)
            unbounded = np.abs(numbers) == np.float32(_UNBOUNDED)
        numbers[unbounded & (np.array(kinds)[:, None] == "value")] *= np.inf
        named, scores = np.split(numbers, [len(NUMBERS)])
        c = ProbeAnswers._make([*codes, *named, *self._head.from_scores(scores.T)])
        return c._replace(speed=np.where(c.has_speed, c.speed, np.nan))

    def _packed(self, values: Floats | float, one: float) -> bytes:
        return encoded(values, one, fixed=self.fixed).astype(self._real).tobytes()

    def _ask(self, command: Command, count: int = 0, payload: bytes = b"") -> list[int]:
        return np.frombuffer(self._call(command, count, None, payload), self._word).tolist()

    def _call(self, command: Command, count: int, speed: float | None, payload: bytes) -> bytes:
        words = command, count, len(payload), speed is not None
        given = bytes(4) if speed is None else self._packed(speed, self.speed_one)
        return self._machine.call(struct.pack(f"{self._machine.order}4I", *words) + given, payload)
