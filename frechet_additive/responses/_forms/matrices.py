"""Symmetric matrices that users already hold."""

from typing import Any

import numpy as np

from ...protocol import Array, SpaceLike
from .._layouts.entries import read_squares
from .._responses import Responses
from .._screening import Invalid, Missing, Screening


def from_matrices(
    data: Any,
    *,
    id: Any = None,
    value: Any = None,
    row: str | None = None,
    column: str | None = None,
    labels: Any = None,
    diagonal: float | None = None,
    space: SpaceLike | None = None,
    missing: Missing = "raise",
    invalid: Invalid = "raise",
) -> Responses:
    """Read symmetric matrices.

    Parameters
    ----------
    data : stack of shape (n, m, m), mapping from id to matrix, .npy or .npz file, or table
        A wide table has a column for each entry, with a name such as ``Dxy``, ``s_1_2`` or
        ``left:right``. A long one has a row for each. One triangle is enough.
    value : the entries' columns, a long table's column of values, or an array's name
    row, column : column names of a long table
    labels : the variables' names, or the name of an array in the file
        A table's labels come from its names or cells, and are sorted.
    diagonal : float, optional
        The diagonal, for a table that has none.
    space : str or space
        By default "laplacian" if all rows sum to 0, "correlation" if all diagonals are 1, and
        otherwise "log_euclidean".
    id, missing, invalid
        As for ``from_samples``.

    Examples
    --------
    >>> import pandas as pd
    >>> y = from_matrices(pd.DataFrame({"Dxx": [2], "Dyy": [3], "Dxy": [1]}))
    >>> y[0], y.labels
    (array([[2., 1.],
           [1., 3.]]), ['x', 'y'])
    """
    screening = Screening(missing, invalid)
    stack, ids, labels = read_squares(data, id, value, (row, column), labels, diagonal, screening)
    return screening.finish(stack, ids, labels, space or usual_space(stack))


def usual_space(stack: Array) -> str:
    """Return the name of the default space of some matrices."""
    if not np.isinf(stack).any():
        diagonals = stack.diagonal(axis1=1, axis2=2)
        if not np.any(np.abs(stack.sum(axis=2)) > 1e-6 * np.abs(diagonals)):
            return "laplacian"
        if not np.any(np.abs(diagonals - 1) > 1e-6):
            return "correlation"
    return "log_euclidean"
