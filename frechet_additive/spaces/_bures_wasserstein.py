"""Positive definite matrices as centred Gaussian laws under the 2-Wasserstein metric."""

from typing import Any

import numpy as np

from ..protocol import Array
from ._curved_matrices import CurvedMatrices
from ._geomstats import geomstats_module
from ._matrix_algebra import Algebra, algebra_for


class BuresWasserstein(CurvedMatrices):
    """Positive definite matrices (..., m, m) at squared distance tr(A + B − 2 (A B)^(1/2)).

    With T the optimal map from A = L Lᵀ to B, so that T A T = B, a tangent vector is held as
    its horizontal lift (T − I) L. Singular matrices are a boundary at a finite distance, so a
    mean with negative weights may not exist.

    Examples
    --------
    >>> BuresWasserstein().geodesic(np.eye(2), np.diag([9.0, 25.0]), 0.5).round(12)
    array([[4., 0.],
           [0., 9.]])
    """

    def __init__(self) -> None:
        pass

    def make_manifold(self, shape: tuple[int, ...]) -> Any:
        """Return geomstats' ``SPDMatrices`` with its Bures-Wasserstein metric."""
        module = geomstats_module("spd_matrices")
        manifold = module.SPDMatrices(shape[0], equip=False)
        manifold.equip_with_metric(module.SPDBuresWassersteinMetric)
        return manifold

    def log(self, base: Array, point: Array) -> Array:
        """Return (T − I) L."""
        algebra, (base, point) = algebra_for(base, point)
        lower = algebra.factor(base)
        lifted = algebra.solve(lower, _root(algebra, lower, point), transposed=True)
        lifted -= lower
        return algebra.unpack(lifted)

    def exp(self, base: Array, vector: Array) -> Array:
        """Return (L + V)(L + V)ᵀ."""
        algebra, (base, vector) = algebra_for(base, vector)
        return algebra.gram(algebra.factor(base) + algebra.pack(vector))

    def transport(self, a: Array, b: Array, c: Array) -> Array:
        """Return T C T, with T the optimal map from ``a`` to ``b``."""
        algebra, (a, b, c) = algebra_for(a, b, c)
        lower = algebra.factor(a)
        moved = algebra.times(_root(algebra, lower, b), algebra.solve(lower, algebra.factor(c)))
        return algebra.gram(algebra.solve(lower, moved, transposed=True))

    def to_tangent(self, base: Array, array: Array) -> Array:
        """Return the nearest S L with S symmetric, which solves S A + A S = V Lᵀ + L Vᵀ."""
        lower = Algebra().factor(base)
        left, values, right = np.linalg.svd(lower)
        columns = values[..., None, :]
        turned = left.mT @ array @ right.mT * columns
        solution = (turned + turned.mT) / (columns**2 + columns.mT**2)
        return np.asarray(left @ (solution * columns) @ right)

    def boundary_distance(self, points: Array) -> Array:
        """Return the distance to the singular matrices: the root of the least eigenvalue."""
        return np.asarray(np.sqrt(np.maximum(np.linalg.eigvalsh(points)[..., 0], 0)))


def _root(algebra: Algebra, lower: Array, target: Array) -> Array:
    """Return (Lᵀ B L)^(1/2), which is Lᵀ T L."""
    product = algebra.times(lower, algebra.factor(target), transposed=True)
    return algebra.compose(*algebra.singular(product))
