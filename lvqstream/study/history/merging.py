"""Adding drives to a history, so that no recording counts twice."""

from collections import defaultdict
from collections.abc import Iterable

import msgspec

from lvqstream.sources.manifest import label_key
from lvqstream.study.corpus.identity import Sounds
from lvqstream.study.history.placing import Place
from lvqstream.study.history.records import Drive, History, WheelHistory
from lvqstream.text import counted, some


class NewDrives:
    """The drives of one run, by wheel. Letter case and spaces do not tell wheels apart."""

    def __init__(self) -> None:
        self._wheels: dict[tuple[str, ...], WheelHistory] = {}

    def __bool__(self) -> bool:
        return bool(self._wheels)

    def add(self, place: Place, drive: Drive) -> None:
        wheel = WheelHistory(place.key, place.channel, [])
        self._wheels.setdefault(_identity(wheel), wheel).drives.append(drive)

    def merge_into(self, history: History) -> list[str]:
        """Returns notes on what was there already."""
        known = {_identity(wheel): wheel for wheel in history.wheels}
        repeats: dict[str, list[str]] = defaultdict(list)
        for identity, new in self._wheels.items():
            wheel = known.setdefault(identity, WheelHistory(new.key, new.channel, []))
            wheel.drives = _merged(wheel.drives, _in_order(new.drives), repeats)
        history.wheels = [known[identity] for identity in sorted(known)]
        return [
            f"{counted(len(names), 'recording')} {what}: {some([*dict.fromkeys(names)])}."
            for what, names in repeats.items()
        ]


def _identity(wheel: WheelHistory) -> tuple[str, ...]:
    return tuple(map(label_key, (*wheel.key, wheel.channel)))


def _in_order(drives: Iterable[Drive]) -> list[Drive]:
    return sorted(drives, key=lambda each: (each.position, each.file, each.start_s))


def _merged(old: list[Drive], new: list[Drive], repeats: dict[str, list[str]]) -> list[Drive]:
    """A stored drive that comes again under its name is corrected. Any other copy is left out."""
    drives, stored = list(old), set(range(len(old)))
    by_name: dict[tuple[str, float, str], int] = {}
    sounds = Sounds[tuple[int]]()

    def remember(index: int) -> None:
        drive = drives[index]
        by_name[drive.file, drive.start_s, drive.fingerprint] = index
        if drive.heard:  # dead recordings are all alike, without being copies
            sounds.add(drive.fingerprint, (index,))

    for index in stored:
        remember(index)
    for drive in new:
        [alike] = sounds.find(drive.fingerprint) or [len(drives)]
        index = by_name.get((drive.file, drive.start_s, drive.fingerprint), alike)
        if index == len(drives):
            drives.append(drive)
        elif index in stored and (earlier := drives[index]).file == drive.file:
            stored.remove(index)
            kept = drive if drive.heard or not earlier.heard else earlier
            drives[index] = msgspec.structs.replace(kept, position=drive.position)
            moved = earlier.position != drive.position
            what = (
                "moved to a corrected position" if moved else "in the state already, counted once"
            )
            repeats[what].append(drive.file)
        else:
            copy = f"{drive.file} (as {drives[index].file})"
            repeats["left out as duplicate audio"].append(copy)
            continue
        remember(index)
    return _in_order(drives)
