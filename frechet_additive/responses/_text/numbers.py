"""Numbers as people write them: with either decimal mark, and with thousands set apart."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from ...protocol import Array

MISSING = frozenset(
    ["", "na", "n/a", "n.a.", "#n/a", "#na", "<na>", "nan", "nat", "null", "\\n", "-", "--", "—"]
) | {"–", ".", "..", "?"}
MISSING_NUMBER = MISSING | {"none", "missing"}  # both are ordinary levels of a category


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


def plain(cell: str) -> str:
    """Fold letter case, full-width digits, typographic minus signs and fixed spaces."""
    if not cell.isascii() and not re.search("[²³¹⁰-₉]", cell):  # 10² is not 102
        cell = unicodedata.normalize("NFKC", cell).replace("−", "-")
    return cell.strip().lower()
