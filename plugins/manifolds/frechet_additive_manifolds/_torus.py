"""Several angles at once, such as the two dihedral angles of an amino acid."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from frechet_additive import spaces
from frechet_additive.protocol import Array, Labels, Quantity


class Torus(spaces.GeomstatsSpace):
    """A product of k circles. A point (..., k, 2) holds the cosine and sine of each angle.

    Examples
    --------
    >>> float(Torus().distance(from_angles([0.0, 0.0]), from_angles([0.3, 0.4])).round(6))
    0.5
    """

    point_ndim = 2

    def __init__(self) -> None:
        pass

    def make_manifold(self, shape: tuple[int, ...]) -> Any:
        """Return geomstats' ``ProductManifold`` of circles."""
        circles = [self.geomstats_module("hypersphere").Hypersphere(1) for _ in range(shape[0])]
        return self.geomstats_module("product_manifold").ProductManifold(circles, point_ndim=2)

    def mean(self, points: Array, weights: Array) -> Array:
        """Take each angle's exact mean on its circle, where a descent could find a local one."""
        circle = spaces.Sphere(dimension=1)
        return np.stack([circle.mean(x, weights) for x in points.swapaxes(0, 1)], axis=1)

    def describe(self, points: Array, labels: Labels) -> list[Quantity]:
        """Return each angle."""
        names = [f"angle {k}" for k in range(points.shape[1])]
        return [Quantity.of_angles("angle", np.degrees(to_angles(points)), names)]

    def faults(self, points: Array) -> dict[int, str]:
        """Name the rows that hold something other than cosines and sines."""
        remedy = "Convert radians with frechet_additive_manifolds.from_angles."
        if points.ndim != 3 or points.shape[2] != 2:
            raise ValueError(f"The torus needs shape (n, k, 2), but got {points.shape}. {remedy}")
        return dict.fromkeys(super().faults(points), f"is not made of unit vectors. {remedy}")


def from_angles(radians: ArrayLike) -> Array:
    """Turn angles (..., k) into points (..., k, 2)."""
    return np.stack([np.cos(radians), np.sin(radians)], axis=-1)


def to_angles(points: Array) -> Array:
    """Turn points (..., k, 2) into angles (..., k) in [−π, π]."""
    return np.asarray(np.arctan2(points[..., 1], points[..., 0]))
