"""Orientations of a rigid body."""

from typing import Any

import numpy as np
from scipy.spatial import transform

from frechet_additive.protocol import Array, Labels, Quantity
from frechet_additive.spaces import GeomstatsSpace

# An orthonormal basis of the skew matrices: the cross product with each axis, over √2.
GENERATORS = np.cross(np.eye(3), np.eye(3)[:, None]) / np.sqrt(2)


class Rotation(GeomstatsSpace):
    """Rotation matrices (..., 3, 3), at the distance of the angle that turns one into the other.

    The metric is geomstats' bi-invariant one. Its general matrix logarithm is slow, so the
    operations go through rotation vectors.

    Examples
    --------
    >>> quarter_turn = np.array([[0.0, -1.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0]])
    >>> float(np.degrees(Rotation().distance(np.eye(3), quarter_turn)).round(6))
    90.0
    """

    point_ndim = 2
    isometric_log = True

    def __init__(self) -> None:
        pass

    def make_manifold(self, shape: tuple[int, ...]) -> Any:
        """Return geomstats' ``SpecialOrthogonal(3)``."""
        return self.geomstats_module("special_orthogonal").SpecialOrthogonal(3)

    def distance(self, a: Array, b: Array) -> Array:
        """Return the angle, in radians."""
        return np.asarray(np.linalg.norm(_turn(a, b), axis=-1))

    def log(self, base: Array, point: Array) -> Array:
        """Return ``base`` times a skew matrix, whose norm is the angle."""
        return np.asarray(base @ np.tensordot(_turn(base, point), GENERATORS, axes=1))

    def exp(self, base: Array, vector: Array) -> Array:
        """Undo ``log``."""
        turn = np.einsum("...ji,...jk,aik->...a", base, vector, GENERATORS)
        return _orthogonal(base @ _matrices(turn))

    def transport(self, a: Array, b: Array, c: Array) -> Array:
        """Return a h aᵀ b h, where h h = aᵀ c: the isometry that slides ``a`` to ``c``."""
        half = _matrices(_turn(a, c) / 2)
        return _orthogonal(a @ half @ np.matrix_transpose(a) @ b @ half)

    def describe(self, points: Array, labels: Labels) -> list[Quantity]:
        """Return yaw, pitch and roll: the turns about z, the new y and the newest x."""
        sines = np.column_stack([points[:, 1, 0], -points[:, 2, 0], points[:, 2, 1]])
        level = np.hypot(points[:, 0, 0], points[:, 1, 0])
        cosines = np.column_stack([points[:, 0, 0], level, points[:, 2, 2]])
        degrees = np.degrees(np.arctan2(sines, cosines))
        return [Quantity.of_angles("orientation", degrees, ["yaw", "pitch", "roll"])]

    def faults(self, points: Array) -> dict[int, str]:
        """Name the matrices that are not rotations."""
        remedy = "Convert quaternions and angles with scipy.spatial.transform.Rotation."
        if points.shape[1:] != (3, 3):
            raise ValueError(f"Rotations have shape (n, 3, 3), but got {points.shape}. {remedy}")
        fault = f"is not an orthogonal matrix of determinant 1. {remedy}"
        return dict.fromkeys(super().faults(points), fault)


def _turn(a: Array, b: Array) -> Array:
    """Return the rotation vectors (..., 3) of aᵀ b."""
    matrices = np.matrix_transpose(a) @ np.asarray(b, dtype=float)
    vectors = transform.Rotation.from_matrix(matrices.reshape(-1, 3, 3)).as_rotvec()
    return np.asarray(vectors.reshape(matrices.shape[:-1]))


def _matrices(turns: Array) -> Array:
    matrices = transform.Rotation.from_rotvec(turns.reshape(-1, 3)).as_matrix()
    return np.asarray(matrices.reshape(*turns.shape, 3))


def _orthogonal(matrices: Array) -> Array:
    """Take one Newton-Schulz step, so that rounding in the data never builds up."""
    return np.asarray(1.5 * matrices - 0.5 * matrices @ matrices.mT @ matrices)
