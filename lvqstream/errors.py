"""The one exception that the product raises on purpose."""

from typing import Any

from lvqstream.text import ESCAPES_IN_LINES


class LvqstreamError(ValueError):
    """A fault that the user can correct. The message says what is wrong, where, and what to do."""

    def __str__(self) -> str:
        """A traceback prints it to the terminal."""
        return super().__str__().translate(ESCAPES_IN_LINES)


def require(holds: Any, message: str) -> None:
    if not holds:
        raise LvqstreamError(message)
