"""Following each wheel over many drives."""

import math
import os
import zlib
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from concurrent.futures import Executor
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from lvqstream.builtin import as_builtin
from lvqstream.channel_choice import ChannelChoice, ChannelSpec, NamesSpec
from lvqstream.errors import LvqstreamError, require
from lvqstream.model import Model
from lvqstream.model.words import Words, words_for
from lvqstream.output import check_output
from lvqstream.parallel import Progress, quiet
from lvqstream.sources.audio.decoders import Samples
from lvqstream.sources.audio.fingerprint import Fingerprint
from lvqstream.sources.manifest import Recording
from lvqstream.sources.positions import Axis
from lvqstream.sources.speedlog.log import SpeedOptions
from lvqstream.study.batch import (
    OpenRecording,
    Recordings,
    RecordingStream,
    map_recordings,
    options_for,
    recordings_for,
)
from lvqstream.study.history import forgetting
from lvqstream.study.history.attention import NONE_LATER, leaps
from lvqstream.study.history.checks import OdometerCheck
from lvqstream.study.history.columns import WheelColumns, file_name, has_column
from lvqstream.study.history.heads import HEADS, Head
from lvqstream.study.history.merging import NewDrives
from lvqstream.study.history.readings import read_drives, require_alike
from lvqstream.study.history.records import Drive, DriveSums, History, locked, moved_words
from lvqstream.study.history.references.life import hear_with_references
from lvqstream.study.history.wheel import Wheel, wheels_of
from lvqstream.study.scores.outcomes import is_simulated
from lvqstream.text import counted, quoted, some

_LATEST_DRIVES = 12  # that a note on another make goes by


@dataclass(frozen=True)
class Fleet:
    """Every tracked wheel, those that need attention first."""

    wheels: list[Wheel]
    by: tuple[str, ...]  # the columns that tell them apart, besides the channel
    head: Head
    simulated: bool
    notes: list[str]
    errors: list[str]  # of the recordings that could not be used
    referenced: bool = False  # whether references are taken

    def __repr__(self) -> str:
        needing = sum(bool(wheel.attention) for wheel in self.wheels)
        wheels, errors = counted(len(self.wheels), self.head.words.wheel), len(self.errors)
        return f"<Fleet of {wheels}: {needing:,} for attention, {counted(errors, 'error')}>"

    @property
    def outlook(self) -> Head:
        """The head under its public name, for its `limits`."""
        return self.head


def track(
    model: Model,
    recordings: Recordings,
    *,
    along: str,
    by: str | Sequence[str] | None = None,
    state: str | os.PathLike[str] | None = None,
    forget: str | Sequence[str] = (),
    memory: float | None = None,
    limits: Sequence[float] | None = None,
    rising: bool = False,
    watch: str | Sequence[str] = (),
    reference: int | None = None,
    gauge: str | None = None,
    channel: ChannelSpec = None,
    channel_names: NamesSpec = None,
    executor: Executor | None = None,
    speed_options: SpeedOptions | None = None,
    progress: Progress = quiet,
) -> Fleet:
    """Follow each wheel `along` a column that holds an odometer or a date.

    The columns `by` and the channel tell wheels apart. The drives of earlier runs come from the
    file `state`, which then gets these too, and loses the cars, wheels and files in `forget`. A
    drive fades by 1/e over `memory`.

    Each wheel is heard with its own reference: the first `reference` drives after a fitting, or
    from a reading in the column `gauge`. A state remembers both.

    >>> for wheel in lvqstream.track(model, "life.csv", along="odometer_km").wheels:
    ...     print(wheel.name, wheel.latest.present.value, wheel.attention)
    """
    limits, forget, watch, memory = as_builtin((limits, forget, watch, memory))
    reference = as_builtin(reference)
    counts = reference is None or (isinstance(reference, int) and reference >= 0)
    require(counts, "--reference is a count of recordings, such as 3")
    rows, choice = recordings_for(model, recordings), ChannelChoice.parse(channel, channel_names)
    require(rows, "there are no recordings to track")
    by = None if by is None else _names(by)
    if state is not None:
        check_output(Path(state), ())
    earlier = _stored(state)
    require(earlier or not forget, "--forget needs a --state that exists")
    if gauge is None and earlier and has_column(rows, earlier.gauge_column):
        gauge = earlier.gauge_column
    words = words_for(model)
    unit = model.quantity.unit if model.quantity else ""
    columns = WheelColumns(rows, along, by, earlier.by if earlier else (), words, gauge, unit)
    rows, kind = list(columns.rows), HEADS[model.kind]
    head = kind(model, columns.axis, _memory(columns.axis, memory, words, needed=kind.has_trend))
    head.look_for(limits, rising, _names(watch))
    if reference or gauge is not None:
        head.require_references(gauged=gauge is not None)
    odometers = OdometerCheck(columns)

    def to_add_to(stored: History | None) -> History:
        if stored is None or state is None:
            return History(columns.axis, columns.by)
        require_alike(stored, head, columns.by, state)
        forgetting.forget(stored, _names(forget), words)
        return stored

    odometers.before_audio(to_add_to(earlier), choice)
    del earlier

    options = options_for(model.speed_unit, speed_options)
    outcomes = map_recordings(
        partial(_DriveReader, model),
        rows,
        options,
        channels=choice,
        in_order=False,
        refuse_copies=True,
        executor=executor,
        progress=progress,
        stage="Classifying recordings",
    )
    new, notes, errors = _gathered(outcomes, columns)

    with nullcontext() if state is None else locked(state):
        history = to_add_to(_stored(state))  # another run may have added to it meanwhile
        history.simulated |= is_simulated(rows)
        history.gauge_column = columns.gauge or history.gauge_column
        repeats = new.merge_into(history)
        odometers.require(history.wheels)
        repeats += read_drives(history, head)
        if reference or gauge is not None or history.reference_drives is not None:
            history.reference_drives = (
                (history.reference_drives or 0) if reference is None else reference
            )
            hear_with_references(history, head, new.rows, options, executor, progress)
        if state is not None:
            history.save(state)
    wheels = wheels_of(history, head)
    referenced = history.reference_drives is not None
    notes = [*repeats, *_doubts(wheels, head), *_unreferenced(wheels, head), *notes]
    return Fleet(wheels, columns.by, head, history.simulated, notes, errors, referenced)


def _names(given: str | Sequence[str]) -> list[str]:
    names = given.split(",") if isinstance(given, str) else given
    return [name.strip() for name in names if name.strip()]


def _stored(state: str | os.PathLike[str] | None) -> History | None:
    return History.load(state) if state is not None and Path(state).exists() else None


class _DriveReader:
    """Keeps no decisions: only the drive, which is yet to be placed, and the notes on its file."""

    def __init__(self, model: Model, opened: OpenRecording) -> None:
        self._running, self._fingerprint = RecordingStream(model, opened), Fingerprint()

    def push(self, samples: Samples) -> None:
        self._running.push(samples)
        self._fingerprint.push(samples)

    def finish(self) -> tuple[Drive, list[str]]:
        self._running.finish()
        opened, stream = self._running.opened, self._running.stream
        row, heard = opened.recording, DriveSums.of(stream.drive)
        identity = opened.identity(str(self._fingerprint))
        fingerprint = (*identity.cut_from, identity.fingerprint)[0]
        if fingerprint == str(Fingerprint()):  # dead recordings are all alike, without being copies
            fingerprint = f"dead {zlib.crc32(ascii((Path(row.path).name, row.channel)).encode())}"
        drive = Drive(
            file=file_name(row),
            position=0.0,
            fingerprint=fingerprint,
            start_s=row.start_s or 0.0,
            end_s=row.end_s,
            heard=heard,
            why="" if heard else stream.verdict.why or "",
            moved=moved_words(stream.verdict) if stream.model.baseline else "",
            model=stream.model.fingerprint,
        )
        return drive, opened.notes


def _gathered(
    outcomes: Iterable[tuple[Recording, tuple[Drive, list[str]] | LvqstreamError]],
    columns: WheelColumns,
) -> tuple[NewDrives, list[str], list[str]]:
    """The drives by wheel, the notes and the errors."""
    new, errors = NewDrives(columns.words, gauged=bool(columns.gauge)), []
    notes: dict[str, None] = {}
    channels: dict[Hashable, int] = {}  # of each wheel in each file
    for row, outcome in outcomes:
        if isinstance(outcome, LvqstreamError):
            errors.append(str(outcome))
            continue
        (drive, own_notes), place, number = outcome, columns.place(row), row.channel or 1
        require(
            channels.setdefault((row.source, place.key, place.channel), number) == number,
            f"{row.where or row.name}: two channels of this file are given as one "
            f"{columns.words.wheel}; list each with its channel, as another {columns.words.wheel}",
        )
        new.add(place, drive, row)
        notes |= dict.fromkeys(own_notes)
    errors += new.drop_copies(columns.by)
    require(new.wheels, "\n".join(errors))
    return new, list(notes), errors


def _memory(axis: Axis, memory: float | None, words: Words, *, needed: bool) -> float:
    if (memory := axis.usual_memory if memory is None else memory) is None:
        if not needed:
            return math.inf
        raise LvqstreamError(
            f"{quoted(axis.heading)} is neither a distance nor a date, so give --memory: how far "
            f"along it a {words.drive} still counts, about half a life"
        )
    require(1e-9 < memory < math.inf, "--memory must be a positive number")
    return memory


def _doubts(wheels: list[Wheel], head: Head) -> list[str]:
    """Notes on what looks like a slip of the user's."""
    notes, axis, drive = [], head.axis, head.words.drive
    if long := [f"{wheel.name} {leap}" for wheel in wheels for leap in leaps(head, wheel.drives)]:
        notes.append(f"Check {quoted(axis.heading)}, which leaps: {some(long)}.")
    if disordered := [wheel.name for wheel in wheels if NONE_LATER in wheel.attention]:
        notes.append(
            f"A worn {drive} may be the latest of {some(disordered)}. If its "
            f"{quoted(axis.heading)} is wrong, list it again corrected. If it is right, a later "
            f"{drive} will settle it."
        )
    ranges = [wheel.latest.rate_range or (0, 0) for wheel in wheels]
    up, down = sum(low > 0 for low, _ in ranges), sum(high < 0 for _, high in ranges)
    if head.limits and head.direction * (down - up) > 0:
        way, advice = ("fall", "leave out") if head.direction > 0 else ("rise", "give")
        notes.append(
            f"The values {way} along {quoted(axis.heading)}; if that is wear, {advice} --rising."
        )
    return notes


def _unreferenced(wheels: list[Wheel], head: Head) -> list[str]:
    """Notes on the wheels that need a reference. One drive may sound foreign by chance."""
    words, foreign, refused = head.words, [], defaultdict(list)
    for wheel in wheels:
        latest = [f"another {words.make}" in each.why for each in wheel.drives[-_LATEST_DRIVES:]]
        if wheel.refused:
            refused[wheel.refused].append(wheel.name)
        elif not wheel.reference and sum(latest) >= min(2, len(latest)):
            foreign.append(wheel.name)
    notes = [f"Reference refused for {some(names)}: {why}." for why, names in refused.items()]
    advice = f"{some(foreign)} may be another {words.make}. {head.reference_advice}."
    return [advice] * bool(foreign) + notes
