"""pymanopt's steepest descent, conjugate gradient and trust regions, on any problem."""

import math
from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

from .._problems.problem import Problem
from .._problems.state import State
from .solver import History, RowSolver, at_rounding

ROUND_GAIN = 1e-3  # by which one run of pymanopt is asked to shrink the gradient
ROUND_ITERATIONS = 50


class PymanoptSolver(RowSolver):
    """Runs of a pymanopt optimiser, each on the problem rescaled to a gradient of length 1.

    pymanopt's thresholds are absolute, so rescaling frees the result from the data's units.
    """

    def _minimise_row(self, problem: Problem, state: State, history: History | None) -> State:
        from pymanopt import optimizers

        from .pymanopt_manifold import RescaledManifold

        left = self.max_iterations
        while left > 0 and math.isfinite(state.norm[0]) and not self._meets_tolerance(state):
            manifold = RescaledManifold(problem, state, history)
            goal = max(ROUND_GAIN, 0.9 * self.tolerance * state.spread[0] / state.norm[0])
            result = self._run(
                optimizers,
                manifold.as_problem(),
                state.point,
                max_iterations=min(left, ROUND_ITERATIONS) + 1,
                min_gradient_norm=goal,
                min_step_size=1e-6,
                verbosity=0,
            )
            left -= max(result.iterations - 1, 1)
            reached = manifold.visit(result.point)
            gained = reached.norm[0] < 0.9 * state.norm[0]
            lowered = reached.objective[0] < state.objective[0] - 1e-3 * state.norm[0] ** 2
            state = reached
            if not gained and (not lowered or at_rounding(problem, state)):
                break
        return state

    @abstractmethod
    def _run(self, optimizers: Any, problem: Any, start: Any, **settings: Any) -> Any:
        """Run the optimiser, and return pymanopt's result."""


@dataclass
class SteepestDescent(PymanoptSolver):
    """pymanopt's steepest descent with backtracking."""

    def _run(self, optimizers: Any, problem: Any, start: Any, **settings: Any) -> Any:
        return optimizers.SteepestDescent(**settings).run(problem, initial_point=start)


@dataclass
class ConjugateGradient(PymanoptSolver):
    """pymanopt's nonlinear conjugate gradient."""

    def _run(self, optimizers: Any, problem: Any, start: Any, **settings: Any) -> Any:
        optimizer = optimizers.ConjugateGradient(beta_rule="PolakRibiere", **settings)
        return optimizer.run(problem, initial_point=start)


@dataclass
class TrustRegions(PymanoptSolver):
    """pymanopt's trust regions, with Hessians from differences of the gradient."""

    max_iterations: int = 200

    def _run(self, optimizers: Any, problem: Any, start: Any, **settings: Any) -> Any:
        optimizer = optimizers.TrustRegions(**settings)
        return optimizer.run(problem, initial_point=start, Delta0=2.0, Delta_bar=1e4)
