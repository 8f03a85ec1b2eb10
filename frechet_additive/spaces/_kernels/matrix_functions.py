"""Functions of symmetric matrices, through their eigenvalues."""

from collections.abc import Callable

import numpy as np

from ...protocol import Array
from .matrix_algebra import algebra_for
from .symmetric import symmetrise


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
