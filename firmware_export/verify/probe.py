"""An exported stream, driven from Python. templates/probe.c.j2 is the other half."""

import struct
from typing import NamedTuple, Protocol

import numpy as np

from firmware_export.layout import continuum
from firmware_export.layout.arithmetic import FRACTION_BITS, LEVEL_BITS, WINDOW_BITS
from lvqstream.arrays import Floats, Ints
from lvqstream.errors import LvqstreamError
from lvqstream.model import Model

START, SELF_TEST, PUSH_I16, PUSH_I24, PUSH_I32, PUSH_LOST, PUSH_LEVELS, REPORT, FINISH = range(9)
LOAD, SAVE, RESTORE = range(9, 12)
RESTORE_RESULTS = ("restored", "not_started", "damaged", "other_model")
LOAD_RESULTS = (
    "loaded", "not_started", "misaligned", "foreign", "other_version", "truncated", "bad_checksum",
    "other_interface", "bad_sizes", "too_large", "out_of_bounds", "bad_answer",
)  # fmt: skip
SELF_TEST_RESULTS = ("passed", "not started", "bad checksum", "bad answer")
_BLOCK = 1 << 14  # samples to a command
_CODES, _NUMBERS = 11, 17  # words of a decision, before its distances or its place
REPLY_WORDS = (_BLOCK // 32 + 1) * (_CODES + _NUMBERS + 256)
_READINGS = slice(_NUMBERS - 6, _NUMBERS)  # the window's and the drive's value, low and high
_NOT_A_NUMBER, _SPEED_MAX, _UNBOUNDED = -(2**31), 2e30, 3.4e38  # as in lvq_math.h


class Machine(Protocol):
    order: str

    def call(self, command: bytes, payload: bytes) -> bytes: ...

    def close(self) -> None: ...


class ProbeAnswers(NamedTuple):
    """The C's decisions, named and scaled as in `Decisions`, and in the order of its reply."""

    status_code: Ints
    label_index: Ints
    nearest_index: Ints
    verdict_index: Ints
    verdict_reason: Ints
    verdict_nearest: Ints
    cause_code: Ints
    band: Ints
    has_value: Ints
    verdict_has_value: Ints
    speed: Floats
    reliability: Floats
    residual_db: Floats
    level_db: Floats
    novelty: Floats
    recent_novelty: Floats
    loudness_db: Floats
    band_db: Floats
    verdict_margin: Floats
    verdict_windows: Floats
    verdict_probability: Floats
    value: Floats  # this and the next five are 0 where there is none
    low: Floats
    high: Floats
    verdict_value: Floats
    verdict_low: Floats
    verdict_high: Floats
    estimate: Floats  # stale where no frame had a signal and a speed; NaN for a class model
    distances: Floats  # no columns for a value model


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
        self._machine, self._fixed, self._classes = machine, fixed, len(model.labels)
        self._real = np.dtype(machine.order + ("i4" if fixed else "f4"))
        self._replies = bytearray()
        rate = model.front_end.sample_rate
        self._quantity = model.quantity
        started, classes, *scales = self._ask(START, rate)
        self.speed_one, self._novelty_one, self._margin_bits, self._value_one = scales
        if not started or classes != self._classes:
            raise LvqstreamError(
                f"the folder holds another model than this one, which has {self._classes} classes "
                f"and takes {rate} Hz; export it again"
            )

    def self_test(self) -> str:
        return SELF_TEST_RESULTS[self._ask(SELF_TEST)[0]]

    def load(self, content: bytes) -> str:
        """Offer a .bin file to a probe that was built to load."""
        result, _, _, *scales = self._ask(LOAD, payload=content)
        self._novelty_one, self._margin_bits, self._value_one = scales
        return LOAD_RESULTS[result]

    def save(self) -> bytes:
        return bytes(self._ask(SAVE))

    def restore(self, saved: bytes, hours_off: int = 0) -> str:
        return RESTORE_RESULTS[self._ask(RESTORE, hours_off, saved)[0]]

    def push(self, samples: Ints, speed: float | None = None, *, bits: int | None = None) -> None:
        kind = {16: PUSH_I16, 24: PUSH_I24, 32: PUSH_I32}[bits or 8 * samples.itemsize]
        ordered = samples.astype(f"{self._machine.order}i{samples.itemsize}")
        for start in range(0, max(1, len(samples)), _BLOCK):
            block = ordered[start : start + _BLOCK]
            self._replies += self._call(kind, len(block), speed, block.tobytes())

    def push_lost(self, count: int, speed: float | None = None) -> None:
        for start in range(0, count, _BLOCK):
            self._replies += self._call(PUSH_LOST, min(_BLOCK, count - start), speed)

    def push_levels(self, levels_db: Floats, fault: int, speed: float | None = None) -> None:
        payload = self._packed(levels_db, 2**LEVEL_BITS)
        self._replies += self._call(PUSH_LEVELS, fault, speed, payload)

    def report_speed(self, speed: float) -> None:
        self._call(REPORT, 0, speed)

    def finish(self) -> None:
        self._replies += self._call(FINISH)

    def speed_as_given(self, speeds: Floats | float) -> Floats:
        """Speeds after rounding to what the C takes."""
        values = encoded(speeds, self.speed_one, fixed=self._fixed).astype(float) / self.speed_one
        return np.where(np.isfinite(speeds), values.clip(-_SPEED_MAX, _SPEED_MAX), np.nan)

    @property
    def words(self) -> Ints:
        """The decisions so far, bit for bit, a row each."""
        words = np.frombuffer(bytes(self._replies), self._machine.order + "i8").astype(np.int64)
        return words.reshape(-1, _CODES + _NUMBERS + (1 if self._quantity else self._classes))

    @property
    def answers(self) -> ProbeAnswers:
        flags, bits = np.split(self.words.T, [_CODES])
        if self._fixed:
            fraction, level = 2.0**FRACTION_BITS, 2.0**LEVEL_BITS
            novelty, squared = self._novelty_one, 2.0**self._margin_bits
            scales = [self.speed_one, fraction, level, level, novelty, novelty, level, level]
            scales += [squared, 2.0**WINDOW_BITS, fraction, *[self._value_one] * 6]
            scales += [fraction] if self._quantity else [squared] * self._classes
            numbers, unbounded = bits / np.array(scales)[:, None], np.abs(bits) == 2**31 - 1
        else:
            numbers = bits.astype(np.uint32).view(np.float32).astype(float)
            unbounded = np.abs(numbers) == np.float32(_UNBOUNDED)
        numbers[_READINGS][unbounded[_READINGS]] *= np.inf
        *codes, has_speed, has_value, verdict_has_value = flags
        speed = np.where(has_speed, numbers[0], np.nan)
        estimate, distances = np.full(len(speed), np.nan), numbers[_NUMBERS:].T
        if self._quantity:
            estimate = continuum.estimates_at(self._quantity, numbers[_NUMBERS])
            distances = distances[:, :0]
        columns = [*codes, has_value, verdict_has_value, speed, *numbers[1:_NUMBERS]]
        return ProbeAnswers._make([*columns, estimate, distances])

    def _packed(self, values: Floats | float, one: float) -> bytes:
        return encoded(values, one, fixed=self._fixed).astype(self._real).tobytes()

    def _ask(self, kind: int, count: int = 0, payload: bytes = b"") -> list[int]:
        reply = self._call(kind, count, payload=payload)
        return np.frombuffer(reply, self._machine.order + "i8").tolist()

    def _call(
        self, kind: int, count: int = 0, speed: float | None = None, payload: bytes = b""
    ) -> bytes:
        head = struct.pack(f"{self._machine.order}4I", kind, count, len(payload), speed is not None)
        given = bytes(4) if speed is None else self._packed(speed, self.speed_one)
        return self._machine.call(head + given, payload)
