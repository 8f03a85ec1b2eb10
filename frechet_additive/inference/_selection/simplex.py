"""Newton's method over the vectors that are not negative and have a given sum."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from ...protocol import Array

MOST_STEPS = 100
MOST_HALVINGS = 8


class Minimum(NamedTuple):
    """The last iterate, its value, and the gain that one more step promised."""

    point: Array
    value: float
    promised: float


def minimise_on_simplex(
    function: Callable[[Array], tuple[float, Array]],
    hessian: Callable[[Array], Array],
    start: Array,
    tolerance: float,
) -> Minimum:
    """Descend from ``start``, keeping its sum, until a step promises less than ``tolerance``.

    ``function`` gives the value, which may be infinite, and the gradient. ``hessian`` only steers,
    so an approximation will do.
    """
    point, (value, gradient) = start, function(start)
    if not np.isfinite(value) or not start.any():
        return Minimum(point, value, 0.0 if np.isfinite(value) else np.inf)
    for _ in range(MOST_STEPS):
        step = _newton_target(point, gradient, hessian(point)) - point
        promised = float(-gradient @ step)
        if promised <= tolerance:
            break
        for length in 0.5 ** np.arange(MOST_HALVINGS):
            trial = function(point + length * step)
            if trial[0] < value - 1e-4 * length * promised:
                point, (value, gradient) = point + length * step, trial
                break
        else:
            break
    return Minimum(point, value, promised)


def _newton_target(point: Array, gradient: Array, hessian: Array) -> Array:
    """Minimise a convex quadratic model over the entries that are positive or would rise."""
    total = point.sum()
    excess = gradient - gradient @ point / total
    free = np.flatnonzero((point > 0) | (excess < 0))
    values, vectors = np.linalg.eigh(hessian[np.ix_(free, free)])
    if not values.any():
        return point
    roots = np.sqrt(np.maximum(np.abs(values), 1e-10 * np.abs(values).max()))
    factor = roots[:, None] * vectors.T
    goal = factor @ point[free] - excess[free] @ vectors / roots
    # The model is ‖factor · x − goal‖², least at the shortest vector in these corners' hull.
    corners = total * factor - goal[:, None]
    system = np.vstack([corners / np.abs(corners).max(initial=1e-300), np.ones(len(free))])
    shares, _ = nnls(system, np.append(np.zeros(len(free)), 1), maxiter=50 * len(free))
    target = np.zeros_like(point)
    target[free] = total * shares / shares.sum()
    return target
