"""From a solver's stationary points to minima: boundaries, corners and rival minima."""

import numpy as np

from ..geometry import find_faults
from ..protocol import Array, Mask
from ._problems.problem import Problem
from ._solvers.solver import Outcome, Solver

CANDIDATES = 64  # data points whose objective is compared, to choose further starts
RESTARTS = 6
OUTERMOST = 4  # points that show whether the data reach round the space
EDGE = 1e-7  # of the spread: a mean closer than this to the boundary lies on it


def search(solver: Solver, problem: Problem, start: Array | None) -> Outcome:
    """Minimise from ``start``, then from other points for rows that may have a better minimum."""
    outcome = _settle(solver, problem, problem.rough_start() if start is None else start)
    if problem.geometry.linear or getattr(problem.geometry.space, "unique_means", False):
        return outcome
    rows = np.flatnonzero(outcome.blocked | _reaches_round(problem, outcome.state.point))
    if len(rows):
        starts = _best_points(problem.select(rows))
        rivals = _settle(solver, problem.select(np.tile(rows, len(starts))), np.concatenate(starts))
        for block in np.arange(len(starts) * len(rows)).reshape(len(starts), -1):
            rival, held = rivals[block], outcome[rows]
            better = is_lower(rival, held) | (rival.converged & ~held.converged)
            better &= ~is_lower(held, rival)
            outcome[rows[better]] = rival[better]
    return outcome


def is_lower(first: Outcome, second: Outcome) -> Mask:
    """Tell in which rows the first objective is lower by more than the solvers' inaccuracy."""
    a, b = first.state, second.state
    unsettled = np.where(second.converged, b.norm, 0)
    return np.asarray(a.objective < b.objective - b.spread * (1e-9 * b.spread + 2 * unsettled))


def reject_boundary(problem: Problem, outcome: Outcome) -> None:
    """Mark as blocked the rows that ended on the edge of the space."""
    space, state = problem.geometry.space, outcome.state
    outside = np.zeros_like(outcome.blocked)
    if hasattr(space, "boundary_distance") and problem.signed.any():
        depths = space.boundary_distance(state.point[problem.signed])
        outside[problem.signed] = depths <= EDGE * state.spread[problem.signed]
    if not (hasattr(space, "project") or problem.geometry.linear):
        outside[list(find_faults(space, state.point))] = True
    outcome.converged &= ~outside
    outcome.blocked |= outside


def _settle(solver: Solver, problem: Problem, starts: Array) -> Outcome:
    outcome = solver.minimise(problem, starts)
    if hasattr(problem.geometry.space, "opposite"):
        for row in np.flatnonzero(~outcome.converged & problem.signed)[:, None]:
            outcome[row] = _try_corner(problem.select(row), outcome[row])
    reject_boundary(problem, outcome)
    return outcome


def _try_corner(problem: Problem, outcome: Outcome) -> Outcome:
    """Test the point opposite the farthest negative weight, where the objective has a pit.

    No gradient exists there. It is a minimum if the pit is steeper than the other points' pull.
    """
    geometry, points, weights = problem.geometry, problem.points, problem.weights[0]
    farthest = np.where(weights < 0, geometry.distance(outcome.state.point, points), -1).argmax()
    corner = geometry.space.opposite(points[[farthest]])
    depth = geometry.distance(corner[0], points[farthest])
    in_pit = geometry.distance(points[farthest], points) <= 1e-9 * depth
    pull = Problem(geometry, points, np.where(in_pit, 0, weights)[None]).evaluate(corner).norm
    if not pull[0] <= -weights[in_pit].sum() * depth:
        return outcome
    state = problem.evaluate(corner)
    state.norm[:] = 0
    found = Outcome(state, np.ones(1, dtype=bool), np.zeros(1, dtype=bool))
    return outcome if is_lower(outcome, found) else found


def _reaches_round(problem: Problem, means: Array) -> Mask:
    """Find rows where a geodesic from the mean to a point, doubled, is no longer shortest."""
    geometry, sizes = problem.geometry, np.abs(problem.weights)
    counts = sizes > 1e-4 * sizes.max(axis=1, keepdims=True)
    distances = np.where(counts, problem.distances(means), 0)
    far = np.argpartition(-distances, min(OUTERMOST, sizes.shape[1]) - 1)[:, :OUTERMOST]
    bases, ends = means[:, None], problem.points[far]
    try:
        lengths = geometry.distance(bases, geometry.transport(bases, ends, ends))
    except ValueError, ArithmeticError:
        return np.ones(len(means), dtype=bool)
    return np.asarray(~(lengths >= 1.999 * np.take_along_axis(distances, far, 1)).all(axis=1))


def _best_points(problem: Problem) -> Array:
    """Return for each row the few points, of a sample and its opposites, of least objective."""
    sample = problem.points[problem.random.permutation(len(problem.points))[:CANDIDATES]]
    if hasattr(problem.geometry.space, "opposite"):
        sample = np.concatenate([sample, problem.geometry.space.opposite(sample)])
    objectives = problem.distances(sample) ** 2 @ problem.weights.T
    return sample[np.argsort(objectives, axis=0)[:RESTARTS]]
