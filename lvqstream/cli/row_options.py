"""The options of `record` that fill a manifest's row, with one value or one for each channel."""

import csv
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from typer import BadParameter

from lvqstream.cli.console import plain
from lvqstream.cli.option_groups import panel
from lvqstream.errors import LvqstreamError
from lvqstream.text import quoted

if TYPE_CHECKING:
    from lvqstream.live.saving.description import Description

# 7,1 or 12,500 or May 3, 2027: with two channels, each would get a half.
_ONE_OR_TWO = re.compile(r'[^,;."]*\d, *\d[^,;."]*|[^,;."]*\d,\d{3}\.\d*[^,;."]*')
_option = panel("The manifest's rows")


@dataclass(frozen=True, kw_only=True)
class RowOptions:
    """A command with a parameter of this type gets every field as an option."""

    label: Annotated[
        str | None, _option("L", "The class, such as worn, or one for each channel: new,worn.")
    ] = None
    group: Annotated[
        str, _option("G", "The tyre set or specimen; validation holds out whole ones.")
    ]
    column: Annotated[
        list[str] | None,
        _option(
            "NAME=VALUE",
            "A further column, such as odometer_km=12500, or depth_mm=7.1,6.4 with a value for "
            "each channel. Repeat it for more.",
        ),
    ] = None

    def description(self, unit: str, *, several: bool) -> "Description":
        """With one channel, a label or a group is taken whole, commas and all."""
        from lvqstream.live.saving.description import Description

        columns = []
        for text in self.column or []:
            name, equals, values = text.partition("=")
            if not equals:
                raise BadParameter(f"--column {quoted(text)}: write NAME=VALUE, as in car=van-7")
            columns.append((name, _values(f"--column {plain(name)}", values)))
        label = _values("--label", self.label) if several and self.label else self.label
        group = _values("--group", self.group) if several else self.group
        try:
            return Description(label, group, columns, unit)
        except LvqstreamError as error:
            raise BadParameter(str(error)) from error


def _values(option: str, text: str) -> list[str]:
    """A line of CSV. Semicolons leave the comma free to be a decimal mark."""
    text = " ".join(text.split())
    if _ONE_OR_TWO.fullmatch(text):
        raise BadParameter(
            f"{option}: {quoted(text)} may be one value or two; write one without a comma, "
            f"or two as {quoted(text.replace(',', ';'))}"
        )
    try:
        delimiter = ";" if ";" in text else ","
        return next(csv.reader([text], delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error as error:
        raise BadParameter(f"{option}: cannot split {quoted(text)} ({error})") from error
