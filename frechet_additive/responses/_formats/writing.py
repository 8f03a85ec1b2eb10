"""Writing tables that are safe to open in a spreadsheet."""

import os
from pathlib import Path
from typing import Any, TextIO

import pandas as pd

from ..._atomic import written_whole
from .._text.names import FORMULA_STARTS
from .._text.numbers import GRAMMARS


def write_table(table: pd.DataFrame, target: str | os.PathLike[str] | TextIO) -> None:
    """Write a DataFrame as CSV, with its index if that has a name.

    Text that a spreadsheet would run as a formula gets a leading apostrophe, which
    ``read_table`` removes. A file appears whole or not at all, and is compressed if its name
    ends in .gz, .bz2, .xz or .zip.

    Examples
    --------
    >>> import sys
    >>> write_table(pd.DataFrame({"unit": ["=1+1"], "mean": [-2.5]}), sys.stdout)
    unit,mean
    '=1+1,-2.5
    """
    safe = table.reset_index(drop=not any(table.index.names), allow_duplicates=True)
    for position, dtype in enumerate(safe.dtypes):
        if dtype.kind in "OU":
            safe.isetitem(position, safe.iloc[:, position].astype(object).map(_defused))
    safe.columns = [_defused(name) for name in safe.columns]
    if not isinstance(target, str | os.PathLike):
        safe.to_csv(target, index=False, lineterminator="\n")
        return
    check_csv_name(target)
    with written_whole(target) as draft:
        safe.to_csv(draft, index=False, lineterminator="\n")


def check_csv_name(path: str | os.PathLike[str]) -> None:
    """Refuse a name that promises another format."""
    if Path(path).suffix.lower() in (".xlsx", ".xls", ".parquet"):
        raise ValueError(f"{path} would hold CSV under another extension. Name it .csv.")


def _defused(cell: Any) -> Any:
    if not isinstance(cell, str):
        return cell
    cell = cell.replace("\r\n", "\n").replace("\r", "\n")  # an unquoted \r would start a new row
    runs = cell.lstrip().startswith(FORMULA_STARTS) and not GRAMMARS["."].fullmatch(cell)
    return f"'{cell}" if runs else cell
