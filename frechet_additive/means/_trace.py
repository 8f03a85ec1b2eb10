"""A solver's progress, iteration by iteration."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..geometry import check_points, resolve_geometry
from ..protocol import Array, SpaceLike
from ._mean import normalised
from ._problems.pose import pose
from ._search import reject_boundary
from ._solvers.accelerated import AcceleratedDescent
from ._solvers.names import resolve_solver
from ._solvers.solver import History


@dataclass(frozen=True)
class MeanTrace:
    """One run of a solver. Entry 0 of each curve belongs to the start.

    Attributes
    ----------
    point : array
        The last iterate.
    converged : bool
        Whether it lies inside the space and meets the solver's tolerance.
    objective : array of shape (iterations + 1,)
        Σ w d²(x, y).
    gradient_norm : array of shape (iterations + 1,)
        ‖Σ w log(x, y)‖, the norm of the gradient of half the objective.
    """

    point: Array
    converged: bool
    objective: Array
    gradient_norm: Array


def trace_mean(
    points: ArrayLike,
    space: SpaceLike,
    weights: ArrayLike | None = None,
    method: Any = "auto",
    start: ArrayLike | None = None,
) -> MeanTrace:
    """Run one solver once, and return its iterate and its curves, converged or not.

    The arguments are those of ``frechet_mean``, with one row of weights (n,) and an optional
    starting point. "auto" stands for ``AcceleratedDescent``.

    Examples
    --------
    >>> trace = trace_mean([[[1.0]], [[9.0]]], "bures_wasserstein", method="gradient_descent")
    >>> trace.converged, trace.point.round(9), trace.objective.round(3)
    (True, array([[4.]]), array([1.056, 1.   ]))
    """
    solver = resolve_solver(method) or AcceleratedDescent()
    geometry, working = resolve_geometry(space, points, "points")
    row = normalised(weights, len(working))
    if len(row) > 1:
        raise ValueError(f"weights has {len(row)} rows. Trace one row at a time.")
    history: History = []
    with np.errstate(all="ignore"):
        problem = pose(geometry, working, row)
        if start is None:
            first = problem.rough_start()
        else:
            first = np.asarray(start, dtype=float)[None]
            if first.shape[1:] != geometry.point_shape:
                raise ValueError(
                    f"start has shape {first.shape[1:]}. Pass one point, of shape "
                    f"{geometry.point_shape}."
                )
            check_points(geometry.space, first, "start")
            first = geometry.encode(first)
        outcome = solver.minimise(problem, first, history)
        reject_boundary(problem, outcome)
    point = geometry.decode(outcome.state.point)[0]
    return MeanTrace(point, bool(outcome.converged[0]), *np.array(history).T)
