"""The base of every space that is a vector space in disguise."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from ...protocol import Array
from .space import Space


class FlatSpace(Space, ABC):
    """A space with a chart in which Γ(a, b, c) = c + b − a.

    A subclass gives ``to_chart`` and ``from_chart``; the coordinates of a point are one vector.
    """

    flat = True

    @abstractmethod
    def to_chart(self, points: Array) -> Array:
        """Return coordinates (..., D) whose Euclidean distances are the space's."""

    @abstractmethod
    def from_chart(self, coordinates: Array) -> Array:
        """Undo ``to_chart``, without projecting."""

    def distance(self, a: Array, b: Array) -> Array:
        """Return the Euclidean distance in the chart."""
        return np.asarray(np.linalg.norm(self.to_chart(a) - self.to_chart(b), axis=-1))

    def geodesic(self, a: Array, b: Array, t: ArrayLike) -> Array:
        """Follow the straight line in the chart."""
        start = self.to_chart(a)
        return self.from_chart(start + np.asarray(t)[..., None] * (self.to_chart(b) - start))

    def transport(self, a: Array, b: Array, c: Array) -> Array:
        """Translate ``c`` by ``b − a`` in the chart."""
        return self.from_chart(self.to_chart(c) + (self.to_chart(b) - self.to_chart(a)))
