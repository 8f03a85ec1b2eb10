"""The one reader of tables. A column is interpreted only when it is asked for."""

import copy
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from ..errors import name_some
from ..protocol import Array
from ._arrays import ArrayFile, is_array_file
from ._dates import standard_dates
from ._delimited import read_delimited
from ._files import check_size, existing_file, is_path, naming_damage
from ._numbers import MISSING, MISSING_NUMBER, looks_numeric, plain, read_numbers
from ._text import as_text, folded, quoted, sorted_codes

Columns: TypeAlias = str | Sequence[str] | None

CODE = re.compile(r"0\d{2,}|\d{16,}")  # as a number it would lose its zeros or its last digits
WHOLE = re.compile(r"\d+(\.0+)?")
SERIAL_DATE = re.compile(r"[2-6]\d{4}")  # days since 1900, from 1954 to 2091
SPREADSHEET_DAMAGE = re.compile(r"#[A-Z/0]+[!?]|#{3,}|\d[.,]\d+[Ee]\+\d\d")
UNNAMED = "Unnamed: "


class Table:
    """A table with the options for reading it. Every function that takes a path takes one.

    Parameters
    ----------
    source : path or DataFrame
        CSV or TSV, plain or in .gz, .bz2, .xz or .zip; .xlsx; .parquet.
    text : column names
        Columns to keep as text whatever they look like, with every spelling kept apart.
    decimal : {".", ","}, optional
        The decimal mark, where the file leaves it open.
    dayfirst : bool, optional
        Whether 01/02/2024 is in February, where the column leaves it open.
    sheet : str, optional
        The sheet of a workbook that has several.
    encoding : str

    Examples
    --------
    >>> Table(pd.DataFrame({"Day": ["01/02/2024"]}), dayfirst=True).frame(["day"])
              day
    0  2024-02-01
    """

    def __init__(
        self,
        source: Any,
        *,
        text: Columns = None,
        decimal: str | None = None,
        dayfirst: bool | None = None,
        sheet: str | None = None,
        encoding: str = "utf-8",
    ) -> None:
        if decimal not in (None, ".", ","):
            raise ValueError(f'decimal={decimal!r} is no decimal mark. Pass "." or ",".')
        self.decimal, self.dayfirst = decimal, dayfirst
        self.source = str(source) if is_path(source) else "The table"
        self._separator = ","
        cells = self._read(source, sheet, encoding) if is_path(source) else pd.DataFrame(source)
        self.index_names: list[str] = []
        if is_labelled(cells.index):
            self.index_names = [str(name or "index") for name in cells.index.names]
            absent = [k for k, name in enumerate(self.index_names) if name not in cells.columns]
            cells = cells.rename_axis(self.index_names).reset_index(absent).reset_index(drop=True)
        self._cells = cells.set_axis([as_text(name) for name in cells.columns], axis=1)
        self.columns = [name for name in self._cells.columns if not name.startswith(UNNAMED)]
        if self._cells.columns.has_duplicates:
            twice = [name for name, count in Counter(self._cells.columns).items() if count > 1]
            raise ValueError(f"{self.source} repeats {name_some(quoted(twice))}. Rename a column.")
        if not len(self):
            raise ValueError(f"{self.source} has a header but no rows. Export the table again.")
        self._literal = {*self.find_all(text), *cells.attrs.get("text", ())}

    def _read(self, source: Any, sheet: str | None, encoding: str) -> pd.DataFrame:
        path = existing_file(source)
        suffix = path.suffix.lower()
        if suffix in (".xls", ".xlsb", ".ods", ".numbers"):
            raise ValueError(f"{path} cannot be read as a table. Save it as .xlsx or .csv.")
        if is_array_file(path):
            return pd.DataFrame(ArrayFile(path).take("table", None, lambda array: array.ndim == 2))
        if suffix in (".xlsx", ".xlsm"):
            from ._workbook import read_workbook

            return read_workbook(path, sheet)
        if suffix in (".parquet", ".pq"):
            from pyarrow import parquet

            with naming_damage(path, pa.ArrowException), parquet.ParquetFile(path) as file:
                facts = file.metadata
                stated = sum(
                    facts.row_group(k).total_byte_size for k in range(facts.num_row_groups)
                )
                check_size(str(path), max(stated, 8 * facts.num_rows * facts.num_columns))
                return file.read().to_pandas()
        cells, self._separator = read_delimited(path, encoding)
        return cells

    def __len__(self) -> int:
        return len(self._cells)

    def find(self, name: Any) -> str:
        """Return the table's own spelling of a column's name."""
        if as_text(name) in self._cells.columns:
            return as_text(name)
        matches = self.like(as_text(name))
        if len(matches) != 1:
            raise ValueError(
                f'{self.source} has no {"single " * bool(matches)}column "{name}". Choose from '
                f"{name_some(quoted(self._cells.columns), 30)}."
            )
        return matches[0]

    def find_all(self, names: Columns) -> list[str]:
        """Return the table's own spellings of one name, several or none."""
        return [self.find(name) for name in listed(names)]

    def like(self, *names: str) -> list[str]:
        """Return the columns that have one of these names, letter case and spacing aside."""
        return [column for name in names for column in self._spellings.get(folded(name), ())]

    def without(self, names: Iterable[str]) -> Self:
        """Return the table with some columns hidden from the inference of roles."""
        table, hidden = copy.copy(self), set(names)
        table.columns = [column for column in self.columns if column not in hidden]
        return table

    def with_text(self, names: Columns) -> Self:
        """Return the table with more columns kept as text."""
        table = copy.copy(self)
        table._literal = self._literal.union(self.find_all(names))
        return table

    def only(self, rows: Array) -> Self:
        """Return the table with the rows of a mask, which keep their numbers."""
        table = copy.copy(self)
        table._cells = self._cells[rows]
        return table

    def choose(self, option: str, given: Any, candidates: Sequence[str]) -> str:
        """Return the column that the user named for a role, or else the only candidate."""
        if isinstance(given, list):
            raise ValueError(f"{option}= takes one column here. Choose from {name_some(given)}.")
        if given is not None:
            return self.find(given)
        if len(candidates) != 1:
            raise ValueError(
                f"{self.source} does not show which column is the {option}. Pass {option}= with "
                f"one of {name_some(quoted(candidates or self._cells.columns), 30)}."
            )
        return candidates[0]

    def numeric_columns(self, besides: Iterable[str] = ()) -> list[str]:
        """Return the columns that hold mostly numbers."""
        return [column for column in self.without(besides).columns if self.is_numeric(column)]

    def measured_columns(self, besides: Iterable[str]) -> list[str]:
        """Return the columns of numbers and the empty ones, which are missing measurements."""
        return [
            column
            for column in self.without(besides).columns
            if self.is_numeric(column)
            or all(plain(cell) in MISSING for cell in _factorize(self._cells[column])[1])
        ]

    def is_numeric(self, column: str) -> bool:
        """Tell whether numbers make up half of a column's cells, or most of its spellings."""
        cells = self._cells[column]
        if column in self._literal or not _is_text(cells):
            return column not in self._literal and cells.dtype.kind in "iuf"
        codes, spellings = _factorize(cells.iloc[:: max(1, len(cells) // 2000)])
        filled = np.array([plain(cell) not in MISSING_NUMBER for cell in spellings])
        numeric = np.array([looks_numeric(cell) for cell in spellings])
        if not numeric.any():
            return False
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
        codes, spellings = _factorize(self._cells[column])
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

    def frame(self, columns: Columns = None, text: Iterable[str] = ()) -> pd.DataFrame:
        """Return columns as numbers or text, under the names by which they were asked for."""
        names = self.columns if columns is None else listed(columns)
        kept = {*text, *self._literal}
        typed = {name: self._typed(self.find(name), self.find(name) in kept) for name in names}
        frame = pd.DataFrame(typed, index=pd.RangeIndex(len(self)))
        if literal := [name for name in names if self.find(name) in self._literal]:
            frame.attrs["text"] = literal
        return frame

    def name_rows(self, chosen: Array) -> list[str]:
        """Name the rows of a mask as a spreadsheet, or the DataFrame, numbers them."""
        return [f"row {number}" for number in self._cells.index[chosen]]

    def refuse(self, column: str, chosen: Array, fault: str) -> None:
        """Raise an error that names the first of some cells, and counts the others."""
        first, *others = self.name_rows(chosen)
        cell = as_text(self._cells[column].iloc[int(np.argmax(chosen))])
        more = f" The same goes for {name_some(others, 3)}." if others else ""
        raise ValueError(f'{self.source}, {first}, column "{column}": "{cell[:60]}" {fault}{more}')

    def _typed(self, column: str, as_id: bool) -> Any:
        cells = self._cells[column]
        if column in self.like("date") or isinstance(cells.dtype, pd.CategoricalDtype):
            self.labels(column)  # for its checks, which these columns would otherwise pass by
        if not as_id and cells.dtype.kind in "iuf":
            self.numbers(column)
        if not as_id and not _is_text(cells) and cells.dtype.kind != "M":
            return cells.array
        if not as_id and self.is_numeric(column):
            numbers = self.numbers(column)
            whole = np.array_equal(numbers, np.round(numbers), equal_nan=True)
            if not (whole and any(map(CODE.fullmatch, _factorize(cells)[1]))):
                exact = whole and np.all(np.abs(numbers) < 2**53)
                return numbers.astype(np.int64) if exact else numbers
        codes, names = self.labels(column)
        if not as_id:
            country_codes = all(re.fullmatch("[A-Z]{2}", name) for name in names)  # NA is Namibia
            names = [
                "" if name.lower() in MISSING and not country_codes else name for name in names
            ]
        return np.array([name or None for name in names] + [None], dtype=object)[codes]

    def _parse(self, column: str) -> Array:
        if self._decimal_mark == ".":
            with suppress(pa.ArrowException):  # plain numbers, at the speed of compiled code
                cells = pa.array(self._cells[column].replace("", None), from_pandas=True)
                if _is_text(self._cells[column]):
                    return np.asarray(cells.cast(pa.float64()), dtype=float)
        codes, spellings = _factorize(self._cells[column])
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
        serial = column in self.like("date") and all(map(SERIAL_DATE.fullmatch, names))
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
    def _spellings(self) -> dict[str, list[str]]:
        spellings: dict[str, list[str]] = {}
        for column in self._cells.columns:
            spellings.setdefault(folded(column), []).append(column)
        return spellings

    @cached_property
    def _shown_mark(self) -> str | None:
        """The decimal mark, if the first cells of all columns leave only one possible."""
        first = self._cells.iloc[:500, :200]
        cells = [
            cell
            for column in first
            if _is_text(first[column]) and self.is_numeric(column)
            for cell in _factorize(first[column])[1]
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


def read_table(source: Any, columns: Columns = None, **options: Any) -> pd.DataFrame:
    """Read a table as people and spreadsheets save it.

    Parameters
    ----------
    source : path, DataFrame or Table
    columns : column names, optional
        The columns to read, in any letter case and spacing. The result spells them as given.
    **options
        ``text``, ``decimal``, ``dayfirst``, ``sheet`` and ``encoding``, as for ``Table``.

    Returns
    -------
    DataFrame
        Each column holds numbers or text. Dates are ISO text.
    """
    return (Table(source, **options) if options else as_table(source)).frame(columns)


def as_table(source: Any) -> Table:
    """Open a path or a DataFrame with the default options."""
    return source if isinstance(source, Table) else Table(source)


def listed(names: Columns) -> list[str]:
    """Return a list of one name, several or none."""
    return [] if names is None else [names] if isinstance(names, str) else list(names)


def is_labelled(index: pd.Index) -> bool:
    """Tell ids from the row numbers that a filter or a shuffle leaves behind."""
    return index.name is not None or index.dtype.kind not in "iu"


def _is_text(cells: pd.Series) -> bool:
    return cells.dtype.kind in "OU" and not isinstance(cells.dtype, pd.CategoricalDtype)


def _factorize(cells: pd.Series) -> tuple[Array, list[str]]:
    """Return codes into the distinct cells, as text. The last text is empty, for the code −1."""
    codes, distinct = pd.factorize(cells, size_hint=1024)
    return np.require(codes, np.intp, "W"), [*map(as_text, distinct.tolist()), ""]
