"""Which kind of problem a space's abilities allow."""

import math

from ...geometry import Geometry
from ...protocol import Array
from .newton import NewtonProblem, newton_rows
from .problem import Problem

ROW_BLOCK_FLOATS = 2**21  # weights and iterates of the rows that are solved together


def has_gradient(geometry: Geometry) -> bool:
    """Tell whether a problem can be posed: from logarithms, or by differentiating a distance."""
    needs = "pymanopt_manifold", "squared_distance"
    return geometry.has_log or all(hasattr(geometry.space, name) for name in needs)


def rows_at_once(geometry: Geometry, points: Array) -> int:
    """Return how many rows of weights one problem has the memory for."""
    height = max(1, ROW_BLOCK_FLOATS // (len(points) + 8 * math.prod(geometry.shape)))
    return min(height, newton_rows(geometry, points) or height)


def pose(geometry: Geometry, points: Array, weights: Array) -> Problem:
    """Return the problem, with the gradient that the space's abilities give."""
    if geometry.has_log:
        newton = len(weights) <= newton_rows(geometry, points)
        return (NewtonProblem if newton else Problem)(geometry, points, weights)
    if not has_gradient(geometry):
        raise TypeError(
            f'{geometry.space!r} has no log and exp, which this solver needs. Use "auto".'
        )
    from .differentiable import AutogradProblem

    return AutogradProblem(geometry, points, weights)
