"""One channel's stream, with its state copied out so that another thread can show it."""

import math

import numpy as np

from lvqstream.arrays import Floats
from lvqstream.channel_choice import Channel
from lvqstream.model import Model
from lvqstream.stream import Decision, Decisions, Stream

_SMOOTHING_S = 0.5


class ChannelStream:
    """The attributes may be read from any thread. Only the drive's thread calls the methods."""

    def __init__(self, model: Model, channel: Channel, sample_rate: int) -> None:
        self.channel, self._rate = channel, sample_rate
        self._stream = Stream(model, sample_rate=sample_rate)
        self.verdict, self.counts = self._stream.verdict, self._stream.counts
        self.levels: Floats | None = None
        """The band levels in dB, smoothed for display."""
        self.why: str | None = None
        """Why the latest window was declined."""
        self.estimate = math.nan
        """A value model's nearest prototype to the latest window, even if that was declined."""

    def push(self, samples: Floats, times_s: list[float], speeds: list[float]) -> list[Decision]:
        stream = self._stream
        if times_s:
            stream.report_speed(times_s, speeds)
        decisions = self._taken(stream.push(samples))
        if stream.levels is not None and np.isfinite(stream.levels).all():
            before = stream.levels if self.levels is None else self.levels
            share = min(1.0, len(samples) / self._rate / _SMOOTHING_S)
            self.levels = before + share * (stream.levels - before)
        return decisions

    def finish(self) -> list[Decision]:
        return self._taken(self._stream.finish())

    def _taken(self, decisions: Decisions) -> list[Decision]:
        if decisions:
            self.verdict, self.counts = self._stream.verdict, self._stream.counts
            self.why, self.estimate = self._stream.why, float(decisions.estimate[-1])
        return [decision._replace(channel=str(self.channel)) for decision in decisions]
