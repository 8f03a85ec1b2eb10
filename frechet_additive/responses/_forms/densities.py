"""From densities on a grid to quantile functions."""

from typing import Any

import numpy as np

from ..._compile import compiled
from ...protocol import Array, SpaceLike
from .._layouts.curves import read_curves, sort_curves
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
    sort_curves(units)
    points = invert_pieces(*_trapezoids(units.rows, units.offsets), units.offsets, probabilities)
    x = units.rows[:, 0]
    return screening.finish(points, units.ids, probabilities, bounded_by(x, x, space))


@compiled
def _trapezoids(rows: Array, offsets: Array) -> tuple[Array, Array]:
    """Return the piece that ends at each grid point, and its tilt. A unit's first is empty."""
    pieces, tilts = np.empty((len(rows), 3)), np.empty(len(rows))
    for unit in range(len(offsets) - 1):
        for row in range(offsets[unit], offsets[unit + 1]):
            before = max(row - 1, offsets[unit])
            both = rows[row, 1] + rows[before, 1]
            pieces[row, 0], pieces[row, 1] = rows[before, 0], rows[row, 0]
            pieces[row, 2] = both * (rows[row, 0] - rows[before, 0])
            tilts[row] = (rows[row, 1] - rows[before, 1]) / both if both > 0 else 0.0
    return pieces, tilts
