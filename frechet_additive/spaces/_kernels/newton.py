"""Newton's method for constraints on matrices that take one multiplier for each row."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from ...protocol import Array, Mask

MOST_EVALUATIONS = 500
SUFFICIENT_DECREASE = 1e-4
TOLERANCE = 1e-13


class Dual(Protocol):
    """The convex dual functions of n problems, evaluated at multipliers (n, m).

    ``gradient`` (n, m) is the violation of the constraints. ``value_scale`` and
    ``gradient_scale`` (n,) are the sizes of the terms that were added up, which set the rounding.
    """

    value: Array
    value_scale: Array
    gradient: Array
    gradient_scale: Array

    def newton_steps(self, rows: Mask) -> Array:
        """Return a descent step for some rows."""

    def solutions(self, rows: Mask) -> Array:
        """Return the matrices that the multipliers of some rows give."""


def solve_dual(dual: Callable[[Array, Array], Dual], matrices: Array, start: Array) -> Array:
    """Solve one problem for each of the matrices (n, m, m), halving steps that do not descend."""
    solutions = np.empty_like(matrices)
    multipliers, steps = start.copy(), np.zeros_like(start)
    values, slopes = np.full(len(start), np.inf), np.zeros(len(start))
    rows = np.arange(len(start))
    for _ in range(MOST_EVALUATIONS):
        if not len(rows):
            return solutions
        trial = dual(matrices[rows], multipliers[rows] + steps[rows])
        solved = np.abs(trial.gradient).max(axis=1) <= TOLERANCE * trial.gradient_scale
        solutions[rows[solved]] = trial.solutions(solved)
        enough = values[rows] + SUFFICIENT_DECREASE * slopes[rows] + TOLERANCE * trial.value_scale
        descended = ~solved & (trial.value <= enough)
        steps[rows[~descended]] /= 2
        slopes[rows[~descended]] /= 2
        moved = rows[descended]
        multipliers[moved] += steps[moved]
        values[moved] = trial.value[descended]
        steps[moved] = trial.newton_steps(descended)
        slopes[moved] = np.vecdot(steps[moved], trial.gradient[descended])
        rows = rows[~solved]
    raise ValueError(
        f"No valid matrix was found for {len(rows)} of {len(start)} matrices, whose entries reach "
        f"{np.abs(matrices[rows]).max(initial=0):.3g}. Predict closer to the range of the data."
    )
