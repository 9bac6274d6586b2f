"""Why a window or a verdict was declined, in words that an engineer can act on."""

import math

import numpy as np

from lvqstream.arrays import Floats, select
from lvqstream.holding import HOLD_S
from lvqstream.kernels.scoring.score import Scores
from lvqstream.model import Model
from lvqstream.model.model import BASELINE_LABELS, CHANGED
from lvqstream.model.rules import NEVER, REJECT_ALL
from lvqstream.model.words import words_for
from lvqstream.status import (
    ACCEPTED,
    AMBIGUOUS,
    CLIPPED,
    DROPOUT,
    FAINT,
    LOUDNESS,
    NO_SPEED,
    OUT_OF_RANGE,
    SCATTERED,
    SHIFTED,
    SILENT,
    STATUSES,
    UNFAMILIAR,
    UNSTEADY,
    is_familiar,
)
from lvqstream.stream.decide import Decided
from lvqstream.stream.decisions import Verdict
from lvqstream.stream.declined import KEPT_PERIODS, DeclinedWindows, Windows
from lvqstream.stream.diagnosis import Change, Diagnosis, MeanSpectra, SpeedFit
from lvqstream.stream.heads import head_of
from lvqstream.tuning import ANOTHER_MAKE

_LATEST_PERIODS = 8
_FAULTS = {
    NO_SPEED: f"no valid speed in the last {HOLD_S:g} s: check the speed's source",
    CLIPPED: "too loud: turn the gain down",
    SILENT: "the input is dead: check the cable, mute and channel",
    DROPOUT: "audio was lost",
}
_UNLIKE = "unlike anything in training"
_TOO_LITTLE = "too little of the recent {0.driving} was heard"
_ANOTHER_MAKE = (
    "sounds like another {0.make}, unless a noise comes and goes: take a reference of "
    "{0.when_new} (`lvqstream adapt`), or train on this make too"
)
_CHECK_LOG = "check that the log is this {0.drive}'s, in time, and not stuck"
# Ratios of units that get mixed up, either way round: mph, km/h and m/s; rpm, Hz and rad/s.
_ROAD_UNITS, _ROAD_RATIOS = ("km/h", "mph", "m/s"), (1.609344, 3.6, 3.6 / 1.609344)
_OTHER_RATIOS = (60, math.tau, 60 / math.tau)
_RATIO_TOLERANCE = 0.05
_NEAR_END = 0.1  # of the range of speeds
_STEADY, _SLIGHT = 0.1, 0.2  # as shares of the speed


def never_answers(model: Model, what: str) -> str:
    """Why a model's thresholds let none of `what`, answers or verdicts, pass."""
    if model.baseline:
        return "the recordings were too few or too unlike each other to set a limit; train on more"
    if model.max_wrong is None:
        return (
            f"held-out groups did not show that {what} beat declining at these costs; "
            "train on more groups"
        )
    return (
        f"held-out groups did not show that at most {100 * model.max_wrong:g}% of {what} "
        "would be wrong; train on more groups, or raise --max-wrong in train or calibrate"
    )


class Declines:
    """Follows one drive, and explains its declines, and what a baseline finds changed."""

    def __init__(self, model: Model) -> None:
        self._model, self._head, self._diagnosis = model, head_of(model), Diagnosis(model)
        self._declined, self._words = DeclinedWindows(model), words_for(model)
        self._changed = DeclinedWindows(model) if model.baseline else None
        self._latest: tuple[Scores, Decided] | None = None
        self._remembered: dict[int, tuple[object, str | None]] = {}

    def add(self, scores: Scores, decided: Decided) -> None:
        if len(decided.statuses):
            self._latest = scores, decided
            self._declined.add(scores, decided)
            if self._changed:  # these are what any other model would find unfamiliar
                changed = is_familiar(decided.statuses) & (decided.nearest == CHANGED)
                statuses = np.where(changed, UNFAMILIAR, ACCEPTED)
                self._changed.add(scores, decided._replace(statuses=statuses))

    @property
    def _latest_status(self) -> int:
        return int(self._latest[1].statuses[-1]) if self._latest else ACCEPTED

    def latest(self) -> str | None:
        """Why the latest window was declined, or what has moved in it."""
        status = self._latest_status
        if self._latest is None:
            return None
        scores, decided = self._latest
        if status == ACCEPTED:
            changed = decided.nearest[-1] == CHANGED
            return self._moved(_LATEST_PERIODS, consecutive=True) if changed else None
        if status == AMBIGUOUS:
            if (self._model.reject.thresholds >= REJECT_ALL).all():
                return f"no window is answered: {never_answers(self._model, 'answers')}"
            return self._head.ambiguous
        if status in _FAULTS:
            return _FAULTS[status]
        windows = self._declined.last(status, _LATEST_PERIODS, consecutive=True)
        if status == OUT_OF_RANGE:
            return self._out_of_range(scores.speed[-1:], windows, _LATEST_PERIODS)
        if decided.familiarity.causes[-1] == FAINT:
            return self._too_faint(windows)
        return self._diagnosed(UNFAMILIAR, windows, _LATEST_PERIODS) or _UNLIKE

    def explained(self, verdict: Verdict) -> Verdict:
        """`verdict`, with its `why` if it is undecided or changed."""
        if verdict.label == BASELINE_LABELS[CHANGED]:
            return verdict._replace(why=self._moved(KEPT_PERIODS, consecutive=False))
        return verdict._replace(why=self._why(verdict)) if verdict.reason else verdict

    def _moved(self, periods: int, *, consecutive: bool) -> str | None:
        """None but for a baseline."""
        if self._changed is None:
            return None
        windows = self._changed.last(UNFAMILIAR, periods, consecutive=consecutive)
        return self._diagnosed(UNFAMILIAR, windows, periods)

    def _why(self, verdict: Verdict) -> str:
        status = STATUSES.index(verdict.reason)
        if status == AMBIGUOUS:
            return self._ambiguous(verdict)
        if status in _FAULTS:
            return _FAULTS[status]
        windows = self._declined.last(status, KEPT_PERIODS, consecutive=False)
        own = windows.status == status
        if status == OUT_OF_RANGE:
            return self._out_of_range(windows.speed[own], windows, KEPT_PERIODS)
        if 2 * np.sum(windows.cause == FAINT) > own.sum():
            return self._too_faint(windows)
        return self._diagnosed(UNFAMILIAR, windows, KEPT_PERIODS) or _UNLIKE

    def _ambiguous(self, verdict: Verdict) -> str:
        rule = self._model.verdict
        if (side := self._head.sure_of(verdict.low, verdict.high)) is None:
            return _TOO_LITTLE.format(self._words)
        if (rule.thresholds >= NEVER).all():
            return f"no verdict is given: {never_answers(self._model, 'verdicts')}"
        if verdict.nearest is None:
            return "no class leads"
        threshold = rule.thresholds[self._model.labels.index(verdict.nearest)]
        if verdict.margin >= threshold:
            return _TOO_LITTLE.format(self._words)
        if verdict.probability is None or threshold >= NEVER:
            return f"{side}leans to {verdict.nearest}, not clearly enough"
        # Rounded apart, so that the two never read alike.
        has, needs = (
            math.floor(100 * verdict.probability),
            np.ceil(100 * rule.probability(threshold)),
        )
        return (
            f"{side}leans to {verdict.nearest}, with probability {has / 100:.2f} "
            f"where {needs / 100:.2f} is needed"
        )

    def _too_faint(self, windows: Windows) -> str:
        faint, advice = select(windows, windows.cause == FAINT), "check the microphone and its gain"
        if not len(faint.speed):
            return f"too faint: {advice}"
        short_db = max(1, np.median(self._model.faintest_db(faint.speed) - faint.level_db))
        there = " at this speed" * (self._model.gate.db_per_decade > 0)
        return (
            f"too faint, {short_db:.0f} dB under the least that the model answers{there}: {advice}"
        )

    def _out_of_range(self, speeds: Floats, windows: Windows, periods: int) -> str:
        (low, high), unit = self._model.speed_range, self._model.speed_unit
        answers = f"the model answers from {low:.4g} to {high:.4g} {unit}"
        if not speeds.any():
            return f"standing; {answers}"
        if low <= speeds.min() and speeds.max() <= high:  # as when a fold's range is narrower
            answers = "too little was trained at such speeds"
        hint = self._diagnosed(OUT_OF_RANGE, windows, periods)
        return hint or f"at {_span(speeds)} {unit}; {answers}"

    def _diagnosed(self, status: int, windows: Windows, periods: int) -> str | None:
        """What would explain the windows. The fit is repeated only when they are other ones."""
        key = status, windows.number.tobytes()
        if periods not in self._remembered or self._remembered[periods][0] != key:
            self._remembered[periods] = key, self._diagnose(status, windows)
        return self._remembered[periods][1]

    def _diagnose(self, status: int, windows: Windows) -> str | None:
        usable = (windows.cause != FAINT) & np.isfinite(windows.residuals).all(axis=1)
        if not (windows.status[usable] == status).any():
            return None
        windows = select(windows, usable)
        heard = self._declined.heard(windows)
        fit = self._diagnosis.other_speeds(heard)
        if status == OUT_OF_RANGE:  # no prototype says how such speeds sound, so claim little
            sure = fit is not None and self._is_unit_ratio(fit) and self._is_well_inside(fit)
            return self._speed_words(fit, heard) if fit and sure else None
        if fit and fit.misfit < self._diagnosis.other_spectrum(heard).misfit:
            return self._speed_words(fit, heard)
        own = select(windows, windows.status == UNFAMILIAR)
        if own.cause[-1] == UNSTEADY:
            return (
                f"the loudness varies by {own.loudness_db.max():.1f} dB, so the speed is no steady "
                f"{_span(own.speed)} {self._model.speed_unit}: give a log, or check that it is "
                "not stuck"
            )
        if 2 * np.sum(own.cause == LOUDNESS) > len(own.cause):
            return (
                f"the loudness strays {own.loudness_db.max():.1f} dB from what the logged speed "
                f"gives: {_CHECK_LOG.format(self._words)}"
            )
        if own.cause[-1] == SCATTERED or self._scatters(own):
            return _ANOTHER_MAKE.format(self._words)
        if orders := self._diagnosis.other_orders(own.residuals.mean(axis=0)):
            return _order_words(orders)
        change = self._diagnosis.other_spectrum(self._declined.heard(own))
        if abs(change.size_db) < 0.05:
            return None
        if self._model.baseline:  # to which it is the answer, and no mishap
            return self._change_words(change)
        advice = f"check the microphone, {self._words.conditions} and noise"
        if self._cruises(own):
            advice += f", or train on {self._words.drive}s at a steady speed too"
        return f"{self._change_words(change)}: {advice}"

    def _cruises(self, windows: Windows) -> bool:
        """A prototype's misfit averages out of the running mean only while the speed changes."""
        varied = self._model.gate.scatter_limit < NEVER  # set only where training's speeds varied
        return bool(varied and _is_steady(windows.speed) and windows.cause[-1] == SHIFTED)

    def _scatters(self, windows: Windows) -> bool:
        """The gate's chart leaves out windows that are unlike, as all of a far make's are."""
        gate = self._model.gate
        if gate.scatter_limit >= NEVER or len(windows.speed) < gate.recent_windows / 2:
            return False
        whitened = gate.whiten(windows.residuals) * gate.weights(windows.speed)[:, None]
        return bool(whitened.var(axis=0).mean() > ANOTHER_MAKE**2 * gate.variances.window)

    def _is_unit_ratio(self, fit: SpeedFit) -> bool:
        ratios = _ROAD_RATIOS if self._model.speed_unit in _ROAD_UNITS else _OTHER_RATIOS
        errors = abs(math.log(fit.factor or 1)) - np.log(ratios)
        return bool(np.abs(errors).min() <= _RATIO_TOLERANCE)

    def _is_well_inside(self, fit: SpeedFit) -> bool:
        """A speed that is truly below the range sounds much like the lowest ones within it."""
        low, high = self._model.speed_range
        return bool(np.median(fit.speeds) > low + _NEAR_END * (high - low))

    def _speed_words(self, fit: SpeedFit, heard: MeanSpectra) -> str:
        speeds, constant = np.quantile(fit.speeds, [0.1, 0.9]), np.ptp(heard.speeds) < 1e-3
        # Some factor fits any stuck log, so a constant needs a sound that is steady too.
        if fit.factor and (not constant or _is_steady(speeds)):
            fits = "fits a speed {} times the logged one: check {}".format
            if self._is_unit_ratio(fit):
                stuck = ", and that the log is not stuck" if constant else ""
                return fits(f"{fit.factor:.2g}", f"the unit{stuck}")
            if abs(math.log(fit.factor)) < _SLIGHT:
                # A tread of more blocks whines as this one would at a higher speed.
                other = f"; another {self._words.make} can sound so too"
                return fits(f"{fit.factor:.2f}", f"the log and the audio's sample rate{other}")
        unit, advice = self._model.speed_unit, _CHECK_LOG.format(self._words)
        return f"sounds like {_span(speeds)} {unit}, logged as {_span(heard.speeds)}: {advice}"

    def _change_words(self, change: Change) -> str:
        """They start with a word, since a spreadsheet would take a sign for a formula."""
        size, centre = f"{change.size_db:+.1f} dB", _frequency(change.centre_hz)
        edges_hz = self._model.front_end.edges_hz
        ends_hz = change.centre_hz * np.exp2([-change.half_width, change.half_width])
        low, high = map(_frequency, ends_hz.clip(edges_hz[0], edges_hz[-1]))
        return {
            "tilt": f"tilted by {size} an octave against training",
            "level": f"all bands are {size} against training",
            "bump": f"bands around {centre}, from {low} to {high}, are {size} against training",
            "shelf": f"bands above {centre} are {size} against training",
            "band": f"off in many bands, most at {centre} with {size}",
        }[change.kind]


def _is_steady(speeds: Floats) -> bool:
    return bool(np.ptp(speeds) <= _STEADY * abs(speeds.mean()))


def _order_words(orders: dict[float, bool]) -> str:
    sides = [
        f"{side} at order{'s' * (len(own) > 1)} {', '.join(own)}"
        for side, high in (("high", True), ("low", False))
        if (own := [f"{order:.1f}" for order in orders if orders[order] == high])
    ]
    advice = "check for a wrong speed" + " or a new knock" * any(orders.values())
    return f"the envelope is {' and '.join(sides)} against training: {advice}"


def _frequency(hz: float) -> str:
    """To two digits, which is all that a fit supports."""
    hz = float(f"{hz:.2g}")
    return f"{hz / 1000:g} kHz" if hz >= 1000 else f"{hz:g} Hz"


def _span(speeds: Floats) -> str:
    form = ".0f" if np.abs(speeds).max() >= 10 else ".2g"
    ends = format(speeds.min(), form), format(speeds.max(), form)
    return " to ".join(dict.fromkeys(ends))
