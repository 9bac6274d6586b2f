"""The rate of rotation that a tachometer's pulses show, for files and live input alike.

The signal is judged in steps of a fixed number of samples, from the past only, so the readings do
not depend on how it is cut into blocks.
"""

import math
from collections import Counter, deque

import numpy as np

from lvqstream.arrays import Floats
from lvqstream.sources.audio.decoders import Samples

_STEP_S = 0.1  # between readings
_RANGE_STEPS = 11  # the trigger's levels follow the range of these, so pulses may be 1 s apart
_LEAST_SWING = 0.005  # of full scale, peak to peak
_MAINS_HZ, _HUM_SWING = np.array([50, 60, 100, 120]), 0.1  # an open input picks up to this much
_LEAST_SAMPLES = 5  # from pulse to pulse
_LEAST_INTERVALS, _LEAST_SPAN_S = 10, 0.18  # narrow-band noise can be regular for less
_UNEVEN = 1.3  # the ratio of neighbouring intervals; a missed or an extra pulse makes it 2 or more
_LEAST_TEETH = 8  # with fewer, a gap in each turn may as well be a pattern of missed pulses
_TIMED_SAMPLES = 200  # a rate is measured over this many, so that one of them is 0.5%
_SCATTER, _EXTRAPOLATION = 0.02, 0.1  # the most, as shares of the rate
_MEMORY_S = 5.0  # after this long without regular pulses, the shaft may turn at any speed
_LEAST_JUMP = 1.8  # pulses lost evenly make it 2 or more, give or take a change of speed meanwhile
_UNSTEADY = "has pulses at too unsteady a rate"


class _NoSpeed(Exception):
    """Its text completes "the channel …"."""


class _Trigger:
    """A Schmitt trigger at one and two thirds of the signal's recent range.

    It fires once a cycle whatever the pulses' polarity, offset and droop.
    """

    def __init__(self) -> None:
        self._ranges: deque[tuple[float, float]] = deque(maxlen=_RANGE_STEPS)
        self._tail, self._is_high = np.full(3, np.nan), True
        self.swing = 0.0

    def edges(self, samples: Floats) -> Floats:
        """The rising edges, in fractional samples from the first of these."""
        raw = np.concatenate([np.nan_to_num(self._tail, nan=samples[0]), samples])
        self._tail = raw[-3:]
        # Smoothed, a narrow spike is about as tall wherever it falls between two samples.
        signal = np.convolve(raw, [0.25, 0.5, 0.25], "valid")
        self._ranges.append((signal.min(), signal.max()))
        lows, highs = zip(*self._ranges, strict=True)
        self.swing = max(highs) - min(lows)
        low, high = min(lows) + self.swing / 3, max(highs) - self.swing / 3
        zone = (signal > high).view(np.int8) - (signal < low).view(np.int8)
        zone[0] = 0  # the previous step's last sample
        entries = np.flatnonzero((zone[1:] != zone[:-1]) & (zone[1:] != 0)) + 1
        states = np.append(self._is_high, zone[entries] > 0)
        self._is_high = states[-1]
        after = entries[states[1:] & ~states[:-1]]
        above, rise = signal[after] - high, signal[after] - signal[after - 1]
        return after - 2 - above / np.maximum(rise, above)


class Tachometer:
    """Turns blocks of a pulse channel into readings in revolutions per second."""

    def __init__(self, sample_rate: int, pulses: int) -> None:
        self.faults: Counter[str] = Counter()
        """How many readings were withheld for each reason."""
        self._rate, self._pulses = sample_rate, pulses
        self._step = max(3, round(_STEP_S * sample_rate))
        self._trigger, self._judged = _Trigger(), 0
        self._waiting, self._edges_s = np.empty(0), np.empty(0)
        self._last = -math.inf, math.nan, 0.0  # the latest time with a rate, that rate, its slope
        self._jump = 1.0  # the product of the sudden changes of rate
        self._broken = False  # the row of pulses, since `_last`: a steep ramp only unsettles it

    def push(self, samples: Samples) -> tuple[Floats, Floats]:
        """Times from the first sample ever pushed, and the rate from each on. NaN is no speed."""
        scale = 1 / 32768 if samples.dtype == np.int16 else 1.0
        waiting = np.concatenate([self._waiting, samples * scale])
        whole = len(waiting) - len(waiting) % self._step
        times_s, rates = [], []
        for step in waiting[:whole].reshape(-1, self._step):
            try:
                rates.append(self._read(step))
            except _NoSpeed as fault:
                rates.append(math.nan)
                self.faults[str(fault)] += 1
                self._broken |= str(fault) != _UNSTEADY
            times_s.append(round(self._judged / self._rate, 6))  # as a saved log has them
        self._waiting = waiting[whole:].copy()
        return np.array(times_s), np.array(rates)

    def _read(self, step: Floats) -> float:
        first, self._judged = self._judged, self._judged + len(step)
        now_s = self._judged / self._rate
        if not np.isfinite(step).all():
            self._edges_s = np.empty(0)
            raise _NoSpeed("has lost samples")
        edges_s = np.append(self._edges_s, (first + self._trigger.edges(step)) / self._rate)
        needed = max(2 * self._pulses + 1, _LEAST_INTERVALS)
        start = min(len(edges_s) - needed, int(edges_s.searchsorted(now_s - _LEAST_SPAN_S))) - 1
        self._edges_s = edges_s = edges_s[max(0, start) :]
        if self._trigger.swing < _LEAST_SWING:
            raise _NoSpeed("is silent or too faint")
        if start < 0:
            raise _NoSpeed("has too few pulses")
        self._check_spacing(np.diff(edges_s), now_s - edges_s[-1])
        middle_s = now_s + _STEP_S / 2  # of the time for which the reading will hold
        rate, slope = self._trend(edges_s, middle_s)
        self._check_continuity(middle_s, rate, slope)
        return rate

    def _check_spacing(self, intervals_s: Floats, since_last_s: float) -> None:
        pulses, mean_s = self._pulses, intervals_s.mean()
        if mean_s * self._rate < _LEAST_SAMPLES:
            raise _NoSpeed("has noise, or pulses too fast for its sample rate")
        uneven = np.abs(np.diff(np.log(intervals_s))) > math.log(_UNEVEN)
        # A missing tooth, or the joint of a striped tape, comes back after exactly one turn.
        once_a_turn = uneven[:pulses].sum() <= 3 and (uneven[pulses:] == uneven[:-pulses]).all()
        if uneven.any() and not (pulses >= _LEAST_TEETH and once_a_turn):
            raise _NoSpeed("has noise or uneven pulses (leave missing teeth out of --pulses)")
        if since_last_s > _UNEVEN * intervals_s[-pulses:].max():
            raise _NoSpeed("has too few pulses")
        if self._trigger.swing < _HUM_SWING and (np.abs(mean_s * _MAINS_HZ - 1) < 0.02).any():
            raise _NoSpeed("has only what may be mains hum (pulses at that rate must be louder)")

    def _trend(self, edges_s: Floats, at_s: float) -> tuple[float, float]:
        """The rate at `at_s` and its slope, from a line through the rates of whole turns.

        Over whole turns, it does not matter how exactly the marks are spaced.
        """
        turns = (len(edges_s) - 1) / self._pulses
        turn_samples = (edges_s[-1] - edges_s[0]) * self._rate / turns
        timed = min(math.ceil(_TIMED_SAMPLES / turn_samples), int(turns / 2))
        starts_s, ends_s = edges_s[: -timed * self._pulses], edges_s[timed * self._pulses :]
        rates, middles_s = timed / (ends_s - starts_s), (starts_s + ends_s) / 2
        mean, centre_s = rates.mean(), middles_s.mean()
        offsets_s = middles_s - centre_s
        slope = offsets_s @ (rates - mean) / (offsets_s @ offsets_s)
        rate = mean + slope * (at_s - centre_s)
        scatter = np.abs((mean + slope * offsets_s) / rates - 1).max()
        if scatter > _SCATTER or abs(rate / rates[-1] - 1) > _EXTRAPOLATION:
            raise _NoSpeed(_UNSTEADY)
        return float(rate), float(slope)

    def _check_continuity(self, time_s: float, rate: float, slope: float) -> None:
        """With every second pulse lost, the rest are regular. Only the jump to them shows it."""
        (last_s, last_rate, last_slope), self._last = self._last, (time_s, rate, slope)
        broken, self._broken = self._broken, False
        if time_s - last_s > _MEMORY_S:
            self._jump = 1.0
        elif broken and (expected := last_rate + last_slope * (time_s - last_s)) > last_rate / 2:
            factor = max(rate / expected, expected / rate)
            if factor > (_LEAST_JUMP if self._jump == 1 else _UNEVEN):
                jump = self._jump * rate / expected
                self._jump = 1.0 if 1 / _UNEVEN < jump < _UNEVEN else jump
        if self._jump != 1:
            raise _NoSpeed("has jumped to a fraction or a multiple of its rate (lost pulses?)")
