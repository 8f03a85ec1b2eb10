"""The Bures-Wasserstein geometry of the pseudo-inverses of graph Laplacians.

A connected network's Laplacian is invertible on the complement of the vector 1, so all work is
done there. The alternative, adding 11ᵀ/m, would make results depend on the units of the edges.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..protocol import Array
from ._bases.space import Space
from ._kernels.matrix_algebra import algebra_for
from ._kernels.networks import complement, restrict
from ._kernels.symmetric import symmetrise


class PseudoInverse(Space):
    """Laplacians of rank m − 1, with edges of either sign."""

    point_ndim = 2
    isometric_log = True
    unique_means = True
    thread_safe = True

    def distance(self, a: Array, b: Array) -> Array:
        """Return the Bures-Wasserstein distance between the pseudo-inverses."""
        return np.asarray(_covariances().distance(_invert(a), _invert(b)))

    def geodesic(self, a: Array, b: Array, t: ArrayLike) -> Array:
        """Follow the geodesic between the pseudo-inverses."""
        return _restore(_covariances().geodesic(_invert(a), _invert(b), t))

    def transport(self, a: Array, b: Array, c: Array) -> Array:
        """Transport the pseudo-inverse of ``c``."""
        return _restore(_covariances().transport(_invert(a), _invert(b), _invert(c)))

    def log(self, base: Array, point: Array) -> Array:
        """Return tangent vectors (..., m − 1, m − 1) at the pseudo-inverse of ``base``."""
        return np.asarray(_covariances().log(_invert(base), _invert(point)))

    def exp(self, base: Array, vector: Array) -> Array:
        """Undo ``log``."""
        return _restore(_covariances().exp(_invert(base), vector))

    def to_tangent(self, base: Array, array: Array) -> Array:
        """Project an array on the tangent space."""
        return np.asarray(_covariances().to_tangent(_invert(base), array))

    def isometry(self) -> tuple[Any, Callable[[Array], Array], Callable[[Array], Array]]:
        """Return the space of the pseudo-inverses, the map into it and the map back."""
        return _covariances(), _invert, _restore

    def rough_mean(self, points: Array, weights: Array) -> Array:
        """Average the pseudo-inverses."""
        return _restore(_covariances().rough_mean(_invert(points), weights))

    def boundary_distance(self, points: Array) -> Array:
        """Return the distance to the networks that have an infinitely strong edge."""
        return np.asarray(_covariances().boundary_distance(_invert(points)))


@cache
def _covariances() -> Any:
    from ._bures_wasserstein import BuresWasserstein  # not needed for the Frobenius metric

    return BuresWasserstein()


def _invert(laplacians: Array) -> Array:
    return _inverse(restrict(laplacians))


def _restore(inverses: Array) -> Array:
    basis = complement(inverses.shape[-1] + 1)
    return symmetrise(basis @ _inverse(inverses) @ basis.T)


def _inverse(matrices: Array) -> Array:
    algebra, (matrices, identity) = algebra_for(matrices, np.eye(matrices.shape[-1]))
    lower = algebra.factor(matrices)
    return algebra.gram(algebra.solve(lower, algebra.pack(identity), transposed=True))
