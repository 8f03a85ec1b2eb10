"""The graph Laplacian closest to a symmetric matrix G in the Frobenius norm.

With rᵢ the excess of node i's degree over Gᵢᵢ, the best edge weights are
wᵢⱼ = max(0, −Gᵢⱼ − (rᵢ + rⱼ) / 2). That leaves m piecewise linear equations for r, which
Newton's method solves exactly once it has found which edges are present. They are the gradient of
the convex function (‖r‖² + ‖w‖²) / 2 + Σ Gᵢᵢ rᵢ, which every step must lower.
"""

import numpy as np

from ..._compile import compiled
from ...protocol import Array
from .cholesky import factor, solve
from .newton import MOST_EVALUATIONS, SUFFICIENT_DECREASE, TOLERANCE
from .screening import RANK_TOLERANCE
from .simd import WIDTH, Lanes, as_lanes, load, spread, store, workspace
from .symmetric import as_stack


def nearest_laplacian(matrices: Array) -> Array:
    """Project matrices (..., m, m) onto the Laplacians."""
    return _project_all(as_stack(matrices)).reshape(np.shape(matrices))


@compiled
def _project_all(stack: Array) -> Array:
    size = stack.shape[1]
    projected, block = np.empty_like(stack), workspace(size, size)
    g = as_lanes(block)
    hessian, work = as_lanes(workspace(size, size)), as_lanes(workspace(4, size))
    for first in range(0, len(stack), WIDTH):
        load(stack, first, block)
        outside, scale = _symmetrise_and_test(g)
        if np.any(outside):
            _find_excess(g, outside, scale, hessian, work)
            _rebuild(g, work[0], outside)
        store(block, projected, first)
    return projected


@compiled
def _symmetrise_and_test(g: Lanes) -> tuple[Lanes, Lanes]:
    """Return whether the matrix is no Laplacian, and its largest absolute row sum."""
    highest = imbalance = scale = spread(0)
    for i in range(len(g)):
        for j in range(i):
            g[i, j] = g[j, i] = (g[i, j] + g[j, i]) / 2
            highest = max(g[i, j], highest)
    for i in range(len(g)):
        total = extent = spread(0)
        for j in range(len(g)):
            total += g[i, j]
            extent += abs(g[i, j])
        imbalance, scale = max(abs(total), imbalance), max(extent, scale)
    return max(highest > 0, imbalance > RANK_TOLERANCE / 2 * scale), scale


@compiled
def _find_excess(g: Lanes, outside: Lanes, scale: Lanes, hessian: Lanes, work: Lanes) -> None:
    """Take Newton steps from r = 0, and halve those that do not descend. r is ``work[0]``."""
    excess, step, gradient, newton = work[0], work[1], work[2], work[3]
    for i in range(len(g)):
        excess[i] = step[i] = spread(0)
    best, slope = spread(np.inf), spread(0)
    for _ in range(MOST_EVALUATIONS):
        value, rounding = _evaluate(g, excess, gradient, hessian)
        error = spread(0)
        for i in range(len(g)):
            error, newton[i] = max(abs(gradient[i]), error), -gradient[i]
        going = outside * (error > TOLERANCE * scale)
        if not np.any(going):
            return
        descended = value <= best + SUFFICIENT_DECREASE * slope + rounding
        factor(hessian)
        solve(hessian, newton)
        new_slope = spread(0)
        for i in range(len(g)):
            new_slope += newton[i] * gradient[i]
            step[i] = np.where(descended, newton[i], step[i] / 2)
            excess[i] += np.where(going, np.where(descended, step[i], -step[i]), 0)
        best, slope = np.where(descended, value, best), np.where(descended, new_slope, slope / 2)
    raise ValueError("No valid matrix was found. Predict closer to the range of the data.")


@compiled
def _evaluate(g: Lanes, excess: Lanes, gradient: Lanes, hessian: Lanes) -> tuple[Lanes, Lanes]:
    """Write the derivatives of the convex function, and return its value and rounding error."""
    squares = linear = extent = spread(0)
    for i in range(len(g)):
        degree = edges = spread(0)
        for j in range(i):
            weight = _weight(g[i, j], excess[i], excess[j])
            hessian[i, j] = present = 0.5 * (weight > 0)
            hessian[j, j] += present
            gradient[j] -= weight
            degree, edges, squares = degree + weight, edges + present, squares + weight * weight
        gradient[i], hessian[i, i] = excess[i] + g[i, i] - degree, 1 + edges
        squares += excess[i] * excess[i] / 2
        linear, extent = linear + g[i, i] * excess[i], extent + abs(g[i, i] * excess[i])
    return squares + linear, TOLERANCE * (squares + extent)


@compiled
def _rebuild(g: Lanes, excess: Lanes, outside: Lanes) -> None:
    for i in range(len(g)):
        degree = spread(0)
        for j in range(i):
            weight = np.where(outside, _weight(g[i, j], excess[i], excess[j]), 0)
            g[i, j] = g[j, i] = np.where(outside, 0 - weight, g[i, j])
            g[j, j] += weight
            degree += weight
        g[i, i] = np.where(outside, degree, g[i, i])


@compiled
def _weight(entry: Lanes, first: Lanes, second: Lanes) -> Lanes:
    return max(0, -entry - (first + second) / 2)
