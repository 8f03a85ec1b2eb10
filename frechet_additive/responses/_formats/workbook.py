"""Excel workbooks, read into cells of text and columns of fractions."""

import re
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import openpyxl
import pandas as pd

from ... import limits
from ..._files import naming_damage, open_archive
from ..._phrases import name_some
from ...limits import check_size
from .._text.numbers import MISSING_NUMBER
from .header import HEAD_ROWS, find_header, name_columns


class _Number(str):
    """The text of a cell that the workbook stores as a number."""


def read_workbook(path: Path, sheet: str | None) -> pd.DataFrame:
    """Return the cells of one sheet, indexed by their row numbers."""
    with naming_damage(path, KeyError, SyntaxError):
        open_archive(path, limits.MAX_WORKBOOK_BYTES).close()
        with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as workbook:
            rows = {}
            for number, cells in enumerate(_choose_sheet(workbook, sheet, path).iter_rows(), 1):
                if any(row := [_as_text(cell) for cell in cells]):
                    rows[number] = row
    width = max(map(len, rows.values()), default=0)
    check_size(str(path), 8 * len(rows) * width)
    head = [rows.get(number, []) for number in range(1, min(rows, default=0) + HEAD_ROWS)]
    position = find_header(head, str(path))
    padded = [row + [""] * (width - len(row)) for row in rows.values()]
    cells = pd.DataFrame(padded, index=list(rows), dtype=object)
    table = name_columns(head[position], cells.loc[position + 2 :], str(path))
    for place in range(table.shape[1]):
        if _holds_fractions(column := table.iloc[:, place].tolist()):
            table.isetitem(place, [float(c) if isinstance(c, _Number) else np.nan for c in column])
    return table


def _holds_fractions(cells: list[str]) -> bool:
    """Tell a column of stored numbers, which the decimal mark of text cells must not reach."""
    return any(isinstance(cell, _Number) and "." in cell for cell in cells) and all(
        isinstance(cell, _Number) or cell.lower() in MISSING_NUMBER for cell in cells
    )


def _choose_sheet(workbook: Any, name: str | None, path: Path) -> Any:
    sheets = {}
    for sheet in workbook.worksheets:
        sheet.reset_dimensions()  # some programs state a range that cuts the data short
        wanted = sheet.sheet_state == "visible" or sheet.title == name
        if wanted and any(any(row) for row in sheet.iter_rows(values_only=True)):
            sheets[sheet.title] = sheet
    if not sheets:
        raise ValueError(f"{path} is empty. Export the table again.")
    tables = [sheet for sheet in sheets.values() if _has_columns(sheet)]
    if name is None and len(tables) == 1:  # the other sheets hold notes
        return tables[0]
    if name in sheets or (name is None and len(sheets) == 1):
        return sheets[name or next(iter(sheets))]
    raise ValueError(f"{path} has data on the sheets {name_some(sheets)}. Choose one with sheet=.")


def _has_columns(sheet: Any) -> bool:
    rows = sheet.iter_rows(max_row=HEAD_ROWS, values_only=True)
    return any(sum(cell is not None for cell in row) > 1 for row in rows)


def _as_text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        value = int(value)
    if type(value) is int and re.fullmatch("0+", cell.number_format):  # 7 shown as 007
        return str(value).zfill(len(cell.number_format))
    return _Number(value) if type(value) in (int, float) else str(value).strip()
