"""The one reader of tables, which finds columns by their names and roles."""

import copy
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, Self

import pandas as pd

from ..._files import existing_file, is_path
from ..._phrases import name_some, quoted
from ...protocol import Array
from .._formats.arrays import is_array_file
from .._formats.header import UNNAMED
from .._formats.reading import read_cells
from .._text.names import as_text, folded
from .cells import Cells

type Columns = str | Sequence[str] | None


class Table(Cells):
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
        if is_path(source):
            origin, (cells, separator) = (
                str(source),
                read_cells(existing_file(source), sheet, encoding),
            )
        else:
            origin, cells, separator = "The table", pd.DataFrame(source), ","
        self.index_names: list[str] = []
        if is_labelled(cells.index):
            self.index_names = [str(name or "index") for name in cells.index.names]
            absent = [k for k, name in enumerate(self.index_names) if name not in cells.columns]
            cells = cells.rename_axis(self.index_names).reset_index(absent).reset_index(drop=True)
        cells = cells.set_axis([as_text(name) for name in cells.columns], axis=1)
        super().__init__(cells, origin, separator, decimal, dayfirst)
        self.columns = [name for name in self._cells.columns if not name.startswith(UNNAMED)]
        if self._cells.columns.has_duplicates:
            twice = [name for name, count in Counter(self._cells.columns).items() if count > 1]
            remedy = self._header_fault() or " Rename a column."
            raise ValueError(f"{self.source} repeats {name_some(quoted(twice))}.{remedy}")
        if not len(self):
            raise ValueError(f"{self.source} has a header but no rows. Export the table again.")
        self._literal = {*self.find_all(text), *cells.attrs.get("text", ())}

    def find(self, name: Any) -> str:
        """Return the table's own spelling of a column's name."""
        if as_text(name) in self._cells.columns:
            return as_text(name)
        matches = self.like(as_text(name))
        if len(matches) != 1:
            raise ValueError(
                f'{self.source} has no {"single " * bool(matches)}column "{name}". Choose from '
                f"{name_some(quoted(self._cells.columns), 30)}.{self._header_fault()}"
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
                + self._header_fault()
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
            if self.is_numeric(column) or self.is_empty(column)
        ]

    def varying_within(self, units: Array) -> str | None:
        """Return the column with the fewest values, of those that differ within some unit."""
        cells = self._cells.loc[:, ~self._cells.columns.str.startswith(UNNAMED)].astype(str)
        varying = cells.loc[:, cells.groupby(units).nunique().max() > 1]
        return None if varying.empty else str(varying.nunique().idxmin())

    def frame(self, columns: Columns = None, text: Iterable[str] = ()) -> pd.DataFrame:
        """Return columns as numbers or text, under the names by which they were asked for."""
        names = self.columns if columns is None else listed(columns)
        kept = {*text, *self._literal}
        typed = {name: self._typed(self.find(name), self.find(name) in kept) for name in names}
        frame = pd.DataFrame(typed, index=pd.RangeIndex(len(self)))
        if literal := [name for name in names if self.find(name) in self._literal]:
            frame.attrs["text"] = literal
        return frame

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        spellings: dict[str, list[str]] = {}
        for column in self._cells.columns:
            spellings.setdefault(folded(column), []).append(column)
        return spellings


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


def is_table(data: Any) -> bool:
    """Tell tables from arrays and from files of arrays."""
    return isinstance(data, Table | pd.DataFrame) or (is_path(data) and not is_array_file(data))


def as_table(source: Any) -> Table:
    """Open a path or a DataFrame with the default options."""
    return source if isinstance(source, Table) else Table(source)


def listed(names: Columns) -> list[str]:
    """Return a list of one name, several or none."""
    return [] if names is None else [names] if isinstance(names, str) else list(names)


def is_labelled(index: pd.Index) -> bool:
    """Tell ids from the row numbers that a filter or a shuffle leaves behind."""
    return index.name is not None or index.dtype.kind not in "iu"
