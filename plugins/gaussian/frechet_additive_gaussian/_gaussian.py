"""The product of a Euclidean space of means and the Bures-Wasserstein space of covariances."""

import numpy as np
from numpy.typing import ArrayLike

from frechet_additive import spaces
from frechet_additive.protocol import Array, Labels, Quantity

from ._layout import pack, unpack


class Gaussian(spaces.Space):
    """Normal laws (..., d + 1, d), as made by ``pack``, under the 2-Wasserstein metric.

    Examples
    --------
    >>> float(Gaussian().distance(pack([0], [[1]]), pack([3], [[25]])))
    5.0
    """

    point_ndim = 2
    isometric_log = True
    unique_means = True

    def __init__(self) -> None:
        self._covariances = spaces.BuresWasserstein()

    def distance(self, a: Array, b: Array) -> Array:
        """Return the 2-Wasserstein distance."""
        means, covariances = _split(a, b)
        shift = np.linalg.norm(means[1] - means[0], axis=-1)
        return np.asarray(np.hypot(shift, self._covariances.distance(*covariances)))

    def geodesic(self, a: Array, b: Array, t: ArrayLike) -> Array:
        """Return McCann's interpolant, which is normal too."""
        return self.exp(a, self.per_point(t) * self.log(a, b))

    def transport(self, a: Array, b: Array, c: Array) -> Array:
        """Shift the mean of ``c`` and map its covariance, as from ``a`` to ``b``."""
        means, covariances = _split(a, b, c)
        return pack(means[2] + (means[1] - means[0]), self._covariances.transport(*covariances))

    def log(self, base: Array, point: Array) -> Array:
        """Return tangent vectors, laid out as laws are."""
        means, covariances = _split(base, point)
        return pack(means[1] - means[0], self._covariances.log(*covariances))

    def exp(self, base: Array, vector: Array) -> Array:
        """Undo ``log``."""
        means, covariances = _split(base, vector)
        return pack(means[0] + means[1], self._covariances.exp(*covariances))

    def to_tangent(self, base: Array, array: Array) -> Array:
        """Project an array on the tangent space."""
        means, covariances = _split(base, array)
        return pack(means[1], self._covariances.to_tangent(*covariances))

    def rough_mean(self, points: Array, weights: Array) -> Array:
        """Average the means and the covariances."""
        return np.tensordot(weights, points, axes=1)

    def boundary_distance(self, points: Array) -> Array:
        """Return the distance to the laws whose covariance is singular."""
        return self._covariances.boundary_distance(unpack(points)[1])

    def faults(self, points: Array) -> dict[int, str]:
        """Name the laws whose covariance is not positive definite."""
        found = self._covariances.faults(unpack(points)[1])
        return {row: f"has a covariance that {fault}" for row, fault in found.items()}

    def describe(self, points: Array, labels: Labels) -> list[Quantity]:
        """Return the means, then all that is said of a covariance matrix."""
        means, covariances = unpack(points)
        spreads = self._covariances.describe(covariances, labels)
        return [Quantity.of_entries("mean", means, labels), *spreads]

    def nearest(self, points: Array) -> Array:
        """Repair the covariances."""
        means, covariances = unpack(points)
        return pack(means, self._covariances.nearest(covariances))


def _split(*laws: Array) -> tuple[tuple[Array, ...], tuple[Array, ...]]:
    means, covariances = zip(*map(unpack, laws), strict=True)
    return means, covariances
