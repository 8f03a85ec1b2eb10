"""Positive definite matrices under the affine-invariant metric."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from ..protocol import Array
from ._bases.curved_matrices import CurvedMatrices
from ._kernels.hessian import SpectralHessian, left_singular
from ._kernels.matrix_algebra import Algebra, algebra_for
from ._kernels.small_means import affine_pull
from ._kernels.symmetric import symmetrise


class Affine(CurvedMatrices):
    """Positive definite matrices (..., m, m) at distance ‖logm(A^(−1/2) B A^(−1/2))‖.

    No invertible linear change of the variables alters a distance. A tangent vector at
    A = L Lᵀ is held whitened: the array V stands for the velocity L V Lᵀ.

    Examples
    --------
    >>> Affine().geodesic(np.eye(2), np.diag([4.0, 9.0]), 0.5).round(12)
    array([[2., 0.],
           [0., 3.]])
    """

    def __init__(self) -> None:
        pass

    def make_manifold(self, shape: tuple[int, ...]) -> Any:
        """Return geomstats' ``SPDMatrices``, whose default metric this is."""
        return self.geomstats_module("spd_matrices").SPDMatrices(shape[0])

    def log(self, base: Array, point: Array) -> Array:
        """Return logm(L⁻¹ X L⁻ᵀ), from the singular values of L⁻¹ times a factor of X."""
        algebra, (base, point) = algebra_for(base, point)
        axes, roots = algebra.singular(algebra.solve(algebra.factor(base), algebra.factor(point)))
        return algebra.unpack(algebra.compose(axes, 2 * np.log(roots)))

    def log_and_hessian(
        self, base: Array, points: Array
    ) -> tuple[Array, Callable[[Array, Array], Array]]:
        """Add the Hessian: h coth h in the plane of two axes whose rates differ by 2 h."""
        algebra = Algebra()
        axes, roots = left_singular(algebra.solve(algebra.factor(base), algebra.factor(points)))
        rates = 2 * np.log(roots)

        @cache
        def excess() -> SpectralHessian:
            halves = rates.astype(np.float32) / 2
            gaps = np.abs(halves[:, None] - halves[..., None]) + np.float32(1e-9)
            return SpectralHessian(axes, axes, (gaps / np.tanh(gaps) - 1) / 2, sign=1)

        return algebra.compose(axes, rates), lambda vector, w: vector + excess()(vector, w)

    def exp(self, base: Array, vector: Array) -> Array:
        """Return L expm(V) Lᵀ."""
        algebra, (base, vector) = algebra_for(base, vector)
        axes, rates = algebra.eigen(symmetrise(vector))
        half_way = algebra.stretch(axes, np.exp(rates / 2))
        return algebra.gram(algebra.times(algebra.factor(base), half_way))

    def transport(self, a: Array, b: Array, c: Array) -> Array:
        """Return E B Eᵀ with E = (C A⁻¹)^(1/2), the isometry that slides A to C."""
        algebra, (a, b, c) = algebra_for(a, b, c)
        lower = algebra.factor(a)
        root = algebra.compose(*algebra.singular(algebra.solve(lower, algebra.factor(c))))
        whitened = algebra.solve(lower, algebra.factor(b))
        return algebra.gram(algebra.times(lower, algebra.times(root, whitened)))

    def to_tangent(self, base: Array, array: Array) -> Array:
        """Return the symmetric part."""
        return symmetrise(array)

    _pull = staticmethod(affine_pull)

    def _move(self, lower: Array, vector: Array) -> Array:
        rates, axes = np.linalg.eigh(vector)
        return np.asarray(lower @ (axes * np.exp(rates / 2)) @ axes.T)
