"""From quantiles at any levels to quantile functions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..._compile import compiled
from ..._phrases import name_some, quoted
from ...protocol import Array, SpaceLike
from .._layouts.curves import read_curves, single_numbers, sort_curves
from .._layouts.units import Units
from .._responses import Responses
from .._screening import Invalid, Missing, Screening
from .levels import as_levels


def from_quantiles(
    data: Any,
    *,
    id: Any = None,
    value: Any = None,
    at: Any = None,
    levels: Any = None,
    space: SpaceLike = "wasserstein",
    missing: Missing = "raise",
    invalid: Invalid = "raise",
) -> Responses:
    """Read quantiles, and interpolate them linearly if other levels are asked for.

    Parameters
    ----------
    data : table, or quantiles of shape (n, k)
        A long table has a row for each level; a wide one has a column, with a name such as
        ``q0.25``, ``p25`` or ``25%``.
    value : column name, or the k columns of a wide table
    at : column name, or the k levels of the data
    levels : int or array of probabilities, optional
        The levels of the result. By default, all that occur in the data.
    id, space, missing, invalid
        As for ``from_samples``. A missing value drops its whole unit.

    Examples
    --------
    >>> from_quantiles([[0, 4]], at=[0.1, 0.9], levels=[0.5]).points
    array([[2.]])
    """
    screening = Screening(missing, invalid)
    units = read_curves(data, id, ("at", at), ("value", value), screening, _named_levels)
    given = units.rows[:, 0]
    if np.any(given > 1):
        given /= 100
    own = np.sort(pd.unique(given))
    own = as_levels(own[~np.isnan(own)])
    grid = as_levels(own if levels is None else levels, len(units))
    sort_curves(units)
    points = _interpolated(units.rows, units.offsets, grid)
    complete = ~np.isnan(points[:, 0])
    first, last = given[units.offsets[:-1]], given[units.offsets[1:] - 1]
    short = complete & ((grid[0] < first - 1e-12) | (grid[-1] > last + 1e-12))
    if short.any():
        unit = int(short.argmax())
        raise ValueError(
            f"The quantiles of {units.name(unit)} cover the levels {first[unit]:g} to "
            f"{last[unit]:g}, not {grid[0]:g} to {grid[-1]:g}. Pass levels= within that range."
        )
    _refuse_hidden_falls(units, points)
    return screening.finish(points, units.ids, grid, space)


@compiled
def _interpolated(rows: Array, offsets: Array, levels: Array) -> Array:
    """Interpolate each unit's sorted rows (level, quantile), or give NaN if it lacks a value."""
    points = np.full((len(offsets) - 1, len(levels)), np.nan)
    for unit in range(len(points)):
        row, last = offsets[unit], offsets[unit + 1] - 1
        if np.isnan(rows[row : last + 1].sum()):
            continue
        for k in range(len(levels)):
            while row < last and rows[row + 1, 0] <= levels[k]:
                row += 1
            points[unit, k] = rows[row, 1]
            if row < last and levels[k] > rows[row, 0]:
                share = (levels[k] - rows[row, 0]) / (rows[row + 1, 0] - rows[row, 0])
                points[unit, k] += share * (rows[row + 1, 1] - rows[row, 1])
    return points


def _refuse_hidden_falls(units: Units, points: Array) -> None:
    quantiles = units.rows[:, 1]
    falls = units.follows() & (quantiles[1:] < quantiles[:-1])
    for unit in np.unique(units.codes()[1:][falls]) if falls.any() else ():
        if np.all(np.diff(points[unit]) >= 0):
            raise ValueError(
                f"The quantiles of {units.name(unit)} decrease, which these levels would hide. "
                'Correct them, or convert them at their own levels with invalid="nearest".'
            )


def _named_levels(names: Sequence[str], option: str) -> Array:
    """Read probabilities or percentages, but not the ordinals of quartiles and deciles."""
    numbers = single_numbers([str(name) for name in names], option)
    if numbers.max() > 1 and not numbers.min() <= 50 <= numbers.max() <= 100:
        raise ValueError(
            f"The names {name_some(quoted(names), 5)} show neither probabilities nor percentages. "
            f"Pass {option}= with the level of each column."
        )
    return numbers
