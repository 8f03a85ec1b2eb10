"""Positive definite matrices under the log-Cholesky metric (Lin 2019)."""

import math

import numpy as np

from .._compile import compiled
from ..protocol import Array
from ._bases.flat import FlatSpace
from ._bases.matrices import PositiveDefiniteMatrices
from ._kernels.screening import cholesky_into
from ._kernels.symmetric import as_stack

# The share of a variable's variance that the variables before it must leave unexplained.
SOUND_PIVOT = 1e-7


class LogCholesky(FlatSpace, PositiveDefiniteMatrices):
    """Positive definite matrices (..., m, m), compared through their Cholesky factors.

    The chart is the lower factor, row by row, with the logarithm of its diagonal. Distances
    depend on the order of the variables and on their units.

    Examples
    --------
    >>> LogCholesky().geodesic(np.eye(2), 16 * np.eye(2), 0.5)
    array([[4., 0.],
           [0., 4.]])
    """

    def to_chart(self, points: Array) -> Array:
        """Return coordinates (..., m (m + 1) / 2)."""
        coordinates = _log_factors(as_stack(points))
        return coordinates.reshape(*np.shape(points)[:-2], coordinates.shape[1])

    def from_chart(self, coordinates: Array) -> Array:
        """Return matrices (..., m, m)."""
        size = math.isqrt(2 * coordinates.shape[-1])
        rows, columns = np.tril_indices(size)
        factors = np.zeros((*coordinates.shape[:-1], size, size))
        factors[..., rows, columns] = coordinates
        factors[..., range(size), range(size)] = np.exp(coordinates[..., rows == columns])
        return np.asarray(factors @ factors.mT)

    def faults(self, points: Array) -> dict[int, str]:
        """Name the invalid matrices. One with a sound factor is valid at any condition number."""
        found = super().faults(points)
        factor = np.zeros(points.shape[1:])
        for row in [row for row, fault in found.items() if fault.startswith("is singular")]:
            matrix = np.ascontiguousarray(points[row], dtype=float)
            if cholesky_into(matrix, 0.0, factor) and np.all(
                factor.diagonal() ** 2 > SOUND_PIVOT * matrix.diagonal()
            ):
                del found[row]
        return found


@compiled
def _log_factors(stack: Array) -> Array:
    count, size, _ = stack.shape
    coordinates = np.empty((count, size * (size + 1) // 2))
    factor = np.empty((size, size))
    for row in range(count):
        if not cholesky_into(stack[row], 0.0, factor):
            raise ValueError("A matrix is not positive definite. The space's faults() names it.")
        start = 0
        for i in range(size):
            for j in range(i):
                coordinates[row, start + j] = factor[i, j]
            coordinates[row, start + i] = np.log(factor[i, i])
            start += i + 1
    return coordinates
