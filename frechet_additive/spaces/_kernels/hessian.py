"""The one form that the Hessians of the affine and the Bures-Wasserstein distance both take."""

import math

import numpy as np

from ..._threads import side_by_side
from ...protocol import Array
from .matrix_algebra import SQUARING_LIMIT, algebra_for
from .simd import WIDTH

PARTS = 4  # of a large stack, for as many threads
LARGE_STACK = 2**20  # entries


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

    def decompose(part: Array) -> tuple[Array, Array]:
        algebra, _ = algebra_for(part)
        axes, values = algebra.singular(algebra.pack(part), limit)
        return algebra.unpack(axes), algebra.unpack_values(values)

    if matrices.size < LARGE_STACK:
        return decompose(matrices)
    height = WIDTH * math.ceil(len(matrices) / WIDTH / PARTS)
    parts = np.split(matrices, range(height, len(matrices), height))
    axes, values = map(np.concatenate, zip(*side_by_side(decompose, parts), strict=True))
    return axes, values


def _single(array: Array) -> Array:
    return np.ascontiguousarray(array, dtype=np.float32)
