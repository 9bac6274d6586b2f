"""Why a window or a verdict was declined, in words that an engineer can act on."""

from collections import deque
from typing import NamedTuple

import numpy as np

from lvqstream.arrays import Floats, Ints, join, select
from lvqstream.holding import HOLD_S
from lvqstream.kernels.decide import Decided
from lvqstream.kernels.score import Scores
from lvqstream.model import Model
from lvqstream.model.rules import NEVER, REJECT_ALL
from lvqstream.status import ACCEPTED, FAINT, LOUDNESS, OUT_OF_RANGE, STATUSES, UNFAMILIAR
from lvqstream.stream.decisions import Verdict
from lvqstream.stream.diagnosis import fitting_speed_factor, spectral_change

_KEPT_WINDOWS = 32
_LATEST_WINDOWS = 8  # a single window is too noisy to say what has changed
_FAULTS = {
    "no_speed": f"no valid speed in the last {HOLD_S:g} s: check the speed's source",
    "clipped": "too loud: turn the gain down",
    "silent": "the input is dead: check the cable, mute and channel",
    "dropout": "audio was lost",
}


class _Unfamiliar(NamedTuple):
    residuals: Floats
    nearest: Ints
    speed: Floats
    level_db: Floats
    causes: Ints
    loudness_db: Floats


class Declines:
    """Keeps the last few declined windows of one drive, and explains them when asked."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._unfamiliar: deque[_Unfamiliar] = deque(maxlen=_KEPT_WINDOWS)
        self._outside: deque[float] = deque(maxlen=_KEPT_WINDOWS)  # speeds out of range
        self._latest_status = ACCEPTED

    def add(self, scores: Scores, decided: Decided) -> None:
        statuses, familiarity = decided.statuses, decided.familiarity
        if len(statuses):
            self._latest_status = int(statuses[-1])
        self._outside.extend(scores.speed[statuses == OUT_OF_RANGE][-_KEPT_WINDOWS:])
        if len(rows := np.flatnonzero(statuses == UNFAMILIAR)[-_KEPT_WINDOWS:]):
            every = _Unfamiliar(
                residuals=scores.residuals,
                nearest=decided.nearest,
                speed=scores.speed,
                level_db=scores.level_db,
                causes=familiarity.causes,
                loudness_db=familiarity.loudness_db,
            )
            self._unfamiliar.append(select(every, rows))

    def latest(self) -> str | None:
        """Why the latest window was declined."""
        status = STATUSES[self._latest_status]
        if status == "accepted":
            return None
        if status == "ambiguous":
            never = (self._model.reject.thresholds >= REJECT_ALL).all()
            return _UNPROVEN if never else "not clearly one class"
        if status == "speed_out_of_range":
            return self._out_of_range(self._outside[-1])
        return _FAULTS.get(status) or self._unfamiliar_sound(_LATEST_WINDOWS, latest_cause=True)

    def explained(self, verdict: Verdict) -> Verdict:
        """`verdict`, with its `why` if it is undecided."""
        if verdict.reason is None:
            return verdict
        if verdict.reason == "ambiguous":
            why = self._ambiguous(verdict)
        elif verdict.reason == "speed_out_of_range":
            why = self._out_of_range(float(np.median(self._outside)))
        else:
            why = _FAULTS.get(verdict.reason) or self._unfamiliar_sound(_KEPT_WINDOWS)
        return verdict._replace(why=why)

    def _ambiguous(self, verdict: Verdict) -> str:
        if (self._model.verdict.thresholds >= NEVER).all():
            return _UNPROVEN
        if verdict.nearest is None:
            return "no class leads"
        if verdict.probability is None:
            return f"leans to {verdict.nearest}, not clearly enough"
        return f"leans to {verdict.nearest}, with a probability of only {verdict.probability:.2f}"

    def _out_of_range(self, speed: float) -> str:
        (low, high), unit = self._model.speed_range, self._model.speed_unit
        advice = ": check the unit" if speed > 1.25 * high > 0 else ""
        return f"at {speed:.4g} {unit}; the model answers from {low:.4g} to {high:.4g}{advice}"

    def _unfamiliar_sound(self, count: int, *, latest_cause: bool = False) -> str:
        model, windows = self._model, select(join(self._unfamiliar), slice(-count, None))
        cause = windows.causes[-1] if latest_cause else np.bincount(windows.causes).argmax()
        if cause == FAINT:
            level_db = np.median(windows.level_db[windows.causes == FAINT])
            return (
                f"too faint: {model.gate.faintest_db - level_db:.1f} dB under the least level that "
                "the model answers; check the microphone and its gain"
            )
        windows = select(windows, (windows.causes != FAINT) & np.isfinite(windows.residuals[:, 0]))
        if not len(windows.causes):
            return _UNLIKE
        factor = fitting_speed_factor(model, windows.residuals, windows.nearest, windows.speed)
        if factor is not None:
            suspect = "the unit" if abs(np.log(factor)) > 0.12 else "the log and the sample rate"
            return f"fits a speed {factor:.2g} times the logged one: check {suspect}"
        if cause == LOUDNESS or windows.loudness_db.max() > model.gate.loudness_limit_db:
            return (
                f"the loudness strays {windows.loudness_db.max():.1f} dB from what the logged "
                "speed gives: check that the log is this drive's, in time, and not stuck"
            )
        change = spectral_change(model, windows.residuals.mean(axis=0))
        return f"{change}: check the microphone, the road and other noise" if change else _UNLIKE


_UNLIKE = "unlike anything in training"
_UNPROVEN = "too few held-out groups came out right for this model to answer; train on more"
