"""Positive definite matrices as centred Gaussian laws under the 2-Wasserstein metric."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from ..protocol import Array
from ._bases.curved_matrices import CurvedMatrices
from ._kernels.hessian import SpectralHessian
from ._kernels.matrix_algebra import Algebra, algebra_for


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
        axes, values = _root_spectrum(algebra, lower, points)
        aligned = algebra.solve(lower, algebra.stretch(axes, values), transposed=True)
        logs = aligned @ axes.mT
        logs -= lower

        @cache
        def parts() -> tuple[SpectralHessian, tuple[Array, Array]]:
            unit = values.max()  # keeps single precision in range
            shares = (values / unit).astype(np.float32)
            kernel = -1 / (shares[:, None] + shares[..., None])
            return SpectralHessian(aligned / np.sqrt(unit), axes, kernel, -1), np.linalg.eigh(base)

        def hessian(vector: Array, weights: Array) -> Array:
            lifted, spectrum = parts()
            return _horizontal(lifted(vector, weights), lower, *spectrum)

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
        return _horizontal(array, Algebra().factor(base), *np.linalg.eigh(base))

    def boundary_distance(self, points: Array) -> Array:
        """Return the distance to the singular matrices: the root of the least eigenvalue."""
        return np.asarray(np.sqrt(np.maximum(np.linalg.eigvalsh(points)[..., 0], 0)))


def _horizontal(array: Array, lower: Array, values: Array, axes: Array) -> Array:
    """Return S L, solving S A + A S = V Lᵀ + L Vᵀ in the eigenvectors of A."""
    turned_lower = axes.mT @ lower
    product = axes.mT @ array @ turned_lower.mT
    solution = (product + product.mT) / (values[..., None] + values[..., None, :])
    return np.asarray(axes @ solution @ turned_lower)


def _root_spectrum(algebra: Algebra, lower: Array, target: Array) -> tuple[Array, Array]:
    """Return the eigenvectors and eigenvalues of (Lᵀ B L)^(1/2), which is Lᵀ T L."""
    product = algebra.times(lower, algebra.factor(target), transposed=True)
    return algebra.singular(product, limit=1e-8)  # a root loses fewer digits than a logarithm
