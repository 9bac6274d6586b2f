"""Whether the recordings sound like what they are listed as, before a correction and after."""

from collections.abc import Iterable, Sequence

import numpy as np

from lvqstream.arrays import select
from lvqstream.errors import LvqstreamError
from lvqstream.model import Model
from lvqstream.status import is_familiar, was_judged
from lvqstream.stream import Decider
from lvqstream.study.corpus.features import RecordingFeatures
from lvqstream.study.transfer.checks import UNEXPLAINED
from lvqstream.text import counted

MOST_ODD = 0.45  # of the audio may be left out; with half, either half could be the right one
_FAR_OUTSIDE = 2.0  # half widths of the interval; new tyres, at the end of the range, read low
_SURE = 0.95  # that another class is right, and not the listed one
_CHUNK_FRAMES = 1 << 16


def _heard_by(model: Model, features: RecordingFeatures) -> Decider:
    decider = Decider(model)
    for start in range(0, len(features.usable), _CHUNK_FRAMES):
        decider.push(select(features.frames, slice(start, start + _CHUNK_FRAMES)))
    decider.finish()
    return decider


def require_true_labels(
    model: Model, recordings: Sequence[RecordingFeatures], windows: Sequence[int]
) -> None:
    """On a car that the model knows, a correction would explain a wrong label away."""
    found = (_contradiction(model, each) for each in recordings)
    if (first := _first_of_most(wrong := _by_index(found), windows)) is not None:
        again = ", or adapt the model that it was made from" * bool(model.training.adaptation)
        raise LvqstreamError(
            f"the model knows this sound already, and contradicts {len(wrong)} of "
            f"{counted(len(windows), 'recording')} ({recordings[first].recording.title}: "
            f"{wrong[first]}). Adapting would shift every later answer. Check the labels or "
            f"values; if they are right, train on this car{again}"
        )


def _contradiction(model: Model, features: RecordingFeatures) -> str | None:
    """What the model hears, if the recording is familiar and far from what it is listed as."""
    decider, recording, rule = _heard_by(model, features), features.recording, model.verdict
    if (quantity := model.quantity) is not None:
        if (value := decider.verdict.value) is None or recording.value is None:
            return None
        off = abs(np.clip(recording.value, quantity.low, quantity.high) - value)
        far = off > _FAR_OUTSIDE * quantity.half_widths(value)
        return f"listed as {recording.value:g}, heard as {value:.3g}" if far else None
    # It may be undecided between two other classes, so the lead is taken over the listed one.
    sums, counts = decider.evidence.sums, decider.evidence.windows
    familiar, judged = (
        counts[are(np.arange(len(counts)))].sum() for are in (is_familiar, was_judged)
    )
    if not familiar or familiar < max(rule.familiar_share * judged, rule.least_windows):
        return None
    lead = (sums[features.truth] - sums.min()) / (judged + rule.prior_windows)
    far = lead > 0 and rule.probability(lead) >= _SURE
    return f"listed as {recording.label}, heard as {decider.verdict.nearest}" if far else None


def disagreements(model: Model, recordings: Sequence[RecordingFeatures]) -> dict[int, str]:
    """By their index, how recordings disagree with the corrected model."""
    return _by_index(_disagreement(model, each) for each in recordings)


def _disagreement(model: Model, features: RecordingFeatures) -> str | None:
    verdict = _heard_by(model, features).verdict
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
    """`odd` are the recordings' `disagreements`."""
    if (first := _first_of_most(odd, windows)) is not None:
        raise LvqstreamError(
            f"{UNEXPLAINED}: with the best one, {len(odd)} of {len(names)} recordings still do not "
            f"fit ({names[first]}: {odd[first]}). Check the labels or values and the speed logs, "
            "and adapt to one microphone at a time"
        )


def _by_index(reasons: Iterable[str | None]) -> dict[int, str]:
    return {index: why for index, why in enumerate(reasons) if why}


def _first_of_most(odd: dict[int, str], windows: Sequence[int]) -> int | None:
    """The longest odd recording, if too many are odd for the others to be believed."""
    share = max(sum(windows[index] for index in odd) / sum(windows), len(odd) / len(windows))
    return max(odd, key=lambda index: windows[index]) if share > MOST_ODD else None
