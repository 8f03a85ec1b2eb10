"""How much less the data tell than as many independent rows of equal weight and noise would."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..._compile import compiled
from ...protocol import Array
from .._design import scattered_sums
from .modes import Modes

# Dependence is measured on each term's smoothest modes, where a fit spends most of its freedom.
MEASURED_MODES = 4
# Independent rows of equal noise show design effects up to about this by chance.
CHANCE_INFLATION = 1.4


class DesignEffects(NamedTuple):
    """Each term's design effect, at least 1, over all responses (p,) and in each (p, D).

    ``squares`` (D,) are the mean squared residuals that they multiply.
    """

    overall: Array
    each: Array
    squares: Array


class Dependence:
    """The design effect of each term: its sandwich variance over its naive variance.

    Groups raise it, and so do unequal weights and outliers in rows of high leverage.

    Attributes
    ----------
    masses : array of shape (units,)
        The weight of each independent unit.
    """

    def __init__(self, modes: Modes) -> None:
        self.modes, self.sample = modes, modes.sample
        self.masses = np.bincount(self.sample.units, self.sample.weights)

    def measure(self, residuals: Iterable[tuple[slice, Array]], inverse: Array) -> DesignEffects:
        """Measure a fit's residuals, in blocks of rows, given its inverse penalised Gram matrix."""
        sample = self.sample
        if sample.groups is None:
            growth = 1 if sample.plain else 1 + self._absorbed(inverse)
            weights = np.concatenate([sample.weights[None], self._row_leverages * growth**2])
            sums: Any = sum(weights[:, rows] @ np.square(block) for rows, block in residuals)
            squares, sandwich = sums[0], sums[1:]
        else:
            whole = np.concatenate([block for _, block in residuals])
            squares, sandwich = sample.weights @ np.square(whole), self._by_groups(whole, inverse)
        naive = squares / len(sample) + 1e-300
        least = CHANCE_INFLATION if sample.plain else 1
        overall, each = sandwich.sum(axis=1) / naive.sum(), sandwich / naive
        overall, each = np.where(overall > least, overall, 1), np.where(each > least, each, 1)
        return DesignEffects(overall, each, squares)

    def scores(self, term: int, residuals: Array) -> Array:
        """Return each unit's Σ weight × mode × residual (units, k, D), for a term's first modes."""
        return self._unit_sums(self._values[term], residuals)

    def unit_means(self, values: Array) -> Array:
        """Return the weighted means (units, D) of values (n, D)."""
        sums = self._unit_sums(np.ones((len(values), 1)), values)
        return np.asarray(sums[:, 0] / self.masses[:, None])

    @cached_property
    def design_means(self) -> csr_array:
        """Each unit's mean of the rows of the design."""
        units, weights = self.sample.units, self.sample.weights
        averages = csr_array((weights / self.masses[units], (units, np.arange(len(units)))))
        return averages @ self.modes.design.matrix()

    def _absorbed(self, inverse: Array) -> Array:
        """Return how much larger each unit's mean residual would be in a fit without the unit.

        A fit that passes through the means of a few groups would otherwise hide their noise.
        """
        rows, spread = self.design_means, self.modes.in_design(self.modes.in_design(inverse).T)
        leverages = self.masses * (
            1 + _quadratic_forms(rows.indptr, rows.indices, rows.data, spread)
        )
        return np.asarray(leverages / np.maximum(1 - leverages, 1e-4))

    def _by_groups(self, residuals: Array, inverse: Array) -> Array:
        shifts = self.unit_means(residuals) * self._absorbed(inverse)[:, None]
        residuals += shifts[self.sample.units]
        sandwich = np.zeros((len(self._values), residuals.shape[1]))
        for term, values in enumerate(self._values):
            scores = self.scores(term, residuals)
            sandwich[term] = np.einsum("gkd,gkd->d", scores, scores) / max(values.shape[1], 1)
        return sandwich

    def _unit_sums(self, values: Array, residuals: Array) -> Array:
        count, width = len(self.masses), values.shape[1]
        places = (self.sample.units[:, None] * width + np.arange(width)).astype(np.int32)
        sums = scattered_sums(places, values, self.sample.weights, residuals, count * width)
        return sums.reshape(count, width, residuals.shape[1])

    @cached_property
    def _values(self) -> list[Array]:
        return [self.modes.values(j, MEASURED_MODES) for j in range(len(self.modes.blocks))]

    @cached_property
    def _row_leverages(self) -> Array:
        values = (self.modes.values(j, MEASURED_MODES) for j in range(len(self.modes.blocks)))
        squares = np.array([np.einsum("ik,ik->i", v, v) / max(v.shape[1], 1) for v in values])
        return np.asarray(squares * self.sample.weights**2)


@compiled
def _quadratic_forms(starts: Array, columns: Array, values: Array, symmetric: Array) -> Array:
    """Return bᵀ S b for each row b of a matrix in compressed sparse rows."""
    forms = np.zeros(len(starts) - 1)
    for row in range(len(forms)):
        first = np.uintp(starts[row])
        for a in range(first, np.uintp(starts[row + 1])):
            line, total = np.uintp(columns[a]), 0.0
            for b in range(first, a):
                total += symmetric[line, np.uintp(columns[b])] * values[b]
            forms[row] += values[a] * (2 * total + symmetric[line, line] * values[a])
    return forms
