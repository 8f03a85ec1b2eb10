"""Newton steps, for points so large that a logarithm costs many products with the Hessian."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from ..._conjugate_gradients import conjugate_gradients
from ...geometry import Geometry
from ...protocol import Array
from .problem import Problem
from .state import NEARLY_SETTLED, State, weighted_sums

LARGE_POINT = 600  # entries
HESSIAN_FLOATS = 2**22  # entries of the points, summed over the rows whose Hessians are held
MAX_PRODUCTS = 20
FORCING = 300
CAUTION = 50  # on the constant c of ‖next gradient‖ = c ‖gradient‖², as the last step measured it
BENDING = 5  # the least c, in units of the spread, where the Hessian is far from the identity


def newton_rows(geometry: Geometry, points: Array) -> int:
    """Return how many rows may take Newton steps together: 0 if they do not pay."""
    able = hasattr(geometry.space, "log_and_hessian") and not geometry.linear
    return HESSIAN_FLOATS // points.size if able and math.prod(geometry.shape) > LARGE_POINT else 0


class NewtonProblem(Problem):
    """A problem that keeps each row's Hessian from its latest evaluation."""

    def __init__(self, geometry: Geometry, points: Array, weights: Array) -> None:
        super().__init__(geometry, points, weights)
        self.hessians: dict[int, tuple[Callable[[Array, Array], Array], Array]] = {}
        self.norms: dict[int, float] = {}  # of the gradient before each row's last Newton step

    def evaluate(self, bases: Array, rows: Array | None = None) -> State:
        rows = np.arange(len(self.weights)) if rows is None else rows
        groups, counts = np.split(rows, len(bases)), self.counts

        def group_sums(index: int) -> Array:
            group = groups[index]
            used = counts[group].any(axis=0)
            weights = self.weights[group][:, used]
            points = self.points if used.all() else self.points[used]
            logs, hessian = self.geometry.space.log_and_hessian(bases[index], points)
            self.hessians.update((row, (hessian, w)) for row, w in zip(group, weights, strict=True))
            return weighted_sums(logs.reshape(1, len(logs), -1), None, weights)

        sums = self.each(group_sums, range(len(bases)), len(bases) * len(self.points))
        return self.state(bases, np.concatenate(sums))

    def improve(
        self, steps: Array, state: State, rows: Array, tolerance: float
    ) -> tuple[Array, Array]:
        """Return Newton steps, with the gradient norm that quadratic convergence forecasts."""
        steps, forecasts = steps.copy(), np.full(len(rows), np.inf)

        def improve_row(i: int) -> None:
            row, norm, spread = rows[i], state.norm[i], state.spread[i]
            goal, previous = tolerance * spread, self.norms.pop(row, 0.0)
            settling = norm < min(previous, NEARLY_SETTLED * spread)
            model_error = CAUTION * norm**3 / previous**2 if settling else np.inf
            # Solving further than the quadratic model is true, or than needed, is wasted.
            enough = max(norm**2 / spread / FORCING, goal / 3, 0.9 * goal - model_error)
            accuracy = min(max(enough / norm, 1e-6), 0.1)
            [step], [residual], [convex] = conjugate_gradients(
                partial(self._product, row), 1.0, -state.descent[[i]], accuracy, MAX_PRODUCTS
            )
            if not (convex and norm > 0 and np.isfinite(residual).all()):
                return
            steps[i], self.norms[row] = step, norm
            # A last step along a flat direction says nothing of the curvature that this one meets.
            bend = np.linalg.norm(step - state.descent[i]) * np.linalg.norm(step) / norm
            forecasts[i] = np.linalg.norm(residual) + max(model_error, BENDING * bend**2 / spread)
            if not forecasts[i] <= goal:
                # This step will be evaluated, so it can guess at one more iteration for nothing.
                steps[i] += (step @ state.descent[i]) / norm**2 * residual

        self.each(improve_row, range(len(rows)), len(rows) * len(self.points))
        return steps, forecasts

    def _product(self, row: int, vector: Array) -> Array:
        hessian, weights = self.hessians[row]
        return hessian(vector.reshape(self.geometry.shape), weights).reshape(vector.shape)
