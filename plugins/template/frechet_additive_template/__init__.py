"""Positive amounts, such as prices or concentrations, compared by their ratios."""

import numpy as np
from numpy.typing import NDArray

type Point = NDArray[np.float64]


class FoldChange:
    """Vectors of positive numbers, in which 1 is as far from 2 as 50 is from 100."""

    def distance(self, a: Point, b: Point) -> float:
        """Return how far apart two points are, not squared."""
        return float(np.linalg.norm(np.log(b / a)))

    def geodesic(self, a: Point, b: Point, t: float) -> Point:
        """Return the point a share t of the way from a to b."""
        return a * (b / a) ** t

    def transport(self, a: Point, b: Point, c: Point) -> Point:
        """Apply to c the change that takes a to b."""
        return c * (b / a)
