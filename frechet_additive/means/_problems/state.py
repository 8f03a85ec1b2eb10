"""Where the rows of a problem stand, and the sums over the data that tell it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...protocol import Array

NEARLY_SETTLED = 1e-4  # of the spread: below this gradient the objective is quadratic
SCALARS = 3  # columns of a table of weighted sums that come before the descent


@dataclass
class State:
    """Where k rows stand."""

    point: Array
    objective: Array
    descent: Array
    """Σ w log(point, y), of shape (k, D): minus the gradient of half the objective."""
    norm: Array
    """The length of ``descent`` in the metric."""
    spread: Array
    """Σ |w| d(point, y), which bounds ``norm``. Tolerances are shares of it."""
    extent: Array
    """The same sum over the Euclidean lengths of the logarithms."""

    def __getitem__(self, rows: Array) -> Self:
        return type(self)(*(field[rows] for field in vars(self).values()))

    def __setitem__(self, rows: Array, other: Self) -> None:
        for field, new in zip(vars(self).values(), vars(other).values(), strict=True):
            field[rows] = new


def weighted_sums(logs: Array, distances: Array | None, weights: Array) -> Array:
    """Tabulate objective, spread, extent and descent, from logarithms (k or 1, n, D).

    Without distances, the lengths of the logarithms stand for them.
    """
    lengths = np.sqrt(np.einsum("...i,...i->...", logs, logs))
    distances, sizes = lengths if distances is None else distances, np.abs(weights)
    scalars = [(weights, distances**2), (sizes, distances), (sizes, lengths)]
    descent = weights @ logs[0] if len(logs) == 1 else (weights[:, None] @ logs)[:, 0]
    return np.column_stack([*(np.vecdot(*pair) for pair in scalars), descent])
