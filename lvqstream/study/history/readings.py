"""Readings, which outlive their model: whether a state's suit a run, and making them from sums."""

import os

from msgspec.structs import replace

from lvqstream.errors import require
from lvqstream.sources.manifest import label_key
from lvqstream.sources.positions import Axis
from lvqstream.study.history.columns import by_option, column_key
from lvqstream.study.history.heads import Head
from lvqstream.study.history.records import History, Measure
from lvqstream.text import counted, listed, quoted


def require_alike(
    history: History, head: Head, by: tuple[str, ...], path: str | os.PathLike[str]
) -> None:
    """Refuse a state whose readings, positions or wheels would not compare with this run's."""
    stored, own = history.measure, head.measure
    if stored:
        require(
            _compared(stored) == _compared(own),
            f"{path}: holds readings of {_words(stored)}, and this model gives {_words(own)}. It "
            "was left as it is; use a model that gives the same, or name a new state file",
        )
    elif heard := [each.heard for each in history.drives() if each.heard]:  # in version 1
        same_model = next(history.drives()).model == head.model.fingerprint
        require(
            head.could_have_heard(heard, same_model=same_model),
            f"{path}: its {head.words.drive}s do not look like {_words(own)}, which this model "
            "gives. It was left as it is; track once with the model that heard them, or name a "
            "new state file",
        )
    axis, new = history.axis, head.axis  # the state's may lack a unit that another column states
    require(
        axis.is_date == new.is_date
        and (axis.unit == new.unit or (not axis.unit and axis.heading == new.heading)),
        f"{path}: follows {_axis_words(axis)}, and these {head.words.drive}s {_axis_words(new)}; "
        "give the same column in the same unit, or name a new state file",
    )
    require(
        [*map(column_key, by)] == [*map(column_key, history.by)],
        f"{path}: tells {head.words.wheel}s apart in another way; give the same "
        f"{by_option(history.by)}, or name a new state file and track all recordings again",
    )


def _compared(measure: Measure) -> tuple[str, ...]:
    return column_key(measure.quantity), measure.unit, *map(label_key, measure.labels)


def _words(measure: Measure) -> str:
    unit = f" in {quoted(measure.unit)}" * bool(measure.unit)
    return listed(measure.labels) or quoted(measure.quantity) + unit


def _axis_words(axis: Axis) -> str:
    return quoted(axis.heading) + (f" in {axis.unit}" if axis.unit and not axis.is_date else "")


def read_drives(history: History, head: Head) -> list[str]:
    """Give a reading to each drive that the model heard, as it is calibrated now. Returns notes.

    Version 1 kept only sums. Those of another model are read as if this one had heard them, with a
    further error, until that model reads them itself.
    """
    history.measure, own = history.measure or head.measure, head.model.fingerprint
    unread = [each.model for each in history.drives() if each.heard and not each.reading]
    for name in {*unread, own}:
        heard = [d.heard for d in history.drives() if d.heard and d.model == name]
        history.scales[name], found = head.read(heard, guess=name != own)
        readings, why = iter(found), head.why_guessed * (name != own)
        for wheel in history.wheels:
            wheel.drives = [
                replace(d, reading=next(readings), why=why) if d.heard and d.model == name else d
                for d in wheel.drives
            ]
    guessed = len(unread) - unread.count(own)
    taken = "guessed" if head.why_guessed else f"taken to be {_words(history.measure)}"
    return [
        f"The state had no readings for {counted(guessed, 'recording')} that an earlier model "
        f"heard, so they are {taken}. Track once with that model to have them exactly."
    ] * bool(guessed)
