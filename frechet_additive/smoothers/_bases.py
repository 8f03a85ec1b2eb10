"""Bases of one predictor. In each, a row has few non-zero entries, and they sum to 1."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._compile import compiled
from ..protocol import Array


@dataclass(frozen=True)
class Levels:
    """Indicators of the codes 0 to ``size`` − 1. With one level, the basis of no effect."""

    size: int

    def rows(self, x: Array) -> tuple[Array, Array]:
        """Return the columns and the values (n, 1) of the non-zero entries."""
        codes = x if self.size > 1 else np.zeros(len(x))
        return codes.astype(np.int32)[:, None], np.ones((len(x), 1))


@dataclass(frozen=True)
class Spline:
    """B-splines between increasing ``breaks``. Of degree 1, they interpolate between them.

    ``outside`` is the rule beyond the ends: "hold" the end's value, "continue" the last
    piece, or "wrap" round to the other end.
    """

    breaks: Array
    degree: int
    outside: str = "hold"

    @property
    def size(self) -> int:
        """The number of basis functions."""
        return len(self.breaks) - 1 + (0 if self.outside == "wrap" else self.degree)

    @property
    def period(self) -> float | None:
        """The length after which the basis repeats, if it does."""
        return float(self.breaks[-1] - self.breaks[0]) if self.outside == "wrap" else None

    @cached_property
    def knots(self) -> Array:
        """The breaks, with ``degree`` more at each end, as far apart as the nearest two."""
        (first, second), (penultimate, last) = self.breaks[:2].tolist(), self.breaks[-2:].tolist()
        before = [first - (second - first) * k for k in range(self.degree, 0, -1)]
        after = [last + (last - penultimate) * k for k in range(1, self.degree + 1)]
        return np.concatenate([before, self.breaks, after])

    def rows(self, x: Array) -> tuple[Array, Array]:
        """Return the columns and the values (n, degree + 1) of the non-zero entries."""
        if self.period:
            x = self.breaks[0] + (x - self.breaks[0]) % self.period
        elif self.outside == "hold":
            x = np.minimum(np.maximum(x, self.breaks[0]), self.breaks[-1])
        columns = np.empty((len(x), self.degree + 1), np.int32)
        return columns, _de_boor(
            np.ascontiguousarray(x), self.knots, self.degree, self.size, columns
        )


type Basis = Levels | Spline


@compiled
def _de_boor(x: Array, knots: Array, degree: int, size: int, columns: Array) -> Array:
    """Return the values of the non-zero B-splines at each x, and write their columns."""
    values = np.empty((len(x), degree + 1))
    for row in range(len(x)):
        low, count = degree, len(knots) - 2 * degree - 1
        while count > 1:  # bisection without branches, which random rows would mispredict
            half = count // 2
            low += half * (knots[low + half] <= x[row])
            count -= half
        values[row, 0] = 1.0
        for order in range(1, degree + 1):
            carried = 0.0
            for k in range(order):
                left, right = knots[low + k + 1 - order], knots[low + k + 1]
                share = values[row, k] / (right - left)
                values[row, k] = carried + (right - x[row]) * share
                carried = (x[row] - left) * share
            values[row, order] = carried
        for k in range(degree + 1):
            column = low - degree + k
            columns[row, k] = column if column < size else column - size
    return values
