"""Stacks of symmetric matrices, and their triangles as coordinates."""

import math

import numpy as np

from ..._compile import compiled
from ...protocol import Array

ROOT_TWO = math.sqrt(2)


def symmetrise(matrices: Array) -> Array:
    """Average matrices (..., m, m) with their transposes."""
    return np.asarray((matrices + matrices.mT) / 2)


def as_stack(matrices: Array) -> Array:
    """View matrices (..., m, m) as the contiguous stack (n, m, m) that compiled loops take."""
    stack = np.ascontiguousarray(matrices, dtype=float)
    if stack.ndim < 2 or stack.shape[-1] != stack.shape[-2]:
        raise ValueError(f"Matrices of shape {stack.shape[-2:]} are not square. Pass (..., m, m).")
    return stack if stack.ndim == 3 else stack.reshape(-1, *stack.shape[-2:])


def diagonals(matrices: Array) -> Array:
    """Return a view (..., m) of the diagonals, through which they can also be set."""
    return np.asarray(np.einsum("...ii->...i", matrices))


def to_triangle(matrices: Array, *, diagonal: bool = True) -> Array:
    """List the lower triangles, scaled so that their norms are the matrices' Frobenius norms."""
    coordinates = _list_triangles(as_stack(matrices), int(diagonal))
    return coordinates.reshape(*np.shape(matrices)[:-2], coordinates.shape[1])


def from_triangle(coordinates: Array, *, diagonal: bool = True) -> Array:
    """Undo ``to_triangle``. A diagonal that was left out is zero."""
    rows, size = triangle_rows(coordinates, diagonal=diagonal)
    return _fill_triangles(rows, size, int(diagonal)).reshape(*coordinates.shape[:-1], size, size)


def triangle_rows(coordinates: Array, *, diagonal: bool = True) -> tuple[Array, int]:
    """Return coordinates as contiguous rows (n, D), and the size of the matrices that they fill."""
    *leading, count = coordinates.shape
    side = math.isqrt(2 * count)
    if side * (side + 1) != 2 * count:
        raise ValueError(f"{count} coordinates fill no triangle. Pass what to_chart returns.")
    rows = np.ascontiguousarray(coordinates, dtype=float).reshape(math.prod(leading), count)
    return rows, side + (not diagonal)


@compiled
def _list_triangles(stack: Array, diagonal: int) -> Array:
    count, size, _ = stack.shape
    coordinates = np.empty((count, size * (size - 1) // 2 + size * diagonal))
    for row in range(count):
        start = 0
        for i in range(size):
            for j in range(i):
                coordinates[row, np.uintp(start + j)] = ROOT_TWO * stack[row, i, j]
            if diagonal:
                coordinates[row, start + i] = stack[row, i, i]
            start += i + diagonal
    return coordinates


@compiled
def _fill_triangles(coordinates: Array, size: int, diagonal: int) -> Array:
    stack = np.empty((len(coordinates), size, size))
    for row in range(len(stack)):
        start = 0
        for i in range(size):
            for j in range(i):
                stack[row, i, j] = coordinates[row, np.uintp(start + j)] / ROOT_TWO
                stack[row, j, i] = stack[row, i, j]
            stack[row, i, i] = coordinates[row, start + i] if diagonal else 0.0
            start += i + diagonal
    return stack
