"""The predictors' side of a training set: terms, values, weights and groups."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..protocol import Array
from ._terms import Term


@dataclass(frozen=True)
class Sample:
    """Validated predictors.

    Attributes
    ----------
    terms : tuple of Term
    X : array of shape (n, p)
        Numbers, and the codes of categories.
    weights : array of shape (n,)
        Positive, with sum 1.
    groups : integer array of shape (n,), or None
        Codes 0, 1, ... of the sets of rows that depend on each other.
    """

    terms: tuple[Term, ...]
    X: Array
    weights: Array
    groups: Array | None

    def __len__(self) -> int:
        return len(self.X)

    @property
    def units(self) -> Array:
        """The code of each row's independent unit: its group, or else the row itself."""
        return np.arange(len(self)) if self.groups is None else self.groups

    @cached_property
    def plain(self) -> bool:
        """Whether the rows are independent and of equal weight."""
        return self.groups is None and bool(np.ptp(self.weights) <= 1e-12 / len(self))

    def without(self, dropped: list[int]) -> Sample:
        """Return the sample in which these terms have no effect."""
        terms = [
            replace(t, kind="constant") if j in dropped else t for j, t in enumerate(self.terms)
        ]
        return replace(self, terms=tuple(terms))

    def shuffled(self, responses: Array) -> Array:
        """Return the rows in a haphazard order that does not depend on the order they came in."""
        ranked = np.lexsort([np.vecdot(responses, responses), *self.X.T])
        return np.random.default_rng(0).permutation(ranked)

    def typical_rows(self, count: int) -> Array:
        """Return so many rows of X, drawn evenly by weight, whatever the order they came in."""
        mixture = np.random.default_rng(0).normal(size=self.X.shape[1])
        spans = np.ptp(self.X, axis=0)
        order = np.argsort(self.X @ (mixture / np.where(spans > 0, spans, 1)))
        places = self.weights[order].cumsum().searchsorted((np.arange(count) + 0.49) / count)
        return np.asarray(self.X[order[places]])

    def folds(self, responses: Array, count: int) -> Array:
        """Return the fold of each row. A group is never split."""
        if self.groups is None:
            return np.asarray(np.argsort(self.shuffled(responses)) % count)
        return np.asarray(
            np.random.default_rng(0).permutation(self.groups.max() + 1)[self.groups] % count
        )
