"""How much less the data tell than as many independent rows of equal weight and noise would."""

from functools import cached_property

import numpy as np
from scipy.sparse import csc_array

from ..protocol import Array
from ._modes import Modes

# Dependence is measured on each term's smoothest modes, where a fit spends most of its freedom.
MEASURED_MODES = 4
# Independent rows of equal noise show design effects up to about this by chance.
CHANCE_INFLATION = 1.4


class Dependence:
    """The design effect of each term: its sandwich variance over its naive variance.

    Groups raise it, and so do unequal weights and outliers in rows of high leverage.
    """

    def __init__(self, modes: Modes) -> None:
        self.modes = modes

    def inflation(
        self, responses: Array, coefficients: Array, inverse: Array
    ) -> tuple[Array, Array]:
        """Return design effects, at least 1: of all responses (p,), and of each (p, D).

        ``coefficients`` (K, D) are the fit that ``inverse`` gave for ``responses`` (n, D).
        """
        modes, sample = self.modes, self.modes.sample
        residuals = modes.residuals(responses, coefficients)
        naive = np.einsum("i,id,id->d", sample.weights, residuals, residuals) / len(sample) + 1e-300
        if not sample.plain:
            self._leave_units_out(residuals, inverse)
        if sample.groups is None:
            sandwich = self._row_leverages @ np.square(residuals, out=residuals)
        else:
            sandwich = np.array(
                [self._group_variance(j, residuals) for j in range(len(modes.blocks))]
            )
        least = CHANCE_INFLATION if sample.plain else 1
        overall, each = sandwich.sum(axis=1) / naive.sum(), sandwich / naive
        return np.where(overall > least, overall, 1), np.where(each > least, each, 1)

    def _leave_units_out(self, residuals: Array, inverse: Array) -> None:
        """Give each unit the mean residual that it would have in a fit without it.

        A fit that passes through the means of a few groups would otherwise hide their noise.
        """
        modes, units = self.modes, self.modes.sample.units
        sums = self._unit_sums(np.ones((len(units), 1))).tocsr()
        masses, spread = sums.sum(axis=1), modes.rotation @ inverse @ modes.rotation.T
        leverages, rows = masses.copy(), sums @ modes.design.matrix()
        for start in range(0, len(masses), 10_000):
            block = slice(start, start + 10_000)
            dense = rows[block].toarray()
            leverages[block] += np.vecdot(rows[block] @ spread, dense) / masses[block]
        absorbed = sums @ residuals
        absorbed *= (leverages / np.maximum(1 - leverages, 1e-4) / masses)[:, None]
        residuals += absorbed if modes.sample.groups is None else absorbed[units]

    @cached_property
    def _row_leverages(self) -> Array:
        values = (self.modes.values(j, MEASURED_MODES) for j in range(len(self.modes.blocks)))
        squares = np.array([np.vecdot(v, v) / max(v.shape[1], 1) for v in values])
        return np.asarray(squares * self.modes.sample.weights**2)

    def _group_variance(self, term: int, residuals: Array) -> Array:
        values = self.modes.values(term, MEASURED_MODES)
        if not values.size:
            return np.zeros(residuals.shape[1])
        scores = self._unit_sums(values) @ residuals
        return np.asarray(np.einsum("gd,gd->d", scores, scores) / values.shape[1])

    def _unit_sums(self, values: Array) -> csc_array:
        """Return the matrix that sums weight × value × its operand in each unit and column."""
        sample, (count, width) = self.modes.sample, values.shape
        rows = sample.units[:, None] * width + np.arange(width)
        weighted = values * sample.weights[:, None]
        entries = weighted.ravel(), rows.ravel(), np.arange(count + 1) * width
        return csc_array(entries, shape=(rows.max() + 1, count))
