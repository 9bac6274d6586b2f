"""The one exception that the product raises on purpose."""


class LvqstreamError(ValueError):
    """A fault that the user can mend. The message says what is wrong, where, and what to do."""
