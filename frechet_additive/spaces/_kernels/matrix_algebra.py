"""Batched operations on positive definite matrices, so that each formula is written once.

Small matrices are worked on side by side in SIMD lanes, large ones by LAPACK.
"""

import math
from typing import Any

import numpy as np

from ...protocol import Array
from . import lane_loops as loops
from .broadcast import indexed, leading_shape
from .simd import WIDTH

# Limits on the rows of a matrix. A block of lanes costs as much as one call of LAPACK up to the
# first, and several beyond it.
ALWAYS_IN_LANES, IN_LANES_IF_MANY = 20, 128
MANY = WIDTH
# Below this ratio of eigenvalues, those of M Mᵀ have lost digits that an SVD of M keeps.
SQUARING_LIMIT = 1e-6
# Jacobi's SVD is the fastest up to the first size, and cheap enough to be fussy up to the second.
JACOBI_FASTEST, JACOBI_CHEAP = 6, 40
FUSSY_LIMIT = 1e-3

NOT_POSITIVE_DEFINITE = "A matrix is not positive definite. The space's faults() names it."


class Algebra:
    """Operations on matrices (..., m, m). ``pack`` brings operands in, ``unpack`` results out."""

    def pack(self, matrices: Array) -> Array:
        """Return matrices in this algebra's layout."""
        return matrices

    def unpack(self, packed: Array) -> Array:
        """Undo ``pack``."""
        return packed

    def unpack_values(self, values: Array) -> Array:
        """Return packed eigenvalues or singular values with the shape (..., m)."""
        return values

    def factor(self, matrices: Array) -> Array:
        """Return the packed lower Cholesky factors of matrices that are not yet packed."""
        try:
            lower = np.linalg.cholesky(matrices)
        except np.linalg.LinAlgError:
            raise ValueError(NOT_POSITIVE_DEFINITE) from None
        if not np.isfinite(lower).all():
            raise ValueError(NOT_POSITIVE_DEFINITE)
        return lower

    def solve(self, lower: Array, right: Array, transposed: bool = False) -> Array:
        """Return L⁻¹ B, or L⁻ᵀ B."""
        return self.times(np.linalg.inv(lower), right, transposed)

    def times(self, left: Array, right: Array, transposed: bool = False) -> Array:
        """Return A B, or Aᵀ B."""
        return np.asarray((left.mT if transposed else left) @ right)

    def singular(self, matrices: Array, limit: float = SQUARING_LIMIT) -> tuple[Array, Array]:
        """Return left singular vectors and singular values. The argument may be overwritten."""
        squares, vectors = np.linalg.eigh(matrices @ matrices.mT)
        values = np.sqrt(np.abs(squares))
        inexact = squares[..., 0] < limit * squares[..., -1]
        if inexact.any():
            vectors[inexact], values[inexact], _ = np.linalg.svd(matrices[inexact])
        return vectors, values

    def eigen(self, symmetric: Array) -> tuple[Array, Array]:
        """Return packed eigenvectors and eigenvalues of matrices that are not yet packed."""
        values, vectors = np.linalg.eigh(symmetric)
        return vectors, values

    def compose(self, columns: Array, values: Array) -> Array:
        """Return U diag(values) Uᵀ."""
        return np.asarray((columns * values[..., None, :]) @ columns.mT)

    def gram(self, factors: Array) -> Array:
        """Return F Fᵀ, exactly symmetric and unpacked."""
        product = factors @ factors.mT
        return np.asarray((product + product.mT) / 2)

    def stretch(self, columns: Array, values: Array) -> Array:
        """Return U diag(values)."""
        return np.asarray(columns * values[..., None, :])


class LaneAlgebra(Algebra):
    """The same operations on operands that broadcast to the shape ``leading``."""

    def __init__(self, leading: tuple[int, ...]) -> None:
        self.leading = leading
        self.count = math.prod(leading)

    def pack(self, matrices: Array) -> Array:
        single = math.prod(matrices.shape[:-2]) == 1  # fills one block, which serves all
        stack, rows = indexed(matrices, 2, matrices.shape[:-2] if single else self.leading)
        return loops.pack(stack, rows)

    def unpack(self, packed: Array) -> Array:
        return loops.unpack(packed, self.count).reshape(self.leading + packed.shape[1:3])

    def unpack_values(self, values: Array) -> Array:
        return values.mT.reshape(-1, values.shape[1])[: self.count].reshape(*self.leading, -1)

    def factor(self, matrices: Array) -> Array:
        packed = self.pack(matrices)
        if not loops.factor_in_place(packed):
            raise ValueError(NOT_POSITIVE_DEFINITE)
        return packed

    def solve(self, lower: Array, right: Array, transposed: bool = False) -> Array:
        return loops.solve(lower, right, transposed)

    def times(self, left: Array, right: Array, transposed: bool = False) -> Array:
        return loops.times(left, right, transposed)

    def singular(self, matrices: Array, limit: float = SQUARING_LIMIT) -> tuple[Array, Array]:
        size = matrices.shape[1]
        if size <= JACOBI_FASTEST:
            return matrices, loops.singular_in_place(matrices)
        limit = max(limit, FUSSY_LIMIT if size <= JACOBI_CHEAP else 0.0)
        return matrices, loops.singular_by_squaring(matrices, limit)

    def eigen(self, symmetric: Array) -> tuple[Array, Array]:
        packed = self.pack(symmetric)
        return packed, loops.eigen_in_place(packed)

    def compose(self, columns: Array, values: Array) -> Array:
        return loops.compose(columns, values)

    def gram(self, factors: Array) -> Array:
        return self.unpack(loops.compose(factors, np.ones(factors[:, 0].shape)))

    def stretch(self, columns: Array, values: Array) -> Array:
        return np.asarray(columns * values[:, :, None])


def algebra_for(*operands: Any) -> tuple[Algebra, list[Array]]:
    """Return the fastest algebra for these matrices, and the matrices in double precision."""
    matrices = [np.asarray(operand, dtype=float) for operand in operands]
    leading = leading_shape(2, *matrices)
    count, (rows, columns) = math.prod(leading), matrices[0].shape[-2:]
    if rows != columns:
        raise ValueError(f"Matrices of shape {(rows, columns)} are not square. Pass (..., m, m).")
    return LaneAlgebra(leading) if count and in_lanes(count, rows) else Algebra(), matrices


def in_lanes(count: int, size: int) -> bool:
    """Tell whether SIMD lanes are faster than LAPACK for so many matrices of this size."""
    return size <= (IN_LANES_IF_MANY if count >= MANY else ALWAYS_IN_LANES)
