"""What the curved spaces of positive definite matrices share."""

from abc import abstractmethod

import numpy as np

from ...protocol import Array
from .._geomstats import GeomstatsSpace
from .._kernels.small_means import small_mean
from .matrices import PositiveDefiniteMatrices

# Beyond these the general solver's overhead is shared, and its cleverer steps pay.
FEW_ROWS = 4  # of weights
SMALL_SIDE = 24
SMALL_STACK = 2**18  # entries of all points


class CurvedMatrices(PositiveDefiniteMatrices, GeomstatsSpace):
    """Positive definite matrices whose tangent vectors have orthonormal coordinates."""

    isometric_log = point_shaped_log = unique_means = thread_safe = True

    def distance(self, a: Array, b: Array) -> Array:
        """Return the length of the logarithm, which keeps its digits between close matrices."""
        vectors = self.log(a, b)
        lengths = np.sqrt(np.einsum("...ij,...ij->...", vectors, vectors))
        return np.where(np.equal(a, b).all(axis=(-2, -1)), 0.0, lengths)

    def rough_mean(self, points: Array, weights: Array) -> Array:
        """Return the weighted average of the entries."""
        return np.tensordot(weights, points, axes=1)

    def easy_means(self, points: Array, weights: Array, tolerance: float) -> Array:
        """Return the means of a small problem's rows without negative weights, and else NaN."""
        means = np.full((len(weights), *points.shape[1:]), np.nan)
        if (
            len(weights) <= FEW_ROWS
            and points.shape[1] <= SMALL_SIDE
            and points.size <= SMALL_STACK
        ):
            for mean, row in zip(means, weights, strict=True):
                if row.min() >= 0:
                    mean[...] = small_mean(points, row, tolerance, self._pull, self._move)
        return means

    @abstractmethod
    def _pull(self, lower: Array, factors: Array, weights: Array, descent: Array) -> float:
        """Sum logarithms and distances, as a ``small_means.Pull`` does."""

    @abstractmethod
    def _move(self, lower: Array, vector: Array) -> Array:
        """Return a factor of exp(L Lᵀ, vector)."""
