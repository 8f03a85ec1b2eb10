"""Directions: unit vectors of any dimension, the circle too."""

from collections.abc import Callable
from copy import copy
from typing import Any

import numpy as np

from ..protocol import Array, Labels, Quantity
from ._geomstats import GeomstatsSpace
from ._kernels import sphere_loops as loops
from ._kernels.broadcast import indexed, leading_shape
from ._kernels.sphere_means import direct_means

LENGTH_TOLERANCE = 1e-5  # lets single precision and six printed decimals pass


class Sphere(GeomstatsSpace):
    """Unit vectors (..., m), at the distance of the angle between them.

    Antipodes are joined by many geodesics; ``log``, ``geodesic`` and ``transport`` pick one.

    Parameters
    ----------
    dimension : int, optional
        m − 1: the circle has dimension 1. By default it follows from the data.

    Examples
    --------
    >>> Sphere().geodesic([1.0, 0.0, 0.0], [0.0, 1.0, 0.0], 1 / 3).round(3)
    array([0.866, 0.5  , 0.   ])
    """

    isometric_log = point_shaped_log = thread_safe = True
    distance_unit = "radians"

    def __init__(self, dimension: int | None = None) -> None:
        self.dimension = dimension

    def make_manifold(self, shape: tuple[int, ...]) -> Any:
        """Return geomstats' ``Hypersphere``."""
        return self.geomstats_module("hypersphere").Hypersphere(shape[0] - 1)

    def distance(self, a: Array, b: Array) -> Array:
        """Return the angle, from its sine and cosine: arccos alone would lose half the digits."""
        shape, _, angles = _bearings(a, b)
        return angles.reshape(shape[:-1])

    def log(self, base: Array, point: Array) -> Array:
        """Return the tangent vector at ``base`` that points to ``point``, as long as the angle."""
        shape, tangents, angles = _bearings(base, point)
        loops.scale_rows(tangents, angles)
        return tangents.reshape(shape)

    def exp(self, base: Array, vector: Array) -> Array:
        """Follow a great circle. The part of ``vector`` along ``base`` is ignored."""
        shape, operands = _operands(base, vector, points=1)
        return loops.shoot(*operands).reshape(shape)

    def transport(self, a: Array, b: Array, c: Array) -> Array:
        """Return exp at ``c`` of the parallel transport of log(a, b), which is one rotation."""
        shape, operands = _operands(a, b, c)
        return loops.slide(*operands).reshape(shape)

    def to_tangent(self, base: Array, array: Array) -> Array:
        """Remove the part along ``base``."""
        return np.asarray(array - np.vecdot(array, base)[..., None] * base)

    def opposite(self, points: Array) -> Array:
        """Return the antipodes."""
        return self.nearest(-points)

    def rough_mean(self, points: Array, weights: Array) -> Array:
        """Return the direction of the weighted average or, if that vanishes, a point."""
        average = weights @ points
        return self.nearest(average if average @ average > 1e-12 else points[weights.argmax()])

    def easy_means(self, points: Array, weights: Array, tolerance: float) -> Array:
        """Return the means that need no search for a lower minimum, and NaN for the others."""
        return direct_means(points, weights, tolerance)

    @property
    def mean(self) -> Callable[[Array, Array], Array]:
        """The exact global mean, an ability that only the circle has."""
        if self.dimension != 1:
            raise AttributeError("Only Sphere(dimension=1) has its own mean. Use fa.frechet_mean.")
        return _circle_means

    def faults(self, points: Array) -> dict[int, str]:
        """Name the vectors whose length is not 1."""
        if points.ndim != 2 or points.shape[1] < 2:
            raise ValueError(
                f"{self!r} needs unit vectors, of shape (n, m) with m ≥ 2, but got shape "
                f"{points.shape}. Convert angles with fa.responses.from_angles."
            )
        if self.dimension not in (None, points.shape[1] - 1):
            raise ValueError(
                f"{self!r} does not hold vectors of {points.shape[1]} entries. Leave the "
                "dimension out, so that it follows from the data."
            )
        rows = loops.off_sphere(np.ascontiguousarray(points, float), LENGTH_TOLERANCE).tolist()
        lengths = {row: np.linalg.norm(points[row]) for row in rows}
        return {
            row: f"is not a unit vector: its length is {length:.6g}. "
            + ("Divide it by its length." if length else "It has no direction: drop it.")
            for row, length in lengths.items()
        }

    def retract(self, arrays: Array) -> Array:
        """Divide vectors by their lengths. A zero vector has no direction and stays invalid."""
        lengths = np.linalg.norm(arrays, axis=-1, keepdims=True)
        return np.asarray(arrays / np.where(lengths > 0, lengths, 1))

    nearest = retract

    def describe(self, points: Array, labels: Labels) -> list[Quantity]:
        """Return degrees on the circle and the globe, the coordinates, and their squares.

        The squares come first where the points look like roots of shares: positive on average,
        with three or more named parts.
        """
        found = [Quantity.of_entries("coordinate", points, labels)]
        around = np.degrees(np.arctan2(points[:, 1], points[:, 0]))
        if points.shape[1] == 2:
            found.insert(0, Quantity.of_angles("direction", around[:, None] % 360, ["direction"]))
        elif points.shape[1] == 3:
            north = np.degrees(np.arctan2(points[:, 2], np.hypot(points[:, 0], points[:, 1])))
            degrees = np.column_stack([north, around])
            found.insert(0, Quantity.of_angles("position", degrees, ["latitude", "longitude"]))
        named = len(labels or ()) > 2 and "".join(map(str, labels or ())).lower() != "xyz"
        shares = Quantity.of_entries("share", points**2, labels)
        return [shares, *found] if named and points.mean(axis=0).min() > 0 else [*found, shares]

    def adapt(self, shape: tuple[int, ...], labels: Labels) -> Sphere:
        """Take the dimension from the data."""
        if self.dimension is None and len(shape) == 1 and shape[0] > 1:
            adapted = copy(self)
            adapted.dimension = shape[0] - 1
            return adapted
        return self


def _operands(*arrays: Array, points: int = 3) -> tuple[tuple[int, ...], list[Array]]:
    """Return the result's shape and the loops' arguments. The first ``points`` are normalised."""
    vectors = [np.asarray(array, dtype=float) for array in arrays]
    leading = leading_shape(1, *vectors)
    operands = []
    for position, vector in enumerate(vectors):
        stack, rows = indexed(vector, 1, leading)
        if position < points:
            stack = loops.normalise(stack, 2 * LENGTH_TOLERANCE)
        operands += [stack, rows]
    return leading + vectors[0].shape[-1:], operands


def _bearings(a: Array, b: Array) -> tuple[tuple[int, ...], Array, Array]:
    """Return the result's shape, the unit tangents at ``a`` towards ``b``, and the angles."""
    shape, (starts, start_rows, ends, end_rows) = _operands(a, b)
    turns = np.empty((2, len(start_rows)))
    tangents = loops.bearings(starts, start_rows, ends, end_rows, turns)
    return shape, tangents, np.arctan2(turns[0], turns[1])


def _circle_means(points: Array, weights: Array) -> Array:
    angles = np.arctan2(points[:, 1], points[:, 0], dtype=float)
    weights = np.ascontiguousarray(weights, float)
    if len(weights) == 1 and not np.count_nonzero(weights != weights[0, 0]):
        angles.sort()  # equal weights need not follow their points, and argsort is far slower
        order = np.arange(len(angles))
    else:
        order = np.argsort(angles)
    return loops.circle_means(angles, order, weights)
