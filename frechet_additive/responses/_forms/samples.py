"""From samples, weighted or not, to quantile functions."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...protocol import Array, SpaceLike
from .._formats.arrays import ArrayFile, is_array_file
from .._layouts.curves import read_curves
from .._layouts.ragged import read_ragged
from .._layouts.units import Units, group_ragged, group_table, id_columns
from .._responses import Responses
from .._screening import Invalid, Missing, Screening
from .._tables.table import as_table, is_table
from .levels import JUST_BELOW, as_levels


def from_samples(
    data: Any,
    *,
    id: Any = None,
    value: str | None = None,
    weight: Any = None,
    levels: Any = 100,
    space: SpaceLike = "wasserstein",
    missing: Missing = "raise",
    invalid: Invalid = "raise",
) -> Responses:
    """Turn samples of any sizes into quantile functions, by inverting each sample's CDF.

    Parameters
    ----------
    data : table, list of arrays, mapping from id to array, or .npy or .npz file
        A table has one row for each observation.
    id : column name or names; for arrays, the ids themselves
    value : column name
        By default the only column of numbers.
    weight : column name, or arrays like ``data``, optional
    levels : int or array of probabilities
        A count m stands for the midpoints (k + ½) / m.
    space : str or space
        The space that the points are checked against.
    missing : {"raise", "drop"}
    invalid : {"raise", "drop", "nearest"}

    Examples
    --------
    >>> from_samples({"a": [3, 1, 2, 4], "b": [7]}, levels=[0.25, 0.5, 1]).points
    array([[1., 2., 4.],
           [7., 7., 7.]])
    """
    screening = Screening(missing, invalid)
    if is_table(data):
        table = as_table(data)
        weights = table.find_all(weight)
        taken = weights + id_columns(table, id)
        value = table.choose("value", value, [] if value else table.numeric_columns(taken))
        screening.columns = [value, *weights]
        rows = table.matrix(screening.columns) if weights else table.numbers(value)[:, None]
        units = group_table(table, id_columns(table, id, screening.columns), rows)
    else:
        units = (
            read_ragged(ArrayFile(data), id, value, 1)[0]
            if is_array_file(data)
            else group_ragged(data, id)
        )
        if units.rows.shape[1] != 1:
            raise ValueError("Each sample must have one axis. Pass one variable at a time.")
        if weight is not None:
            keyed = isinstance(weight, Mapping) and isinstance(data, Mapping)
            masses = group_ragged([weight.get(key, ()) for key in data] if keyed else weight, None)
            if not np.array_equal(masses.offsets, units.offsets):
                raise ValueError("The weights and samples differ in size. Give one for each value.")
            units.rows = np.hstack([units.rows, masses.rows])
    return _invert(units, levels, space, screening)


def from_counts(
    data: Any,
    *,
    id: Any = None,
    value: Any = None,
    count: Any = None,
    levels: Any = 100,
    space: SpaceLike = "wasserstein",
    missing: Missing = "raise",
    invalid: Invalid = "raise",
) -> Responses:
    """Turn tables of values and their counts into quantile functions.

    Parameters
    ----------
    data : table, or counts of shape (n, k)
        A long table has a row for each value; a wide one has a column, named after the value.
    value : column name, or the k values
    count : column name, or the k columns of a wide table
    id, levels, space, missing, invalid
        As for ``from_samples``.

    Examples
    --------
    >>> from_counts([[3, 0, 1]], value=[0, 1, 2], levels=4).points
    array([[0., 0., 0., 2.]])
    """
    screening = Screening(missing, invalid)
    units = read_curves(data, id, ("value", value), ("count", count), screening)
    return _invert(units, levels, space, screening)


def _invert(units: Units, levels: Any, space: SpaceLike, screening: Screening) -> Responses:
    """Return the quantiles of rows (value) or (value, weight), which it may reorder."""
    grid = as_levels(levels, len(units))
    units = units.complete(screening)
    if units.rows.shape[1] == 1:
        points = _order_statistics(units, grid)
    else:
        units.refuse(units.rows[:, 1] < 0, "hold a negative weight or count. Correct it.")
        points = np.array([_weighted_quantiles(rows, grid) for rows in units.split()])
    return screening.finish(points, units.ids, grid, space)


def _order_statistics(units: Units, levels: Array) -> Array:
    for rows in units.split():
        rows[:, 0].sort()
    sizes = np.diff(units.offsets)
    ranks = (sizes[sizes > 0, None] * (levels * JUST_BELOW)).astype(np.intp)
    points = np.full((len(units), len(levels)), np.nan)
    points[sizes > 0] = units.rows[:, 0][units.offsets[:-1][sizes > 0, None] + ranks]
    return points


def _weighted_quantiles(rows: Array, levels: Array) -> Array:
    values, weights = rows[rows[:, 1] > 0].T
    if not len(values):
        return np.full(len(levels), np.nan)
    order = np.argsort(values)
    cumulative = np.cumsum(weights[order])
    return np.asarray(values[order[cumulative.searchsorted(levels * JUST_BELOW * cumulative[-1])]])
