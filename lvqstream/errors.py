"""The one exception that the product raises on purpose."""

from typing import Any


class LvqstreamError(ValueError):
    """A fault that the user can correct. The message says what is wrong, where, and what to do."""


def require(holds: Any, message: str) -> None:
    if not holds:
        raise LvqstreamError(message)
