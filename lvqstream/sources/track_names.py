"""Holding a channel's name against its file's own, so that wheels are not swapped."""

import re

from lvqstream.errors import LvqstreamError
from lvqstream.sources.audio import Audio
from lvqstream.sources.manifest.recording import label_key
from lvqstream.text import quoted


def other_name(audio: Audio, name: str | None) -> list[str]:
    """A line if the file has another name for the channel. Another channel's name is refused."""
    own = audio.decoder.track_names
    if not name or audio.channel in (owners := _called(name, own)):
        return []
    if owners:
        tracks = ", ".join(f"{number} {quoted(own[number])}" for number in sorted(own))
        raise LvqstreamError(
            f"{audio.path}: in the file, {quoted(own[owners[0]])} is channel {owners[0]}, not "
            f"{audio.channel}; its tracks are {tracks}. "
            "Name the channels so or, if the recorder had them wrong, with other words"
        )
    called = own.get(audio.channel)
    if not called or called[-1].isdecimal():  # "Tr1" says nothing about a wheel
        return []
    return [f"{audio.path}: calls channel {audio.channel} {quoted(called)}, not {quoted(name)}"]


def _called(name: str, own: dict[int, str]) -> list[int]:
    """The channels of this name, or else those that have it as a word, as "Mic RL2" has "RL"."""
    key = label_key(name)
    return [n for n in own if key == label_key(own[n])] or [
        n for n in own if key in map(label_key, re.split(r"[\W\d_]+", own[n]))
    ]
