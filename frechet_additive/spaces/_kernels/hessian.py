"""The one form that the Hessians of the affine and the Bures-Wasserstein distance both take."""

import numpy as np

from ...protocol import Array
from .matrix_algebra import SQUARING_LIMIT, algebra_for


class SpectralHessian:
    """v ↦ Σ w P (K ∘ (E ± Eᵀ)) Uᵀ with E = Pᵀ v U: by how much a Hessian differs from the identity.

    It only steers a step, whose result is then evaluated, so single precision is enough. The n
    matrices Pᵀ are stacked, which makes two of the four rounds of products one large product each.
    """

    def __init__(self, left: Array, right: Array, kernel: Array, sign: int) -> None:
        self.stacked = _single(left.mT).reshape(-1, left.shape[-1])
        self.right, self.kernel = _single(right), _single(kernel)
        self.combine = np.add if sign > 0 else np.subtract

    def __call__(self, vector: Array, weights: Array) -> Array:
        scale = np.abs(vector).max() or np.float64(1)
        turned = (self.stacked @ _single(vector / scale)).reshape(self.right.shape) @ self.right
        turned = self.combine(turned, turned.mT)
        turned *= self.kernel
        turned *= _single(weights)[:, None, None]
        return np.asarray(
            scale * (self.stacked.T @ (turned @ self.right.mT).reshape(self.stacked.shape))
        )


def left_singular(matrices: Array, limit: float = SQUARING_LIMIT) -> tuple[Array, Array]:
    """Return left singular vectors (n, m, m) and values (n, m), by the fastest algebra."""
    algebra, (matrices,) = algebra_for(matrices)
    axes, values = algebra.singular(algebra.pack(matrices), limit)
    return algebra.unpack(axes), algebra.unpack_values(values)


def _single(array: Array) -> Array:
    return np.ascontiguousarray(array, dtype=np.float32)
