"""Means by iteration: which solvers run on a problem, and in which order."""

from collections.abc import Callable

import numpy as np

from ..protocol import Array, Mask
from ._problems.problem import Problem
from ._search import is_lower, reject_boundary, search
from ._solvers.accelerated import AcceleratedDescent
from ._solvers.pymanopt_solvers import TrustRegions
from ._solvers.solver import Outcome, Solver
from ._three_methods import three_method_means

type Default = Callable[[Array, Array], tuple[Array, Mask, Mask]]
"""From weights and starts to the solutions that "auto" gives."""


def automatic(problem: Problem, start: Array | None) -> Outcome:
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


def named(solver: Solver, default: Default, problem: Problem, start: Array | None) -> Outcome:
    """Run a chosen solver, and hold its doubtful rows against the ``default`` means.

    That tells a missing mean from a solver that stopped short. A solver that came to rest at a
    saddle or in a higher minimum is run again from the lower one.
    """
    geometry = problem.geometry
    if isinstance(solver, AcceleratedDescent) and not hasattr(geometry.space, "mean"):
        return search(solver, problem, start)
    start = problem.rough_start() if start is None else start
    if problem.convex.all():
        return _run(solver, problem, start)
    means, solved, stopped = default(problem.weights, start)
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
