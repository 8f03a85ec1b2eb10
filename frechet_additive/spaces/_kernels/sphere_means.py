"""Means of directions that need no search, from matrix products alone."""

import numpy as np

from ...protocol import Array, Mask

MOST_STEPS = 25
BLOCK = 2**15  # weights that are worked on at once: they stay in the cache
LEAST_CURVATURE = 0.1  # of the objective, below which a stationary point may be a saddle
FAINT = 1e-4  # of the largest weight: so light a point may lie anywhere
EPSILON = np.finfo(float).eps


def direct_means(points: Array, weights: Array, tolerance: float) -> Array:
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
    doubtful = far.any(axis=1)  # beyond a quarter turn, another minimum may be lower
    if doubtful.any():
        doubtful &= ~_is_global(means, points, weights, pulls, curvature)
    means[moving | doubtful | ~(curvature > LEAST_CURVATURE)] = np.nan
    return means


def _is_global(means: Array, points: Array, weights: Array, pulls: Array, curvature: Array) -> Mask:
    """Tell which stationary points are provably lower than all other points.

    Let λ = Σ w θ cot θ over the positive weights, and let the negative ones add up to −W and pull
    with strength g. θ² is convex in cos θ, and curves by at most 2 along a geodesic. So at distance
    r the objective is higher by at least 2 λ (1 − cos r) − W r² − 2 g (r − sin r). Divided by r²,
    that is least at r = π.
    """
    negative = -np.minimum(weights, 0).sum(axis=1)
    push = np.minimum(pulls, 0) @ points
    strength = np.linalg.norm(push - np.vecdot(push, means)[:, None] * means, axis=1)
    return np.asarray(4 * (curvature + negative) > np.pi**2 * negative + 2 * np.pi * strength)


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.sqrt(np.vecdot(vectors, vectors))[:, None])
