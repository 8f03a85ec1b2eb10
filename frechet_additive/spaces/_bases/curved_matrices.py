"""What the curved spaces of positive definite matrices share."""

import numpy as np

from ...protocol import Array
from .._geomstats import GeomstatsSpace
from .matrices import PositiveDefiniteMatrices


class CurvedMatrices(PositiveDefiniteMatrices, GeomstatsSpace):
    """Positive definite matrices whose tangent vectors have orthonormal coordinates."""

    isometric_log = True
    unique_means = True

    def distance(self, a: Array, b: Array) -> Array:
        """Return the length of the logarithm, which keeps its digits between close matrices."""
        vectors = self.log(a, b)
        lengths = np.sqrt(np.einsum("...ij,...ij->...", vectors, vectors))
        return np.where(np.equal(a, b).all(axis=(-2, -1)), 0.0, lengths)

    def rough_mean(self, points: Array, weights: Array) -> Array:
        """Return the weighted average of the entries."""
        return np.tensordot(weights, points, axes=1)
