"""The shortest route to the means that a space's abilities allow."""

from contextlib import nullcontext
from functools import partial
from typing import NamedTuple

import numpy as np

from .._threads import threads_from_blas
from ..geometry import Geometry, geometry_for
from ..protocol import Array, Mask
from ._iteration import automatic, named
from ._problems.pose import has_gradient, pose, rows_at_once
from ._solvers.accelerated import AcceleratedDescent
from ._solvers.solver import Solver
from ._three_methods import three_method_means

LARGE_JOB = 2**16  # floats in the logarithms of all rows


class Solutions(NamedTuple):
    """The means of k rows of weights. A row that is neither solved nor stopped has none."""

    means: Array
    solved: Mask
    stopped: Mask
    """The rows at which the solver stopped short of its tolerance."""


def solve(
    geometry: Geometry, points: Array, solver: Solver | None, weights: Array, starts: Array | None
) -> Solutions:
    """Find the mean of each row of weights, by a chosen solver or else by the first route open."""
    space = geometry.space
    if not len(weights):
        return _solutions(np.empty((0, *geometry.shape)))
    if solver is None:
        if hasattr(space, "mean") and not geometry.flat:
            return _where_finite(np.asarray(space.mean(points, weights), dtype=float))
        if geometry.linear:
            return _solutions(geometry.from_chart(weights @ geometry.to_chart(points)))
        if not has_gradient(geometry):
            return _solutions(*three_method_means(geometry, points, weights, starts))
    starts = None if starts is None else np.reshape(starts, (-1, *geometry.shape))
    if hasattr(space, "isometry") and not geometry.linear:
        return _in_image(geometry, points, solver, weights, starts)
    large = getattr(space, "thread_safe", False) and len(weights) * points.size >= LARGE_JOB
    # A trial step may overflow; it is then refused.
    with np.errstate(all="ignore"), threads_from_blas() if large else nullcontext():
        if solver is None and hasattr(space, "easy_means"):
            return _easy_rows_first(geometry, points, weights, starts)
        return _iterate(geometry, points, solver, weights, starts)


def _in_image(
    geometry: Geometry, points: Array, solver: Solver | None, weights: Array, starts: Array | None
) -> Solutions:
    """Solve in the space of which this one is a copy, so that each point is mapped only once."""
    space, there, back = geometry.space.isometry()
    images, starts = there(points), None if starts is None else there(starts)
    found = solve(geometry_for(space, images[0]), images, solver, weights, starts)
    found.means[~found.solved] = images[0]  # such a row may have no way back
    return found._replace(means=back(found.means))


def _easy_rows_first(
    geometry: Geometry, points: Array, weights: Array, starts: Array | None
) -> Solutions:
    """Iterate only on the rows that the space leaves open."""
    _keep_freed_memory(points.size)
    found = _where_finite(geometry.space.easy_means(points, weights, AcceleratedDescent.tolerance))
    if not found.solved.any():
        return _iterate(geometry, points, None, weights, starts)
    if not found.solved.all():
        rows = np.flatnonzero(~found.solved)
        rest = _iterate(geometry, points, None, weights[rows], _starts_of(rows, starts))
        found.means[rows], found.solved[rows], found.stopped[rows] = rest
    return found


def _iterate(
    geometry: Geometry, points: Array, solver: Solver | None, weights: Array, starts: Array | None
) -> Solutions:
    """Run a solver, or the automatic choice, on as many rows at a time as memory allows."""
    default = partial(solve, geometry, points, None)
    height, blocks = rows_at_once(geometry, points), []
    _keep_freed_memory(len(weights) * points.size)
    for top in range(0, len(weights), height):
        rows = slice(top, top + height)
        problem, own = pose(geometry, points, weights[rows]), _starts_of(rows, starts)
        end = automatic(problem, own) if solver is None else named(solver, default, problem, own)
        blocks.append((end.state.point, end.converged, ~end.converged & ~end.blocked))
    return Solutions(*map(np.concatenate, zip(*blocks, strict=True)))


def _keep_freed_memory(floats: int) -> None:
    """Let malloc reuse the arrays of one pass over so many floats, instead of paging in new ones.

    It does so for arrays below the largest that it has freed, up to 32 MB. That can halve the time
    of a pass over 10⁵ floats or more.
    """
    np.empty(min(8 * floats, 2**21))


def _starts_of(rows: Array | slice, starts: Array | None) -> Array | None:
    return starts if starts is None or len(starts) == 1 else starts[rows]


def _where_finite(means: Array) -> Solutions:
    finite = np.isfinite(means).reshape(len(means), -1)
    return _solutions(means, np.asarray(finite.all(axis=1)))


def _solutions(means: Array, solved: Mask | None = None) -> Solutions:
    """Return the results of a method that never stops short. By default, all rows are solved."""
    stopped = np.zeros(len(means), dtype=bool)
    return Solutions(means, ~stopped if solved is None else solved, stopped)
