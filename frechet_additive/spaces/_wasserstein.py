"""Distributions on the line under the 2-Wasserstein metric."""

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from ..protocol import Array, Labels, Quantity
from ._bases.space import Space
from ._kernels.quantile_loops import first_decrease, isotonic, level_masses, push_forward

LANDMARKS = {"10th percentile": 0.1, "median": 0.5, "90th percentile": 0.9}


class Wasserstein(Space):
    """Distributions on the line, each given by its quantiles (..., m).

    Parameters
    ----------
    levels : array of shape (m,), optional
        Increasing probabilities in [0, 1]. By default the labels of the responses' columns if
        those are probabilities, and otherwise the midpoints (k + ½) / m.
    lower, upper : float, optional
        Bounds on the support, which every mean and prediction respects.

    Examples
    --------
    >>> a, b = np.array([0.0, 1.0, 2.0]), np.array([0.0, 2.0, 4.0])
    >>> Wasserstein().transport(a, b, np.array([0.5, 1.5, 3.0]))
    array([1., 3., 5.])
    """

    thread_safe = True
    distance_unit = "response"

    def __init__(
        self,
        levels: ArrayLike | None = None,
        lower: float | None = None,
        upper: float | None = None,
    ) -> None:
        if levels is not None and not _are_levels(np.asarray(levels, dtype=float)):
            raise ValueError(
                "levels must be strictly increasing probabilities between 0 and 1, one for each "
                "column of quantiles. Divide percentages by 100."
            )
        self.levels = levels
        self.lower = lower
        self.upper = upper
        if not self._bounds[0] < self._bounds[1]:
            raise ValueError(f"lower={lower} must be less than upper={upper}. Swap or drop one.")

    def distance(self, a: Array, b: Array) -> Array:
        """Return the root mean square gap between the quantile functions."""
        gap = np.subtract(a, b, dtype=float)
        return np.asarray(np.sqrt(np.square(gap, out=gap) @ self.masses(gap.shape[-1])))

    def geodesic(self, a: Array, b: Array, t: ArrayLike) -> Array:
        """Return McCann's interpolant, the straight line between the quantile functions."""
        return np.asarray(a + self.per_point(t) * np.subtract(b, a, dtype=float))

    def transport(self, a: Array, b: Array, c: Array) -> Array:
        """Return Q_b ∘ F_a ∘ Q_c.

        Beyond the range of ``a`` the map goes on with slope 1. Inside an atom of ``a``, F_a
        takes the level nearest to c's own, so Γ(a, b, a) = b and Γ(a, a, c) = c hold exactly.
        """
        shape = np.broadcast(a, b, c).shape
        pushed = push_forward(_as_rows(a, shape), _as_rows(b, shape), _as_rows(c, shape))
        return pushed.reshape(shape)

    def to_chart(self, points: Array) -> Array:
        """Scale each quantile by the root of its mass. The chart is isometric but not flat."""
        return np.asarray(points * np.sqrt(self.masses(np.shape(points)[-1])))

    def from_chart(self, coordinates: Array) -> Array:
        """Undo ``to_chart``."""
        return np.asarray(coordinates * self.masses(coordinates.shape[-1]) ** -0.5)

    def project(self, points: Array) -> Array:
        """Return the closest non-decreasing functions within the bounds."""
        shape = np.shape(points)
        rows = _as_rows(points, shape)
        return isotonic(rows, self.masses(shape[-1]), *self._bounds).reshape(shape)

    def faults(self, points: Array) -> dict[int, str]:
        """Name the rows that decrease or leave the bounds."""
        if points.ndim != 2:
            raise ValueError(
                f"The wasserstein space needs quantile functions, of shape (n, levels), but got "
                f"shape {points.shape}. Put one distribution in each row."
            )
        found = {}
        if self.levels is not None:
            self.quantile_levels(points.shape[1])
        if self.lower is not None or self.upper is not None:
            lower, upper = self._bounds
            for row in np.flatnonzero((points[:, 0] < lower) | (points[:, -1] > upper)).tolist():
                found[row] = (
                    f"spans {points[row, 0]:.6g} to {points[row, -1]:.6g}, outside the bounds "
                    f"[{lower:g}, {upper:g}]. Widen lower and upper, or correct the row."
                )
        columns = first_decrease(_as_rows(points, points.shape), False)
        for row in columns.nonzero()[0].tolist():
            before, after = points[row, columns[row] - 1 : columns[row] + 1]
            found[row] = (
                f"is not a quantile function: it decreases from {before:.6g} to {after:.6g} at "
                f"column {columns[row]}. Convert samples or densities with fa.responses."
            )
        return found

    def adapt(self, shape: tuple[int, ...], labels: Labels) -> Wasserstein:
        """Take the levels from the labels of the data, where those are probabilities."""
        if labels is None or not all(isinstance(label, Real) for label in labels):
            return self
        levels = np.asarray(labels)
        if levels.dtype.kind != "f" or not _are_levels(levels):
            return self
        if self.levels is None:
            return Wasserstein(levels, self.lower, self.upper)
        if not np.allclose(self.quantile_levels(len(levels)), levels):
            raise ValueError(
                "The responses are labelled with other quantile levels than the space has. "
                "Convert them at the space's levels, or leave the space's levels unset."
            )
        return self

    def describe(self, points: Array, labels: Labels) -> list[Quantity]:
        """Return the mean with the usual percentiles that the levels reach, and all quantiles."""
        count = points.shape[1]
        levels, summaries = self.quantile_levels(count), {"mean": points @ self.masses(count)}
        for name, level in LANDMARKS.items():
            if levels[0] <= level <= levels[-1]:
                position = np.interp(level, levels, np.arange(count))
                summaries[name] = points @ np.maximum(1 - np.abs(np.arange(count) - position), 0)
        return [
            Quantity("response", np.column_stack(list(summaries.values())), list(summaries)),
            Quantity("quantile", points, levels.tolist(), "quantiles"),
        ]

    def quantile_levels(self, count: int) -> Array:
        """Return the levels of quantile functions that have ``count`` entries."""
        if self.levels is None:
            return (np.arange(count) + 0.5) / count
        levels = np.asarray(self.levels, dtype=float)
        if len(levels) != count:
            raise ValueError(
                f"The space has {len(levels)} levels but the quantile functions have {count} "
                "columns. Give one level for each column."
            )
        return levels

    def masses(self, count: int) -> Array:
        """Return quadrature weights: each level stands for the probabilities nearest to it."""
        if self.levels is None:
            return np.full(count, 1 / count)
        return level_masses(self.quantile_levels(count))

    @property
    def _bounds(self) -> tuple[float, float]:
        return (
            -np.inf if self.lower is None else float(self.lower),
            np.inf if self.upper is None else float(self.upper),
        )


def _are_levels(levels: Array) -> bool:
    if levels.ndim != 1 or not len(levels):
        return False
    return bool(levels[0] >= 0 and levels[-1] <= 1 and np.all(levels[1:] > levels[:-1]))


def _as_rows(points: Array, shape: tuple[int, ...]) -> Array:
    """Return contiguous rows. A single point stays one row, however many the others have."""
    rows = np.ascontiguousarray(points, dtype=float)
    if rows.shape != shape and not rows.size == rows.shape[-1] == shape[-1]:
        rows = np.broadcast_to(rows, shape).copy()
    return rows.reshape(-1, shape[-1])
