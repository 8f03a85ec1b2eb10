"""Square matrices from arrays, from one row of entries for each unit, or from long tables."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..._phrases import name_some, quoted
from ...protocol import Array
from .._screening import Screening
from .._tables.table import Table, as_table, is_table
from .._text.names import folded, sorted_codes
from .stacks import check_matrices, read_stack
from .units import id_columns, row_ids, unit_codes

ROW_NAMES = ("row", "source", "from", "i", "node1", "region1", "var1")
COLUMN_NAMES = ("column", "col", "target", "to", "j", "node2", "region2", "var2")
ENTRY_NAMES = [
    *(re.compile(rf"()([^{mark}]+)[{mark}]+([^{mark}]+)") for mark in (":", "|", "~", "-")),
    re.compile(r"()(.+?)__(.+)"),
    re.compile(r"(.*?)\[(.+), ?(.+)\]"),
    re.compile(r"(.*?)[_. ]?(\d+)[_. ](\d+)"),
    re.compile(r"(.*[_. ]|)([^_. ]+)[_. ]([^_. ]+)"),
    re.compile(r"(.*)(\w)(\w)"),
]


def read_squares(
    data: Any,
    id: Any,
    value: Any,
    pair: tuple[str | None, str | None],
    labels: Any,
    diagonal: float | None,
    screening: Screening,
) -> tuple[Array, Any, Any]:
    """Return matrices (n, m, m), ids and labels. A table may give one triangle or both."""
    if not is_table(data):
        stack, ids, labels = read_stack(data, id, value, labels, 3)
        if stack.shape[1] != stack.shape[2]:
            raise ValueError(
                f"The stack has shape {stack.shape}, so its matrices are not square. Put the "
                "units on the first axis."
            )
        check_matrices(len(stack), stack.shape[1])
        return stack, ids, labels
    table = as_table(data)
    is_long = any(pair) or isinstance(value, str)
    entries = {} if is_long else _entry_columns(table, table.find_all(value), id_columns(table, id))
    if entries:
        screening.columns, screening.name_rows = list(entries), table.name_rows
        ids = row_ids(table, id_columns(table, id))
        places, labels = sorted_codes([label for ends in entries.values() for label in ends])
        count, values = len(table), table.matrix(screening.columns)
        cells: Any = (slice(None), places[::2], places[1::2])
    else:
        if not (is_long or table.like(*ROW_NAMES)):
            raise ValueError(
                f"{table.source} has no full triangle of entries named like Dxx, Dxy or a:b. Add "
                "or rename them or, for a long table, pass row=, column= and value=."
            )
        ends = pair_columns(table, dict(zip(("row", "column"), pair, strict=True)))
        value = table.choose("value", value, table.numeric_columns(ends + id_columns(table, id)))
        screening.columns = [*ends, value]
        units, ids = unit_codes(table, id_columns(table, id, screening.columns))
        rows, columns, labels = pair_codes(table, ends)
        count, values, cells = len(ids), table.numbers(value), (units, rows, columns)
        _, first = np.unique(
            (units * len(labels) + rows) * len(labels) + columns, return_index=True
        )
        if len(first) < len(table):
            again = ~np.isin(np.arange(len(table)), first)
            table.refuse(value, again, "is a second value for one entry. Remove it, or extend id=.")
    check_matrices(count, len(labels))
    stack = np.full((count, len(labels), len(labels)), np.nan)
    stack[cells] = values
    stack = np.where(np.isnan(stack), stack.mT, stack)
    every = np.arange(len(labels))
    if np.isnan(stack[:, every, every]).all():
        if diagonal is None:
            raise ValueError(f"{table.source} has no diagonal. For correlations, pass diagonal=1.")
        stack[:, every, every] = diagonal
    return stack, ids, labels


def pair_columns(table: Table, given: dict[str, str | None]) -> list[str]:
    """Return the two columns that name an entry's row and column, or an edge's ends."""
    roles = zip(given.items(), (ROW_NAMES, COLUMN_NAMES), strict=True)
    return [table.choose(option, name, table.like(*usual)) for (option, name), usual in roles]


def pair_codes(table: Table, ends: Sequence[str]) -> tuple[Array, Array, list[str]]:
    """Return the places of both columns' cells among all their names, and those, sorted."""
    (first, first_names), (second, second_names) = (unit_codes(table, [end]) for end in ends)
    places, labels = sorted_codes(first_names + second_names)
    spellings = {folded(name): name for name in first_names}
    for place, name in enumerate(second_names):
        if name not in first_names and folded(name) in spellings:
            fault = f'is "{spellings[folded(name)]}" in column "{ends[0]}". Spell them alike.'
            table.refuse(ends[1], second == place, fault)
    return places[first], places[len(first_names) + second], labels


def _entry_columns(table: Table, given: list[str], id: list[str]) -> dict[str, tuple[str, str]]:
    """Map the columns that make up a full triangle to the labels of their entries."""
    for pattern in ENTRY_NAMES:
        families: dict[str, dict[str, tuple[str, str]]] = defaultdict(dict)
        for column in given or table.without(id).columns:
            if match := pattern.fullmatch(column):
                families[match[1].casefold()][column] = match[2], match[3]
        full = [entries for entries in map(_triangle, families.values()) if entries]
        if len(full) > 1:
            starts = name_some(quoted(next(iter(entries)) for entries in full))
            raise ValueError(
                f"{table.source} holds several matrices, starting at {starts}. List the columns "
                "of one in value=."
            )
        if full and len(full[0]) >= len(given):
            return full[0]
    return {}


def _triangle(entries: dict[str, tuple[str, str]]) -> dict[str, tuple[str, str]]:
    """Return the entries of a family, less the strays, if they cover every pair of labels."""
    partners = defaultdict(set)
    for row, column in entries.values():
        partners[row].add(column)
        partners[column].add(row)
    labels = {label for label, others in partners.items() if len(others) > 1 or label in others}
    if len(labels) < 2 or any(labels - partners[label] - {label} for label in labels):
        return {}
    return {name: ends for name, ends in entries.items() if set(ends) <= labels}
