"""Steps, lengths and angles of tangent vectors, from whatever abilities a space has."""

from typing import cast

import numpy as np

from ...geometry import Geometry, TangentGeometry, frame_at
from ...protocol import Array
from .state import State

PROBE = 1e-3  # the share of the data's extent at which the metric is measured


class Tangents:
    """The calculus of vectors (k, D) at bases (k, ...) that lie among ``points``.

    Attributes
    ----------
    isometric : bool
        Whether the coordinates are orthonormal.
    projects : bool
        Whether any array can be made a tangent vector.
    """

    def __init__(self, geometry: Geometry, points: Array, random: np.random.Generator) -> None:
        self.geometry, self.points, self.random = geometry, points, random
        self.isometric = geometry.linear or getattr(geometry.space, "isometric_log", False)
        self.projects = self.isometric or hasattr(geometry.space, "to_tangent")

    def move(self, bases: Array, vectors: Array) -> Array:
        """Return the points that tangent vectors reach."""
        return self.geometry.exp(bases, vectors)

    def path(self, bases: Array, targets: Array) -> Array:
        """Undo ``move``."""
        return self.geometry.log(bases, targets)

    def norm(self, bases: Array, vectors: Array, extent: Array) -> Array:
        """Return lengths in the metric, found by a short step if coordinates do not give them."""
        lengths = np.asarray(np.linalg.norm(vectors, axis=-1))
        if self.isometric:
            return lengths
        scale = _stretch(lengths, PROBE * extent)
        reached = self.geometry.exp(bases, scale[:, None] * vectors)
        return np.asarray(self.geometry.distance(bases, reached) / scale)

    def inner(self, base: Array, first: Array, second: Array, extent: Array) -> float:
        """Return the inner product of two vectors (1, D), by polarisation if need be."""
        if self.isometric:
            return float(np.vdot(first, second))
        scale = _stretch(np.linalg.norm(second, axis=-1), np.linalg.norm(first, axis=-1))
        diagonals = np.concatenate([first + scale * second, first - scale * second])
        longer, shorter = self.norm(base, diagonals, np.repeat(extent, 2)) ** 2
        return float((longer - shorter) / (4 * scale[0]))

    def project(self, bases: Array, arrays: Array) -> Array:
        """Make arrays (k, D) fit for ``move``, if the space says how."""
        if self.isometric or not self.projects:
            return arrays
        geometry = cast(TangentGeometry, self.geometry)
        shaped = arrays.reshape(len(arrays), *geometry.vector_shape)
        if getattr(geometry.space, "batched", False):
            return np.reshape(geometry.space.to_tangent(bases, shaped), arrays.shape)
        return np.reshape(
            list(map(geometry.space.to_tangent, bases, shaped, strict=True)), arrays.shape
        )

    def carry(self, state: State, vector: Array, target: Array) -> Array:
        """Bring a vector (1, D) from the point of a one-row state to a nearby target (1, ...)."""
        if self.projects:
            return self.project(target, vector)
        scale = _stretch(np.linalg.norm(vector, axis=-1), state.extent)
        frame = frame_at(self.geometry, state.point[0], self.points)
        return np.asarray(frame.moved(target[0], scale * vector)[1] / scale)

    def random_directions(self, state: State) -> Array:
        """Return tangent vectors of length ``extent`` that share no symmetry of the data."""
        if self.projects:
            draw = self.random.normal(size=state.descent.shape[1])
            vectors = self.project(state.point, np.tile(draw, (len(state.point), 1)))
        else:
            some = self.points[self.random.integers(len(self.points), size=16)]
            vectors = self.random.normal(size=16) @ self.geometry.log(state.point[:, None], some)
        return _stretch(np.linalg.norm(vectors, axis=-1), state.extent)[:, None] * vectors


def _stretch(lengths: Array, wanted: Array) -> Array:
    """Return the factors that give vectors the wanted lengths, and 1 where either is zero."""
    usable = (lengths > 0) & (wanted > 0)
    return np.asarray(np.divide(wanted, lengths, out=np.ones_like(lengths), where=usable))
