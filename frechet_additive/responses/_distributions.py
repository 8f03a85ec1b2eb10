"""From quantile functions back to densities, probabilities and moments."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..geometry import as_points, check_points, labels_of
from ..protocol import Array
from ..spaces import Wasserstein


class Distributions:
    """Quantile functions, such as predictions, read as distributions.

    Each is linear between its levels, and constant beyond the outermost ones.

    Parameters
    ----------
    quantiles : Responses, or array of shape (n, m) or (m,)
    levels : array of shape (m,), optional
        By default the labels of the responses, or else the midpoints (k + ½) / m.

    Examples
    --------
    >>> uniform = Distributions([[0.0, 10.0]], levels=[0, 1])
    >>> uniform.cdf([2, 5]), uniform.tail(9.0).round(2), uniform.mean()
    (array([[0.2, 0.5]]), array([0.1]), array([5.]))
    """

    def __init__(self, quantiles: Any, levels: ArrayLike | None = None) -> None:
        points = as_points(quantiles, "quantiles")
        self._shape = points.shape[:-1]
        self._rows = points.reshape(-1, points.shape[-1])
        space = Wasserstein(levels).adapt(points.shape[-1:], labels_of(quantiles))
        check_points(space, self._rows, "quantiles", getattr(quantiles, "ids", None))
        self.levels = space.quantile_levels(points.shape[-1])
        self._knots = np.concatenate([[0], self.levels, [1]])
        self._rows = np.pad(np.maximum.accumulate(self._rows, axis=1), [(0, 0), (1, 1)], "edge")

    def quantile(self, probability: ArrayLike) -> Array:
        """Return the quantiles at one probability (n,), or at k of them (n, k)."""
        p = np.asarray(probability, dtype=float)
        if not np.all((p >= 0) & (p <= 1)):
            raise ValueError("A probability must lie in [0, 1]. Divide percentages by 100.")
        return self._shaped([np.interp(p, self._knots, row) for row in self._rows])

    def cdf(self, x: ArrayLike) -> Array:
        """Return P(Y ≤ x) at one value (n,), or at k of them (n, k)."""
        values = np.asarray(x, dtype=float)
        if np.isnan(values).any():
            raise ValueError("x contains NaN. Pass numbers.")
        # Where a quantile repeats, np.interp takes its last level, so an atom counts in full.
        return self._shaped([np.interp(values, row, self._knots) for row in self._rows])

    def tail(self, x: ArrayLike) -> Array:
        """Return P(Y > x)."""
        return 1 - self.cdf(x)

    def density(self, grid: ArrayLike) -> Array:
        """Return the mean density (n, k) in the cell around each point of an increasing grid."""
        x = np.asarray(grid, dtype=float)
        if x.ndim != 1 or len(x) < 2 or not np.all(np.diff(x) > 0):
            raise ValueError("The grid must increase. Pass two values or more, in order.")
        middles = (x[1:] + x[:-1]) / 2
        edges = np.concatenate([[2 * x[0] - middles[0]], middles, [2 * x[-1] - middles[-1]]])
        return np.asarray(np.diff(self.cdf(edges)) / np.diff(edges))

    def mean(self) -> Array:
        """Return the means (n,)."""
        return self._shaped(np.trapezoid(self._rows, self._knots))

    def std(self) -> Array:
        """Return the standard deviations (n,)."""
        centred = self._rows - self.mean().reshape(-1, 1)
        a, b = centred[:, :-1], centred[:, 1:]
        return self._shaped(np.sqrt((a * a + a * b + b * b) @ np.diff(self._knots) / 3))

    def _shaped(self, results: Any) -> Array:
        stack = np.asarray(results)
        return stack.reshape(self._shape + stack.shape[1:])
