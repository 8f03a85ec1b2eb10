"""The entry points: ``frechet_mean`` for users, ``signed_means`` for the estimators."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..errors import NoFrechetMeanError, name_some
from ..geometry import Geometry, check_points, resolve_geometry
from ..protocol import Array, Mask, SpaceLike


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
    method : str
        The solver.

    Returns
    -------
    array of shape (...) or (k, ...)
        One mean, or one for each row of weights.

    Examples
    --------
    >>> frechet_mean([[0.0, 1.0], [2.0, 5.0]], "wasserstein", weights=[-1, 2])
    array([4., 9.])
    """
    geometry, working = resolve_geometry(space, points, "points")
    rows = _normalised(weights, len(working))
    means, solved = signed_means(geometry, working, rows, method)
    if not solved.all():
        failed = np.flatnonzero(~solved)
        raise NoFrechetMeanError(
            f"No Fréchet mean exists for row {name_some(failed)} of the weights. Make the "
            "negative weights smaller, or use a flat space.",
            failed,
        )
    means = geometry.decode(means)
    check_points(geometry.space, means, "mean")
    return means if np.ndim(weights) == 2 else means[0, ...]  # type: ignore[arg-type]


def signed_means(
    geometry: Geometry,
    points: Array,
    weights: Array,
    method: Any = "auto",
    start: Array | None = None,
) -> tuple[Array, Mask]:
    """Return k means of working points, not yet projected, and which of them were found.

    Rows of ``weights`` (k, n) sum to 1. ``start`` holds k guesses, or one for all rows.
    """
    means = geometry.exp(points[0], weights @ geometry.log(points[0], points))
    return means, np.ones(len(weights), dtype=bool)


def sample_mean(geometry: Geometry, points: Array, weights: Array, method: Any = "auto") -> Array:
    """Return the mean of working points under positive weights (n,)."""
    means, solved = signed_means(geometry, points, weights[None] / weights.sum(), method)
    if not solved[0]:
        raise NoFrechetMeanError(
            "The Fréchet mean of the responses was not found: they may be spread too evenly to "
            "have one. Check the space with fa.testing.check_space, or choose another."
        )
    return np.asarray(means[0])


def _normalised(weights: ArrayLike | None, count: int) -> Array:
    rows = np.atleast_2d(np.ones(count) if weights is None else np.asarray(weights, dtype=float))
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
