"""What the cells of a column mean: numbers, dates or labels."""

import copy
import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from ..._phrases import name_some
from ...protocol import Array
from .._formats.header import HEAD_ROWS, second_header
from .._text.dates import standard_dates
from .._text.names import as_text, folded, sorted_codes
from .._text.numbers import (
    MISSING,
    MISSING_NUMBER,
    looks_numeric,
    plain,
    read_bare_numbers,
    read_numbers,
)
from .distinct import distinct_cells

CODE = re.compile(r"0\d{2,}|\d{16,}")  # as a number it would lose its zeros or its last digits
WHOLE = re.compile(r"\d+(\.0+)?")
SERIAL_DATE = re.compile(r"[2-6]\d{4}")  # days since 1900, from 1954 to 2091
SPREADSHEET_DAMAGE = re.compile(r"#[A-Z/0]+[!?]|#{3,}|\d[.,]\d+[Ee]\+\d\d")


class Cells:
    """The cells of a table. A column is interpreted only when it is asked for."""

    def __init__(
        self,
        cells: pd.DataFrame,
        source: str,
        separator: str,
        decimal: str | None,
        dayfirst: bool | None,
    ) -> None:
        self._cells, self.source, self._separator = cells, source, separator
        self.decimal, self.dayfirst = decimal, dayfirst
        self._literal: set[str] = set()

    def __len__(self) -> int:
        return len(self._cells)

    def only(self, rows: Array) -> Self:
        """Return the table with the rows of a mask, which keep their numbers."""
        table = copy.copy(self)
        table._cells = self._cells[rows]
        return table

    def is_empty(self, column: str) -> bool:
        """Tell whether all of a column's cells are missing values."""
        return all(plain(cell) in MISSING for cell in distinct_cells(self._cells[column])[1])

    def is_numeric(self, column: str) -> bool:
        """Tell whether numbers make up half of a column's cells, or most of its spellings."""
        cells = self._cells[column]
        if column in self._literal or not _is_text(cells):
            return column not in self._literal and cells.dtype.kind in "iuf"
        sample = cells.array[:: max(1, len(cells) // 2000)]
        for mark in ".," if any(looks_numeric(as_text(cell)) for cell in sample[:3]) else ():
            if (bare := read_bare_numbers(sample, mark)) is not None and np.isfinite(bare).any():
                return True
        codes, spellings = distinct_cells(pd.Series(sample))
        numeric = np.array([looks_numeric(cell) for cell in spellings])
        if not numeric.any():
            return False
        filled = np.array([plain(cell) not in MISSING_NUMBER for cell in spellings])
        return bool(
            2 * numeric[codes].sum() >= filled[codes].sum() or 2 * numeric.sum() > filled.sum()
        )

    def numbers(self, column: str, infinite: bool = False) -> Array:
        """Return a column's numbers, with NaN for missing values."""
        cells = self._cells[column]
        if cells.dtype.kind in "biuf":
            numbers = cells.to_numpy(float, na_value=np.nan)
        else:
            numbers = self._parse(column)
        if not infinite and np.isinf(numbers).any():
            self.refuse(column, np.isinf(numbers), "is infinite. Correct or empty the cell.")
        return np.asarray(numbers)

    def matrix(self, columns: Sequence[str]) -> Array:
        """Return the numbers of several columns, of shape (rows, columns)."""
        return np.column_stack([self.numbers(column) for column in columns])

    def labels(self, column: str) -> tuple[Array, list[str]]:
        """Return each row's place among a column's sorted texts, −1 if it is empty, and those."""
        codes, spellings = distinct_cells(self._cells[column])
        if column not in self._literal:
            where = f'{self.source}, column "{column}",'
            spellings = standard_dates(spellings, self.dayfirst, where)
            if all(WHOLE.fullmatch(cell) for cell in spellings if cell):  # 12 saved as 12.0
                spellings = [cell.partition(".")[0] for cell in spellings]
        places, names = sorted_codes(spellings)
        places.take(codes, out=codes, mode="wrap")  # in place: there may be millions of rows
        if column not in self._literal:
            self._refuse_damage(column, codes, names)
            self._refuse_respellings(column, codes, names)
        return codes, names

    def as_levels(self, column: str, levels: Sequence[Any]) -> Array:
        """Return each cell as the known level that it spells, else as text, or None if missing."""
        codes, cells = self.labels(column)
        exact = {as_text(level): level for level in levels}
        loose = {folded(text): level for text, level in exact.items()}
        if len(loose) < len(exact):  # letter case tells some levels apart
            loose = {}
        unknown = {cell: None if cell.lower() in MISSING else cell for cell in cells}
        found = [exact.get(cell, loose.get(folded(cell), unknown[cell])) for cell in cells]
        return np.asarray(pd.Series([*found, None], dtype=object).to_numpy()[codes])

    def refuse_stray_ids(self, column: str) -> None:
        """Refuse a word among numbered units that has at most half the rows of the median unit."""
        if not self.is_numeric(column):
            return
        codes, names = self.labels(column)
        sizes = np.bincount(codes)
        words = np.array([not looks_numeric(name) for name in names])
        stray = words & (2 * sizes <= np.median(sizes))
        if stray.any():
            self.refuse(
                column,
                stray[codes],
                "is a word among numbered ids. Correct it or, if it is a unit of its own, list "
                "the column in text=.",
            )

    def name_rows(self, chosen: Array) -> list[str]:
        """Name the rows of a mask as a spreadsheet, or the DataFrame, numbers them."""
        return [f"row {number}" for number in self._cells.index[chosen]]

    def refuse(self, column: str, chosen: Array, fault: str) -> None:
        """Raise an error that names the first of some cells, and counts the others."""
        first, *others = self.name_rows(chosen)
        cell = as_text(self._cells[column].iloc[int(np.argmax(chosen))])
        more = f" The same goes for {name_some(others, 3)}." if others else ""
        if cell == column:
            fault = "repeats the header. Delete that row."
        elif chosen[0]:
            more += self._header_fault()
        raise ValueError(f'{self.source}, {first}, column "{column}": "{cell[:60]}" {fault}{more}')

    def _header_fault(self) -> str:
        """Return a sentence that ends a message, if the first row seems to continue the header."""
        return second_header(self._cells.iloc[:HEAD_ROWS, :200].astype(object).map(as_text))

    def _typed(self, column: str, as_id: bool) -> Any:
        cells = self._cells[column]
        if folded(column) == "date" or isinstance(cells.dtype, pd.CategoricalDtype):
            self.labels(column)  # for its checks, which these columns would otherwise pass by
        if not as_id and cells.dtype.kind in "iuf":
            self.numbers(column)
        if not as_id and not _is_text(cells) and cells.dtype.kind != "M":
            return cells.array
        if not as_id and self.is_numeric(column):
            numbers = self.numbers(column)
            whole = np.array_equal(numbers, np.round(numbers), equal_nan=True)
            if not (whole and any(map(CODE.fullmatch, distinct_cells(cells)[1]))):
                exact = whole and np.all(np.abs(numbers) < 2**53)
                return numbers.astype(np.int64) if exact else numbers
        codes, names = self.labels(column)
        if not as_id:
            country_codes = all(re.fullmatch("[A-Z]{2}", name) for name in names)  # NA is Namibia
            names = [
                "" if name.lower() in MISSING and not country_codes else name for name in names
            ]
        text = pd.StringDtype(na_value=np.nan)  # "str" depends on pandas' options
        return pd.array([name or None for name in names] + [None], text).take(codes)

    def _parse(self, column: str) -> Array:
        cells, usual = self._cells[column], self._decimal_mark
        bare = read_bare_numbers(cells.array, usual) if usual and _is_text(cells) else None
        if bare is not None:
            return bare
        codes, spellings = distinct_cells(cells)
        readings = {mark: read_numbers(spellings, mark) for mark in self.decimal or ".,"}
        faults = {mark: stray[codes].sum() for mark, (_, stray) in readings.items()}
        marks = [mark for mark in readings if faults[mark] == min(faults.values())]
        numbers, stray = readings[marks[0]]
        if stray.any():
            self.refuse(
                column,
                stray[codes],
                "is not a number. Correct or empty the cell or, if the column holds categories, "
                "list it in text=.",
            )
        unsure = (numbers != readings[marks[-1]][0]) & ~np.isnan(numbers)
        if unsure.any():
            # A comma is settled only by other numbers of the file, never by the usual mark.
            commas = any("," in cell for cell in spellings)
            mark = self._shown_mark if commas else self._decimal_mark
            if mark is None:
                self.refuse(
                    column,
                    unsure[codes],
                    'has decimals or thousands: the file shows neither. Pass decimal="." or ",".',
                )
            numbers = readings[str(mark)][0]
        return np.asarray(numbers[codes])

    def _refuse_damage(self, column: str, codes: Array, names: list[str]) -> None:
        """Refuse what a spreadsheet leaves in place of an id, a date or a category."""
        serial = folded(column) == "date" and all(map(SERIAL_DATE.fullmatch, names))
        for place, name in enumerate(names):
            if serial or SPREADSHEET_DAMAGE.fullmatch(name):
                self.refuse(
                    column,
                    codes == place,
                    "is a spreadsheet's error, rounded number or serial date. Export the column "
                    "as text or, if it is right, list it in text=.",
                )

    def _refuse_respellings(self, column: str, codes: Array, names: list[str]) -> None:
        seen: dict[str, int] = {}
        for place, name in enumerate(names):
            other = seen.setdefault(folded(name).removesuffix(".0"), place)
            if other != place and name.lower() not in MISSING:
                rare, usual = sorted((place, other), key=lambda code: int(np.sum(codes == code)))
                self.refuse(
                    column,
                    codes == rare,
                    f'differs from "{names[usual]}" only in letter case, spacing or a period. '
                    "Spell them alike or, if they do differ, list the column in text=.",
                )

    @cached_property
    def _shown_mark(self) -> str | None:
        """The decimal mark, if the first cells of all columns leave only one possible."""
        first = self._cells.iloc[:500, :200]
        cells = [
            cell
            for column in first
            if _is_text(first[column]) and self.is_numeric(column)
            for cell in distinct_cells(first[column])[1]
        ]
        point, comma = (read_numbers(cells, mark)[1] for mark in ".,")
        shown = "." * bool(np.any(comma & ~point)) + "," * bool(np.any(point & ~comma))
        return shown if len(shown) == 1 else None

    @cached_property
    def _decimal_mark(self) -> str | None:
        """The mark that decides 1.234. Semicolons are a sign that it may mean thousands."""
        if self.decimal or self._separator == ",":
            return self.decimal or "."
        return self._shown_mark or (None if self._separator == ";" else ".")


def _is_text(cells: pd.Series) -> bool:
    return cells.dtype.kind in "OU" and not isinstance(cells.dtype, pd.CategoricalDtype)
