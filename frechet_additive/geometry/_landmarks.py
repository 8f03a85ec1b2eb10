"""A frame for spaces that have only the three required methods."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..protocol import Array
from ._frames import MovingFrame
from ._geometry import Geometry
from ._synthetic import combine, reanchored, step_beside

MOST_LANDMARKS = 200
# Angles are measured on triangles shrunk to this size, where curvature no longer bends them.
SHRINK = 2.0**-10
HALVINGS = 6
CORRECTIONS = 8
RESIDUAL_STEP = 1 / 32


@dataclass(frozen=True)
class LandmarkFrame(MovingFrame):
    """Orthonormal coordinates for the span of the directions from ``base`` to ``landmarks``.

    Inner products come from distances, by the law of cosines. Row k of the lower triangle
    ``factor`` (r, r) holds the coordinates of landmark k.
    """

    landmarks: Array
    factor: Array

    @classmethod
    def spanning(cls, geometry: Geometry, base: Array, points: Array) -> LandmarkFrame:
        """Choose landmarks among ``points``: each time, the one farthest from the span so far."""
        near, squares = _shrunk(geometry, base, points)
        if not squares.any():
            return cls(geometry, base, points[:1].copy(), np.ones((1, 1)))
        columns = np.zeros((min(len(points), MOST_LANDMARKS), len(points)))
        left = squares.copy()
        chosen: list[int] = []
        # What is left can only go below zero by error, so that measures the error.
        while len(chosen) < len(columns) and left.max() > max(
            1e-8 * squares.max(), -20 * left.min()
        ):
            pivot, done = int(left.argmax()), columns[: len(chosen)]
            products = _inner(geometry, near, squares, near[pivot], squares[pivot])
            columns[len(chosen)] = (products - done[:, pivot] @ done) / np.sqrt(left[pivot])
            left -= columns[len(chosen)] ** 2
            chosen.append(pivot)
        return cls(geometry, base, points[chosen], np.tril(columns[: len(chosen), chosen].T))

    def coordinates(self, points: Array) -> Array:
        near, squares = _shrunk(self.geometry, self.base, points)
        products = np.array([_inner(self.geometry, near, squares, *mark) for mark in self._marks])
        return np.ascontiguousarray(np.linalg.solve(self.factor, products).T)

    def points(self, coordinates: Array) -> Array:
        geometry, wanted = self.geometry, np.atleast_2d(coordinates)
        points = self._pushed_out(wanted)
        # Doubling by Γ follows a geodesic on a manifold, but bends among distributions.
        gaps = wanted - self.coordinates(points)
        rows = np.arange(len(wanted))
        for _ in range(CORRECTIONS):
            rows = rows[
                np.linalg.norm(gaps[rows], axis=1)
                > 1e-3 * np.linalg.norm(wanted[rows], axis=1) + 1e-6 * self.factor[0, 0]
            ]
            if not len(rows):
                break
            trial = step_beside(
                geometry, points[rows], self.base, self._pushed_out(gaps[rows]), HALVINGS
            )
            left = wanted[rows] - self.coordinates(trial)
            closer = np.linalg.norm(left, axis=1) < 0.9 * np.linalg.norm(gaps[rows], axis=1)
            rows = rows[closer]
            points[rows], gaps[rows] = trial[closer], left[closer]
        return points.reshape(coordinates.shape[:-1] + geometry.shape)

    @cached_property
    def _marks(self) -> list[tuple[Array, float]]:
        return list(zip(*_shrunk(self.geometry, self.base, self.landmarks), strict=True))

    def _pushed_out(self, coordinates: Array) -> Array:
        coefficients = np.linalg.solve(self.factor.T, coordinates.T)
        return combine(self.geometry, self.base, self.landmarks, coefficients, HALVINGS)

    def residuals(self, fitted: Array, observed: Array) -> Array:
        # The derivative of the coordinates along the way from the fit to the observation.
        ahead = self.coordinates(self.geometry.geodesic(fitted, observed, RESIDUAL_STEP))
        residuals = (ahead - self.coordinates(fitted)) / RESIDUAL_STEP
        # Opposite the base, on a closed space, the coordinates jump.
        limits, lengths = (
            3 * self.geometry.distance(fitted, observed),
            np.linalg.norm(residuals, axis=1),
        )
        return np.asarray(residuals * np.minimum(limits / np.maximum(lengths, 1e-300), 1)[:, None])

    def moved(self, base: Array, vectors: Array) -> tuple[MovingFrame, Array]:
        clean = reanchored(self.geometry, self.landmarks[0], base, 12)
        if np.abs(clean - base).max() < 1e-6 * np.abs(self.landmarks[0] - base).max():
            base = clean  # only rounding was shed; among distributions the way out bends
        landmarks = self.geometry.transport(self.base, self.landmarks, base)
        return replace(self, base=base, landmarks=landmarks), vectors


def _shrunk(geometry: Geometry, base: Array, points: Array) -> tuple[Array, Array]:
    """Return the points pulled towards the base, and their squared distances before the pull."""
    return geometry.geodesic(base, points, SHRINK), geometry.distance(base, points) ** 2


def _inner(geometry: Geometry, near: Array, squares: Array, mark: Array, square: float) -> Array:
    return np.asarray((squares + square - (geometry.distance(near, mark) / SHRINK) ** 2) / 2)
