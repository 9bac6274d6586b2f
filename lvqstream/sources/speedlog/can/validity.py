"""The names by which a signal, or a flag beside it, says that there is no speed."""

import re
from typing import Any

from lvqstream.sources.units import words

# The endings of a flag's name, and what its set bit means: valid, invalid, or only what the DBC
# names it. GM's "V" and "Validity", for one, are set when the speed is invalid.
_FLAG_ENDINGS = {
    **dict.fromkeys(["valid", "isvalid", "vld", "ok", "available"], True),
    **dict.fromkeys(["invalid", "notvalid", "fault", "flt", "error", "err"], False),
    **dict.fromkeys(["v", "validity", "q", "qf", "qbit", "qual", "quality", "qualifier"], None),
    **dict.fromkeys(["st", "sts", "stat", "state", "status"], None),
}
_NOTHING = re.compile(r"s?na|(not)?init|unknown|undefined|unavail.*")
_NEGATION = re.compile(r"not?|keine?|nicht|ohne|without|free|frei|inactive|false")
# The "ü" of "gültig" may be "ue", or the two letters that UTF-8 makes of it in a DBC.
_BAD = re.compile(r"(fault|err(or)?$|fail|fehler|invalid|ung..?ltig).*")
_GOOD = re.compile(r"(valid$|avail|ok$|normal|initiali|data|signal$|g..?ltig).*")
_JOINED = re.compile(r"^(not?)(?=fault|err|fail|valid|avail|ok$)|(?<=.)(free|frei)$")


def is_flag_of(name: str, signal: str) -> bool:
    """Whether a signal called `name` may say if `signal` is valid."""
    return _ending(name, signal) in _FLAG_ENDINGS


def _ending(name: str, signal: str) -> str | None:
    joined, start = (each.casefold().replace("_", "") for each in (name, signal))
    ending = joined.removeprefix(start)
    return (ending.removesuffix("flag") or ending) if joined.startswith(start) else None


def invalid_values(signal: Any) -> set[int]:
    """The raw values of cantools' `signal` that a name, or ARXML's INVALID-VALUE, rules out."""
    named = {raw for raw, valid in _meanings(signal).items() if valid is False}
    return named if signal.raw_invalid is None else named | {signal.raw_invalid}


def invalid_states(flag: Any, signal: str) -> set[int]:
    """By the names of its values and, where those say nothing, by its own name."""
    invalid, set_is_valid = invalid_values(flag), _FLAG_ENDINGS[_ending(flag.name, signal) or ""]
    if invalid or flag.length > 1 or set_is_valid is None:
        return invalid
    valid = {raw for raw, valid in _meanings(flag).items() if valid}
    return {0, 1} - (valid or {int(set_is_valid)})


def _meanings(signal: Any) -> dict[int, bool | None]:
    return {raw: _is_valid(str(name), signal.name) for raw, name in (signal.choices or {}).items()}


def _is_valid(meaning: str, signal: str) -> bool | None:
    """By a value's name: `No_Fault` is valid, `NotAvailable` is not, and `On` is neither."""
    if meaning.casefold().startswith(f"{signal.casefold()}_"):
        meaning = meaning[len(signal) :]
    parts = [
        part for word in words(meaning.replace("/", "")) for part in _JOINED.split(word) if part
    ]
    if any(map(_NOTHING.fullmatch, parts)):
        return False
    negated = any(map(_NEGATION.fullmatch, parts))
    if any(map(_BAD.fullmatch, parts)):
        return negated
    return not negated if any(map(_GOOD.fullmatch, parts)) else None
