"""Means of a few small matrices, whose cost in a general solver is nearly all Python.

Under positive weights the affine and the Bures-Wasserstein mean are the only stationary points,
so a small gradient proves a result and the descent needs no safeguards: it succeeds or gives up.
"""

import math
from collections.abc import Callable
from contextlib import suppress

import numpy as np

from ..._compile import compiled
from ...protocol import Array
from . import lane_loops as loops
from .matrix_algebra import LaneAlgebra

MOST_STEPS = 30
PATIENCE = 3  # steps in a row that may fail to lower the gradient

type Pull = Callable[[Array, Array, Array, Array], float]
"""From a base's Cholesky factor, packed factors of the points and packed weights to Σ w d.

Σ w log is added to the last argument. The points' factors are turned so that the next call, from
a base nearby, finds their columns almost orthogonal and needs few sweeps of Jacobi's method.
"""


def small_mean(
    points: Array,
    weights: Array,
    tolerance: float,
    pull: Pull,
    move: Callable[[Array, Array], Array],
) -> Array:
    """Return the mean under positive weights (n,) by Barzilai and Borwein's steps, or else NaN.

    ``move`` takes a base's Cholesky factor and a short step to a factor of the point reached.
    """
    algebra, shape = LaneAlgebra(weights.shape), points.shape[1:]
    factors = algebra.factor(points)
    shares = np.zeros(factors[:, 0, 0].shape)
    shares.flat[: len(weights)] = weights
    mean = (weights @ points.reshape(len(points), -1)).reshape(shape)
    mean = (mean + mean.T) / 2
    rate, last, least, misses = 1.0, None, math.inf, 0
    with suppress(np.linalg.LinAlgError):
        for _ in range(MOST_STEPS):
            lower, descent = np.linalg.cholesky(mean), np.zeros(shape)
            spread = pull(lower, factors, shares, descent)
            norm = math.sqrt(np.vdot(descent, descent))
            if norm <= tolerance * spread < math.inf:
                return np.asarray(mean)
            least, misses = (norm, 0) if norm < least else (least, misses + 1)
            if misses == PATIENCE:
                break
            if last is not None:
                change = last - descent
                rate *= np.vdot(last, change) / np.vdot(change, change)
            reached, last = move(lower, rate * descent), descent
            mean = reached @ reached.T
    return np.full(shape, np.nan)


@compiled
def affine_pull(lower: Array, factors: Array, weights: Array, descent: Array) -> float:
    """A ``Pull`` whose logarithms are U log(s²) Uᵀ, where L⁻¹ F = U s Vᵀ."""
    base = _in_every_lane(lower)
    axes = loops.solve(base, factors, False)
    roots = loops.singular_in_place(axes)
    blocks, size, lanes = roots.shape
    rates, spread = np.empty_like(roots), 0.0
    for block in range(blocks):
        for lane in range(lanes):
            square = 0.0
            for j in range(size):
                rates[block, j, lane] = 2 * math.log(roots[block, j, lane])
                square += rates[block, j, lane] ** 2
            spread += weights[block, lane] * math.sqrt(square)
    _add_up(loops.compose(axes, rates), weights, descent)
    _stretch_into(loops.times(base, axes, False), roots, factors)
    return spread


@compiled
def bures_pull(lower: Array, factors: Array, weights: Array, descent: Array) -> float:
    """A ``Pull`` whose logarithms are L⁻ᵀ U s Uᵀ − L, where Lᵀ F = U s Vᵀ."""
    base = _in_every_lane(lower)
    axes = loops.times(base, factors, True)
    roots = loops.singular_in_place(axes)
    logs = loops.solve(base, loops.compose(axes, roots), True)
    blocks, size, lanes = roots.shape
    spread = 0.0
    for block in range(blocks):
        squares = np.zeros(lanes)
        for j in range(size):
            for i in range(size):
                for lane in range(lanes):
                    logs[block, j, i, lane] -= lower[i, j]
                    squares[lane] += logs[block, j, i, lane] ** 2
        for lane in range(lanes):
            spread += weights[block, lane] * math.sqrt(squares[lane])
    _add_up(logs, weights, descent)
    _stretch_into(loops.solve(base, axes, True), roots, factors)
    return spread


@compiled
def _in_every_lane(matrix: Array) -> Array:
    return loops.pack(matrix.reshape((1, *matrix.shape)), np.zeros(1, np.uintp))


@compiled
def _add_up(packed: Array, weights: Array, total: Array) -> None:
    blocks, size, _, lanes = packed.shape
    for block in range(blocks):
        for j in range(size):
            for i in range(size):
                entry = 0.0
                for lane in range(lanes):
                    entry += weights[block, lane] * packed[block, j, i, lane]
                total[i, j] += entry


@compiled
def _stretch_into(columns: Array, lengths: Array, result: Array) -> None:
    blocks, size, _, lanes = columns.shape
    for block in range(blocks):
        for j in range(size):
            for i in range(size):
                for lane in range(lanes):
                    result[block, j, i, lane] = columns[block, j, i, lane] * lengths[block, j, lane]
