"""Choosing rows by conditions such as ``sex=female`` or ``age>=18``."""

import operator
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..._phrases import name_some, quoted
from ...protocol import Array
from .._screening import Screening
from .._text.names import as_text, folded
from .._text.numbers import read_numbers
from .table import Table

CONDITION = re.compile(r"\s*([^<>=]*[^<>=!\s])\s*(==|!=|<=|>=|=|<|>)\s*(\S.*?)\s*")
ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
DAY = re.compile(r"\d{4}-\d\d-\d\d")


class Condition(NamedTuple):
    """A column, a comparison and a value. After = and != the value may be a list with commas."""

    text: str
    column: str
    comparison: str
    value: str

    @classmethod
    def parse(cls, text: str) -> Condition:
        """Split a condition into its parts.

        >>> Condition.parse("wind speed >= 3")[1:]
        ('wind speed', '>=', '3')
        """
        parts = CONDITION.fullmatch(text) if isinstance(text, str) else None
        if parts is None:
            raise ValueError(
                f'"{text}" is no condition. Write a column, one of = != < <= > >=, and a value, '
                'as in "sex=female".'
            )
        return cls(text, *parts.groups())

    def test(self, table: Table) -> tuple[Array, Array]:
        """Return the masks of the rows that meet the condition, and of those without a value."""
        column = table.find(self.column)
        cells = table.frame([column])[column]
        gaps = cells.isna().to_numpy()
        numeric = cells.dtype.kind in "iuf"
        present = cells[~gaps].to_numpy(float) if numeric else cells[~gaps].map(as_text).to_numpy()
        met = np.zeros(len(cells), bool)
        if self.comparison in ORDERS:
            met[~gaps] = self._ordered(present, numeric)
        else:
            wanted = self._numbers() if numeric else self._spellings(set(present))
            met[~gaps] = np.isin(present, wanted) != (self.comparison == "!=")
        return met, gaps

    def _ordered(self, present: Array, numeric: bool) -> Array:
        compare = ORDERS[self.comparison]
        if numeric and len(bounds := self._numbers()) == 1:
            return np.asarray(compare(present, bounds[0]))
        if not numeric and DAY.fullmatch(self.value) and all(map(DAY.match, present)):
            return np.array([compare(moment[:10], self.value) for moment in present], dtype=bool)
        raise ValueError(
            f'"{self.text}" needs a column of numbers and one number, with a decimal point, or a '
            "column of dates and a date written as YYYY-MM-DD."
        )

    def _numbers(self) -> Array:
        numbers = read_numbers(self.value.split(","), ".")[0]
        if np.isnan(numbers).any():
            raise ValueError(f'"{self.text}" compares a column of numbers to text. Give a number.')
        return numbers

    def _spellings(self, known: set[str]) -> list[str]:
        """Return the column's own spelling of each value, so that a slip cannot pass unseen."""
        spellings = {folded(name): name for name in known} | {name: name for name in known}
        values = [self.value] if folded(self.value) in spellings else self.value.split(",")
        found = [spellings.get(as_text(value), spellings.get(folded(value))) for value in values]
        if None in found:
            raise ValueError(
                f'Column "{self.column}" never holds "{values[found.index(None)]}". Choose from '
                f"{name_some(quoted(sorted(known)))}."
            )
        return [name for name in found if name is not None]


def meeting(table: Table, conditions: Sequence[Condition], screening: Screening) -> Array:
    """Return the mask of the rows that meet all conditions."""
    met, gaps = np.array([condition.test(table) for condition in conditions]).swapaxes(0, 1)
    undecided = (met | gaps).all(axis=0) & gaps.any(axis=0)
    columns = [c.column for c, gap in zip(conditions, gaps, strict=True) if gap[undecided].any()]
    screening.admit_gaps(undecided, table.name_rows(undecided), name_some(quoted(columns)))
    if not met.all(axis=0).any():
        asked = " and ".join(quoted(condition.text for condition in conditions))
        raise ValueError(f"No row of {table.source} meets {asked}. Loosen the condition.")
    return np.asarray(met.all(axis=0))


def filtered(table: Table, conditions: Sequence[Condition], screening: Screening) -> Table:
    """Return the rows that meet all conditions."""
    return table.only(meeting(table, conditions, screening)) if conditions else table
