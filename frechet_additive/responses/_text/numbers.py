"""Numbers as people write them: with either decimal mark, and with thousands set apart."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...protocol import Array

MISSING = frozenset(
    ["", "na", "n/a", "n.a.", "#n/a", "#na", "<na>", "nan", "nat", "null", "\\n", "-", "--", "—"]
) | {"–", ".", "..", "?"}
MISSING_NUMBER = MISSING | {"none", "missing"}  # both are ordinary levels of a category
MISSING_SPELLINGS = pa.array([*MISSING_NUMBER, *map(str.upper, MISSING_NUMBER)], pa.string())


def _grammar(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}([{thousands} '’])\d{{3}}(?:\1\d{{3}})*"
    body = rf"(?:{grouped}|\d+)(?:[{decimal}]\d*)?|[{decimal}]\d+"
    return re.compile(rf"[+-]?(?:(?:{body})(?:e[+-]?\d+)?|inf|infinity)", re.ASCII)


GRAMMARS = {".": _grammar(".", ","), ",": _grammar(",", ".")}


def looks_numeric(cell: str) -> bool:
    """Tell whether a cell is meant as a number, even one with a currency or per cent sign.

    >>> [looks_numeric(cell) for cell in ("1.234,5", "$12", "1.2.3", "sub-1")]
    [True, True, False, False]
    """
    bare = plain(cell).strip("$€£¥% ")
    return any(grammar.fullmatch(bare) for grammar in GRAMMARS.values())


def read_numbers(cells: Sequence[str], decimal: str) -> tuple[Array, Array]:
    """Return the numbers under one decimal mark, NaN where there is none, and the stray cells.

    >>> read_numbers(["1.234,5", "n/a", "1.5"], ",")
    (array([1234.5,    nan,    nan]), array([False, False,  True]))
    """
    grammar = GRAMMARS[decimal]
    to_python = str.maketrans(dict.fromkeys(".,'’ ", "") | {decimal: "."})
    numbers, stray = np.full(len(cells), np.nan), np.zeros(len(cells), bool)
    for position, cell in enumerate(map(plain, cells)):
        if grammar.fullmatch(cell):
            numbers[position] = float(cell.translate(to_python))
        else:
            stray[position] = cell not in MISSING_NUMBER
    return numbers, stray


def read_bare_numbers(cells: Any, decimal: str) -> Array | None:
    """Read a column at the speed of compiled code, or return None if a cell needs ``read_numbers``.

    >>> read_bare_numbers(["1,5", "NA"], ","), read_bare_numbers(["1.234,5"], ",")
    (array([1.5, nan]), None)
    """
    try:
        text = pa.array(cells, from_pandas=True)
        if pa.types.is_floating(text.type):  # numbers in a column of objects
            return np.array(text, dtype=float)
        if text.type not in (pa.string(), pa.large_string()):
            return None
        if decimal == ",":
            if pc.any(pc.match_substring(text, ".")).as_py():
                return None
            text = pc.replace_substring(text, ",", ".")
        gaps = pc.is_in(text, MISSING_SPELLINGS)
        if pc.any(gaps).as_py():
            text = pc.if_else(gaps, None, text)
        return np.array(text.cast(pa.float64()), dtype=float)
    except pa.ArrowException, OverflowError:
        return None


def plain(cell: str) -> str:
    """Fold letter case, full-width digits, typographic minus signs and fixed spaces."""
    if not cell.isascii() and not re.search("[²³¹⁰-₉]", cell):  # 10² is not 102
        cell = unicodedata.normalize("NFKC", cell).replace("−", "-")
    return cell.strip().lower()
