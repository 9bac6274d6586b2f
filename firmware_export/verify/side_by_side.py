"""The same samples and speeds through the C and through `Stream`."""

from itertools import pairwise

import numpy as np

from firmware_export.verify.probe import Probe
from lvqstream.arrays import Bools, Floats, Ints
from lvqstream.holding import expiry_s
from lvqstream.model import Model
from lvqstream.stream import Decisions, Stream


class SideBySide:
    """A second, perturbed `Stream` gets the samples with errors the size of the C's rounding.

    How far its results move shows how much of each window is decided by rounding alone, as in a
    band that holds nothing.
    """

    def __init__(
        self, model: Model, probe: Probe, speed: float | tuple[Floats, Floats], *, fixed: bool
    ) -> None:
        self._model, self._probe = model, probe
        self._streams = Stream(model), Stream(model)
        self._decisions: tuple[list[Decisions], list[Decisions]] = [], []
        self._rng, self._rounding_error = np.random.default_rng(0), 2.0 ** (-19 if fixed else -22)
        self._done, self._constant_speed = 0, None
        self._reading_samples: Ints = np.empty(0, np.int64)
        self._speeds: Floats = np.empty(0)
        if isinstance(speed, tuple):
            self._use_log(*speed)
        else:
            self._constant_speed = float(self._as_given(np.array(speed)))

    def _use_log(self, times_s: Floats, speeds: Floats) -> None:
        """The C can take a reading only between two samples, so both sides get it there."""
        rate, recent = self._model.front_end.sample_rate, expiry_s(times_s) > 0
        self._reading_samples = np.ceil((times_s[recent] * rate).clip(0, 2**53)).astype(np.int64)
        self._speeds = self._as_given(speeds[recent])
        for stream in self._streams:
            stream.report_speed(self._reading_samples / rate, self._speeds)

    def _as_given(self, speeds: Floats) -> Floats:
        """Rounded as the C holds them. The ends of the model's range were rounded alike."""
        given = rounded = self._probe.speed_as_given(speeds)
        for end in self._model.speed_range:
            if np.isclose(near := self._probe.speed_as_given(end), end, atol=1):
                given = np.where(rounded == near, end, given)
        return given

    def push(self, samples: Ints, lost: Bools) -> None:
        first, last = self._reading_samples.searchsorted([self._done, self._done + len(samples)])
        readings = dict(
            zip(
                self._reading_samples[first:last] - self._done,
                self._speeds[first:last],
                strict=True,
            )
        )
        changes = np.flatnonzero(lost[1:] != lost[:-1]) + 1
        for start, end in pairwise(sorted({0, len(samples), *readings, *changes})):
            if start in readings:
                self._probe.report_speed(readings[start])
            if lost[start]:
                self._probe.push_lost(end - start, self._constant_speed)
            else:
                self._probe.push(samples[start:end], self._constant_speed)
        self._done += len(samples)

        floats = np.where(lost, np.nan, samples * 2.0 ** (1 - 8 * samples.itemsize))
        perturbed = floats * (
            1 + self._rng.uniform(-self._rounding_error, self._rounding_error, len(floats))
        )
        for stream, own, block in zip(
            self._streams, self._decisions, (floats, perturbed), strict=True
        ):
            own.append(stream.push(block, self._constant_speed))

    def finish(self) -> tuple[Decisions, Decisions]:
        """Python's decisions, and those of the perturbed stream."""
        self._probe.finish()
        exact, perturbed = (
            Decisions.join([*own, stream.finish()])
            for stream, own in zip(self._streams, self._decisions, strict=True)
        )
        return exact, perturbed
