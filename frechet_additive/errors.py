"""The errors that callers may want to catch, and the way every message names its rows."""

from collections.abc import Iterable, Sequence
from typing import Any


class RowsError(ValueError):
    """A fault of particular rows, whose positions are in ``rows``."""

    def __init__(self, message: str, rows: Iterable[int] = ()) -> None:
        super().__init__(message)
        self.rows = [int(row) for row in rows]


class InvalidPointError(RowsError):
    """Some arrays are not points of the space."""


class NoFrechetMeanError(RowsError):
    """No point of the space minimises the weighted sum of squared distances."""


def name_row(array: str, row: int, ids: Sequence[Any] | None = None) -> str:
    """Name one row, with its id if it has one.

    >>> name_row("Y", 1, ["sub-001", "sub-044"])
    'Y[1] (id "sub-044")'
    """
    return f"{array}[{row}]" if ids is None else f'{array}[{row}] (id "{ids[row]}")'


def name_some(items: Iterable[Any], most: int = 10) -> str:
    """List the first few items and count the rest.

    >>> name_some(range(5), most=2)
    '0, 1 and 3 more'
    """
    listed = list(items)
    shown = ", ".join(str(item) for item in listed[:most])
    return shown if len(listed) <= most else f"{shown} and {len(listed) - most} more"
