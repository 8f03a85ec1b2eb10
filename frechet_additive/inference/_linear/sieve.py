"""A generous unpenalised basis of all terms, in which smoothing leaves next to no bias."""

from collections.abc import Iterable

import numpy as np

from ...protocol import Array
from ...smoothers import Design, Modes, Sample
from .._units import count_units, unit_sums

# A curved term with df degrees of freedom gets GROWTH · df + SPARE modes.
GROWTH, SPARE = 1.3, 2.0
# A fit can miss a weak curve altogether, so every curved term gets FLOOR · n^(1/5) modes.
FLOOR = 1.5
# Modes beyond the fit's own may use up this share of the independent units.
BUDGET = 0.35
FEWEST_PIECES = 20


class Sieve:
    """An intercept and the smoothest modes of each term, somewhat more than a fit used.

    Attributes
    ----------
    modes : Modes
    kept : list of integer arrays
        The modes of each term that belong to the basis.
    """

    def __init__(self, sample: Sample, degrees_of_freedom: Iterable[float]) -> None:
        freedom, fewest = np.fromiter(degrees_of_freedom, float), FLOOR * len(sample) ** 0.2
        wanted = np.round(np.maximum(GROWTH * freedom + SPARE, fewest)).astype(int)
        self.modes = Modes(sample, np.maximum(wanted + wanted // 4, FEWEST_PIECES).tolist())
        self.kept, spare = [], []
        for j, (term, block) in enumerate(zip(sample.terms, self.modes.blocks, strict=True)):
            modes = np.arange(block.start, block.stop)
            used = max(round(freedom[j]), 1) if term.curved else len(modes)
            self.kept.append(modes[:used])
            spare += [(k / wanted[j], j, modes[k]) for k in range(len(modes))[used : wanted[j]]]
        spare.sort()
        # A mode that is constant within units costs a whole one, and one that varies less.
        weights, units = sample.weights, sample.units
        values = self.at(sample.X, np.array([*np.concatenate(self.kept), *(s[2] for s in spare)]))
        costs = (1 / np.bincount(units, weights)) @ unit_sums(units, weights, values) ** 2
        spent = np.cumsum(costs)[len(costs) - len(spare) :]
        for _, j, mode in spare[: np.count_nonzero(spent <= BUDGET * count_units(units))]:
            self.kept[j] = np.append(self.kept[j], mode)

    def at(self, X: Array, modes: Array) -> Array:
        """Return the intercept and some modes at encoded predictors, of shape (n, 1 + k)."""
        rotation = self.modes.rotation[:, modes.astype(int)]
        return np.column_stack(
            [np.ones(len(X)), Design(self.modes.design.bases, X).times(rotation)]
        )
