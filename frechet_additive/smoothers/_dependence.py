"""How much less the data tell than as many independent rows of equal weight would."""

import numpy as np
from scipy.sparse import csc_array

from ..protocol import Array
from ._modes import Modes

# Dependence is measured on each term's smoothest modes, where a fit spends most of its freedom.
MEASURED_MODES = 4


class Dependence:
    """The design effect of each term: its sandwich variance over its naive variance."""

    def __init__(self, modes: Modes) -> None:
        self.modes = modes
        sample = modes.sample
        self.present = sample.groups is not None or bool(
            np.ptp(sample.weights) > 1e-12 / len(sample)
        )
        if self.present:
            sums = self._unit_sums(np.ones((len(sample), 1))) @ modes.design.matrix()
            self._between = modes.rotation.T @ (sums.T @ sums).toarray() @ modes.rotation

    def inflation(
        self, responses: Array, coefficients: Array, inverse: Array
    ) -> tuple[Array, Array]:
        """Return design effects, at least 1: of all responses (p,), and of each (p, D).

        ``coefficients`` (K, D) are the fit that ``inverse`` gave for ``responses`` (n, D).
        """
        modes, sample = self.modes, self.modes.sample
        sandwich = np.zeros((len(modes.blocks), responses.shape[1]))
        if not self.present:
            return np.ones(len(sandwich)), sandwich + 1
        residuals = modes.residuals(responses, coefficients)
        for term in range(len(sandwich)):
            values = modes.values(term, MEASURED_MODES)
            if values.size:
                scores = self._unit_sums(values) @ residuals
                sandwich[term] = np.einsum("gd,gd->d", scores, scores) / values.shape[1]
        # The fit absorbs part of each unit's noise: a share as large as its mean leverage.
        sandwich /= max(1 - float(np.vdot(inverse, self._between)), 0.2)
        naive = sample.weights @ np.square(residuals, out=residuals) / len(sample) + 1e-300
        return np.maximum(sandwich.sum(axis=1) / naive.sum(), 1), np.maximum(sandwich / naive, 1)

    def _unit_sums(self, values: Array) -> csc_array:
        """Return the matrix that sums weight × value × its operand in each unit and column."""
        sample, (count, width) = self.modes.sample, values.shape
        rows = sample.units[:, None] * width + np.arange(width)
        entries = (
            (values * sample.weights[:, None]).ravel(),
            rows.ravel(),
            np.arange(count + 1) * width,
        )
        return csc_array(entries, shape=(rows.max() + 1, count))
