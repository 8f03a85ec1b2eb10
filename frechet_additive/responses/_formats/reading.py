"""The cells of a table's file, in the format that its extension names."""

from pathlib import Path

import pandas as pd
import pyarrow as pa

from ..._files import naming_damage
from ...limits import check_size
from .arrays import ArrayFile, is_array_file
from .delimited import read_delimited


def read_cells(path: Path, sheet: str | None, encoding: str) -> tuple[pd.DataFrame, str]:
    """Return the cells, and their separator: none for a workbook, a comma for typed formats."""
    suffix = path.suffix.lower()
    if suffix in (".xls", ".xlsb", ".ods", ".numbers"):
        raise ValueError(f"{path} cannot be read as a table. Save it as .xlsx or .csv.")
    if is_array_file(path):
        return pd.DataFrame(ArrayFile(path).take("table", None, lambda array: array.ndim == 2)), ","
    if suffix in (".xlsx", ".xlsm"):
        from .workbook import read_workbook

        return read_workbook(path, sheet), ""
    if suffix in (".parquet", ".pq"):
        return _read_parquet(path), ","
    return read_delimited(path, encoding)


def _read_parquet(path: Path) -> pd.DataFrame:
    from pyarrow import parquet

    faults = pa.ArrowException, LookupError, TypeError, ValueError  # pandas parses its own notes
    with naming_damage(path, *faults):
        facts = parquet.read_metadata(path)
        stated = sum(facts.row_group(k).total_byte_size for k in range(facts.num_row_groups))
    check_size(str(path), max(stated, 8 * facts.num_rows * facts.num_columns))
    with naming_damage(path, *faults), parquet.ParquetFile(path) as file:
        cells = file.read()
        cells.validate(full=True)
        return cells.to_pandas()
