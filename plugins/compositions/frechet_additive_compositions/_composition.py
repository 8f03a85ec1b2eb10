"""Shares, zeros included, whose square roots lie on a sphere (Scealy and Welsh 2011)."""

import numpy as np
from numpy.typing import ArrayLike

from frechet_additive import spaces
from frechet_additive.protocol import Array, Labels, Quantity

from ._shares import share_faults


class Composition(spaces.Space):
    """Shares (..., parts), at the angle between their square roots.

    A transport can leave the simplex. Roots and squares keep their signs, so the geometry goes on
    over the whole sphere, and ``project`` brings means and predictions back.

    Examples
    --------
    >>> Composition().geodesic(np.array([1.0, 0.0]), np.array([0.0, 1.0]), 1 / 3)
    array([0.75, 0.25])
    """

    isometric_log = True

    def __init__(self) -> None:
        self._sphere = spaces.Sphere()

    def distance(self, a: Array, b: Array) -> Array:
        """Return the angle, in radians."""
        return self._sphere.distance(_roots(a), _roots(b))

    def geodesic(self, a: Array, b: Array, t: ArrayLike) -> Array:
        """Follow the great circle."""
        return _squares(self._sphere.geodesic(_roots(a), _roots(b), t))

    def transport(self, a: Array, b: Array, c: Array) -> Array:
        """Return the sphere's transport, which may have negative shares."""
        return _squares(self._sphere.transport(_roots(a), _roots(b), _roots(c)))

    def log(self, base: Array, point: Array) -> Array:
        """Return tangent vectors of the sphere."""
        return self._sphere.log(_roots(base), _roots(point))

    def exp(self, base: Array, vector: Array) -> Array:
        """Undo ``log``."""
        return _squares(self._sphere.exp(_roots(base), vector))

    def rough_mean(self, points: Array, weights: Array) -> Array:
        """Return the direction of the average root."""
        return _squares(self._sphere.rough_mean(_roots(points), weights))

    def project(self, points: Array) -> Array:
        """Drop negative shares and rescale. With no positive share, the closest is a vertex."""
        kept = np.maximum(points, 0.0)
        vertices = np.eye(kept.shape[-1])[np.argmax(points, axis=-1)]
        kept = np.where(kept.any(axis=-1, keepdims=True), kept, vertices)
        return np.asarray(kept / kept.sum(axis=-1, keepdims=True))

    def faults(self, points: Array) -> dict[int, str]:
        """Name the rows that are not compositions."""
        return share_faults(points)

    def describe(self, points: Array, labels: Labels) -> list[Quantity]:
        """Return the share of each part."""
        return [Quantity.of_entries("share", points, labels)]


def _roots(shares: Array) -> Array:
    sizes = np.abs(shares, dtype=float)
    return np.asarray(np.copysign(np.sqrt(sizes / sizes.sum(axis=-1, keepdims=True)), shares))


def _squares(roots: Array) -> Array:
    return np.asarray(roots * np.abs(roots))
