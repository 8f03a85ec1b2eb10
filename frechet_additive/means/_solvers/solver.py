"""What all solvers share: their parameters, their outcome and their error."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Self

import numpy as np

from ..._signatures import arguments_of
from ...errors import RowsError
from ...protocol import Array, Mask
from .._problems.problem import Problem
from .._problems.state import State

type History = list[tuple[float, float]]
"""The objective and the gradient norm at the start and after each iteration, for one row."""


class ConvergenceError(RowsError):
    """A solver stopped before it reached its tolerance. The mean may well exist."""


@dataclass
class Outcome:
    """Where a solver left k rows."""

    state: State
    converged: Mask
    blocked: Mask
    """Rows where no step lowers the objective although the gradient does not vanish."""

    def __setitem__(self, rows: Array, other: Self) -> None:
        self.state[rows] = other.state
        self.converged[rows], self.blocked[rows] = other.converged, other.blocked

    def __getitem__(self, rows: Array) -> Self:
        return type(self)(self.state[rows], self.converged[rows], self.blocked[rows])


@dataclass
class Solver(ABC):
    """A way to minimise Σ w d²(x, y), with parameters in scikit-learn's style.

    Parameters
    ----------
    tolerance : float
        The solver stops once ‖Σ w log(x, y)‖ is at most this share of Σ |w| d(x, y), or as small
        as rounding lets it be.
    max_iterations : int
    """

    tolerance: float = 1e-9
    max_iterations: int = 1000

    def __post_init__(self) -> None:
        for name, value in self.get_params().items():
            if name == "tolerance":
                valid, wanted = isinstance(value, Real) and 0 < float(value) < 1, "between 0 and 1"
            else:
                least = 0 if name == "seed" else 1
                valid = isinstance(value, Integral) and int(value) >= least
                wanted = f"a whole number of at least {least}"
            if not valid:
                raise ValueError(f"{type(self).__name__} got {name}={value!r}. Make it {wanted}.")

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the arguments that rebuild this solver."""
        return arguments_of(self)

    def set_params(self, **params: Any) -> Self:
        """Change parameters in place."""
        vars(self).update(vars(type(self)(**(self.get_params() | params))))
        return self

    @abstractmethod
    def minimise(self, problem: Problem, starts: Array, history: History | None = None) -> Outcome:
        """Run every row from its start, or all from one. A history needs a problem of one row."""


class RowSolver(Solver):
    """A solver that takes one row of weights at a time."""

    def minimise(self, problem: Problem, starts: Array, history: History | None = None) -> Outcome:
        state = problem.evaluate(starts)
        record(history, state)
        converged = np.zeros(len(state.norm), dtype=bool)
        for row in np.arange(len(converged))[:, None]:
            single = problem.select(row)
            state[row] = reached = self._minimise_row(single, state[row], history)
            converged[row] = self._meets_tolerance(reached) or at_rounding(single, reached)
        return Outcome(state, converged, np.zeros_like(converged))

    def _meets_tolerance(self, state: State) -> bool:
        return bool(state.norm[0] <= self.tolerance * state.spread[0])

    @abstractmethod
    def _minimise_row(self, problem: Problem, state: State, history: History | None) -> State:
        """Iterate from a state, and return the last one."""


def at_rounding(problem: Problem, state: State) -> bool:
    """Tell whether the gradient of a one-row problem is no more than rounding."""
    fresh = problem.select(np.arange(1))  # draws the same jitter, so one state has one verdict
    draws = 3 if state.norm[0] < 1e-3 * state.spread[0] else 1
    return any(state.norm[0] <= fresh.rounding(state)[0] for _ in range(draws))


def record(history: History | None, state: State) -> None:
    """Add a state to a history, if one is kept."""
    if history is not None:
        history.append((float(state.objective[0]), float(state.norm[0])))
