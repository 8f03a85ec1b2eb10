"""The errors that callers may want to catch."""

from collections.abc import Iterable


class RowsError(ValueError):
    """A fault of particular rows, whose positions are in ``rows``."""

    def __init__(self, message: str, rows: Iterable[int] = ()) -> None:
        super().__init__(message)
        self.rows = [int(row) for row in rows]


class InvalidPointError(RowsError):
    """Some arrays are not points of the space."""


class NoFrechetMeanError(RowsError):
    """No point of the space minimises the weighted sum of squared distances."""
