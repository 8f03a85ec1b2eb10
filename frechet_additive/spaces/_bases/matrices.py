"""What the spaces of symmetric matrices share: validation and repair."""

import numpy as np

from ...protocol import Array, Labels, Quantity
from .._kernels.matrix_functions import from_spectrum, map_spectrum
from .._kernels.screening import RANK_TOLERANCE, _asymmetric, _factors, _near_singular, indefinite
from .._kernels.symmetric import as_stack, diagonals, symmetrise
from .space import Space

REPAIR_FLOOR = 1e-3
# How far, relative to its scale, data may miss any other constraint: single precision passes.
CONSTRAINT_TOLERANCE = 1e-6


class SymmetricMatrices(Space):
    """Symmetric matrices (..., m, m). Subclasses add their own constraints."""

    point_ndim = 2

    def faults(self, points: Array) -> dict[int, str]:
        """Name the matrices that are not symmetric."""
        if points.ndim != 3 or points.shape[1] != points.shape[2]:
            raise ValueError(
                f"{self!r} needs a stack of square matrices, of shape (n, m, m), but got shape "
                f"{points.shape}. Put the observations on the first axis."
            )
        return dict.fromkeys(
            np.flatnonzero(_asymmetric(np.ascontiguousarray(points))).tolist(),
            "is not symmetric. If that is only rounding, average it with its transpose.",
        )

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


class PositiveDefiniteMatrices(SymmetricMatrices):
    """Symmetric matrices whose smallest eigenvalue is at least 1e-12 of their largest."""

    def faults(self, points: Array) -> dict[int, str]:
        """Name the matrices that are asymmetric, indefinite or numerically singular."""
        asymmetric = super().faults(points)
        # A plain Cholesky factorisation can succeed on a singular matrix; a shifted one cannot.
        suspects = np.flatnonzero(_near_singular(as_stack(points), RANK_TOLERANCE))
        found = {}
        for row, values in zip(suspects, np.linalg.eigvalsh(points[suspects]), strict=True):
            floor = RANK_TOLERANCE * np.abs(values).max()
            if values[0] < -floor:
                found[int(row)] = (
                    f"is not positive definite: its smallest eigenvalue is {values[0]:.3g}. "
                    'Drop it, or repair it with invalid="nearest" in fa.responses.'
                )
            elif values[0] <= floor:
                found[int(row)] = (
                    f"is singular, not positive definite: rank {np.sum(values > floor)} of "
                    f'{len(values)}. Estimate it with shrinkage="ledoit_wolf" or drop a variable.'
                )
        return found | asymmetric

    def nearest(self, points: Array) -> Array:
        """Symmetrise, then raise every eigenvalue to a thousandth of the largest in size."""
        values, vectors = np.linalg.eigh(symmetrise(points))
        floor = REPAIR_FLOOR * np.abs(values).max(axis=-1, keepdims=True)
        return from_spectrum(np.maximum(values, floor), vectors)


class SemidefiniteMatrices(SymmetricMatrices):
    """Symmetric matrices with no negative eigenvalue. Singular ones are valid."""

    def faults(self, points: Array) -> dict[int, str]:
        """Name the matrices that are asymmetric or indefinite."""
        asymmetric = super().faults(points)
        suspects = np.flatnonzero(indefinite(points, CONSTRAINT_TOLERANCE))
        found = {
            int(row): f"is not positive semidefinite: its smallest eigenvalue is {values[0]:.3g}. "
            'Drop it, or repair it with invalid="nearest" in fa.responses.'
            for row, values in zip(suspects, np.linalg.eigvalsh(points[suspects]), strict=True)
            if values[0] < -CONSTRAINT_TOLERANCE * values[-1]
        }
        return found | asymmetric

    def project(self, points: Array) -> Array:
        """Symmetrise, then set every negative eigenvalue to zero."""
        stack = symmetrise(as_stack(points))
        outside = indefinite(stack, RANK_TOLERANCE)
        if outside.any():
            stack[outside] = map_spectrum(lambda values: np.maximum(values, 0), stack[outside])
        return stack.reshape(np.shape(points))
