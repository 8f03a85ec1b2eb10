"""A ball in which a signed mean is certain to be the only minimiser."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq

from ..geometry import resolve_geometry
from ..means import normalised, sample_mean
from ..protocol import Array, SpaceLike
from ._spectra import extreme_roots


@dataclass(frozen=True)
class Uniqueness:
    """The radii ρ that each of the theorem's conditions allows, for balls about ``centre``.

    Attributes
    ----------
    certified : bool
        Whether some ρ exceeds ``needed_radius`` and is below both limits.
    centre : array of shape (m, m)
        Σ₀, the unweighted mean of the points whose weight is not zero.
    needed_radius : float
        r (μ₊ + μ₋), with r the distance from the centre to the farthest point.
    boundary_limit : float
        The bound from ρ < √λ / 2.
    curvature_limit : float
        The bound from μ₊ / μ₋ > 2ρ√Λ⁺ / tanh(2ρ√Λ⁺).
    """

    certified: bool
    centre: Array
    needed_radius: float
    boundary_limit: float
    curvature_limit: float

    def __bool__(self) -> bool:
        return self.certified

    def __str__(self) -> str:
        return (
            f"{'certified' if self else 'not certified'}: the radius must exceed "
            f"{self.needed_radius:.3g}, and stay below {self.boundary_limit:.3g} (boundary) and "
            f"{self.curvature_limit:.3g} (curvature)"
        )


def uniqueness(
    points: ArrayLike, weights: ArrayLike, space: SpaceLike = "bures_wasserstein"
) -> Uniqueness:
    """Look for a radius ρ at which the uniqueness theorem's conditions all hold.

    The paper takes λ as the least eigenvalue of the data, but a ball that has the data inside it
    always reaches below that. Here λ = (√λmin(Σ₀) − ρ)², the least eigenvalue in the ball, and
    Λ⁺ = 3 / (2λ) bounds the curvature there. "Not certified" does not mean "not unique".

    The arguments are those of ``spectral_dominance``, with one row of weights (n,).

    Examples
    --------
    >>> print(uniqueness([[[1.0]], [[1.21]]], [2, -1]))
    certified: the radius must exceed 0.15, and stay below 0.35 (boundary) and 0.461 (curvature)
    """
    geometry, working = resolve_geometry(space, points, "points")
    row, *others = normalised(weights, len(working))
    if others:
        raise ValueError(f"weights has {len(others) + 1} rows. Pass one row at a time.")
    used = working[row != 0]
    centre = sample_mean(geometry, used, np.ones(len(used)))
    room = float(extreme_roots(geometry, centre)[0])  # √λ = room − ρ
    needed = float(geometry.distance(centre, used).max() * np.abs(row).sum())

    # With x = 2ρ√Λ⁺ = √6 ρ / (room − ρ), the last condition is tanh(x) / x > μ₋ / μ₊.
    ratio, curvature_limit = row[row < 0].sum() / -row[row > 0].sum(), room
    if ratio > np.finfo(float).eps:
        x = brentq(lambda x: np.tanh(x) / x - ratio, 1e-12, 2 / ratio)
        curvature_limit = float(room * x / (x + np.sqrt(6)))
    return Uniqueness(
        needed < min(room / 3, curvature_limit), centre, needed, room / 3, curvature_limit
    )
