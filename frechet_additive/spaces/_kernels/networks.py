"""Graph Laplacians as edge weights, and as matrices on the complement of the vector 1."""

from functools import cache

import numpy as np

from ...protocol import Array
from .symmetric import diagonals


def edge_weights(laplacians: Array) -> Array:
    """Return the adjacency matrices (..., m, m)."""
    weights = 0.0 - laplacians
    diagonals(weights)[:] = 0
    return weights


def from_edge_weights(weights: Array) -> Array:
    """Undo ``edge_weights``."""
    laplacians = 0.0 - weights
    diagonals(laplacians)[:] = np.einsum("...j->...", weights)  # sum is slow on a short axis
    return laplacians


@cache
def complement(size: int) -> Array:
    """Return orthonormal columns (m, m − 1) that are orthogonal to the vector 1."""
    return np.linalg.qr(np.ones((size, 1)), mode="complete")[0][:, 1:]


def restrict(laplacians: Array) -> Array:
    """Return Laplacians as matrices (..., m − 1, m − 1) on the complement of 1."""
    # Degrees are added up afresh: stored in single precision, they would hide a missing link.
    basis = complement(np.shape(laplacians)[-1])
    balanced = from_edge_weights(edge_weights(np.asarray(laplacians, dtype=float)))
    return np.asarray(basis.T @ balanced @ basis)
