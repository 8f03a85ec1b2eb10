"""Positive definite matrices under the log-Cholesky metric (Lin 2019)."""

import numpy as np

from .._compile import compiled
from ..protocol import Array
from ._bases.flat import FlatSpace
from ._bases.matrices import PositiveDefiniteMatrices
from ._kernels.cholesky import factor
from ._kernels.matrix_algebra import NOT_POSITIVE_DEFINITE
from ._kernels.simd import WIDTH, as_lanes, load, store, workspace
from ._kernels.symmetric import as_stack, triangle_rows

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
        return coordinates.reshape(*np.shape(points)[:-2], coordinates.shape[-1])

    def from_chart(self, coordinates: Array) -> Array:
        """Return matrices (..., m, m)."""
        rows, size = triangle_rows(coordinates)
        return _products(rows, size).reshape(*coordinates.shape[:-1], size, size)

    def _explain(self, matrix: Array, flags: int) -> str | None:
        """Clear a matrix with a sound factor, which is valid at any condition number."""
        lower = matrix.copy()
        if factor(lower) and np.all(lower.diagonal() ** 2 > SOUND_PIVOT * matrix.diagonal()):
            return None
        return super()._explain(matrix, flags)


@compiled
def _log_factors(stack: Array) -> Array:
    count, size, _ = stack.shape
    coordinates = np.empty((count, 1, size * (size + 1) // 2))
    block, listed = workspace(size, size), workspace(1, coordinates.shape[2])
    lower, entries = as_lanes(block), as_lanes(listed)[0]
    for first in range(0, count, WIDTH):
        load(stack, first, block)
        if np.any(1 - factor(lower)):
            raise ValueError(NOT_POSITIVE_DEFINITE)
        for i in range(size):
            start = i * (i + 1) // 2
            for j in range(i):
                entries[start + j] = lower[i, j]
            entries[start + i] = np.log(lower[i, i])
        store(listed, coordinates, first)
    return coordinates


@compiled
def _products(coordinates: Array, size: int) -> Array:
    stack, lower = np.empty((len(coordinates), size, size)), np.empty((size, size))
    for row in range(len(stack)):
        for i in range(size):
            start = i * (i + 1) // 2
            for j in range(i):
                lower[i, j] = coordinates[row, start + j]
            lower[i, i] = np.exp(coordinates[row, start + i])
            for j in range(i + 1):
                total = 0.0
                for k in range(j + 1):
                    total += lower[i, k] * lower[j, k]
                stack[row, i, j] = stack[row, j, i] = total
    return stack
