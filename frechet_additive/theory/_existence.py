"""Sufficient conditions for a signed mean to exist, and bounds on its eigenvalues."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..geometry import resolve_geometry
from ..means import normalised
from ..protocol import Array, SpaceLike
from ._spectra import extreme_roots


@dataclass(frozen=True)
class Condition:
    """An inequality ``positive > negative``, for one row of weights or for each of k rows.

    Attributes
    ----------
    holds : bool, or array of shape (k,)
    margin : float, or array of shape (k,)
        ``positive − negative``, in the units of distance.
    positive, negative : float, or array of shape (k,)
        The sides that belong to the positive and to the negative weights.
    """

    holds: Any
    margin: Any
    positive: Any
    negative: Any

    def __bool__(self) -> bool:
        """Tell whether the inequality holds for every row."""
        return bool(np.all(self.holds))


def spectral_dominance(
    points: ArrayLike, weights: ArrayLike, space: SpaceLike = "bures_wasserstein"
) -> Condition:
    """Evaluate condition (4), Σ w⁺ √λmin > Σ w⁻ √λmax, under which a mean exists.

    It is sufficient, not necessary: where it fails, ``frechet_mean`` may still succeed.

    Parameters
    ----------
    points : array of shape (n, m, m)
    weights : array of shape (n,) or (k, n)
        Each row is divided by its sum, as in ``frechet_mean``.
    space : str or GeodesicTransportSpace
        "bures_wasserstein", or the Laplacians under that metric.

    Examples
    --------
    >>> float(spectral_dominance([np.eye(2), 9 * np.eye(2)], [2, -1]).margin)
    -1.0
    """
    plus, minus, least, most = _split(points, weights, space)
    return _condition(plus @ least, minus @ most)


def pairwise_condition(
    points: ArrayLike, weights: ArrayLike, space: SpaceLike = "bures_wasserstein"
) -> Condition:
    """Evaluate condition (7), μ₊ min √λmin > μ₋ max √λmax, which implies spectral dominance.

    Under it every stochastic step on a positive and a negative point stays positive definite.
    The arguments are those of ``spectral_dominance``.

    Examples
    --------
    >>> float(pairwise_condition([[[4.0]], [[9.0]], [[1.0]]], [1, 1, -1]).margin)
    3.0
    """
    plus, minus, least, most = _split(points, weights, space)
    return _condition(
        plus.sum(axis=-1) * np.where(plus > 0, least, np.inf).min(axis=-1),
        minus.sum(axis=-1) * np.where(minus > 0, most, 0).max(axis=-1),
    )


def eigenvalue_bounds(
    points: ArrayLike, weights: ArrayLike, space: SpaceLike = "bures_wasserstein"
) -> tuple[Any, Any]:
    """Return a lower and an upper bound on the eigenvalues of every stationary point.

    The lower bound is the square of the margin of spectral dominance, and 0 where that fails.
    For Laplacians both refer to the pseudo-inverse, before projection. The arguments are those of
    ``spectral_dominance``.

    Examples
    --------
    >>> lower, upper = eigenvalue_bounds([np.diag([4.0, 9.0]), np.eye(2)], [2, -1])
    >>> float(lower), float(upper)
    (9.0, 25.0)
    """
    plus, minus, least, most = _split(points, weights, space)
    lower, upper = plus @ least - minus @ most, plus @ most - minus @ least
    return np.maximum(lower, 0) ** 2, np.maximum(upper, 0) ** 2


def _split(points: ArrayLike, weights: Any, space: SpaceLike) -> tuple[Array, Array, Array, Array]:
    """Return w⁺, w⁻, √λmin and √λmax."""
    geometry, working = resolve_geometry(space, points, "points")
    rows = normalised(weights, len(working))
    rows = rows if np.ndim(weights) == 2 else rows[0]
    return np.maximum(rows, 0), np.maximum(-rows, 0), *extreme_roots(geometry, working)


def _condition(positive: Array, negative: Array) -> Condition:
    return Condition(positive > negative, positive - negative, positive, negative)
