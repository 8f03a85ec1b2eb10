"""The probabilities at which quantile functions are held."""

from typing import Any

import numpy as np

from ...limits import check_size
from ...protocol import Array

# Lets n · p be the whole number that it is on paper, whichever way the product was rounded.
JUST_BELOW = 1 - 1e-12


def as_levels(levels: Any, units: int = 1) -> Array:
    """Return given levels, or as many midpoints (k + ½) / m as a whole number asks for."""
    is_count = isinstance(levels, int | np.integer)
    check_size("The quantile functions", 8 * units * int(levels if is_count else np.size(levels)))
    grid = (np.arange(levels) + 0.5) / levels if is_count else np.asarray(levels, dtype=float)
    if (
        grid.ndim != 1
        or not len(grid)
        or not (0 <= grid[0] <= grid[-1] <= 1 and np.all(np.diff(grid) > 0))
    ):
        raise ValueError(
            "Quantile levels must be a positive count, or increasing probabilities between 0 and "
            "1. Divide percentages by 100."
        )
    return grid
