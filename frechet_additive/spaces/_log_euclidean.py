"""Positive definite matrices under the log-Euclidean metric (Arsigny and others 2007)."""

import numpy as np

from ..protocol import Array
from ._bases.flat import FlatSpace
from ._bases.matrices import PositiveDefiniteMatrices
from ._kernels.matrix_functions import logarithm, map_spectrum
from ._kernels.symmetric import from_triangle, to_triangle


class LogEuclidean(FlatSpace, PositiveDefiniteMatrices):
    """Positive definite matrices (..., m, m) at distance ‖log A − log B‖.

    Distances do not change under rotations, inversion or a common change of units.

    Examples
    --------
    >>> LogEuclidean().geodesic(np.eye(2), np.diag([4.0, 9.0]), 0.5)
    array([[2., 0.],
           [0., 3.]])
    """

    def to_chart(self, points: Array) -> Array:
        """Return coordinates (..., m (m + 1) / 2) of the matrix logarithms."""
        return to_triangle(logarithm(points))

    def from_chart(self, coordinates: Array) -> Array:
        """Return matrices (..., m, m)."""
        return map_spectrum(np.exp, from_triangle(coordinates))
