"""Finding the table in a sheet of text cells: below titles, above totals, between empty columns."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from .._text.numbers import MISSING, looks_numeric

HEAD_ROWS = 60
UNNAMED = "Unnamed: "
TOTAL = re.compile(r"(grand |sub-?)?totals?:?|sum(me)?:?|gesamt|average|mean", re.IGNORECASE)


def find_header(rows: Sequence[Sequence[str]], source: str) -> int:
    """Return the position of the header among a sheet's first rows, whose cells are stripped."""
    filled = [{k for k, cell in enumerate(row) if cell} for row in rows]
    present = [position for position, columns in enumerate(filled) if columns]
    if not present:
        raise ValueError(f"{source} is empty. Export the table again.")
    body = present[len(present) // 2 :]
    usage = Counter(column for position in body for column in filled[position])
    used = sorted(column for column, count in usage.items() if 2 * count > len(body))
    named = set(used[1:] if len(used) > 2 else used)  # R and pandas leave row names unnamed
    header, *later = [position for position in present if named <= filled[position]] or present

    # Export details ("Source, survey") are as wide as a table of two columns, but end in a gap.
    for position in later if len(used) <= 2 else ():
        above = [rows[k] for k in present if k < position]
        below = [rows[k] for k in present if k > position]
        if not filled[position - 1] and below and _heads(rows[position], above, below):
            header = position
            break
    # A row just above is a title or a row of groups, unless it is the header less a name or two.
    upper = filled[header - 1] if header else set()
    if upper - set(used[:1]) and not _tops_numbers(rows[header], rows[header + 1 :]):
        if len(rows[header - 1]) > used[-1] and 2 * len(upper) >= len(used):
            header -= 1
        else:
            raise ValueError(
                f"{source}, row {header + 1}, has more cells than the header above it. Name every "
                "column, quote numbers that have a decimal comma, and delete any notes on top."
            )
    _check_names([cell for cell in rows[header] if cell], header, source)
    return header


def name_columns(header: Sequence[str], cells: pd.DataFrame, source: str) -> pd.DataFrame:
    """Name the columns, and drop empty rows and the empty columns that have no name."""
    filled = (cells != "").to_numpy(bool)
    names = [" ".join(name.split()) for name in header] + [""] * cells.shape[1]
    kept = [k for k in range(cells.shape[1]) if names[k] or filled[:, k].any()]
    table = cells.iloc[:, kept].set_axis([names[k] or f"{UNNAMED}{k}" for k in kept], axis=1)
    rows = filled.any(axis=1)
    if len(kept) == 1:  # an empty row between values is all that a missing one can look like
        rows = np.logical_or.accumulate(rows) & np.logical_or.accumulate(rows[::-1])[::-1]
    if not rows.all():
        table = table[rows]
    if len(table) > 2:
        _refuse_total(table, source)
    return table


def second_header(head: pd.DataFrame) -> str:
    """Return a sentence for a message if a table's first rows suggest a header of two rows."""
    first, *below = head.to_numpy().tolist() or [[]]
    if _tops_numbers(first, below):
        return (
            f" Row {head.index[0]} holds words above numbers, as a row of units or a second row "
            "of the header does. If it is one, delete it or merge it into the header."
        )
    if below and head.index[0] > 2 and any(name.startswith(UNNAMED) for name in head.columns):
        return " If the header has two rows, merge them into one."
    return ""


def _tops_numbers(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Tell whether a row has no numbers, but a word over a column that starts with numbers."""
    return not any(map(looks_numeric, row)) and any(
        name.lower() not in MISSING and looks_numeric(cell)
        for cells in below[:3]
        for name, cell in zip(row, cells, strict=False)
    )


def _heads(row: Sequence[str], above: list[Sequence[str]], below: list[Sequence[str]]) -> bool:
    """Tell whether a row of words has numbers below it, and other things above."""
    if row in above or any(cell.lower() in MISSING or looks_numeric(cell) for cell in row if cell):
        return False

    def share(rows: list[Sequence[str]]) -> float:
        return sum(any(map(looks_numeric, cells)) for cells in rows) / len(rows)

    return share(below) > 0.5 and (len(above) == 1 or share(above[1:]) < 1)


def _check_names(names: list[str], position: int, source: str) -> None:
    """Refuse a first row of numbers, unless they rise as levels and bin edges do."""
    try:
        numbers = [float(name.replace(",", ".")) for name in names]
    except ValueError:
        return
    if len(numbers) < 4 or numbers != sorted(set(numbers)):
        raise ValueError(
            f"{source} has no header: row {position + 1} holds only numbers. Add a row of column "
            "names above it."
        )


def _refuse_total(table: pd.DataFrame, source: str) -> None:
    name, cell = next((name, cell) for name, cell in table.iloc[-1].items() if cell)
    if TOTAL.fullmatch(cell) and (table[name] == cell).sum() == 1:
        raise ValueError(
            f'{source}, row {table.index[-1]}, starts with "{cell}": it summarises the rows above '
            "it. Delete that row or, if it is an observation, rename it."
        )
