"""Python's own numbers and strings, in place of the look-alikes that NumPy and pandas hand out."""

import os
from dataclasses import fields
from numbers import Integral, Real
from typing import Any

import numpy as np

_BUILTIN = {type(None), bool, int, float, str, dict}
_TEXT = (str, str | None)


def as_builtin(value: Any) -> Any:
    """A path becomes a string, and an array or a list a tuple. What is unknown stays as it is."""
    match value:
        case _ if type(value) in _BUILTIN:
            return value
        case np.ndarray(ndim=0):
            return as_builtin(value[()])
        case np.floating():  # by its digits, or a float32's 1.6 would be 1.60000002
            return float(str(value))
        case np.generic():
            return value.item()
        case Integral():
            return int(value)
        case Real():
            return float(value)
        case str():
            return str.__str__(value)  # `str` would give an enum's name
        case os.PathLike():
            return os.fspath(value)
        case list() | tuple():
            return tuple(map(as_builtin, value))
    return as_builtin(list(np.asarray(value))) if getattr(value, "ndim", 0) else value


def make_builtin(frozen: Any) -> None:
    """Give a frozen dataclass's fields their stated types, where that loses nothing."""
    for field in fields(frozen):
        given = getattr(frozen, field.name)
        if given is None or (isinstance(given, os.PathLike) and field.type not in _TEXT):
            continue
        match value := as_builtin(given):
            case float() if field.type in (int, int | None) and value.is_integer():
                value = int(value)
            case int() if field.type in _TEXT:
                value = str(value)
            case int() if field.type is bool:
                value = bool(value)
        object.__setattr__(frozen, field.name, value)
