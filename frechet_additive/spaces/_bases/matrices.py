"""What the spaces of symmetric matrices share: validation, repair and factorisations."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from ..._compile import compiled
from ...protocol import Array, Labels, Mask, Quantity
from .._kernels.matrix_algebra import algebra_for
from .space import Space

# Both tolerances are relative to the matrix's own scale, so units never matter.
SYMMETRY_TOLERANCE = 1e-6  # lets single-precision rounding pass
RANK_TOLERANCE = 1e-12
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


def symmetrise(matrices: Array) -> Array:
    """Average matrices (..., m, m) with their transposes."""
    return np.asarray((matrices + matrices.mT) / 2)


def as_stack(matrices: Array) -> Array:
    """View matrices (..., m, m) as the contiguous stack (n, m, m) that compiled loops take."""
    return np.ascontiguousarray(matrices, dtype=float).reshape(-1, *np.shape(matrices)[-2:])


def from_spectrum(values: Array, vectors: Array) -> Array:
    """Return the symmetric matrices with these eigenvalues (..., m) and eigenvectors."""
    return symmetrise((vectors * values[..., None, :]) @ vectors.mT)


def spectrum(matrices: Array) -> tuple[Array, Array]:
    """Return the eigenvalues (..., m), in no order, and eigenvectors of symmetric matrices."""
    algebra, (matrices,) = algebra_for(matrices, few=0)
    vectors, values = algebra.eigen(matrices)
    return algebra.unpack_values(values), algebra.unpack(vectors)


def map_spectrum(function: Callable[[Array], Array], matrices: Array) -> Array:
    """Apply a function to the eigenvalues (..., m) of symmetric matrices."""
    values, vectors = spectrum(matrices)
    return from_spectrum(function(values), vectors)


def logarithm(matrices: Array) -> Array:
    """Return the matrix logarithms of positive definite matrices."""
    algebra, (matrices,) = algebra_for(matrices, few=0)
    vectors, roots = algebra.singular(algebra.factor(matrices))
    return algebra.unpack(algebra.compose(vectors, 2 * np.log(roots)))


def diagonals(matrices: Array) -> Array:
    """Return a view (..., m) of the diagonals, through which they can also be set."""
    return np.asarray(np.einsum("...ii->...i", matrices))


def to_triangle(matrices: Array, *, diagonal: bool = True) -> Array:
    """List the lower triangles, scaled so that their norms are the matrices' Frobenius norms."""
    size = np.shape(matrices)[-1]
    lower, _, scales = _triangle(size, diagonal)
    entries = np.asarray(matrices, dtype=float).reshape(*np.shape(matrices)[:-2], size * size)
    coordinates = entries.take(lower, axis=-1, mode="clip")
    coordinates *= scales
    return coordinates


def from_triangle(coordinates: Array, *, diagonal: bool = True) -> Array:
    """Undo ``to_triangle``. A diagonal that was left out is zero."""
    _, places, scales = _triangle(math.isqrt(2 * coordinates.shape[-1]) + (not diagonal), diagonal)
    entries = np.zeros((*coordinates.shape[:-1], len(scales) + 1))
    np.divide(coordinates, scales, out=entries[..., :-1])
    return entries.take(places, axis=-1, mode="clip")


@cache
def _triangle(size: int, diagonal: bool) -> tuple[Array, Array, Array]:
    """Return each coordinate's entry, each entry's coordinate, and the coordinates' scales."""
    rows, columns = np.tril_indices(size, 0 if diagonal else -1)
    places = np.full((size, size), len(rows))
    places[rows, columns] = places[columns, rows] = np.arange(len(rows))
    return rows * size + columns, places, np.where(rows == columns, 1, math.sqrt(2))


def indefinite(stack: Array, tolerance: float) -> Mask:
    """Tell which matrices have an eigenvalue below −tolerance times their mean eigenvalue."""
    return _near_singular(as_stack(stack), -tolerance / stack.shape[-1])


@compiled
def cholesky_into(matrix: Array, shift: float, factor: Array) -> bool:
    """Write the lower factor of ``matrix − shift · I``, and tell whether there is one."""
    # Column by column, the entries do not wait for each other as they would along a row.
    for j in range(len(matrix)):
        rest = matrix[j, j] - shift
        for k in range(j):
            rest -= factor[j, k] ** 2
        if not rest > 0:
            return False
        factor[j, j] = np.sqrt(rest)
        inverse = 1 / factor[j, j]
        for i in range(np.uintp(j + 1), np.uintp(len(matrix))):  # unsigned: no test for i < 0
            rest = matrix[i, j]
            for k in range(j):
                rest -= factor[i, k] * factor[j, k]
            factor[i, j] = rest * inverse
    return True


@compiled
def _factors(stack: Array) -> Array:
    """Return lower factors. Singular matrices get one too, by a shift at the rank tolerance."""
    factors = np.zeros_like(stack)
    for row in range(len(stack)):
        shift = RANK_TOLERANCE * abs(np.trace(stack[row]))
        if not cholesky_into(stack[row], 0.0, factors[row]):
            while 0 < shift < np.inf and not cholesky_into(stack[row], -shift, factors[row]):
                shift *= 10
    return factors


@compiled
def _near_singular(stack: Array, tolerance: float) -> Mask:
    found = np.empty(len(stack), np.bool_)
    factor = np.empty(stack.shape[1:])
    for row in range(len(stack)):
        shift = tolerance * abs(np.trace(stack[row]))
        found[row] = not cholesky_into(stack[row], shift, factor)
    return found


@compiled
def _asymmetric(stack: Array) -> Mask:
    found = np.empty(len(stack), np.bool_)
    for row in range(len(stack)):
        scale = gap = 0.0
        for i in range(stack.shape[1]):
            for j in range(i + 1):
                scale = max(scale, abs(stack[row, i, j]))
                gap = max(gap, abs(stack[row, i, j] - stack[row, j, i]))
        found[row] = gap > SYMMETRY_TOLERANCE * scale
    return found
