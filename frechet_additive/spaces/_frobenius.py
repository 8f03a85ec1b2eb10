"""Positive semidefinite matrices, compared entry by entry."""

from ..protocol import Array
from ._bases.flat import FlatSpace
from ._bases.matrices import SemidefiniteMatrices
from ._kernels.symmetric import from_triangle, to_triangle


class Entrywise(FlatSpace):
    """The Frobenius geometry of all symmetric matrices, with no constraint."""

    point_ndim = 2

    def to_chart(self, points: Array) -> Array:
        """Return coordinates (..., m (m + 1) / 2)."""
        return to_triangle(points)

    def from_chart(self, coordinates: Array) -> Array:
        """Return symmetric matrices (..., m, m), which may be indefinite."""
        return from_triangle(coordinates)


class Frobenius(Entrywise, SemidefiniteMatrices):
    """Positive semidefinite matrices (..., m, m) at distance ‖A − B‖.

    Examples
    --------
    >>> Frobenius().project([[2.0, 0.0], [0.0, -1.0]])
    array([[2., 0.],
           [0., 0.]])
    """
