"""The gradient descent of Nguyen and Uribe, whose rule for steps the stochastic solvers share."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from ...protocol import Array
from .._problems.problem import Problem
from .._problems.state import State
from .solver import History, RowSolver, at_rounding, record

type Epoch = Callable[[State, float, int], Iterator[Array]]
"""From a state, a step size and the number of iterations done, to the iterates that follow."""


class EpochSolver(RowSolver):
    """Steps of size 1/Σ|w|, in epochs that each end with a look at all the data.

    That step is safe where curvature is not negative. An epoch that raises the objective or
    leaves the space is undone, and the step is halved.
    """

    def _run_epochs(
        self, problem: Problem, state: State, history: History | None, epoch: Epoch, steps: int
    ) -> State:
        """Take so many ``steps`` of each epoch, until the tolerance is met."""
        step, done = 1 / np.abs(problem.weights).sum(), 0
        shortest = 1e-6 * step
        while done < self.max_iterations and step > shortest and not self._meets_tolerance(state):
            length = min(steps, self.max_iterations - done)
            try:
                *passed, last = islice(epoch(state, step, done), length)
                for point in passed if history is not None else ():
                    record(history, problem.evaluate(point))
                reached = problem.evaluate(last)
            except ValueError, ArithmeticError:
                reached = replace(state, objective=np.full(1, np.inf))
            done += length
            stalled = not reached.norm[0] < state.norm[0]
            if reached.objective[0] <= state.objective[0] + self._slack(state, stalled):
                state = reached
            else:
                step /= 2
            record(history, state)
            if stalled and at_rounding(problem, state):
                break
        return state

    def _slack(self, state: State, stalled: bool) -> float:
        """Return the rise of the objective that an epoch may bring."""
        return 0.0 if stalled else 1e-6 * float(state.spread[0]) ** 2


@dataclass
class GradientDescent(EpochSolver):
    """The paper's Algorithm 1: x ← exp(x, Σ w log(x, y) / Σ|w|)."""

    max_iterations: int = 5000

    def _minimise_row(self, problem: Problem, state: State, history: History | None) -> State:
        def epoch(state: State, step: float, done: int) -> Iterator[Array]:
            yield problem.tangents.move(state.point, step * state.descent)

        return self._run_epochs(problem, state, history, epoch, steps=1)
