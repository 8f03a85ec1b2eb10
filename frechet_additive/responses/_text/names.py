"""Ids, labels and categories as text: one spelling, one order."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from ...protocol import Array
from .dates import iso_text

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "＝", "＋", "－", "＠")
ESCAPED_FORMULAS = tuple("'" + start for start in FORMULA_STARTS)
SPACING = re.compile(r"(?<!\d)[\s_]+|[\s_]+(?!\d)|(?<=[a-z])-(?=[a-z])")
DIGITS = re.compile(r"\d+")


def as_text(value: Any) -> str:
    """Write a cell as text, which is empty if the cell is.

    >>> [as_text(cell) for cell in (" 007 ", 7.0, np.datetime64("2024-01-31T00:00"), None)]
    ['007', '7', '2024-01-31', '']
    """
    if isinstance(value, bytes):
        value = value.decode()
    if isinstance(value, str):
        text = unicodedata.normalize("NFC", value).strip("\0\ufeff\u200b").strip()
        return text[1:] if text.startswith(ESCAPED_FORMULAS) else str(text)
    if pd.isna(value) is True:
        return ""
    if isinstance(value, datetime | np.datetime64):
        return iso_text(pd.Timestamp(value))
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


def folded(text: str) -> str:
    """Return what is left of a name without its letter case, its spacing and a final period.

    >>> folded("Day of Year") == folded("day_of_year") != folded("day_of_week")
    True
    """
    text = unicodedata.normalize("NFKC", text).casefold().removesuffix(".")
    return SPACING.sub("", text)


def natural_order(names: Sequence[str]) -> Array:
    """Return the positions that sort names with their numbers by size: Ant7 before Ant13."""

    def key(position: int) -> tuple[str, str]:
        name = names[position]
        return DIGITS.sub(lambda digits: digits[0].zfill(20), name), name

    return np.array(sorted(range(len(names)), key=key), dtype=np.intp)


def sorted_codes(names: Sequence[str]) -> tuple[Array, list[str]]:
    """Return the distinct names in natural order, and each name's place there: −1 if empty."""
    distinct = sorted(set(names) - {""})  # as a rule, this is nearly the natural order
    ordered = [distinct[position] for position in natural_order(distinct)]
    places = {name: place for place, name in enumerate(ordered)}
    return np.array([places.get(name, -1) for name in names], dtype=np.intp), ordered
