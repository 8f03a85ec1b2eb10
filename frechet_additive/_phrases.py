"""Rows, counts and names as messages write them."""

from collections.abc import Iterable, Sequence
from typing import Any


def counted(count: int, noun: str) -> str:
    """Write a count with its noun."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def quoted(names: Iterable[Any]) -> list[str]:
    """Put names in quotes, for a message."""
    return [f'"{name}"' for name in names]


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
