"""From densities on a grid, and from quantiles at any levels, to quantile functions."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ..._phrases import quoted
from ...errors import name_some
from ...protocol import Array, SpaceLike
from .._layouts.curves import read_curves, single_numbers
from .._layouts.units import Units
from .._responses import Responses
from .._screening import Invalid, Missing, Screening
from .levels import as_levels
from .pieces import invert_pieces
from .support import bounded_by


def from_densities(
    data: Any,
    *,
    id: Any = None,
    density: Any = None,
    grid: Any = None,
    levels: Any = 100,
    space: SpaceLike = "wasserstein",
    missing: Missing = "raise",
    invalid: Invalid = "raise",
) -> Responses:
    """Turn densities, taken as linear between grid points and of any total, into quantiles.

    Parameters
    ----------
    data : table, or densities of shape (n, k)
        A long table has a row for each grid point; a wide one has a column, named after it.
    density : column name, or the k columns of a wide table
    grid : column name, or the k grid points
    space : str or space
        "wasserstein", by name, is bounded by the grid's ends. An instance keeps its own bounds.
    id, levels, missing, invalid
        As for ``from_samples``. A missing value drops its whole unit.

    Examples
    --------
    >>> from_densities([[0, 2]], grid=[0, 1], levels=[0.25, 0.81]).points
    array([[0.5, 0.9]])
    """
    screening = Screening(missing, invalid)
    units = read_curves(data, id, ("grid", grid), ("density", density), screening)
    units.refuse(units.rows[:, 1] < 0, "hold a negative density. Correct it, or clip it at 0.")
    probabilities = as_levels(levels, len(units))
    points = np.full((len(units), len(probabilities)), np.nan)
    for unit, x, heights in _sorted_curves(units):
        sums = heights[1:] + heights[:-1]
        tilts = np.diff(heights) / np.where(sums > 0, sums, 1)
        points[unit] = invert_pieces(x[:-1], x[1:], sums * np.diff(x), tilts, probabilities)
    return screening.finish(points, units.ids, probabilities, bounded_by(units.rows[:, 0], space))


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
    own = as_levels(np.unique(given[~np.isnan(given)]))
    grid = as_levels(own if levels is None else levels, len(units))
    points = np.full((len(units), len(grid)), np.nan)
    for unit, known, quantiles in _sorted_curves(units):
        if grid[0] < known[0] - 1e-12 or grid[-1] > known[-1] + 1e-12:
            raise ValueError(
                f"The quantiles of {units.name(unit)} cover the levels {known[0]:g} to "
                f"{known[-1]:g}, not {grid[0]:g} to {grid[-1]:g}. Pass levels= within that range."
            )
        points[unit] = np.interp(grid, known, quantiles)
        if np.any(np.diff(quantiles) < 0) and np.all(np.diff(points[unit]) >= 0):
            raise ValueError(
                f"The quantiles of {units.name(unit)} decrease, which these levels would hide. "
                'Correct them, or convert them at their own levels with invalid="nearest".'
            )
    return screening.finish(points, units.ids, grid, space)


def _sorted_curves(units: Units) -> Iterator[tuple[int, Array, Array]]:
    """Yield the complete units, each with its positions in order and its heights."""
    units.refuse(np.isinf(units.rows).any(axis=1), "hold infinity. Leave out that position.")
    for unit, rows in enumerate(units.split()):
        positions, heights = rows[np.argsort(rows[:, 0])].T
        if (repeated := positions[1:][np.diff(positions) == 0]).size:
            raise ValueError(
                f"The data of {units.name(unit)} have two values at {repeated[0]:g}. Remove one, "
                "or list in id= all the columns that identify a unit."
            )
        if not np.isnan(rows).any():
            yield unit, positions, heights


def _named_levels(names: Sequence[str], option: str) -> Array:
    """Read probabilities or percentages, but not the ordinals of quartiles and deciles."""
    numbers = single_numbers([str(name) for name in names], option)
    if numbers.max() > 1 and not numbers.min() <= 50 <= numbers.max() <= 100:
        raise ValueError(
            f"The names {name_some(quoted(names), 5)} show neither probabilities nor percentages. "
            f"Pass {option}= with the level of each column."
        )
    return numbers
