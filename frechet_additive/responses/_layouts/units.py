"""Which unit each row of a table belongs to."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..._compile import compiled
from ..._phrases import counted, name_some, quoted
from ...protocol import Array
from .._screening import RowNamer, Screening, name_units
from .._tables.table import Columns, Table, is_labelled
from .._text.names import as_text, sorted_codes

ID_JOINER = "|"
NO_ID = {"n/a", "N/A", "#N/A", "<NA>", "nan", "NaN", "NaT", "null", "NULL"}  # but NA is Namibia


@dataclass
class Units:
    """Rows of numbers, grouped by unit: unit i has ``rows[offsets[i] : offsets[i + 1]]``."""

    ids: list[str] | None
    offsets: Array
    rows: Array
    name_rows: RowNamer | None = None

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def split(self) -> list[Array]:
        """Return a view of each unit's rows."""
        bounds = self.offsets.tolist()
        return [self.rows[bounds[k] : bounds[k + 1]] for k in range(len(self))]

    def codes(self) -> Array:
        """Return the unit of each row."""
        return np.repeat(np.arange(len(self)), np.diff(self.offsets))

    def follows(self) -> Array:
        """Tell for each row but the first whether it has the unit of the row before it."""
        inner = np.ones(len(self.rows) + 1, bool)
        inner[self.offsets] = False
        return inner[1:-1]

    def owner(self, row: Any) -> int:
        """Return the unit of one row."""
        return int(self.offsets.searchsorted(row, "right")) - 1

    def sort(self) -> None:
        """Put each unit's rows in the order of their first column, and then of their second."""
        leading = self.rows[:, 0]
        unordered = np.flatnonzero(self.follows() & ~(leading[:-1] < leading[1:]))
        counts = np.diff(unordered.searchsorted(self.offsets))
        for start, end in np.column_stack([self.offsets[:-1], self.offsets[1:]])[
            counts > 0
        ].tolist():
            rows = self.rows[start:end]
            rows[:] = rows.take(np.lexsort(rows.T[1::-1]), axis=0)

    def name(self, unit: int) -> str:
        """Name one unit, for a message."""
        return name_units(self.ids, np.arange(len(self)) == unit, self.name_rows)[0]

    def refuse(self, rows: Any, fault: str) -> None:
        """Raise an error that names the units of the rows in a mask, if there are any."""
        if rows.any():
            units = np.isin(np.arange(len(self)), self.codes()[rows])
            named = name_some(name_units(self.ids, units, self.name_rows))
            raise ValueError(f"The data of {named} {fault}")

    def complete(self, screening: Screening) -> Units:
        """Return the units without their rows that lack a value, if the user allows that."""
        if np.isfinite(self.rows).all():
            return self
        self.refuse(np.isinf(self.rows).any(axis=1), "hold infinity. Correct or remove it.")
        gaps, codes = np.isnan(self.rows).any(axis=1), self.codes()
        units = np.isin(np.arange(len(self)), codes[gaps])
        where = name_some(quoted(screening.columns)) or "the responses"
        screening.admit_gaps(gaps, name_units(self.ids, units), where)
        return Units(
            self.ids, _offsets(np.bincount(codes[~gaps], minlength=len(self))), self.rows[~gaps]
        )


def id_columns(table: Table, id: Columns, besides: Sequence[str] | None = None) -> list[str]:
    """Return the columns that identify a unit.

    Without ``id`` they are a DataFrame's index. Failing that, a wide table has none; a long
    one, whose other roles are ``besides``, has the only column left, or the only one of text.
    """
    if id is not None or table.index_names or besides is None:
        return table.find_all(id) or table.index_names
    rest = table.without(besides).columns
    text = [column for column in rest if not table.is_numeric(column)]
    return [table.choose("id", None, text if len(text) == 1 else rest)]


def unit_codes(table: Table, columns: Sequence[str]) -> tuple[Array, list[str]]:
    """Return each row's place among the sorted ids, and those. Several columns make one id."""
    parts = [table.labels(column) for column in columns]
    for column, (codes, names) in zip(columns, parts, strict=True):
        lost = [place for place, name in enumerate(names) if name in NO_ID]
        if lost or codes.min() < 0:
            fault = "is a missing id. Fill it in, or delete the row."
            table.refuse(column, np.isin(codes, [-1, *lost]), fault)
    codes, ids = parts[0]
    for more, names in parts[1:]:
        codes, pairs = pd.factorize(codes * len(names) + more)
        joined = [ids[k // len(names)] + ID_JOINER + names[k % len(names)] for k in pairs]
        places, ids = sorted_codes(joined)
        codes = places[codes]
    return codes, ids


def row_ids(table: Table, columns: Sequence[str]) -> list[str] | None:
    """Return the id of each row of a wide table, if it has ids."""
    if not columns:
        return None
    codes, ids = unit_codes(table, columns)
    names = [ids[code] for code in codes]
    if len(ids) < len(codes) and (column := table.varying_within(codes)):
        raise ValueError(
            f'{_repeats(names, table.source)} Rows of one id differ in column "{column}". Choose '
            "one of its values with where=, or add it to id=."
        )
    return distinct_ids(names, table.source)


def distinct_ids(ids: Any, source: str) -> list[str]:
    """Return ids as text, and refuse any that is there twice."""
    names = pd.Index([as_text(name) for name in ids], dtype=object)
    if names.has_duplicates:
        raise ValueError(f"{_repeats(list(names), source)} Remove or rename the repeated units.")
    return list(names)


def _repeats(ids: list[str], source: str) -> str:
    first, *others = (name for name, count in Counter(ids).items() if count > 1)
    rest = f", and {counted(len(others), 'other id')} too" * bool(others)
    return f'{source} holds id "{first}" more than once{rest}.'


def group_table(table: Table, id: Sequence[str], rows: Array) -> Units:
    """Group numbers (rows, k), one row for each of the table's, by unit."""
    codes, ids = unit_codes(table, id)
    offsets = _offsets(np.bincount(codes, minlength=len(ids)))
    return Units(ids, offsets, _scatter(np.ascontiguousarray(rows), codes, offsets))


def group_ragged(data: Any, id: Any) -> Units:
    """Group a list of arrays, or a mapping from id to array. One axis is taken as one column."""
    if isinstance(data, Mapping) or (isinstance(data, pd.Series) and is_labelled(data.index)):
        id, data = list(data.keys()), [item for _, item in data.items()]
    try:
        items = [np.asarray(item, dtype=float) for item in data]
        rows = np.concatenate([item[:, None] if item.ndim == 1 else item for item in items])
        if rows.ndim != 2:
            raise ValueError(f"an item has {rows.ndim} axes")
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"The data are not one array of numbers for each unit, all with the same columns "
            f"({error}). Pass a list of arrays, a mapping from id to array, or a table."
        ) from error
    return Units(given_ids(id, len(items)), _offsets([len(item) for item in items]), rows)


def given_ids(id: Any, count: int) -> list[str] | None:
    """Return the ids that come with arrays. A column's name says nothing about arrays."""
    if id is None or isinstance(id, str):
        return None
    if len(id) != count:
        raise ValueError(f"There are {len(id)} ids for {count} units. Give one for each.")
    return distinct_ids(id, "The list of ids")


def _offsets(sizes: Any) -> Array:
    return np.concatenate([[0], np.cumsum(sizes)])


@compiled
def _scatter(rows: Array, codes: Array, offsets: Array) -> Array:
    """Sort rows by unit in one pass."""
    grouped, free = np.empty(rows.shape), offsets.copy()
    for row in range(len(rows)):
        place = free[codes[row]]
        free[codes[row]] = place + 1
        for column in range(rows.shape[1]):
            grouped[place, column] = rows[row, column]
    return grouped
