"""Positive definite matrices as centred Gaussian laws under the 2-Wasserstein metric."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from ..protocol import Array
from ._bases.curved_matrices import CurvedMatrices
from ._kernels.hessian import SpectralHessian, left_singular
from ._kernels.matrix_algebra import Algebra, algebra_for
from ._kernels.small_means import bures_pull

ROOT_LIMIT = 1e-8  # on squaring a matrix: a root loses fewer digits than a logarithm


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
        module = self.geomstats_module("spd_matrices")
        manifold = module.SPDMatrices(shape[0], equip=False)
        manifold.equip_with_metric(module.SPDBuresWassersteinMetric)
        return manifold

    def log(self, base: Array, point: Array) -> Array:
        """Return (T − I) L."""
        algebra, (base, point) = algebra_for(base, point)
        lower = algebra.factor(base)
        root = algebra.compose(*_root_spectrum(algebra, lower, point))
        lifted = algebra.solve(lower, root, transposed=True)
        lifted -= lower
        return algebra.unpack(lifted)

    def log_and_hessian(
        self, base: Array, points: Array
    ) -> tuple[Array, Callable[[Array, Array], Array]]:
        """Add the Hessian: the horizontal part of the derivative of the polar factor in T L."""
        algebra = Algebra()
        lower = algebra.factor(base)
        axes, values = left_singular(lower.T @ algebra.factor(points), ROOT_LIMIT)
        aligned = algebra.solve(lower, algebra.stretch(axes, values), transposed=True)
        logs = aligned @ axes.mT
        logs -= lower

        @cache
        def parts() -> tuple[SpectralHessian, Callable[[Array], Array]]:
            unit = values.max()  # keeps single precision in range
            shares = (values / unit).astype(np.float32)
            kernel = -1 / (shares[:, None] + shares[..., None])
            excess = SpectralHessian(aligned / np.sqrt(unit), axes, kernel, sign=-1)
            return excess, _horizontal(base, lower)

        def hessian(vector: Array, weights: Array) -> Array:
            excess, horizontal = parts()
            return horizontal(vector + excess(vector, weights))

        return logs, hessian

    def exp(self, base: Array, vector: Array) -> Array:
        """Return (L + V)(L + V)ᵀ."""
        algebra, (base, vector) = algebra_for(base, vector)
        return algebra.gram(algebra.factor(base) + algebra.pack(vector))

    def transport(self, a: Array, b: Array, c: Array) -> Array:
        """Return T C T, with T the optimal map from ``a`` to ``b``."""
        algebra, (a, b, c) = algebra_for(a, b, c)
        lower = algebra.factor(a)
        root = algebra.compose(*_root_spectrum(algebra, lower, b))
        moved = algebra.times(root, algebra.solve(lower, algebra.factor(c)))
        return algebra.gram(algebra.solve(lower, moved, transposed=True))

    def to_tangent(self, base: Array, array: Array) -> Array:
        """Return the nearest S L with S symmetric."""
        return _horizontal(base, Algebra().factor(base))(array)

    def boundary_distance(self, points: Array) -> Array:
        """Return the distance to the singular matrices: the root of the least eigenvalue."""
        return np.asarray(np.sqrt(np.maximum(np.linalg.eigvalsh(points)[..., 0], 0)))

    _pull = staticmethod(bures_pull)

    def _move(self, lower: Array, vector: Array) -> Array:
        return np.asarray(lower + vector)


def _horizontal(base: Array, lower: Array) -> Callable[[Array], Array]:
    """Return V ↦ S L, solving S A + A S = V Lᵀ + L Vᵀ in the eigenvectors of A."""
    values, axes = np.linalg.eigh(base)
    turned_lower, sums = axes.mT @ lower, values[..., None] + values[..., None, :]

    def project(array: Array) -> Array:
        product = axes.mT @ array @ turned_lower.mT
        return np.asarray(axes @ ((product + product.mT) / sums) @ turned_lower)

    return project


def _root_spectrum(algebra: Algebra, lower: Array, target: Array) -> tuple[Array, Array]:
    """Return the eigenvectors and eigenvalues of (Lᵀ B L)^(1/2), which is Lᵀ T L."""
    product = algebra.times(lower, algebra.factor(target), transposed=True)
    return algebra.singular(product, ROOT_LIMIT)
