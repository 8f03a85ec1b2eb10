"""Scalars, vectors and arrays, where every estimator reduces to its classical form."""

import numpy as np
from numpy.typing import ArrayLike

from ..protocol import Array, Labels, Quantity
from ._bases.space import Space


class Euclidean(Space):
    """Arrays under the Euclidean distance of their entries.

    Parameters
    ----------
    point_ndim : int
        The number of axes of one point. Estimators infer it.

    Examples
    --------
    >>> float(Euclidean().distance([0.0, 0.0], [3.0, 4.0]))
    5.0
    """

    flat = True
    distance_unit = "response"

    def __init__(self, point_ndim: int = 1) -> None:
        self.point_ndim = point_ndim

    def distance(self, a: Array, b: Array) -> Array:
        """Return ‖a − b‖."""
        axes = tuple(range(-self.point_ndim, 0))
        return np.asarray(np.sqrt(np.sum(np.subtract(a, b, dtype=float) ** 2, axis=axes)))

    def geodesic(self, a: Array, b: Array, t: ArrayLike) -> Array:
        """Return a + t (b − a)."""
        return np.asarray(a + self.per_point(t) * np.subtract(b, a, dtype=float))

    def transport(self, a: Array, b: Array, c: Array) -> Array:
        """Return c + b − a."""
        return np.asarray(c + np.subtract(b, a, dtype=float))

    def to_chart(self, points: Array) -> Array:
        """Return the points, which are their own coordinates."""
        return np.asarray(points, dtype=float)

    def from_chart(self, coordinates: Array) -> Array:
        """Return the coordinates, which are the points."""
        return coordinates

    def describe(self, points: Array, labels: Labels) -> list[Quantity]:
        """Return the entries themselves."""
        if points.ndim != 2:
            labels = [f"entry {list(at)}" if at else "value" for at in np.ndindex(points.shape[1:])]
        return [Quantity.of_entries("response", points.reshape(len(points), -1), labels)]

    def adapt(self, shape: tuple[int, ...], labels: Labels) -> Euclidean:
        """Take ``point_ndim`` from the data."""
        return Euclidean(len(shape))
