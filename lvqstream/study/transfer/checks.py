"""Refusing audio that no correction explains."""

from collections.abc import Sequence

import numpy as np

from lvqstream.arrays import Floats, select
from lvqstream.errors import LvqstreamError, require
from lvqstream.model import Model
from lvqstream.sources.manifest import Recording
from lvqstream.stream import Decider, Verdict
from lvqstream.study.corpus.features import RecordingFeatures
from lvqstream.study.transfer.correction import Correction

LEAST_S = 10.0
LARGEST_DB = 12.0  # RMS; a curve of that size turns any sound into any other
MOST_ODD = 0.45  # of the audio may be left out; with half, either half could be the right one
_FEWEST_WINDOWS = 8
_BEYOND_RANGE = 0.1
_SHARE_OF_RANGE = 0.1  # of how much the prototypes vary over all speeds, where that is little
_MOST_LEFT = 0.8  # of the sound's variance, after the prototypes have followed the speed
_CHUNK_FRAMES = 1 << 16
UNEXPLAINED = "no correction explains this audio"


def require_in_range(model: Model, recordings: Sequence[Recording]) -> None:
    """A value far beyond the trained ones is most likely in another unit."""
    if (quantity := model.quantity) is None:
        return
    margin = _BEYOND_RANGE * (quantity.high - quantity.low)
    for each in recordings:
        require(
            quantity.low - margin <= (each.value or 0) <= quantity.high + margin,
            f"{each.where or each.title}: {each.value:g} is outside the model's range, "
            f"{quantity.low:g} to {f'{quantity.high:g} {quantity.unit}'.rstrip()}; check its unit",
        )


def require_enough(model: Model, windows: int) -> None:
    (low, high), least_s = model.speed_range, max(LEAST_S, _FEWEST_WINDOWS * model.window_s)
    require(
        windows * model.window_s >= least_s,
        f"only {windows * model.window_s:.0f} s are usable at the model's speeds, {low:.4g} to "
        f"{high:.4g} {model.speed_unit}; it takes {least_s:.0f} s, and better two minutes",
    )


def require_plausible(model: Model, correction: Correction) -> bool:
    """Some curve fits any steady sound, so the sound must be seen to follow the speed.

    Returns whether the model allows that check.
    """
    if (size_db := correction.curve_db.std()) > LARGEST_DB:
        raise LvqstreamError(
            f"{UNEXPLAINED}: it would take {size_db:.0f} dB RMS, and the limit is {LARGEST_DB:g}. "
            "Check the channel and the microphone, or train a new model"
        )
    levels, expected, speeds = map(np.concatenate, zip(*correction.compared, strict=True))

    def variance(rows: Floats) -> float:
        return float(model.gate.whiten(rows).var(axis=0).mean())

    def by_speed(some: Floats) -> float:
        return variance(model.codebook.basis(some[:, None]) @ model.codebook.coefficients[0])

    noise = 1 - model.gate.lasting_share
    if (whole := by_speed(np.linspace(*model.speed_range, 64))) <= noise:
        return False  # the model's sound does not follow speed either
    (low, high), heard = np.quantile(speeds, [0.05, 0.95]), by_speed(speeds)
    span = " to ".join(dict.fromkeys([f"{low:.4g}", f"{high:.4g}"]))
    require(
        heard >= min(1.0, _SHARE_OF_RANGE * whole),
        f"these recordings are nearly all at {span} {model.speed_unit}, where a correction would "
        "fit any steady sound; add some that are much faster or slower",
    )
    require(
        heard < noise or variance(levels - expected) <= _MOST_LEFT * variance(levels),
        f"{UNEXPLAINED}: it does not follow the speed as the model's sound does. Check the "
        "channel, and that each speed log is its recording's and in the right unit",
    )
    return True


def verdict_on(model: Model, features: RecordingFeatures) -> Verdict:
    decider = Decider(model)
    for start in range(0, len(features.usable), _CHUNK_FRAMES):
        decider.push(select(features.frames, slice(start, start + _CHUNK_FRAMES)))
    decider.finish()
    return decider.verdict


def oddity(model: Model, features: RecordingFeatures, verdict: Verdict) -> str | None:
    """How a recording disagrees with the corrected model, if it does."""
    if verdict.reason == "unfamiliar":
        return verdict.why
    quantity, value = model.quantity, features.recording.value
    if quantity is None or value is None:
        right = verdict.label in (None, model.labels[features.truth])
        return None if right else f"listed as {features.recording.label}, heard as {verdict.label}"
    if verdict.low is None or verdict.high is None:
        return None
    if verdict.low <= np.clip(value, quantity.low, quantity.high) <= verdict.high:
        return None
    return f"listed as {value:g}, heard as {verdict.value:.3g}"


def require_agreement(odd: dict[int, str], names: Sequence[str], windows: Sequence[int]) -> None:
    """`odd` gives the `oddity` of some recordings, by their index."""
    share = max(sum(windows[index] for index in odd) / sum(windows), len(odd) / len(names))
    if share > MOST_ODD:
        first = max(odd, key=lambda index: windows[index])
        raise LvqstreamError(
            f"{UNEXPLAINED}: with the best one, {len(odd)} of {len(names)} recordings still do not "
            f"fit ({names[first]}: {odd[first]}). Check the labels or values and the speed logs, "
            "and adapt to one microphone at a time"
        )
