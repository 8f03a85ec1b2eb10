"""Means from a pymanopt manifold and a squared distance that autograd differentiates."""

from typing import Any
from weakref import WeakSet

import autograd
import autograd.numpy as anp
import numpy as np

from ...geometry import Geometry
from ...protocol import Array
from .problem import Problem
from .state import State
from .tangents import Tangents

CHECK_STEP = 1e-4  # of the spread
CHECK_TOLERANCE = 1e-4

_checked: WeakSet[Geometry] = WeakSet()


class ManifoldTangents(Tangents):
    """Tangent vectors, steps and a metric that are those of the space's pymanopt manifold."""

    def __init__(self, geometry: Geometry, points: Array, random: np.random.Generator) -> None:
        super().__init__(geometry, points, random)
        self.manifold = geometry.space.pymanopt_manifold(geometry.shape)
        self.isometric, self.projects = False, True

    def move(self, bases: Array, vectors: Array) -> Array:
        return self._each(self.manifold.retraction, bases, vectors).reshape(bases.shape)

    def path(self, bases: Array, targets: Array) -> Array:
        return self._each(self.manifold.projection, bases, targets - bases)

    def norm(self, bases: Array, vectors: Array, extent: Array) -> Array:
        return self._each(self.manifold.norm, bases, vectors)[:, 0]

    def inner(self, base: Array, first: Array, second: Array, extent: Array) -> float:
        return float(self._each(self.manifold.inner_product, base, first, second)[0, 0])

    def project(self, bases: Array, arrays: Array) -> Array:
        return self._each(self.manifold.to_tangent_space, bases, arrays)

    def random_directions(self, state: State) -> Array:
        draws = self.random.normal(size=state.point.shape)
        vectors = self._each(self.manifold.projection, state.point, draws)
        lengths = self.norm(state.point, vectors, state.extent)
        return np.asarray((state.spread / lengths)[:, None] * vectors)

    def _each(self, method: Any, *stacks: Array) -> Array:
        shaped = (stack.reshape(-1, *self.geometry.shape) for stack in stacks)
        return np.array([np.ravel(result) for result in map(method, *shaped, strict=True)])


class AutogradProblem(Problem):
    """A problem whose gradient comes from autograd."""

    tangents: ManifoldTangents

    def __init__(self, geometry: Geometry, points: Array, weights: Array) -> None:
        super().__init__(geometry, points, weights)
        self.tangents = ManifoldTangents(geometry, points, self.random)
        if geometry not in _checked:
            self._check_gradient()
            _checked.add(geometry)

    def rough_start(self) -> Array:
        """Start beside a point, since the derivative of a distance often fails at the point."""
        heaviest = super().rough_start()
        farthest = self.points[[self.distances(heaviest)[0].argmax()]]
        return self.geometry.geodesic(heaviest, farthest, np.exp(-1))  # no grid holds this share

    def sums(self, bases: Array, weights: Array, columns: Array | None = None) -> Array:
        table = []
        for row, base in enumerate(np.broadcast_to(bases, (len(weights), *bases.shape[1:]))):
            points = self.points if columns is None else self.points[columns[row]]
            pull_back, squares = autograd.make_vjp(self._squares)(base, points)
            gradient = self.tangents.manifold.euclidean_to_riemannian_gradient(
                base, pull_back(weights[row])
            )
            spread = np.abs(weights[row]) @ np.sqrt(np.abs(squares))
            table.append(np.r_[weights[row] @ squares, spread, spread, -np.ravel(gradient) / 2])
        return np.array(table)

    def _squares(self, base: Array, points: Array) -> Any:
        space = self.geometry.space
        if getattr(space, "batched", False):
            return space.squared_distance(base, points)
        return anp.array([space.squared_distance(base, point) for point in points])

    def _check_gradient(self) -> None:
        """Compare autograd's slopes with differences of the space's own ``distance``."""
        state = self.evaluate(self.rough_start(), np.arange(1))
        if state.spread[0] <= 1e-6 * np.abs(state.point).max():
            return  # equal points leave nothing but rounding to compare
        for _ in range(3):
            step = CHECK_STEP * self.tangents.random_directions(state)
            ends = np.concatenate(
                [self.tangents.move(state.point, side * step) for side in (1, -1)]
            )
            ahead, behind = self.distances(ends) ** 2 @ self.weights[0]
            size = CHECK_STEP * state.spread[0]
            measured = (ahead - behind) / (2 * size)
            claimed = (
                -2 * self.tangents.inner(state.point, state.descent, step, state.extent) / size
            )
            if not abs(claimed - measured) <= CHECK_TOLERANCE * (state.spread[0] + abs(measured)):
                raise ValueError(
                    f"autograd's gradient of {type(self.geometry.space).__name__}.squared_distance "
                    f"is wrong: it gives a slope of {claimed:.6g} where distance() gives "
                    f"{measured:.6g}. Make sure that it is the square of distance(), and avoid "
                    "eigh, whose derivative fails at repeated eigenvalues. Or remove "
                    "pymanopt_manifold, so that means use the three required methods."
                )
