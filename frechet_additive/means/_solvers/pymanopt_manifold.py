"""A one-row problem in the form that pymanopt takes."""

from dataclasses import replace
from typing import Any

import numpy as np
import pymanopt
from pymanopt.manifolds.manifold import Manifold

from ...protocol import Array
from .._problems.problem import Problem
from .._problems.state import NEARLY_SETTLED, State
from .solver import History, record

HESSIAN_STEP = 1e-5  # of the spread
MAX_INNER_ITERATIONS = 50


class RescaledManifold(Manifold):  # type: ignore[misc]
    """The space near ``origin``, in units of the gradient there. Points have shape (1, ...)."""

    def __init__(self, problem: Problem, origin: State, history: History | None) -> None:
        super().__init__("space", min(origin.descent.size, MAX_INNER_ITERATIONS))
        self.problem, self.origin, self.history = problem, origin, history
        self.unit = float(origin.norm[0])
        self.tried = self.current = origin

    def as_problem(self) -> Any:
        """Return half the objective, with its derivatives, as a ``pymanopt.Problem``."""
        function = pymanopt.function.numpy(self)
        return pymanopt.Problem(
            self,
            function(lambda point: self._cost(point)),
            riemannian_gradient=function(lambda point: -self.visit(point).descent),
            riemannian_hessian=function(lambda point, vector: self._hessian(point, vector)),
        )

    def visit(self, point: Array) -> State:
        """Return the state at an iterate, and record it if it is new."""
        if not np.array_equal(point, self.current.point) and self._cost(point) < np.inf:
            self.current = self.tried
            record(self.history, self.current)
        return self.current

    def inner_product(self, point: Array, first: Array, second: Array) -> float:
        return self.problem.tangents.inner(point, first, second, self.origin.extent) / self.unit**2

    def norm(self, point: Array, vector: Array) -> float:
        return float(self.problem.tangents.norm(point, vector, self.origin.extent)[0]) / self.unit

    def projection(self, point: Array, vector: Array) -> Array:
        return self.problem.tangents.project(point, vector)

    to_tangent_space = projection

    def retraction(self, point: Array, vector: Array) -> Array:
        try:
            return self.problem.tangents.move(point, vector)
        except ValueError, ArithmeticError:
            return point

    def transport(self, start: Array, end: Array, vector: Array) -> Array:
        return self.problem.tangents.carry(replace(self.origin, point=start), vector, end)

    def zero_vector(self, point: Array) -> Array:
        return np.zeros_like(self.origin.descent)

    def random_point(self) -> Array:
        return self.problem.points[self.problem.random.integers(len(self.problem.points), size=1)]

    def random_tangent_vector(self, point: Array) -> Array:
        return self.problem.tangents.random_directions(replace(self.origin, point=point))

    def _cost(self, point: Array) -> float:
        origin = self.origin
        try:
            if not np.array_equal(point, self.tried.point):
                self.tried = self.problem.evaluate(point)
            rise = float(self.tried.objective[0] - origin.objective[0]) / 2
            if max(self.unit, self.tried.norm[0]) < NEARLY_SETTLED * origin.spread[0]:
                # Differences of the objective drown in rounding; the trapezoid rule does not.
                descent = origin.descent + self.transport(point, origin.point, self.tried.descent)
                path = self.problem.tangents.path(origin.point, point)
                rise = -self.problem.tangents.inner(origin.point, descent, path, origin.extent) / 2
        except ValueError, ArithmeticError:
            return np.inf
        return rise / self.unit**2 if np.isfinite(rise + self.tried.norm[0]) else np.inf

    def _hessian(self, point: Array, vector: Array) -> Array:
        state, length = self.visit(point), self.unit * self.norm(point, vector)
        if not length:
            return vector
        scale = max(HESSIAN_STEP * state.spread[0], min(self.unit, 1e-3 * state.spread[0])) / length
        moved = self.problem.attempt(state, scale * vector)
        return np.asarray(
            (state.descent - self.problem.tangents.carry(moved, moved.descent, point)) / scale
        )
