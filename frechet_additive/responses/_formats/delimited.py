"""CSV and its kin, read into cells of text."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from .._text.numbers import looks_numeric
from .header import HEAD_ROWS, find_header, name_columns
from .unpacking import unpack

SEPARATORS = "\t;|,"  # the comma comes last, since it also marks decimals
LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


def read_delimited(path: Path, encoding: str) -> tuple[pd.DataFrame, str]:
    """Return the cells, indexed by the row numbers that a spreadsheet shows, and the separator."""
    try:
        text = unpack(path).decode(encoding).removeprefix("\ufeff")
    except (UnicodeDecodeError, LookupError) as error:
        raise ValueError(
            f"{path} is not {encoding} text ({error}). Save it as UTF-8, or name its encoding, "
            'as in encoding="cp1252" or "utf-16".'
        ) from error
    try:
        separator = max(SEPARATORS, key=lambda candidate: _fit(text, candidate))
        head = list(_head(text, separator))
    except csv.Error as error:
        raise ValueError(f"{path} is not a table ({error}). Look for an open quote.") from error
    position = find_header([row for row, _ in head], str(path))
    header, start = head[position]
    widths = Counter(len(row) for row, _ in head[position + 1 :] if any(row))
    width = max(widths, key=widths.__getitem__, default=len(header))
    if any(header[width:]) or any(any(row[len(header) :]) for row, _ in head[position:]):
        width = len(header)
    cells = _read_body(text[start:], separator, width, position + 2, path)
    return name_columns(header, cells, str(path)), separator


def _head(text: str, separator: str) -> Iterator[tuple[list[str], int]]:
    """Yield the first rows, each with the position in the text at which it ends."""
    end = 0

    def lines() -> Iterator[str]:
        nonlocal end
        for line in LINE.finditer(text):
            end = line.end()
            yield "" if line[0].lower().startswith(("sep=", "```")) else line[0]

    for row in islice(csv.reader(lines(), delimiter=separator, skipinitialspace=True), HEAD_ROWS):
        yield [cell.strip() for cell in row], end


def _fit(text: str, separator: str) -> tuple[bool, int, bool]:
    """Rank a separator by whether it splits most rows, then by the numbers that it sets free."""
    rows = [row for row, _ in _head(text, separator) if any(row)]
    body = rows[len(rows) // 2 :]
    if 2 * sum(len(row) > 1 for row in body) <= len(body):
        return False, 0, separator == ","
    return True, sum(looks_numeric(cell) for row in body for cell in row[:50]), False


def _read_body(text: str, separator: str, width: int, first_row: int, path: Path) -> pd.DataFrame:
    skipped, ragged = [], []

    def sort_out(row: Any) -> str:
        if row.text.strip(f' \t`"\x1a{separator}'):
            ragged.append(row)
            return "error"
        skipped.append(row.number - 1)
        return "skip"

    names = [str(k) for k in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer((text or "\n").encode()),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=2**26),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=sort_out,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid as error:
        if not ragged:
            raise ValueError(f"{path} is not a table ({error}). Save it again.") from error
        row = ragged[0]
        raise ValueError(
            f"{path}, row {first_row + row.number - 1}, has {row.actual_columns} cells where the "
            f"table has {width}: {row.text[:60]!r}. Delete notes, fill in short rows, and quote "
            f"cells that contain {separator!r}."
        ) from None
    rows = first_row + np.delete(np.arange(len(table) + len(skipped)), skipped)
    if len(table) and "\n" in table[-1][-1].as_py() and text.count('"') % 2:
        raise ValueError(f"{path}, row {rows[-1]}, opens a quote that never ends. Close it.")
    columns = table.columns
    if ' "' in text:  # Arrow does not see a quote that follows a space
        columns = [pc.replace_substring_regex(cells, r'^ +"(.*)" *$', r"\1") for cells in columns]
    trimmed = pa.table([pc.utf8_trim_whitespace(cells) for cells in columns], names)
    return trimmed.to_pandas(types_mapper=pd.ArrowDtype).set_axis(rows)
