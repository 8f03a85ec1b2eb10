"""Which rows are shares of a whole."""

import numpy as np

from frechet_additive.protocol import Array

# Published shares are rounded: thirds given as 0.33 sum to 0.99. Both geometries ignore the total.
TOTAL_TOLERANCE = 0.0101


def share_faults(points: Array) -> dict[int, str]:
    """Name the rows that have a negative part or do not sum to 1."""
    if points.ndim != 2 or points.shape[1] < 2:
        raise ValueError(
            f"Compositions have shape (n, parts), with at least 2 parts, but got {points.shape}. "
            "Put one composition in each row, and add a part for the remainder."
        )
    totals = points.sum(axis=1)
    found = {
        int(row): f"sums to {totals[row]:.6g}, not 1. Divide each row by its total."
        for row in np.flatnonzero(np.abs(totals - 1) > TOTAL_TOLERANCE)
    }
    for row in np.flatnonzero(points.min(axis=1) < 0):
        found[int(row)] = (
            f"has the negative share {points[row].min():.3g} in part {points[row].argmin()}. "
            "Correct it or drop the row."
        )
    return found
