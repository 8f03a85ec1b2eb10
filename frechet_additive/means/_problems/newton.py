"""Newton steps, for points so large that a logarithm costs many products with the Hessian."""

import math
from collections.abc import Callable

import numpy as np

from ...geometry import Geometry
from ...protocol import Array
from .problem import Problem
from .state import NEARLY_SETTLED, State, weighted_sums

LARGE_POINT = 600  # entries
HESSIAN_FLOATS = 2**22  # entries of the points, summed over the rows whose Hessians are held
MAX_PRODUCTS = 20
FORCING = 300
CAUTION = 50  # on the constant c of ‖next gradient‖ = c ‖gradient‖², as the last step measured it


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
        sums = []
        for base, group in zip(bases, np.split(rows, len(bases)), strict=True):
            used = self.counts[group].any(axis=0)
            weights = self.weights[group][:, used]
            points = self.points if used.all() else self.points[used]
            logs, hessian = self.geometry.space.log_and_hessian(base, points)
            sums.append(weighted_sums(logs.reshape(1, len(logs), -1), None, weights))
            self.hessians |= {row: (hessian, w) for row, w in zip(group, weights, strict=True)}
        return self.state(bases, np.concatenate(sums))

    def improve(
        self, steps: Array, state: State, rows: Array, tolerance: float
    ) -> tuple[Array, Array]:
        """Return Newton steps, with the gradient norm that quadratic convergence forecasts."""
        steps, forecasts = steps.copy(), np.full(len(rows), np.inf)
        for i, (row, norm, spread) in enumerate(zip(rows, state.norm, state.spread, strict=True)):
            # Solving further than the quadratic model is true, or than needed, is wasted.
            accuracy = min(max(norm / spread / FORCING, tolerance * spread / norm / 3, 1e-6), 0.1)
            solution = self._conjugate_gradient(row, state.descent[i], accuracy)
            previous = self.norms.pop(row, None)
            if solution is not None:
                steps[i], residual = solution
                self.norms[row] = norm
                if previous is not None and norm < min(previous, NEARLY_SETTLED * spread):
                    forecasts[i] = residual + CAUTION * norm**3 / previous**2
        return steps, forecasts

    def _conjugate_gradient(
        self, row: int, descent: Array, accuracy: float
    ) -> tuple[Array, float] | None:
        """Solve H step = descent and give the residual, unless H is not positive definite."""
        hessian, weights = self.hessians[row]
        step, residual, direction = np.zeros_like(descent), descent, descent
        for _ in range(MAX_PRODUCTS):
            image = hessian(direction.reshape(self.geometry.shape), weights).ravel()
            square, curvature = residual @ residual, direction @ image
            if not 0 < curvature < np.inf:
                return None
            step += square / curvature * direction
            residual = residual - square / curvature * image
            if residual @ residual <= accuracy**2 * (descent @ descent):
                break
            direction = residual + (residual @ residual) / square * direction
        return step, float(np.linalg.norm(residual))
