"""The default solver: a quasi-Newton descent that runs all rows of weights side by side."""

from dataclasses import dataclass

import numpy as np

from ...protocol import Array, Mask
from .._problems.problem import Problem
from .._problems.state import State
from .solver import History, Outcome, Solver, record

MEMORY = 8
SHAKE = 1e-5  # of the data's extent: the first step's share of noise, which saddles amplify
FLAT = 1e-9  # of the squared spread: a change of the objective too small to trust
SHORTEST = 1e-5  # of the gradient: a step that must be shorter than this has met a wall
WALL = 1e-3  # how much nearer to the boundary than its data and its next step a stuck row lies


@dataclass
class AcceleratedDescent(Solver):
    """Riemannian L-BFGS with backtracking, batched over the rows of weights.

    Its first step is the fixed-point step exp(x, Σ w log(x, y)). Where the coordinates of tangent
    vectors are not orthonormal it keeps no memory, and is Barzilai and Borwein's method. Its model
    of the objective is always convex, so a saddle repels it.

    Large points take Newton steps where the space gives a Hessian. Once convergence is fast and
    steady, a last step that is forecast to meet the tolerance is taken without another evaluation.
    """

    max_iterations: int = 300

    def minimise(self, problem: Problem, starts: Array, history: History | None = None) -> Outcome:
        state = problem.evaluate(starts)
        record(history, state)
        rows = np.arange(len(state.norm))
        converged = problem.convex & (state.norm <= self.tolerance * state.spread)
        blocked = np.zeros_like(converged)
        model = _Model(state.descent.shape, MEMORY if problem.tangents.isometric else 0)
        steps, noise = np.zeros_like(state.descent), np.zeros(len(rows))

        def plan(rows: Array) -> None:
            here = state[rows]
            planned, forecast = problem.improve(model.step(rows, here), here, rows, self.tolerance)
            reach = np.fmin(1, here.extent / np.linalg.norm(planned, axis=1))
            steps[rows] = reach[:, None] * planned
            forecast = np.where(forecast < np.inf, forecast, here.norm * model.contraction(rows))
            landing = rows[forecast <= self.tolerance * here.spread]
            if len(landing) and history is None:  # nobody needs the last evaluation
                state.point[landing] = problem.tangents.move(state.point[landing], steps[landing])
                converged[landing] = True

        plan(rows[~converged])
        shaken = ~problem.convex
        if shaken.any():
            steps[shaken] += SHAKE * problem.tangents.random_directions(state[shaken])
        for _ in range(self.max_iterations):
            rows = np.flatnonzero(~converged & ~blocked)
            if not len(rows):
                break
            old, step = state[rows], steps[rows]
            new = problem.attempt(old, step, rows)
            accepted = _is_progress(old, new, shaken[rows], noise[rows])
            taken, refused = rows[accepted], rows[~accepted]
            state[taken] = new[accepted]
            record(history, state)
            converged[taken] = (new.norm <= self.tolerance * new.spread)[accepted]
            if converged.all():
                break
            noisy = (shaken[rows] & (old.norm < 100 * SHAKE * old.spread))[accepted]
            model.learn(taken, step[accepted], (old.descent - new.descent)[accepted], noisy)
            shaken[taken] = False
            model.rates[taken] = np.c_[model.rates[taken, 1], (new.norm / old.norm)[accepted]]
            plan(taken[~converged[taken]])
            steps[refused] *= _backtrack(old, new, step)[~accepted, None]
            slow = rows[~(accepted & (new.norm < 0.9 * old.norm)) & ~converged[rows]]
            if len(slow):
                here, step = state[slow], steps[slow]
                small = (here.norm < 1e-3 * here.spread) | _is_short(here, step, 1e-2)
                if small.any():
                    noise[slow[small]] = problem.rounding(here[small], slow[small])
                    # Points that coincide but for rounding leave no saddle to be shaken off.
                    one_point = here.spread <= 10 * noise[slow]
                    settled = (here.norm <= noise[slow]) & ~shaken[slow]
                    converged[slow] = small & (settled | one_point)
                stuck = _is_short(here, step, SHORTEST) | _is_at_wall(problem, here, slow)
                blocked[slow] = stuck & ~converged[slow]
        return Outcome(state, converged, blocked)


class _Model:
    """Each row's recent steps and changes of gradient, which stand for its inverse Hessian.

    They are compared in coordinates, without transport: the error vanishes with the gradient.
    """

    def __init__(self, shape: tuple[int, ...], memory: int) -> None:
        self.shape, self.memory = shape, memory
        self.pairs: list[tuple[Array, Array]] = []
        self.scale = np.ones(shape[0])
        self.rates = np.ones((shape[0], 2))  # by which the last two steps shrank the gradient

    def contraction(self, rows: Array) -> Array:
        """Return a cautious forecast of the factor by which the next step shrinks the gradient."""
        rate = self.rates[rows].max(axis=1)
        return np.where(rate < 0.1, np.maximum(3 * rate, 0.05), np.inf)

    def learn(self, rows: Array, steps: Array, changes: Array, noisy: Mask) -> None:
        curvature, squares = np.vecdot(steps, changes), np.vecdot(changes, changes)
        convex = curvature > 1e-8 * np.sqrt(squares * np.vecdot(steps, steps))
        self.scale[rows] = np.where(convex, curvature / squares, 4 * self.scale[rows])
        convex &= ~noisy  # the memory of a mere shake would lead straight back to the saddle
        for pair in self.pairs:
            pair[0][rows[~convex]] = pair[1][rows[~convex]] = 0
        if self.memory and len(rows):
            # Scaled so that step · change = 1. A row without a new pair gets an idle one.
            step, change = np.zeros(self.shape), np.zeros(self.shape)
            root = np.sqrt(curvature[convex, None])
            step[rows[convex]], change[rows[convex]] = steps[convex] / root, changes[convex] / root
            self.pairs = [*self.pairs[1 - self.memory :], (step, change)]

    def step(self, rows: Array, state: State) -> Array:
        """Apply the two-loop recursion."""
        vector, shares = state.descent, []
        pairs = [(step[rows], change[rows]) for step, change in self.pairs]
        for step, change in reversed(pairs):
            shares.append(np.vecdot(step, vector)[:, None])
            vector = vector - shares[-1] * change
        vector = self.scale[rows, None] * vector
        for step, change in pairs:
            vector += (shares.pop() - np.vecdot(change, vector)[:, None]) * step
        return np.asarray(vector)


def _is_progress(old: State, new: State, shaken: Mask, noise: Array) -> Mask:
    """Accept a lower objective or, where rounding hides its change, a smaller gradient."""
    slack = old.spread * (FLAT * old.spread + 4 * noise)
    level = new.objective <= old.objective + slack
    return np.asarray((new.objective < old.objective) | (level & (shaken | (new.norm < old.norm))))


def _backtrack(old: State, new: State, step: Array) -> Array:
    """Return the share of a refused step at which the slope, taken as linear, vanishes."""
    before, after = np.vecdot(old.descent, step), np.vecdot(new.descent, step)
    return np.asarray(np.clip(np.nan_to_num(before / (before - after), posinf=0), 0.1, 0.5))


def _is_short(state: State, steps: Array, share: float) -> Mask:
    lengths = np.linalg.norm(steps, axis=1)
    return np.asarray(lengths <= share * np.linalg.norm(state.descent, axis=1))


def _is_at_wall(problem: Problem, state: State, rows: Array) -> Mask:
    """Tell which rows are far nearer to the boundary than their data, yet still pulled."""
    if not hasattr(problem.geometry.space, "boundary_distance"):
        return np.zeros(len(rows), dtype=bool)
    depths = problem.geometry.space.boundary_distance(state.point)
    limits = WALL * np.minimum(state.norm, problem.depths[rows])
    return np.asarray(problem.signed[rows] & (depths < limits))
