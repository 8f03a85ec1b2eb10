"""The Bures-Wasserstein geometry of the pseudo-inverses of graph Laplacians.

A connected network's Laplacian is invertible on the complement of the vector 1, so all work is
done there. The alternative, adding 11ᵀ/m, would make results depend on the units of the edges.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..protocol import Array, Mask
from ._bases.space import Space
from ._kernels.matrix_algebra import algebra_for
from ._kernels.nearest_laplacian import edge_weights, from_edge_weights
from ._kernels.screening import RANK_TOLERANCE, indefinite
from ._kernels.symmetric import as_stack, symmetrise


class PseudoInverse(Space):
    """Laplacians of rank m − 1, with edges of either sign."""

    point_ndim = 2
    isometric_log = True
    unique_means = True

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


def lacks_rank(laplacians: Array) -> Mask:
    """Tell which Laplacians (..., m, m) are not positive definite on the complement of 1."""
    reduced = as_stack(restrict(laplacians))
    return indefinite(reduced, -RANK_TOLERANCE * reduced.shape[-1]).reshape(laplacians.shape[:-2])


@cache
def _covariances() -> Any:
    from ._bures_wasserstein import BuresWasserstein  # not needed for the Frobenius metric

    return BuresWasserstein()


@cache
def complement(size: int) -> Array:
    """Return orthonormal columns (m, m − 1) that are orthogonal to the vector 1."""
    return np.linalg.qr(np.ones((size, 1)), mode="complete")[0][:, 1:]


def restrict(laplacians: Array) -> Array:
    """Return Laplacians as matrices (..., m − 1, m − 1) on the complement of 1."""
    # Degrees are added up afresh: stored in single precision, they would hide a missing link.
    basis = complement(np.shape(laplacians)[-1])
    balanced = from_edge_weights(edge_weights(np.asarray(laplacians, dtype=float)))
    return np.asarray(basis.T @ balanced @ basis)


def _invert(laplacians: Array) -> Array:
    return _inverse(restrict(laplacians))


def _restore(inverses: Array) -> Array:
    basis = complement(inverses.shape[-1] + 1)
    return symmetrise(basis @ _inverse(inverses) @ basis.T)


def _inverse(matrices: Array) -> Array:
    algebra, (matrices, identity) = algebra_for(matrices, np.eye(matrices.shape[-1]))
    lower = algebra.factor(matrices)
    return algebra.gram(algebra.solve(lower, algebra.pack(identity), transposed=True))
