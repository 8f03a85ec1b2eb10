"""Stacks of symmetric matrices, and their triangles as coordinates."""

import math
from functools import cache

import numpy as np

from ...protocol import Array


def symmetrise(matrices: Array) -> Array:
    """Average matrices (..., m, m) with their transposes."""
    return np.asarray((matrices + matrices.mT) / 2)


def as_stack(matrices: Array) -> Array:
    """View matrices (..., m, m) as the contiguous stack (n, m, m) that compiled loops take."""
    return np.ascontiguousarray(matrices, dtype=float).reshape(-1, *np.shape(matrices)[-2:])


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
