"""The same samples and speeds through the C and through `Stream`."""

from itertools import pairwise

import numpy as np

from firmware_export.verify.probe import Probe
from lvqstream.arrays import Bools, Floats, Ints
from lvqstream.model import Model
from lvqstream.stream import HOLD_S, Decisions, Stream


class SideBySide:
    """A second, shaken `Stream` hears the samples with errors the size of the C's rounding.

    How far its results move shows how much of each window is decided by rounding alone, as in a
    band that holds nothing.
    """

    def __init__(
        self, model: Model, probe: Probe, speed: float | tuple[Floats, Floats], *, fixed: bool
    ) -> None:
        self._model, self._probe = model, probe
        self._streams = Stream(model), Stream(model)
        self._decisions: tuple[list[Decisions], list[Decisions]] = [], []
        self._rng, self._shake = np.random.default_rng(0), 2.0 ** (-19 if fixed else -22)
        self._done, self._steady = 0, None
        self._moments: Ints = np.empty(0, np.int64)
        self._speeds: Floats = np.empty(0)
        if isinstance(speed, tuple):
            self._take_log(*speed)
        else:
            self._steady = float(self._as_given(np.array(speed)))

    def _take_log(self, times_s: Floats, speeds: Floats) -> None:
        """The C can take a reading only between two samples, so both sides get it there."""
        rate, recent = self._model.front_end.sample_rate, times_s > -HOLD_S
        self._moments = np.ceil((times_s[recent] * rate).clip(0, 2**53)).astype(np.int64)
        self._speeds = self._as_given(speeds[recent])
        for stream in self._streams:
            stream.report_speed(self._moments / rate, self._speeds)

    def _as_given(self, speeds: Floats) -> Floats:
        """Rounded as the C holds them. The ends of the model's range were rounded alike."""
        given = rounded = self._probe.speed_as_given(speeds)
        for end in self._model.speed_range:
            if np.isclose(near := self._probe.speed_as_given(end), end, atol=1):
                given = np.where(rounded == near, end, given)
        return given

    def push(self, samples: Ints, lost: Bools) -> None:
        first, last = self._moments.searchsorted([self._done, self._done + len(samples)])
        readings = dict(
            zip(self._moments[first:last] - self._done, self._speeds[first:last], strict=True)
        )
        changes = np.flatnonzero(lost[1:] != lost[:-1]) + 1
        for start, end in pairwise(sorted({0, len(samples), *readings, *changes})):
            if start in readings:
                self._probe.report_speed(readings[start])
            if lost[start]:
                self._probe.push_lost(end - start, self._steady)
            else:
                self._probe.push(samples[start:end], self._steady)
        self._done += len(samples)

        floats = np.where(lost, np.nan, samples * 2.0 ** (1 - 8 * samples.itemsize))
        shaken = floats * (1 + self._rng.uniform(-self._shake, self._shake, len(floats)))
        for stream, own, block in zip(
            self._streams, self._decisions, (floats, shaken), strict=True
        ):
            own.append(stream.push(block, self._steady))

    def finish(self) -> tuple[Decisions, Decisions]:
        """Python's decisions, and those of the shaken stream."""
        self._probe.finish()
        exact, shaken = (
            Decisions.join([*own, stream.finish()])
            for stream, own in zip(self._streams, self._decisions, strict=True)
        )
        return exact, shaken
