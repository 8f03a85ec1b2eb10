"""Positive shares, compared by their ratios (Aitchison 1986)."""

import numpy as np
from scipy.linalg import helmert
from scipy.special import softmax

from frechet_additive.protocol import Array, Labels, Quantity
from frechet_additive.spaces import FlatSpace

from ._shares import share_faults


class Aitchison(FlatSpace):
    """Positive shares (..., parts), at the Euclidean distance of their centred log-ratios.

    Examples
    --------
    >>> Aitchison().geodesic(np.array([0.5, 0.5]), np.array([0.9, 0.1]), 0.5)
    array([0.75, 0.25])
    """

    def to_chart(self, points: Array) -> Array:
        """Return isometric log-ratios (..., parts − 1)."""
        return np.asarray(np.log(points, dtype=float) @ helmert(np.shape(points)[-1]).T)

    def from_chart(self, coordinates: Array) -> Array:
        """Return shares that sum to 1."""
        return np.asarray(softmax(coordinates @ helmert(coordinates.shape[-1] + 1), axis=-1))

    def faults(self, points: Array) -> dict[int, str]:
        """Name the rows that are not compositions, or have a zero."""
        invalid = share_faults(points)
        zeros = {
            int(row): f"has a zero share in part {points[row].argmin()}, which has no log-ratio. "
            'Use the "composition" space, or merge that part with another.'
            for row in np.flatnonzero(points.min(axis=1) == 0)
        }
        return zeros | invalid

    def describe(self, points: Array, labels: Labels) -> list[Quantity]:
        """Return the share of each part."""
        return [Quantity.of_entries("share", points, labels)]
