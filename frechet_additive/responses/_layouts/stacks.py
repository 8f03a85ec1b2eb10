"""Stacks of arrays of one shape, in memory or in NumPy's files."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ... import limits
from ...geometry import as_points
from ...limits import check_size
from ...protocol import Array
from .._formats.arrays import ArrayFile, is_array_file
from .._responses import Responses
from .._tables.table import is_labelled
from .._text.names import as_text
from .units import given_ids


def read_stack(data: Any, id: Any, value: Any, labels: Any, ndim: int) -> tuple[Array, Any, Any]:
    """Return a stack with ``ndim`` axes, its ids, and the labels of its last axis."""
    if is_array_file(data):
        file = ArrayFile(data)
        data = file.take(
            "value", value, lambda array: array.ndim == ndim and array.dtype.kind in "bfiu"
        )
        id, labels = file.ids_and_labels(id, labels, len(data), data.shape[-1] if ndim > 1 else -1)
    elif isinstance(data, Responses):
        id, labels = data.ids or id, labels or data.labels
    elif isinstance(data, pd.Series) and is_labelled(data.index):
        id = list(data.index)
    elif isinstance(data, Mapping):
        id, data = list(data), list(data.values())
    if isinstance(data, list) and data and all(isinstance(item, pd.DataFrame) for item in data):
        data, labels = _aligned(data)
    stack = as_points(data, "The data", "Pass numbers, and as many for each unit.")
    if stack.ndim != ndim:
        raise ValueError(
            f"The data have shape {stack.shape}, but need {ndim} axes. Put the units on the first."
        )
    return stack, given_ids(id, len(stack)), labels


def check_matrices(count: int, size: int) -> None:
    """Refuse matrices past the limits, before they are built."""
    if size > limits.MAX_MATRIX_SIZE:
        raise ValueError(
            f"The matrices would have {size:,} rows, and the limit is {limits.MAX_MATRIX_SIZE:,}. "
            "Merge or select variables, and check that the right columns were read."
        )
    check_size(f"{count:,} matrices of {size:,} rows", 8 * count * size**2)


def _aligned(frames: list[pd.DataFrame]) -> tuple[list[pd.DataFrame], list[str]]:
    """Put labelled square matrices in the order of the first."""
    names = list(frames[0].columns)
    if any(set(frame.columns) != set(names) or len(frame) != len(names) for frame in frames):
        raise ValueError("The DataFrames are not square, or differ in their columns. Match them.")
    square = [
        frame if set(frame.index) == set(names) else frame.set_axis(frame.columns)
        for frame in frames
    ]
    return [frame.loc[names, names] for frame in square], [as_text(name) for name in names]
