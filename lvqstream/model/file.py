"""Reading the model file, and bringing earlier versions of it up to date."""

import math
import os
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from lvqstream.errors import LvqstreamError, require
from lvqstream.model.model import FORMAT, VERSION, Model
from lvqstream.model.rules import NEVER

MAX_FILE_BYTES = 64 << 20


class _File(msgspec.Struct):
    format: str
    version: int
    model: msgspec.Raw = msgspec.Raw(b"null")


def load(path: str | os.PathLike[str]) -> Model:
    """Read and check a model file."""
    try:
        with Path(path).open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise LvqstreamError(f"{path}: cannot read the model: {error.strerror}") from error
    require(
        len(content) <= MAX_FILE_BYTES, f"{path}: a model has at most {MAX_FILE_BYTES >> 20} MB"
    )
    try:
        header = msgspec.json.decode(content.decode("utf-8-sig"), type=_File)
        require(header.format == FORMAT and header.version >= 1, "its format is unknown")
        if header.version == 1:
            return _from_version_1(msgspec.json.decode(header.model))
        if header.version == VERSION:
            return msgspec.json.decode(header.model, type=Model, dec_hook=_array)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise LvqstreamError(
            f"{path}: not a model, or a damaged one ({error}); `lvqstream train` writes one"
        ) from error
    raise LvqstreamError(
        f"{path}: written by a newer lvqstream (model format {header.version}; this one reads "
        f"up to {VERSION}); upgrade lvqstream"
    )


def _array(kind: type, content: Any) -> np.ndarray:
    try:
        return np.array(content, np.float64)
    except OverflowError as error:
        raise ValueError("a number is too large") from error


def _from_version_1(content: Any) -> Model:
    """Its limit on the RMS residual is a gate with no whitener, which decides as it always did."""
    require(isinstance(content, dict) and isinstance(content.get("reject"), dict), "it has no rule")
    content["gate"] = {"window_limit": content["reject"].pop("residual_limit_db", NEVER)}
    model = msgspec.convert(content, Model, dec_hook=_array)
    # Its verdict's thresholds were the margins at which σ(slope·margin) reached what the costs ask.
    needed, margins = model.costs.needed_probabilities, model.verdict.thresholds
    k = int(needed.argmax())
    if not (0.5 < needed[k] < 1 and 0 < margins[k] < NEVER):
        return model
    slope = math.log(needed[k] / (1 - needed[k])) / float(margins[k])
    return model.replace(verdict=model.verdict.replace(slope=slope))
