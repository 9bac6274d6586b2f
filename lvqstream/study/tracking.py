"""Following each wheel over many drives."""

import math
import os
import zlib
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

import msgspec

from lvqstream.channel_choice import ChannelChoice, ChannelSpec, NamesSpec
from lvqstream.errors import LvqstreamError, require
from lvqstream.model import Model
from lvqstream.output import check_output
from lvqstream.parallel import Progress, quiet
from lvqstream.sources.audio.fingerprint import Fingerprint
from lvqstream.sources.manifest import Recording, label_key
from lvqstream.sources.positions import Axis
from lvqstream.sources.speedlog.log import SpeedOptions
from lvqstream.study.batch import Recordings, Streamed, recordings_for, stream_recordings
from lvqstream.study.corpus.values import with_limits
from lvqstream.study.history import merging
from lvqstream.study.history.attention import attention, leaps
from lvqstream.study.history.merging import NewDrives
from lvqstream.study.history.placing import Placing, names_wheel
from lvqstream.study.history.records import Drive, Heard, History, WheelHistory
from lvqstream.study.history.trend import trend_of
from lvqstream.study.history.wheel import Outlook, Wheel
from lvqstream.study.scores.outcomes import is_simulated
from lvqstream.text import listed, quoted, some


@dataclass(frozen=True)
class Fleet:
    """Every tracked wheel, those that need attention first."""

    wheels: list[Wheel]
    by: tuple[str, ...]  # the columns that tell them apart, besides the channel
    outlook: Outlook
    simulated: bool
    notes: list[str]
    errors: list[str]  # of the recordings that could not be read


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

    >>> for wheel in lvqstream.track(model, "life.csv", along="odometer_km").wheels:
    ...     print(wheel.name, wheel.latest.present.value, wheel.attention)
    """
    require(
        model.quantity or model.verdict.drive_spread > 0,
        "this model does not record how far drives differ; run `lvqstream calibrate` on it, "
        "with several drives of each class",
    )
    rows, choice = recordings_for(model, recordings), ChannelChoice.parse(channel, channel_names)
    require(rows, "there are no recordings to track")
    columns = None if by is None else _names(by)
    if state is not None:
        check_output(Path(state), ())
    earlier = _stored(state, model)
    placing = Placing(rows, along, columns, earlier.by if earlier else ())
    if earlier and state is not None:
        earlier.require_like(placing.axis, placing.by, state)
        merging.forget(earlier, _names(forget))  # to refuse an unknown name before any work
    require(earlier or not forget, "--forget needs a --state that exists")
    outlook = _outlook(model, placing.axis, memory, limits, rising, _names(watch))
    del earlier

    outcomes = stream_recordings(
        _drive_of,
        model,
        rows,
        channels=choice,
        executor=executor,
        speed_options=speed_options,
        progress=progress,
    )
    new, notes, errors = _gathered(outcomes, placing)

    # Read again, as another run may have added to it meanwhile.
    history = _stored(state, model) or History(model.fingerprint, placing.axis, placing.by, [])
    history.simulated |= is_simulated(rows)
    if state is not None:
        history.require_like(placing.axis, placing.by, state)
    merging.forget(history, _names(forget))
    repeats = new.merge_into(history)
    if state is not None:
        history.save(state)
    wheels = _wheels(history, outlook)
    doubts = _doubts(wheels, outlook)
    return Fleet(
        wheels, placing.by, outlook, history.simulated, [*repeats, *doubts, *notes], errors
    )


def _names(given: str | Sequence[str]) -> list[str]:
    names = given.split(",") if isinstance(given, str) else given
    return [name.strip() for name in names if name.strip()]


def _stored(state: str | os.PathLike[str] | None, model: Model) -> History | None:
    return History.load(state, model) if state is not None and Path(state).exists() else None


def _drive_of(streamed: Streamed) -> tuple[Drive, list[str]]:
    recording, heard = streamed.recording, Heard.of(streamed.stream)
    fingerprint = (*streamed.identity.cut_from, streamed.identity.fingerprint)[0]
    if fingerprint == str(Fingerprint()):  # dead recordings are all alike, without being copies
        fingerprint = (
            f"dead {zlib.crc32(ascii((Path(recording.path).name, recording.channel)).encode())}"
        )
    drive = Drive(
        file=recording.name.encode(errors="backslashreplace").decode(),
        position=0.0,
        fingerprint=fingerprint,
        start_s=recording.start_s or 0.0,
        end_s=recording.end_s,
        heard=heard,
        why="" if heard else streamed.stream.verdict.why or "",
    )
    return drive, streamed.notes


def _gathered(
    outcomes: Iterable[tuple[Recording, tuple[Drive, list[str]] | LvqstreamError]], placing: Placing
) -> tuple[NewDrives, list[str], list[str]]:
    """The drives by wheel, the notes and the errors. `outcomes` come file by file."""
    new, errors = NewDrives(), []
    notes: dict[str, None] = {}
    for _, of_file in groupby(outcomes, key=lambda pair: pair[0].source):
        channels: dict[tuple[str, ...], int] = {}
        for row, outcome in of_file:
            if isinstance(outcome, LvqstreamError):
                errors.append(str(outcome))
                continue
            (drive, own_notes), place, number = outcome, placing.place(row), row.channel or 1
            require(
                channels.setdefault((*place.key, place.channel), number) == number,
                f"{row.where or row.name}: two channels of this file are given as one wheel; "
                "give each its own row and name",
            )
            new.add(place, msgspec.structs.replace(drive, position=place.position))
            notes |= dict.fromkeys(own_notes)
    require(new, "\n".join(errors))
    return new, list(notes), errors


def _outlook(
    model: Model,
    axis: Axis,
    memory: float | None,
    limits: Sequence[float] | None,
    rising: bool,
    watch: Sequence[str],
) -> Outlook:
    if (memory := axis.usual_memory if memory is None else memory) is None:
        raise LvqstreamError(
            f"{quoted(axis.heading)} is neither a distance nor a date, so give --memory: how far "
            "along it a drive still counts, about half a life"
        )
    require(1e-9 < memory < math.inf, "--memory must be a positive number")
    if (quantity := model.quantity) is None:
        require(limits is None and not rising, "--limits and --rising are for a model of a value")
        labels = {label_key(label): label for label in model.labels}
        unknown = [name for name in watch if label_key(name) not in labels]
        require(not unknown, f"--watch: no class {listed(unknown)} among {listed(model.labels)}")
        return Outlook(model, axis, memory, (), False, tuple(labels[label_key(w)] for w in watch))
    require(not watch, "--watch is for a model of classes; this one has --limits")
    ends = quantity if limits is None else with_limits(quantity, limits)
    ordered = sorted(ends.limits.tolist(), reverse=not rising)
    return Outlook(model, axis, memory, tuple(ordered), rising, ())


def _wheels(history: History, outlook: Outlook) -> list[Wheel]:
    newest: dict[object, float] = {}
    for each in history.wheels:
        car = _clock_of(history, each)
        newest[car] = max(newest.get(car, -math.inf), each.drives[-1].position)
    one_channel = all(wheel.channel in ("", "1") for wheel in history.wheels)
    ranked = []
    for each in history.wheels:
        trend = trend_of(outlook.model, each.drives, outlook.memory, rising=outlook.rising)
        name = _name(history, each, one_channel)
        wheel = Wheel(name, each.key, each.channel, each.drives, trend, outlook)
        rank, why = attention(wheel, newest[_clock_of(history, each)])
        ranked.append((rank, replace(wheel, attention=why)))
    return [wheel for _, wheel in sorted(ranked, key=lambda pair: pair[0])]


def _clock_of(history: History, wheel: WheelHistory) -> object:
    """The same for wheels whose positions compare: a car's share an odometer, and all the date."""
    pairs = zip(history.by, wheel.key, strict=True)
    car = tuple(label_key(cell) for name, cell in pairs if not names_wheel(name))
    if history.axis.is_date:
        return None
    return car if car or wheel.channel else id(wheel)


def _name(history: History, wheel: WheelHistory, one_channel: bool) -> str:
    parts = [*zip(history.by, wheel.key, strict=True), ("channel", wheel.channel)]
    shown = parts[:-1] if one_channel and history.by else parts
    return " ".join(f"{name} {cell}" if cell.isdecimal() else cell for name, cell in shown if cell)


def _doubts(wheels: list[Wheel], outlook: Outlook) -> list[str]:
    """Notes on what looks like a slip of the user's."""
    notes, axis = [], outlook.axis
    if long := [f"{wheel.name} {leap}" for wheel in wheels for leap in leaps(wheel)]:
        notes.append(f"Check {quoted(axis.heading)}, which leaps: {some(long)}.")
    ranges = [wheel.latest.rate_range or (0, 0) for wheel in wheels]
    up, down = sum(low > 0 for low, _ in ranges), sum(high < 0 for _, high in ranges)
    if outlook.limits and (down > up if outlook.rising else up > down):
        way, advice = ("fall", "leave out") if outlook.rising else ("rise", "give")
        notes.append(
            f"The values {way} along {quoted(axis.heading)}; if that is wear, {advice} --rising."
        )
    return notes
