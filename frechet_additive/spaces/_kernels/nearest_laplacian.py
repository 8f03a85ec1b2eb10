"""The graph Laplacian closest to a symmetric matrix G in the Frobenius norm.

With rᵢ the excess of node i's degree over Gᵢᵢ, the best edge weights are
wᵢⱼ = max(0, −Gᵢⱼ − (rᵢ + rⱼ) / 2). That leaves m piecewise linear equations for r, which
Newton's method solves exactly once it has found which edges are present.
"""

import numpy as np

from ...protocol import Array, Mask
from .newton import solve_dual
from .screening import RANK_TOLERANCE
from .symmetric import as_stack, diagonals, symmetrise


def nearest_laplacian(matrices: Array) -> Array:
    """Project matrices (..., m, m) onto the Laplacians."""
    stack = symmetrise(as_stack(matrices))
    weights = edge_weights(stack)
    scales = np.abs(diagonals(stack)).max(axis=1)
    unbalanced = np.abs(row_sums(stack)).max(axis=1) > RANK_TOLERANCE * scales
    outside = unbalanced | (weights.min(axis=(1, 2)) < 0)
    stack[outside] = solve_dual(_Degrees, stack[outside], np.zeros((outside.sum(), stack.shape[1])))
    return stack.reshape(np.shape(matrices))


def edge_weights(laplacians: Array) -> Array:
    """Return the adjacency matrices (..., m, m)."""
    weights = 0.0 - laplacians
    diagonals(weights)[:] = 0
    return weights


def from_edge_weights(weights: Array) -> Array:
    """Undo ``edge_weights``."""
    laplacians = 0.0 - weights
    diagonals(laplacians)[:] = row_sums(weights)
    return laplacians


def row_sums(matrices: Array) -> Array:
    """Return the sums (..., m), several times as fast as ``sum`` does along so short an axis."""
    return np.asarray(np.einsum("...j->...", matrices))


class _Degrees:
    def __init__(self, matrices: Array, excess: Array) -> None:
        shifted = matrices + (excess[:, :, None] + excess[:, None, :]) / 2
        self.weights = np.maximum(edge_weights(shifted), 0)
        targets = diagonals(matrices)
        squares = (np.vecdot(excess, excess) + np.sum(self.weights**2, axis=(1, 2))) / 2
        self.value = squares + np.vecdot(targets, excess)
        self.value_scale = squares + np.abs(targets * excess).sum(axis=1)
        self.gradient = excess + targets - row_sums(self.weights)
        self.gradient_scale = row_sums(np.abs(matrices)).max(axis=1)

    def newton_steps(self, rows: Mask) -> Array:
        hessians = (self.weights[rows] > 0) / 2
        diagonals(hessians)[:] = 1 + row_sums(hessians)
        return -np.linalg.solve(hessians, self.gradient[rows, :, None])[..., 0]

    def solutions(self, rows: Mask) -> Array:
        return from_edge_weights(self.weights[rows])
