"""The entry points: ``frechet_mean`` for users, ``signed_means`` for the estimators."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._phrases import name_some
from ..errors import NoFrechetMeanError
from ..geometry import Geometry, check_points, resolve_geometry
from ..protocol import Array, Mask, SpaceLike
from ._routes import solve
from ._solvers.names import resolve_solver
from ._solvers.solver import ConvergenceError


def frechet_mean(
    points: ArrayLike, space: SpaceLike, weights: ArrayLike | None = None, method: Any = "auto"
) -> Array:
    """Return the point that minimises the weighted sum of squared distances to ``points``.

    Parameters
    ----------
    points : array of shape (n, ...)
    space : str or GeodesicTransportSpace
    weights : array of shape (n,) or (k, n), optional
        Weights of either sign. Each row is divided by its sum, which must be positive.
    method : str or Solver
        "auto", a name from ``fa.means.SOLVERS``, or a solver with its own settings.

    Returns
    -------
    array of shape (...) or (k, ...)
        One mean, or one for each row of weights.

    Raises
    ------
    NoFrechetMeanError
        If the objective has no minimum inside the space.
    fa.means.ConvergenceError
        If the solver stops short of its tolerance.

    Examples
    --------
    >>> frechet_mean([[0.0, 1.0], [2.0, 5.0]], "wasserstein", weights=[-1, 2])
    array([4., 9.])
    """
    geometry, working = resolve_geometry(space, points, "points")
    rows = normalised(weights, len(working))
    means, solved, stopped = solve(geometry, working, resolve_solver(method), rows, None)
    if not solved.all():
        raise _stopped_short(method, stopped) if stopped.any() else _no_mean(rows, ~solved)
    means = geometry.decode(means)
    check_points(geometry.space, means, "mean")
    return means[0, ...] if weights is None or np.ndim(weights) < 2 else means


def signed_means(
    geometry: Geometry,
    points: Array,
    weights: Array,
    method: Any = "auto",
    start: Array | None = None,
) -> tuple[Array, Mask]:
    """Return k means of working points, not yet projected, and which of them were found.

    Rows of ``weights`` (k, n) sum to 1. ``start`` holds k guesses, or one for all rows.
    A row without a mean is marked, and its entry means nothing. A solver other than "auto" that
    stops short of its tolerance raises ``ConvergenceError``.
    """
    means, solved, stopped = solve(geometry, points, resolve_solver(method), weights, start)
    if stopped.any() and method != "auto":
        raise _stopped_short(method, stopped)
    return means, solved


def sample_mean(geometry: Geometry, points: Array, weights: Array, method: Any = "auto") -> Array:
    """Return the mean of working points under positive weights (n,)."""
    means, solved = signed_means(geometry, points, weights[None] / weights.sum(), method)
    if not solved[0]:
        raise NoFrechetMeanError(
            "The Fréchet mean of the responses was not found: they may be spread too evenly to "
            "have one. Check the space with fa.testing.check_space, or choose another."
        )
    return np.asarray(means[0])


def normalised(weights: ArrayLike | None, count: int) -> Array:
    """Validate users' weights, and return rows (k, n) that sum to 1."""
    if weights is None:
        return np.full((1, count), 1 / count)
    rows = np.atleast_2d(np.asarray(weights, dtype=float))
    if rows.ndim != 2 or rows.shape[1] != count or not len(rows):
        raise ValueError(
            f"weights has shape {np.shape(rows)} but there are {count} points. Pass shape "
            f"({count},) for one mean or (k, {count}) for k means."
        )
    if not np.isfinite(rows).all():
        row = np.flatnonzero(~np.isfinite(rows).all(axis=1))[0]
        raise ValueError(f"Row {row} of weights contains NaN or infinity. Use finite weights.")
    totals = rows.sum(axis=1, keepdims=True)
    unusable = np.flatnonzero(totals[:, 0] <= 1e-12 * np.abs(rows).sum(axis=1))
    if len(unusable):
        raise ValueError(
            f"Row {unusable[0]} of weights sums to {totals[unusable[0], 0]:.3g}. The sum must be "
            "positive: make the negative weights smaller."
        )
    return np.asarray(rows / totals)


def _stopped_short(method: Any, stopped: Mask) -> ConvergenceError:
    rows = np.flatnonzero(stopped)
    return ConvergenceError(
        f"The solver {method!r} stopped short of its tolerance for row {name_some(rows)} of the "
        "weights. Pass a solver from fa.means with more max_iterations or a looser tolerance, or "
        "try another; fa.means.trace_mean shows its progress.",
        rows,
    )


def _no_mean(weights: Array, failed: Mask) -> NoFrechetMeanError:
    rows = np.flatnonzero(failed)
    remedy = (
        'Make the negative weights smaller, or use a flat space such as "log_euclidean".'
        if weights[rows].min() < 0
        else "No weight is negative, so check that the space's methods return its points "
        "even after many steps: normalise their results."
    )
    return NoFrechetMeanError(
        f"No Fréchet mean exists for row {name_some(rows)} of the weights: the objective "
        f"has no minimum inside the space. {remedy}",
        rows,
    )
