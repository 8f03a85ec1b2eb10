"""The one form that the Hessians of the affine and the Bures-Wasserstein distance both take."""

import numpy as np

from ...protocol import Array


class SpectralHessian:
    """v ↦ v + Σ w P (K ∘ (E ± Eᵀ)) Uᵀ with E = Pᵀ v U, from n matrices each of P, U and K.

    It only steers a step, whose result is then evaluated, so single precision is enough.
    """

    def __init__(self, left: Array, right: Array, kernel: Array, sign: int) -> None:
        self.left, self.right, self.kernel = (
            np.asarray(x, dtype=np.float32) for x in (left, right, kernel)
        )
        self.combine = np.add if sign > 0 else np.subtract

    def __call__(self, vector: Array, weights: Array) -> Array:
        scale = np.abs(vector).max()
        turned = self.left.mT @ (vector / scale).astype(np.float32) @ self.right
        turned = self.combine(turned, turned.mT)
        turned *= self.kernel
        terms = self.left @ turned @ self.right.mT
        return np.asarray(vector + scale * np.tensordot(weights.astype(np.float32), terms, 1))
