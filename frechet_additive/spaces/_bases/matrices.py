"""What the spaces of symmetric matrices share: validation and repair."""

import numpy as np

from ..._compile import compiled
from ...protocol import Array, Labels, Quantity
from .._kernels.cholesky import factor
from .._kernels.matrix_functions import from_spectrum, map_spectrum
from .._kernels.screening import (
    ASYMMETRIC,
    BARELY_INDEFINITE,
    CONSTRAINT_TOLERANCE,
    INDEFINITE,
    NEAR_SINGULAR,
    RANK_TOLERANCE,
    breaks,
    screen,
)
from .._kernels.symmetric import as_stack, diagonals, symmetrise
from .space import Space

REPAIR_FLOOR = 1e-3
REPAIR_ADVICE = 'repair it with invalid="nearest" in fa.responses.'


class SymmetricMatrices(Space):
    """Symmetric matrices (..., m, m).

    A subclass adds its ``_conditions``, and ``_explain`` for the matrices that break them.
    """

    point_ndim = 2

    def faults(self, points: Array) -> dict[int, str]:
        """Name the matrices that are not points of the space."""
        if points.ndim != 3 or points.shape[1] != points.shape[2]:
            raise ValueError(
                f"{self!r} needs a stack of square matrices, of shape (n, m, m), but got shape "
                f"{points.shape}. Put the observations on the first axis."
            )
        stack, found = as_stack(points), {}
        flags = screen(stack, ASYMMETRIC | self._conditions())
        for row in flags.nonzero()[0].tolist():
            if flags[row] & ASYMMETRIC:
                found[row] = (
                    "is not symmetric. If that is only rounding, average it with its transpose."
                )
            elif fault := self._explain(stack[row], flags[row]):
                found[row] = fault
        return found

    def describe(self, points: Array, labels: Labels) -> list[Quantity]:
        """Read the matrices as covariances. A variable that does not vary has correlation 0."""
        deviations = np.sqrt(np.maximum(diagonals(points), 0))
        scales = deviations[:, :, None] * deviations[:, None, :]
        correlations = points / np.where(scales > 0, scales, np.inf)
        return [
            Quantity.of_matrices("covariance", points, labels, diagonal=True),
            Quantity.of_matrices("correlation", correlations, labels, diagonal=False),
            Quantity.of_entries("standard deviation", deviations, labels),
            Quantity.of_matrices("Cholesky factor", _factors(as_stack(points)), labels, True),
        ]

    def _conditions(self) -> int:
        """Return the flags of ``screen`` that make a matrix suspect."""
        return 0

    def _explain(self, matrix: Array, flags: int) -> str | None:
        """Return the fault of a suspect, or None if a closer look clears it."""
        return None


class PositiveDefiniteMatrices(SymmetricMatrices):
    """Symmetric matrices whose smallest eigenvalue is at least 1e-12 of their largest."""

    def nearest(self, points: Array) -> Array:
        """Symmetrise, then raise every eigenvalue to a thousandth of the largest in size."""
        values, vectors = np.linalg.eigh(symmetrise(points))
        floor = REPAIR_FLOOR * np.abs(values).max(axis=-1, keepdims=True)
        return from_spectrum(np.maximum(values, floor), vectors)

    def _conditions(self) -> int:
        return NEAR_SINGULAR

    def _explain(self, matrix: Array, flags: int) -> str | None:
        return definiteness_fault(matrix)


class SemidefiniteMatrices(SymmetricMatrices):
    """Symmetric matrices with no negative eigenvalue. Singular ones are valid."""

    def project(self, points: Array) -> Array:
        """Symmetrise, then set every negative eigenvalue to zero."""
        stack = symmetrise(as_stack(points))
        (outside,) = breaks(stack, BARELY_INDEFINITE).nonzero()
        if len(outside):
            stack[outside] = map_spectrum(lambda values: np.maximum(values, 0), stack[outside])
        return stack.reshape(np.shape(points))

    def _conditions(self) -> int:
        return INDEFINITE

    def _explain(self, matrix: Array, flags: int) -> str | None:
        return semidefiniteness_fault(matrix)


def definiteness_fault(matrix: Array) -> str | None:
    """Say why a symmetric matrix is not positive definite, if it is not."""
    values = np.linalg.eigvalsh(matrix)
    floor = RANK_TOLERANCE * max(-values[0], values[-1])
    if values[0] < -floor:
        return (
            f"is not positive definite: its smallest eigenvalue is {values[0]:.3g}. "
            f"Drop it, or {REPAIR_ADVICE}"
        )
    if values[0] <= floor:
        return (
            f"is singular, not positive definite: rank {np.sum(values > floor)} of "
            f'{len(values)}. Estimate it with shrinkage="ledoit_wolf" or drop a variable.'
        )
    return None


def semidefiniteness_fault(matrix: Array) -> str | None:
    """Say why a symmetric matrix is not positive semidefinite, if it is not."""
    values = np.linalg.eigvalsh(matrix)
    if values[0] < -CONSTRAINT_TOLERANCE * values[-1]:
        return (
            f"is not positive semidefinite: its smallest eigenvalue is {values[0]:.3g}. "
            f"Drop it, or {REPAIR_ADVICE}"
        )
    return None


@compiled
def _factors(stack: Array) -> Array:
    """Return lower factors. Singular matrices get one too, by a shift at the rank tolerance."""
    factors, size = np.zeros_like(stack), stack.shape[1]
    for row in range(len(stack)):
        shift, least = 0.0, RANK_TOLERANCE * abs(np.trace(stack[row]))
        while least > 0 and shift < np.inf:
            for i in range(size):
                for j in range(i + 1):
                    factors[row, i, j] = stack[row, i, j] + (shift if i == j else 0.0)
            if factor(factors[row]):
                break
            shift = max(10 * shift, least)
    return factors
