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
    owners : integer array of shape (K,)
        The term of each column of the basis. The intercept comes first, and has −1.
    columns : array of shape (n, K)
        The basis at the sample's rows.
    """

    def __init__(self, sample: Sample, degrees_of_freedom: Iterable[float]) -> None:
        freedom, fewest = np.fromiter(degrees_of_freedom, float), FLOOR * len(sample) ** 0.2
        wanted = np.round(np.maximum(GROWTH * freedom + SPARE, fewest)).astype(int)
        self.modes = Modes(sample, np.maximum(wanted + wanted // 4, FEWEST_PIECES).tolist())
        kept, spare = [], []
        for j, (term, block) in enumerate(zip(sample.terms, self.modes.blocks, strict=True)):
            modes = np.arange(block.start, block.stop)
            used = max(round(freedom[j]), 1) if term.curved else len(modes)
            kept.append(modes[:used])
            spare += [(k / wanted[j], j, modes[k]) for k in range(len(modes))[used : wanted[j]]]
        spare.sort()
        # A mode that is constant within units costs a whole one, and one that varies less.
        weights, units = sample.weights, sample.units
        values = self._at(sample.X, np.array([*np.concatenate(kept), *(s[2] for s in spare)]))
        costs = (1 / np.bincount(units, weights)) @ unit_sums(units, weights, values) ** 2
        spent = np.cumsum(costs)[len(costs) - len(spare) :]
        for _, j, mode in spare[: np.count_nonzero(spent <= BUDGET * count_units(units))]:
            kept[j] = np.append(kept[j], mode)
        self._kept = np.concatenate(kept)
        self.owners = np.append(-1, np.repeat(np.arange(len(kept)), list(map(len, kept))))
        self.columns = self.at(sample.X)

    def at(self, X: Array) -> Array:
        """Return the basis (m, K) at encoded predictors."""
        return self._at(X, self._kept)

    def without(self, term: int, straight: bool = False) -> Array:
        """Return ``columns`` without a term's or, if ``straight``, with only its first mode."""
        dropped = np.flatnonzero(self.owners == term)[int(straight) :]
        return np.delete(self.columns, dropped, axis=1)

    def _at(self, X: Array, modes: Array) -> Array:
        rotation = self.modes.rotation[:, modes.astype(int)]
        return np.column_stack(
            [np.ones(len(X)), Design(self.modes.design.bases, X).times(rotation)]
        )
