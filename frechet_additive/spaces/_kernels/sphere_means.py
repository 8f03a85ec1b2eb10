"""Means of directions that lie within a quarter turn of them, from matrix products alone."""

import numpy as np

from ...protocol import Array

MOST_STEPS = 25
BLOCK = 2**15  # weights that are worked on at once: they stay in the cache
LEAST_CURVATURE = 0.1  # of the objective, below which a stationary point may be a saddle
FAINT = 1e-4  # of the largest weight: so light a point may lie anywhere
EPSILON = np.finfo(float).eps


def hemisphere_means(points: Array, weights: Array, tolerance: float) -> Array:
    """Return the means (k, m) of unit vectors (n, m), and NaN for rows that need a search."""
    points = _unit(points)
    height = max(1, BLOCK // len(points))
    blocks = (weights[top : top + height] for top in range(0, len(weights), height))
    return np.concatenate([_descend(points, block, tolerance) for block in blocks])


def _descend(points: Array, weights: Array, tolerance: float) -> Array:
    """Step along Σ w log(x, y) = Σ w θ / sin θ · (y − cos θ · x), over the mean curvature."""
    means, sizes, dimension = _unit(weights @ points), np.abs(weights), points.shape[1] - 1
    rounding = 8 * EPSILON * sizes.sum(axis=1)
    for _ in range(MOST_STEPS):
        cosines = np.clip(means @ points.T, EPSILON - 1, 1 - EPSILON)
        angles = np.arccos(cosines)
        pulls = weights * angles / np.sqrt(1 - cosines * cosines)
        descent = pulls @ points
        across = np.vecdot(descent, means)[:, None]  # Σ w θ cot θ
        descent -= across * means
        moving = (
            np.vecdot(descent, descent) > (tolerance * np.vecdot(sizes, angles) + rounding) ** 2
        )
        if not (moving & (across[:, 0] > LEAST_CURVATURE)).any():
            break
        # Half a squared distance curves by 1 towards its point, and by θ cot θ across.
        means = _unit(means + descent / (across + (1 - across) / dimension))
    curvature = np.where(weights > 0, pulls * cosines, weights).sum(axis=1)  # a lower bound
    far = (cosines < 0) & (sizes > FAINT * sizes.max(axis=1, keepdims=True))
    means[moving | far.any(axis=1) | ~(curvature > LEAST_CURVATURE)] = np.nan
    return means


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.sqrt(np.vecdot(vectors, vectors))[:, None])
