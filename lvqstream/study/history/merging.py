"""Adding drives to a history, so that no recording counts twice, and taking them out again."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import PureWindowsPath

import msgspec

from lvqstream.errors import require
from lvqstream.sources.manifest import label_key
from lvqstream.study.corpus.identity import Sounds
from lvqstream.study.history.placing import Place
from lvqstream.study.history.records import Drive, History, WheelHistory
from lvqstream.text import counted, quoted, some

_Wheels = dict[tuple[str, ...], WheelHistory]
_Notes = dict[str, list[str]]  # what happened, and to which files


class NewDrives:
    """The drives of one run, by wheel. Letter case and spaces do not tell wheels apart."""

    def __init__(self) -> None:
        self._wheels: _Wheels = {}

    def __bool__(self) -> bool:
        return bool(self._wheels)

    def add(self, place: Place, drive: Drive) -> None:
        wheel = WheelHistory(place.key, place.channel, [])
        self._wheels.setdefault(_identity(wheel), wheel).drives.append(drive)

    def merge_into(self, history: History) -> list[str]:
        """Returns notes on what was there already, and on wheels that were not."""
        known = {_identity(wheel): wheel for wheel in history.wheels}
        happened: _Notes = defaultdict(list)
        fresh = [_name(each) for key, each in self._wheels.items() if known and key not in known]
        if known:
            _drop_reassigned(known, self._wheels, happened)
        for identity, new in self._wheels.items():
            wheel = known.setdefault(identity, WheelHistory(new.key, new.channel, []))
            wheel.drives = _merged(wheel.drives, _in_order(new.drives), happened)
        history.wheels = [known[identity] for identity in sorted(known) if known[identity].drives]
        return [
            f"{counted(len(names), 'recording')} {what}: {some([*dict.fromkeys(names)])}."
            for what, names in happened.items()
        ] + [f"New to the state: {some(fresh)}."] * bool(fresh)


def forget(history: History, names: Sequence[str]) -> None:
    """Take out each car, wheel or file of these names. A wheel's is as in "car1 FL"."""
    for name in names:
        wanted, before = label_key(name), sum(len(wheel.drives) for wheel in history.wheels)
        for wheel in history.wheels:
            whole = wanted in (*map(label_key, wheel.key[:1]), label_key(_name(wheel)))
            wheel.drives = [
                each
                for each in wheel.drives
                if not (whole or wanted in (label_key(each.file), label_key(_base(each))))
            ]
        require(
            sum(len(wheel.drives) for wheel in history.wheels) < before,
            f"--forget: the state has no car, wheel or file {quoted(name)}; its wheels are "
            f"{some([_name(wheel) for wheel in history.wheels])}",
        )
    history.wheels = [wheel for wheel in history.wheels if wheel.drives]


def _identity(wheel: WheelHistory) -> tuple[str, ...]:
    return tuple(map(label_key, (*wheel.key, wheel.channel)))


def _name(wheel: WheelHistory) -> str:
    return " ".join(filter(None, (*wheel.key, wheel.channel)))


def _base(drive: Drive) -> str:
    return PureWindowsPath(drive.file).name  # which takes either slash


def _overlap(first: Drive, second: Drive) -> bool:
    stop = min(first.end_s or math.inf, second.end_s or math.inf)
    return max(first.start_s, second.start_s) < stop


def _in_order(drives: Iterable[Drive]) -> list[Drive]:
    """At one position they go by name, with run9 before run10."""

    def order(drive: Drive) -> tuple[float, str, float]:
        return drive.position, re.sub(r"\d+", lambda n: n[0].zfill(20), drive.file), drive.start_s

    return sorted(drives, key=order)


def _drop_reassigned(known: _Wheels, new: _Wheels, happened: _Notes) -> None:
    """A stored recording that now comes for another wheel was given the wrong one before.

    That does not follow for a sound that several wheels were given at once.
    """
    listed: dict[tuple[str, str], dict[tuple[str, ...], list[Drive]]] = defaultdict(dict)
    for identity, wheel in new.items():
        for drive in wheel.drives:
            listed[_base(drive), drive.fingerprint].setdefault(identity, []).append(drive)
    owners = Counter(
        sound for wheel in known.values() for sound in {each.fingerprint for each in wheel.drives}
    )
    for identity, wheel in known.items():
        kept = []
        for drive in wheel.drives:
            now = listed.get((_base(drive), drive.fingerprint), {})
            elsewhere = len(now) == 1 and identity not in now and owners[drive.fingerprint] == 1
            if elsewhere and any(_overlap(drive, each) for each in next(iter(now.values()))):
                happened["moved to another wheel"].append(drive.file)
            else:
                kept.append(drive)
        wheel.drives = kept


def _merged(old: list[Drive], new: list[Drive], happened: _Notes) -> list[Drive]:
    """A stored drive that comes again under its name is corrected. Any other copy is left out."""
    stored, drives = set(map(id, old)), {id(each): each for each in old}
    sounds = Sounds[list[Drive]]()

    def parts_of(drive: Drive) -> list[Drive]:
        """The drives so far that were cut from this one's sound."""
        found = sounds.find(drive.fingerprint)
        sounds.add(drive.fingerprint, parts := [] if found is None else found)
        return parts

    for drive in old:
        parts_of(drive).append(drive)
    for drive in new:
        parts = parts_of(drive)
        same = [each for each in parts if _overlap(each, drive)]
        if others := [e for e in same if id(e) not in stored or _base(e) != _base(drive)]:
            happened["left out as duplicate audio"].append(f"{drive.file} (as {others[0].file})")
            continue
        if same:
            moved = same[0].position != drive.position
            what = (
                "moved to a corrected position" if moved else "in the state already, counted once"
            )
            happened[what].append(drive.file)
            if same[0].heard and not drive.heard:  # as with a log that has since been lost
                drive = msgspec.structs.replace(same[0], position=drive.position)
        for each in same:
            parts.remove(each)
            del drives[id(each)]
        parts.append(drive)
        drives[id(drive)] = drive
    return _in_order(drives.values())
