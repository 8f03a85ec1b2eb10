"""geomstats' operations on stacks of equal length, with their gaps filled."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...protocol import Array, Mask

CLOSE = 1e-3  # below this, a distance computed by arccos or arccosh has lost digits
TINY = 1e-8  # what geomstats takes for zero
NUDGE = 1e-3
RUNG_SCALE = 0.25  # shortens a vector so that the ladder stays where logarithms are unique


def distance(manifold: Any, a: Array, b: Array) -> Array:
    """Return distances, as lengths of logarithms where points are close."""
    if _is_product(manifold):
        return np.asarray(np.linalg.norm(_by_factor(distance, manifold, a, b), axis=0))
    distances = np.array(manifold.metric.dist(a, b), dtype=float).reshape(len(a))
    close = ~(distances > CLOSE)
    if close.any():
        squares = manifold.metric.squared_norm(log(manifold, a[close], b[close]), a[close])
        distances[close] = np.sqrt(np.abs(squares))  # rounding can make a hyperboloid's negative
    return distances


def log(manifold: Any, base: Array, point: Array) -> Array:
    """Return logarithms, also between equal points and between antipodes."""
    if _is_product(manifold):
        return np.asarray(manifold.embed_to_product(_by_factor(log, manifold, base, point)))
    vectors = np.zeros_like(base)
    gaps = _sizes(point - base)
    apart = gaps > 0
    if apart.any():
        vectors[apart] = manifold.metric.log(point[apart], base[apart])
    # Between points equal to rounding, arccosh and the like meet a number just out of range.
    lost = ~np.isfinite(_sizes(vectors)) & (gaps <= 100 * TINY * _sizes(base))
    if lost.any():
        vectors[lost] = manifold.to_tangent((point - base)[lost], base[lost])
    lost = (_sizes(vectors) < CLOSE * gaps) & (gaps > CLOSE * _sizes(base))
    if lost.any():
        vectors[lost] = _log_of_antipodes(manifold, base[lost], point[lost], vectors[lost])
    return vectors


def exp(manifold: Any, base: Array, vector: Array) -> Array:
    """Return exponentials, also of the tiny vectors that some metrics round to zero."""
    if _is_product(manifold):
        return np.asarray(manifold.embed_to_product(_by_factor(exp, manifold, base, vector)))
    points = base.copy()
    sizes = _sizes(vector)
    moving = sizes != 0
    if moving.any():
        points[moving] = manifold.metric.exp(vector[moving], base[moving])
    stuck = np.flatnonzero((sizes <= TINY) & (_sizes(points - base) < sizes / 50))
    if len(stuck):
        straight = base[stuck] + manifold.to_tangent(vector[stuck], base[stuck])
        inside = np.reshape(manifold.belongs(straight), len(stuck))
        points[stuck[inside]] = straight[inside]
    return points


def transport(manifold: Any, a: Array, b: Array, c: Array) -> Array:
    """Return exp at ``c`` of the parallel transport of log(a, b)."""
    if _is_product(manifold):
        return np.asarray(manifold.embed_to_product(_by_factor(transport, manifold, a, b, c)))
    vectors, path = log(manifold, a, b), log(manifold, a, c)
    moving: Mask = (_sizes(vectors) > 0) & (_sizes(path) > 0)
    if moving.any():
        vector, start, direction = vectors[moving], a[moving], path[moving]
        try:
            vectors[moving] = manifold.metric.parallel_transport(vector, start, direction=direction)
        except NotImplementedError:
            vectors[moving] = _pole_ladder(manifold, vector, start, direction, c[moving])
    return exp(manifold, c, vectors)


def _pole_ladder(manifold: Any, vector: Array, start: Array, path: Array, end: Array) -> Array:
    """Reflect in the midpoint, then in the end. On a symmetric space this is exact."""
    middle = exp(manifold, start, path / 2)
    tip = exp(manifold, start, RUNG_SCALE * vector)
    reflected = exp(manifold, middle, -log(manifold, middle, tip))
    return -log(manifold, end, reflected) / RUNG_SCALE


def _log_of_antipodes(manifold: Any, base: Array, point: Array, found: Array) -> Array:
    """Replace a logarithm that wrongly vanishes by the way to a point just beside the target."""
    metric = manifold.metric
    distances = np.reshape(metric.dist(base, point), len(base))
    right = np.reshape(metric.norm(found, base), len(base)) >= distances / 2
    right |= distances < CLOSE
    if right.all():
        return found
    askew = np.random.default_rng(0).normal(size=base.shape[1:]) + np.zeros_like(base)
    beside = metric.exp(NUDGE * manifold.to_tangent(askew, point), point)
    vectors = np.reshape(metric.log(beside, base), base.shape)
    vectors = (vectors.T * (distances / metric.norm(vectors, base))).T
    vectors[right] = found[right]
    if (_sizes(exp(manifold, base, vectors) - point) > 1e-6 * _sizes(point))[~right].any():
        raise ValueError(
            f"Two points of {type(manifold).__name__} are opposite, and geomstats finds no "
            "geodesic between them. Drop one of them, or move it slightly."
        )
    return np.asarray(vectors)


def _is_product(manifold: Any) -> bool:
    return hasattr(manifold, "project_from_product") and hasattr(manifold.metric, "factors")


def _by_factor(operation: Callable[..., Array], manifold: Any, *stacks: Array) -> list[Array]:
    parts = zip(manifold.factors, *map(manifold.project_from_product, stacks), strict=True)
    return [operation(*part) for part in parts]


def _sizes(stack: Array) -> Array:
    return np.asarray(np.abs(stack).reshape(len(stack), -1).max(axis=1))
