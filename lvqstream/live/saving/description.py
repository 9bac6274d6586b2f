"""What the user says of a recording: a label, a group and further columns, for each channel."""

import math
from collections.abc import Iterable, Mapping, Sequence

from lvqstream.channel_choice import Channel
from lvqstream.errors import LvqstreamError
from lvqstream.live.saving.files import as_saved
from lvqstream.live.saving.manifest_row import Row
from lvqstream.sources.manifest import find_columns, label_key
from lvqstream.sources.manifest.segments import may_head_a_segment
from lvqstream.sources.units import words
from lvqstream.sources.values import find_value
from lvqstream.text import counted, quoted


class Description:
    """Each value is one for all channels, or a list with one for each."""

    def __init__(
        self, label: object, group: object, columns: Sequence[tuple[str, object]], unit: str
    ) -> None:
        if label is None and not columns:
            raise LvqstreamError(
                "say what is being recorded: give --label, as in --label worn, or a measured "
                "value, as in --column depth_mm=7.1"
            )
        self._values = {} if label is None else {"label": _cells("label", label)}
        self._values["group"] = _cells("group", group)
        self._further: list[str] = []
        for given, value in columns:
            heading = self._heading(given, unit)
            self._values[heading] = _cells(heading, value)
            self._further.append(heading)

    def _heading(self, given: str, unit: str) -> str:
        heading = printable("--column", given)
        if not words(heading):
            raise LvqstreamError(f"--column {quoted(given)} needs a letter in its name")
        roles = find_columns([heading], unit)
        if "channel name" in roles:
            raise LvqstreamError(f"--column {quoted(heading)}: give these with --channel-names")
        if roles or may_head_a_segment(heading) or words(heading)[0] == "offset":
            raise LvqstreamError(
                f"--column {quoted(heading)} has a meaning of its own in a manifest; "
                "choose another name"
            )
        if self._further and find_value(self._further, heading):
            raise LvqstreamError(f"--column {quoted(heading)} is given twice")
        return heading

    @property
    def most_values(self) -> int:
        return max(map(len, self._values.values()))

    def rows(self, channels: Sequence[Channel]) -> list[Row]:
        """A manifest row for each channel of the WAV, with `file` and `speed` still blank."""
        count = len(channels)
        for heading, cells in self._values.items():
            if len(cells) not in (1, count):
                raise LvqstreamError(
                    f"{_option(heading)} has {counted(len(cells), 'value')} for "
                    f"{counted(count, 'channel')}; give one for all, or one for each"
                )
        rows = []
        for index, channel in enumerate(as_saved(channels)):
            given = {heading: cells[index % len(cells)] for heading, cells in self._values.items()}
            row = {"file": ""} | ({"label": given.pop("label")} if "label" in given else {})
            row |= {"speed": "", "group": given.pop("group")}
            if count > 1 or channel.name:
                row["channel"] = str(channel.number)
            if channel.name:
                row["channel_name"] = channel.name
            rows.append(row | given)
        return rows


def printable(option: str, text: str) -> str:
    """`text` with single spaces. It must be something that a manifest can hold."""
    tidy = " ".join(text.split())
    if not (label_key(text) and tidy.replace("\u200c", "").isprintable()):
        raise LvqstreamError(f"{option} {quoted(text)} is blank or not printable")
    return tidy


def _option(heading: str) -> str:
    return f"--{heading}" if heading in ("label", "group") else f"--column {heading}"


def _cells(heading: str, value: object) -> list[str]:
    if isinstance(value, Mapping | set):
        raise LvqstreamError(f"{_option(heading)}: give a list, in the order of the channels")
    values = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    unknown = [each is None or (isinstance(each, float) and math.isnan(each)) for each in values]
    texts = ["" if blank else str(each) for each, blank in zip(values, unknown, strict=True)]
    # One wheel's measurement may be missing, but every row needs its label and group.
    may_be_blank = heading not in ("label", "group") and any(map(label_key, texts))
    return [
        "" if may_be_blank and not text.strip() else printable(_option(heading), text)
        for text in texts or [""]
    ]
