"""Reading the model file, and bringing earlier versions of it up to date."""

import math
import os
from typing import Any

import msgspec

from lvqstream.errors import require
from lvqstream.model.model import FORMAT, VERSION, Model
from lvqstream.model.rules import NEVER
from lvqstream.stored import FileKind, as_array

MAX_FILE_BYTES = 64 << 20
_FILE = FileKind(FORMAT, VERSION, "model", "`lvqstream train` writes one", MAX_FILE_BYTES)


class _File(msgspec.Struct):
    model: msgspec.Raw = msgspec.Raw(b"null")


def load(path: str | os.PathLike[str]) -> Model:
    """Read and check a model file."""
    return _FILE.read(path, _convert)


def _convert(version: int, text: str) -> Model:
    content = msgspec.json.decode(text, type=_File).model
    if version == 1:
        return _from_version_1(msgspec.json.decode(content))
    return msgspec.json.decode(content, type=Model, dec_hook=as_array)


def _from_version_1(content: Any) -> Model:
    """Its limit on the RMS residual is a gate with no whitener, which decides as it always did."""
    require(isinstance(content, dict) and isinstance(content.get("reject"), dict), "it has no rule")
    content["gate"] = {"window_limit": content["reject"].pop("residual_limit_db", NEVER)}
    model = msgspec.convert(content, Model, dec_hook=as_array)
    # Its verdict's thresholds were the margins at which σ(slope·margin) reached what the costs ask.
    needed, margins = model.costs.needed_probabilities, model.verdict.thresholds
    k = int(needed.argmax())
    if not (0.5 < needed[k] < 1 and 0 < margins[k] < NEVER):
        return model
    slope = math.log(needed[k] / (1 - needed[k])) / float(margins[k])
    return model.replace(verdict=model.verdict.replace(slope=slope))
