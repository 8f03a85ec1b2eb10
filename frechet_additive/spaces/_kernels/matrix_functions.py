"""Functions of symmetric matrices, through their eigenvalues."""

from collections.abc import Callable

import numpy as np

from ..._compile import compiled
from ...protocol import Array
from .lane_loops import allocate
from .matrix_algebra import algebra_for, in_lanes
from .products import compose
from .simd import WIDTH, as_lanes, load, store, workspace
from .symmetric import as_stack, symmetrise
from .tridiagonal import diagonalise

# Below this ratio of eigenvalues, the logarithm of the smallest has lost four digits.
WELL_CONDITIONED = 1e-4


def spectrum(stack: Array) -> tuple[Array, Array]:
    """Return the eigenvalues (n, m), in no order, and the eigenvectors of matrices (n, m, m)."""
    if not in_lanes(*stack.shape[:2]):
        return np.linalg.eigh(stack)
    values, blocks = _diagonalise_all(stack)
    rows = np.moveaxis(blocks, -1, 1).reshape(-1, *stack.shape[1:])
    return values, rows[: len(stack)].mT


def from_spectrum(values: Array, vectors: Array) -> Array:
    """Return the symmetric matrices with these eigenvalues (..., m) and eigenvectors."""
    return symmetrise((vectors * values[..., None, :]) @ vectors.mT)


def map_spectrum(function: Callable[[Array], Array], matrices: Array) -> Array:
    """Apply a function of all eigenvalues (n, m) to symmetric matrices (..., m, m)."""
    stack = as_stack(matrices)
    if in_lanes(*stack.shape[:2]):
        values, blocks = _diagonalise_all(stack)
        return _compose_all(function(values), blocks).reshape(np.shape(matrices))
    values, vectors = spectrum(stack)
    return from_spectrum(function(values), vectors).reshape(np.shape(matrices))


def logarithm(matrices: Array) -> Array:
    """Return the matrix logarithms of positive definite matrices (..., m, m)."""
    stack = as_stack(matrices)
    logarithms = map_spectrum(lambda values: np.log(_void_if_ill_conditioned(values)), stack)
    (delicate,) = np.isnan(logarithms[:, 0, 0]).nonzero()
    if len(delicate):
        # The singular values of a Cholesky factor keep their digits, whatever the variables' units.
        algebra, (rest,) = algebra_for(stack[delicate])
        vectors, roots = algebra.singular(algebra.factor(rest))
        logarithms[delicate] = algebra.unpack(algebra.compose(vectors, 2 * np.log(roots)))
    return logarithms.reshape(np.shape(matrices))


@compiled
def _void_if_ill_conditioned(values: Array) -> Array:
    for row in range(len(values)):
        largest = 0.0
        for i in range(values.shape[1]):
            largest = max(largest, values[row, i])
        for i in range(values.shape[1]):
            if not values[row, i] > WELL_CONDITIONED * largest:
                values[row, i] = np.nan
    return values


@compiled
def _diagonalise_all(stack: Array) -> tuple[Array, Array]:
    """Return eigenvalues (n, m), and eigenvectors as rows in blocks (blocks, m, m, WIDTH)."""
    count, size, _ = stack.shape
    blocks = -(-count // WIDTH)
    vectors = allocate(blocks, size)
    values, own, work = np.empty((count, 1, size)), workspace(1, size), workspace(2, size)
    for block in range(blocks):
        load(stack, block * WIDTH, vectors[block])
        diagonalise(as_lanes(vectors[block]), as_lanes(own)[0], as_lanes(work))
        store(own, values, block * WIDTH)
    return values.reshape((count, size)), vectors


@compiled
def _compose_all(values: Array, vectors: Array) -> Array:
    count, size = values.shape
    stack, result = np.empty((count, size, size)), workspace(size, size)
    own, work = workspace(1, size), as_lanes(workspace(size, size))
    for block in range(len(vectors)):
        load(values.reshape((count, 1, size)), block * WIDTH, own)
        compose(as_lanes(vectors[block]), as_lanes(own)[0], as_lanes(result), work)
        store(result, stack, block * WIDTH)
    return stack
