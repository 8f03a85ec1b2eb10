"""Counts and names as messages write them."""

from collections.abc import Iterable
from typing import Any


def counted(count: int, noun: str) -> str:
    """Write a count with its noun."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def quoted(names: Iterable[Any]) -> list[str]:
    """Put names in quotes, for a message."""
    return [f'"{name}"' for name in names]
