"""Which solver a space and a ``method`` call for."""

import math
from difflib import get_close_matches
from typing import Any

import numpy as np

from ..geometry import Geometry, geometry_for
from ..protocol import Array, Mask
from ._descent import AcceleratedDescent
from ._first_order import RSGD, RSPIDER, RSRG, RSVRG, GradientDescent
from ._newton import NewtonProblem, newton_rows
from ._problem import Problem
from ._pymanopt import ConjugateGradient, SteepestDescent, TrustRegions
from ._search import is_lower, reject_boundary, search
from ._solver import Outcome, Solver
from ._three_methods import three_method_means

SOLVERS: dict[str, type[Solver]] = {
    "accelerated": AcceleratedDescent,
    "steepest_descent": SteepestDescent,
    "conjugate_gradient": ConjugateGradient,
    "trust_regions": TrustRegions,
    "gradient_descent": GradientDescent,
    "rsgd": RSGD,
    "rsvrg": RSVRG,
    "rsrg": RSRG,
    "rspider": RSPIDER,
}

ROW_BLOCK_FLOATS = 2**21  # weights and iterates of the rows that are solved together

Solutions = tuple[Array, Mask, Mask]
"""The means, the rows that are solved, and the rows at which the solver stopped short."""


def resolve_solver(method: Any) -> Solver | None:
    """Return the solver that a name or an instance stands for, and None for "auto"."""
    if isinstance(method, Solver):
        return method
    if not isinstance(method, str):
        raise TypeError(
            f"{method!r} is not a solver. Pass a name, or an instance such as fa.means.RSVRG()."
        )
    if method != "auto" and method not in SOLVERS:
        near = "".join(
            f'Did you mean "{m}"? ' for m in get_close_matches(method.lower(), SOLVERS, 1)
        )
        raise ValueError(f'Unknown solver "{method}". {near}Choose auto, {", ".join(SOLVERS)}.')
    return None if method == "auto" else SOLVERS[method]()


def pose(geometry: Geometry, points: Array, weights: Array) -> Problem:
    """Return the problem, with the gradient that the space's abilities give."""
    if geometry.has_log:
        newton = len(weights) <= newton_rows(geometry, points)
        return (NewtonProblem if newton else Problem)(geometry, points, weights)
    if not _is_differentiable(geometry):
        raise TypeError(
            f'{geometry.space!r} has no log and exp, which this solver needs. Use "auto".'
        )
    from ._autograd import AutogradProblem

    return AutogradProblem(geometry, points, weights)


def solve(
    geometry: Geometry, points: Array, weights: Array, method: Any, start: Array | None
) -> Solutions:
    """Find the mean of each row of weights."""
    solver, count = resolve_solver(method), len(weights)
    none = np.zeros(count, dtype=bool)
    if not count:
        return np.empty((0, *geometry.shape)), none, none
    if solver is None:
        if hasattr(geometry.space, "mean") and not geometry.flat:
            means = np.asarray(geometry.space.mean(points, weights), dtype=float)
            return means, np.isfinite(means.reshape(count, -1)).all(axis=1), none
        if geometry.flat:
            return weights @ points, ~none, none
        if geometry.linear:
            return geometry.exp(points[0], weights @ geometry.log(points[0], points)), ~none, none
        if not (geometry.has_log or _is_differentiable(geometry)):
            return *three_method_means(geometry, points, weights, start), none
    starts = None if start is None else np.reshape(start, (-1, *geometry.shape))
    if hasattr(geometry.space, "isometry") and not geometry.linear:
        return _in_image(geometry, points, weights, method, starts)
    if solver is None and hasattr(geometry.space, "easy_means"):
        return _easy_rows_first(geometry, points, weights, starts)
    return _iterate(solver, geometry, points, weights, starts)


def _in_image(
    geometry: Geometry, points: Array, weights: Array, method: Any, starts: Array | None
) -> Solutions:
    """Solve in the space of which this one is a copy, so that each point is mapped only once."""
    space, there, back = geometry.space.isometry()
    images, starts = there(points), None if starts is None else there(starts)
    found, solved, stopped = solve(geometry_for(space, images[0]), images, weights, method, starts)
    found[~solved] = images[0]  # such a row may have no way back
    return back(found), solved, stopped


def _easy_rows_first(
    geometry: Geometry, points: Array, weights: Array, starts: Array | None
) -> Solutions:
    """Iterate only on the rows that the space leaves open."""
    with np.errstate(all="ignore"):
        means = geometry.space.easy_means(points, weights, AcceleratedDescent.tolerance)
    solved = np.isfinite(means.reshape(len(means), -1)).all(axis=1)
    rows, stopped = np.flatnonzero(~solved), np.zeros_like(solved)
    if len(rows):
        own = starts if starts is None or len(starts) == 1 else starts[rows]
        found = _iterate(None, geometry, points, weights[rows], own)
        means[rows], solved[rows], stopped[rows] = found
    return means, solved, stopped


def _iterate(
    solver: Solver | None, geometry: Geometry, points: Array, weights: Array, starts: Array | None
) -> Solutions:
    """Run a solver, or the automatic choice, on as many rows at a time as memory allows."""
    height = max(1, ROW_BLOCK_FLOATS // (len(points) + 8 * math.prod(geometry.shape)))
    height = min(height, newton_rows(geometry, points) or height)
    # Once it has freed one large array, malloc keeps smaller ones instead of paging them in anew.
    np.empty(ROW_BLOCK_FLOATS)
    blocks = []
    with np.errstate(all="ignore"):  # a trial step may overflow; it is then refused
        for top in range(0, len(weights), height):
            problem = pose(geometry, points, weights[top : top + height])
            own = starts if starts is None or len(starts) == 1 else starts[top : top + height]
            outcome = _automatic(problem, own) if solver is None else _named(solver, problem, own)
            stopped = ~outcome.converged & ~outcome.blocked
            blocks.append((outcome.state.point, outcome.converged, stopped))
    means, solved, stopped = map(np.concatenate, zip(*blocks, strict=True))
    return means, solved, stopped


def _is_differentiable(geometry: Geometry) -> bool:
    return all(hasattr(geometry.space, name) for name in ("pymanopt_manifold", "squared_distance"))


def _automatic(problem: Problem, start: Array | None) -> Outcome:
    """Descend, then hand to pymanopt the rows that were still moving."""
    if not problem.geometry.has_log:
        return _by_autograd(problem, start)
    outcome = search(AcceleratedDescent(), problem, start)
    rows = np.flatnonzero(~outcome.converged & ~outcome.blocked)
    if len(rows):
        outcome[rows] = _run(TrustRegions(), problem.select(rows), outcome.state.point[rows])
    return outcome


def _by_autograd(problem: Problem, start: Array | None) -> Outcome:
    """Use pymanopt, and the three methods where a mean lies too near a point to differentiate."""
    outcome = search(TrustRegions(), problem, start)
    rows = np.flatnonzero(~outcome.converged)
    if len(rows):
        means, solved = three_method_means(
            problem.geometry, problem.points, problem.weights[rows], None
        )
        outcome.state.point[rows] = means
        outcome.converged[rows], outcome.blocked[rows] = solved, ~solved
    return outcome


def _named(solver: Solver, problem: Problem, start: Array | None) -> Outcome:
    """Run a chosen solver, and hold its doubtful rows against the automatic choice.

    That tells a missing mean from a solver that stopped short. A solver that came to rest at a
    saddle or in a higher minimum is run again from the lower one.
    """
    geometry = problem.geometry
    if isinstance(solver, AcceleratedDescent) and not hasattr(geometry.space, "mean"):
        return search(solver, problem, start)
    start = problem.rough_start() if start is None else start
    if problem.convex.all():
        return _run(solver, problem, start)
    means, solved, stopped = solve(geometry, problem.points, problem.weights, "auto", start)
    means[~solved] = problem.rough_start()
    outcome = Outcome(problem.evaluate(means), solved, ~solved & ~stopped)
    rows = np.flatnonzero(~outcome.blocked)
    if len(rows):
        best = outcome[rows]
        found = _run(solver, problem.select(rows), start if len(start) == 1 else start[rows])
        higher = best.converged & (found.blocked | (found.converged & is_lower(best, found)))
        if higher.any():
            found[higher] = _run(solver, problem.select(rows[higher]), best.state.point[higher])
        found.blocked &= ~best.converged
        outcome[rows] = found
    return outcome


def _run(solver: Solver, problem: Problem, starts: Array) -> Outcome:
    outcome = solver.minimise(problem, starts)
    reject_boundary(problem, outcome)
    return outcome
