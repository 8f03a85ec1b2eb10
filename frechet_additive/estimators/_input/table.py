"""Users' predictors, column by column, and what each column holds."""

import re
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_array

from ..._phrases import name_some
from ...geometry import own_ids
from ...protocol import Labels

# What each kind of NumPy type holds.
CONTENTS = dict.fromkeys("iuf", "numbers") | dict.fromkeys("mM", "dates") | {"b": "labels"}
DATE = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}")
NUMBER = re.compile(r"[-+$€£]?\.?\d[\d., ]*(?:[eE][-+]?\d+)?%?")


@dataclass(frozen=True)
class Table:
    """Users' predictors, column by column. An array's columns are named by position."""

    names: list[Any]
    columns: Any  # a list of columns, or an array with one in each row
    ids: Labels
    named: bool
    index: Any = None

    @classmethod
    def of(cls, X: Any) -> Table:
        """Split a DataFrame or a two-dimensional array."""
        if type(X[0] if isinstance(X, list) and X else X) is dict:
            raise ValueError("X holds a dict. Turn it into a table with pandas.DataFrame(X).")
        X = X.to_frame() if isinstance(X, pd.Series) else X
        if not isinstance(X, pd.DataFrame):
            if isinstance(X, np.ma.MaskedArray):
                X = np.where(X.mask, np.nan, X.data)
            elif isinstance(X, list | tuple):  # NumPy would turn numbers beside text into text
                X = np.array(X, dtype=object)
            if not (type(X) is np.ndarray and X.ndim == 2 and X.dtype.kind in "fO" and X.size):
                X = check_array(X, dtype=None, ensure_all_finite=False, input_name="X")
            return cls(list(range(X.shape[1])), X.T, None, named=False)
        if X.empty:
            raise ValueError(f"X is empty: its shape is {X.shape}. Pass rows and columns.")
        if X.columns.has_duplicates:
            repeated = name_some(X.columns[X.columns.duplicated()])
            raise ValueError(f"X has more than one column named {repeated}. Rename or drop one.")
        return cls(
            X.columns.tolist(), [column for _, column in X.items()], ids_of(X), True, X.index
        )

    def __len__(self) -> int:
        return len(self.columns[0])


def ids_of(data: Any) -> Labels:
    """Return the ids of rows. An index of integers that has no name holds only positions."""
    if not isinstance(data, pd.DataFrame | pd.Series):
        return own_ids(data)
    index = data.index
    return None if index.name is None and index.dtype.kind in "iu" else index


def content_of(column: Any) -> str:
    """Tell whether a column holds "numbers", "dates" or "labels".

    Text that mostly looks like numbers or dates is not labels: it was read wrongly, or has slips.
    A few codes that are all digits are labels.
    """
    if column.dtype.kind in CONTENTS:
        return CONTENTS[column.dtype.kind]
    if isinstance(column.dtype, pd.CategoricalDtype):
        return "labels"
    values = np.asarray(column, dtype=object)
    values = values[pd.notna(values)]
    inferred = pd.api.types.infer_dtype(values)
    if inferred in ("date", "datetime", "time", "timedelta", "period"):
        return "dates"
    if inferred in ("floating", "integer", "mixed-integer-float", "decimal"):
        return "numbers"
    if inferred != "string":
        count = sum(isinstance(value, Real) and not isinstance(value, bool) for value in values)
        return "numbers" if 2 * count > len(values) else "labels"
    texts = [text.strip() for text in pd.unique(values)]
    if 2 * sum(bool(DATE.match(text)) for text in texts) > len(texts):
        return "dates"
    codes = len(texts) <= 10 and all(text.isdigit() for text in texts)
    numeric = 2 * sum(bool(NUMBER.fullmatch(text)) for text in texts) > len(texts)
    return "numbers" if numeric and not codes else "labels"
