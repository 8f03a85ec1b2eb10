"""The stochastic solvers of Nguyen and Uribe's pairwise form."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import count

import numpy as np

from ...protocol import Array
from .._problems.problem import Problem
from .._problems.state import SCALARS, State
from .gradient_descent import EpochSolver
from .solver import History


class _Pairs:
    """Mini-batches of the pairwise form (6): a positive and a negative point, drawn by weight."""

    def __init__(self, problem: Problem, size: int, seed: int) -> None:
        self.problem, self.size, self.random = problem, size, np.random.default_rng(seed)
        signs = (1, -1) if problem.signed[0] else (1,)
        self.groups = [(sign, np.maximum(sign * problem.weights[0], 0).cumsum()) for sign in signs]

    def descents(self, *bases: Array) -> Array:
        """Draw one batch, and return its estimates (bases, 1, D) of Σ w log(base, y)."""
        drawn, shares = [], []
        for sign, totals in self.groups:
            drawn.append(totals.searchsorted(totals[-1] * self.random.random(self.size), "right"))
            shares.append(np.full(self.size, sign * totals[-1] / self.size))
        columns, repeats = np.unique(np.concatenate(drawn), return_inverse=True)
        weights = np.bincount(repeats, np.concatenate(shares))
        tables = (np.tile(table, (len(bases), 1)) for table in (weights, columns))
        return self.problem.sums(np.concatenate(bases), *tables)[:, None, SCALARS:]


@dataclass
class _Stochastic(EpochSolver):
    max_iterations: int = 5000
    batch_size: int = 64
    epoch_length: int = 10
    seed: int = 0

    def _minimise_row(self, problem: Problem, state: State, history: History | None) -> State:
        epoch = partial(self._steps, problem, _Pairs(problem, self.batch_size, self.seed))
        return self._run_epochs(problem, state, history, epoch, self.epoch_length)

    @abstractmethod
    def _steps(
        self, problem: Problem, pairs: _Pairs, state: State, step: float, done: int
    ) -> Iterator[Array]:
        """Yield the iterates of an epoch that starts at ``state``, after ``done`` iterations."""


@dataclass
class RSGD(_Stochastic):
    """Riemannian stochastic gradient descent, with steps that shrink like 1/t.

    Its error falls like the root of the number of pairs drawn, hence the loose tolerance.

    Parameters
    ----------
    tolerance, max_iterations
        As in ``Solver``. An iteration is one step.
    batch_size : int
        The pairs of a positive and a negative point drawn for each step.
    epoch_length : int
        The steps between two evaluations of the full gradient.
    seed : int
    """

    tolerance: float = 3e-3
    max_iterations: int = 20_000
    batch_size: int = 512
    epoch_length: int = 20

    def _steps(
        self, problem: Problem, pairs: _Pairs, state: State, step: float, done: int
    ) -> Iterator[Array]:
        point = state.point
        for iteration in count(done):
            point = problem.tangents.move(
                point, pairs.descents(point)[0] / (1 / step + iteration / 2)
            )
            yield point

    def _slack(self, state: State, stalled: bool) -> float:
        return float(state.spread[0]) ** 2 / self.batch_size


@dataclass
class RSVRG(_Stochastic):
    """Stochastic variance-reduced gradient: each batch is corrected at the epoch's first point.

    The parameters are those of ``RSGD``.
    """

    def _steps(
        self, problem: Problem, pairs: _Pairs, state: State, step: float, done: int
    ) -> Iterator[Array]:
        point, descent = state.point, state.descent
        while True:
            point = problem.tangents.move(point, step * descent)
            yield point
            here, there = pairs.descents(point, state.point)
            descent = here + problem.tangents.carry(state, state.descent - there, point)


@dataclass
class RSRG(_Stochastic):
    """Stochastic recursive gradient: each batch is corrected at the previous iterate.

    The parameters are those of ``RSGD``.
    """

    def _steps(
        self, problem: Problem, pairs: _Pairs, state: State, step: float, done: int
    ) -> Iterator[Array]:
        last = state
        while True:
            point = problem.tangents.move(last.point, step * self._direction(problem, state, last))
            yield point
            here, there = pairs.descents(point, last.point)
            descent = here + problem.tangents.carry(last, last.descent - there, point)
            last = replace(last, point=point, descent=descent)

    def _direction(self, problem: Problem, first: State, last: State) -> Array:
        """Return the estimated descent, shortened as the method requires."""
        return last.descent


@dataclass
class RSPIDER(RSRG):
    """The recursive gradient with steps of bounded length, which bounds the estimate's error.

    The bound is half the epoch's first gradient. The parameters are those of ``RSGD``.
    """

    def _direction(self, problem: Problem, first: State, last: State) -> Array:
        length = problem.tangents.norm(last.point, last.descent, last.extent)
        return np.asarray(np.fmin(1, first.norm / (2 * length)) * last.descent)
