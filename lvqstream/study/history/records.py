"""What is kept of each drive, by wheel, and the state file that carries it between runs."""

import os
from collections.abc import Iterable

import msgspec

from lvqstream.errors import require
from lvqstream.model import Model
from lvqstream.sources.positions import Axis
from lvqstream.status import ACCEPTED, AMBIGUOUS, UNFAMILIAR
from lvqstream.stored import FileKind
from lvqstream.stream import Stream
from lvqstream.study.history.placing import column_key
from lvqstream.text import listed, quoted

MAX_STATE_BYTES = 1 << 30
_FILE = FileKind(
    "lvqstream-track",
    1,
    "state file",
    "it was left as it is. Restore a copy, or name a new file and track all recordings again",
    MAX_STATE_BYTES,
)


class Heard(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A drive's evidence before any calibration, so that a recalibrated model can go on from it."""

    sums: tuple[float, ...]  # as in `Evidence`
    familiar_windows: float
    judged_windows: float

    @classmethod
    def of(cls, stream: Stream) -> "Heard | None":
        """None unless enough of the drive was familiar for a value, or for a class to lead."""
        evidence, rule, verdict = stream.evidence, stream.model.verdict, stream.verdict
        familiar = float(evidence.windows[ACCEPTED] + evidence.windows[AMBIGUOUS])
        judged = familiar + float(evidence.windows[UNFAMILIAR])
        enough = familiar >= max(rule.familiar_share * judged, rule.least_windows)
        answer = verdict.value if stream.model.quantity else verdict.nearest
        if answer is None or not enough:
            return None
        return cls(tuple(evidence.sums.tolist()), familiar, judged)


class Drive(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    file: str
    position: float
    fingerprint: str  # of the whole channel
    start_s: float = 0.0  # of a segment
    end_s: float | None = None
    heard: Heard | None = None
    why: str = ""  # it was not heard


class WheelHistory(msgspec.Struct):
    key: tuple[str, ...]  # a cell for each of the history's `by`
    channel: str  # its name or number, unless `by` tells the wheels of a car apart
    drives: list[Drive]


class History(msgspec.Struct):
    model: str  # its fingerprint
    axis: Axis
    by: tuple[str, ...]
    wheels: list[WheelHistory]
    simulated: bool = False

    @classmethod
    def load(cls, path: str | os.PathLike[str], model: Model) -> "History":
        history = _FILE.read_checked(path, cls)
        require(
            history.model == model.fingerprint,
            f"{path}: holds drives that another model heard, and was left as it is; use that "
            "model, or name a new state file and track all recordings again",
        )
        columns = 1 if model.quantity else len(model.labels)
        require(
            all(len(wheel.key) == len(history.by) and wheel.drives for wheel in history.wheels)
            and all(_fits(each, columns) for wheel in history.wheels for each in wheel.drives),
            f"{path}: its drives do not fit the model; {_FILE.advice}",
        )
        return history

    def require_like(self, axis: Axis, by: Iterable[str], path: str | os.PathLike[str]) -> None:
        own = self.axis
        require(
            (own.is_date, own.unit) == (axis.is_date, axis.unit),
            f"{path}: follows {_axis_words(own)}, and these drives {_axis_words(axis)}; "
            "give the same column in the same unit, or name a new state file",
        )
        require(
            [*map(column_key, by)] == [*map(column_key, self.by)],
            f"{path}: tells wheels apart by {listed(self.by) or 'their channel alone'}; "
            "give the same --by, or name a new state file and track all recordings again",
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        _FILE.write_checked(path, self)


def _fits(drive: Drive, columns: int) -> bool:
    heard = drive.heard
    counts = not heard or 0 < heard.familiar_windows <= heard.judged_windows
    return counts and (not heard or len(heard.sums) == columns)


def _axis_words(axis: Axis) -> str:
    return quoted(axis.heading) + (f" in {axis.unit}" if axis.unit and not axis.is_date else "")
