"""Hyperbolic space, in which trees and hierarchies embed with little distortion."""

from typing import Any

import numpy as np

from frechet_additive.protocol import Array, Labels, Quantity
from frechet_additive.spaces import GeomstatsSpace


class Hyperbolic(GeomstatsSpace):
    """Points (..., d) of the Poincaré ball, of curvature −1.

    Examples
    --------
    >>> Hyperbolic().geodesic([0.0, 0.0], [0.8, 0.0], 0.5).round(6)
    array([0.5, 0. ])
    """

    unique_means = True

    def __init__(self) -> None:
        pass

    def make_manifold(self, shape: tuple[int, ...]) -> Any:
        """Return geomstats' ``PoincareBall``."""
        return self.geomstats_module("poincare_ball").PoincareBall(shape[0])

    def describe(self, points: Array, labels: Labels) -> list[Quantity]:
        """Return the coordinates, and the distance from the centre, which is a tree's depth."""
        depths = 2 * np.arctanh(np.linalg.norm(points, axis=1, keepdims=True))
        return [
            Quantity.of_entries("coordinate", points, labels),
            Quantity("depth", depths, ["depth"]),
        ]

    def faults(self, points: Array) -> dict[int, str]:
        """Name the points outside the ball, or so near its rim that geomstats would clip them."""
        return {
            row: f"has length {np.linalg.norm(points[row]):.7g}, but the Poincaré ball needs less "
            "than 0.99999. Convert a point (t, x) of the hyperboloid to x / (1 + t)."
            for row in super().faults(points)
        }
