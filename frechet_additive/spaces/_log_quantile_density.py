"""Distributions on the line by their log quantile densities (Han, Müller and Park 2020)."""

import numpy as np
from numpy.typing import ArrayLike

from ..protocol import Array, Labels, Quantity
from ._bases.flat import FlatSpace
from ._kernels.quantile_loops import ROUNDING
from ._wasserstein import Wasserstein

# A repaired tie gets this share of its row's mean slope. Less would make it a far outlier.
REPAIRED_SLOPE = 1e-3


class LogQuantileDensity(FlatSpace):
    """Distributions without atoms, each given by strictly increasing quantiles (..., m).

    The chart holds the mean, and log Q′ between each two levels. The published transform is
    log Q′ alone, which forgets location, so its inverse rescales every distribution to one known
    support. Here nothing is rescaled, and the chart is a bijection.

    Parameters
    ----------
    levels : array of shape (m,), optional
        As in ``Wasserstein``.
    unit : float
        The shift that counts as far as a stretch by the factor e. No mean depends on it.

    Examples
    --------
    >>> LogQuantileDensity().geodesic(np.array([-0.5, 0.5]), np.array([5.5, 14.5]), 0.5)
    array([3.5, 6.5])
    """

    def __init__(self, levels: ArrayLike | None = None, unit: float = 1.0) -> None:
        if not 0 < unit < np.inf:
            raise ValueError(f"unit is {unit!r}. Use a positive number, such as a typical spread.")
        self.levels = levels
        self.unit = unit
        self._line = Wasserstein(levels)

    def to_chart(self, points: Array) -> Array:
        """Return the mean, then each log slope times the root of its share of the levels."""
        count = np.shape(points)[-1]
        steps, shares = self._steps(count)
        mean = np.asarray(points @ self.masses(count) / self.unit)
        shape = np.log(np.diff(points) / steps) * np.sqrt(shares)
        return np.concatenate([mean[..., None], shape], axis=-1)

    def from_chart(self, coordinates: Array) -> Array:
        """Integrate the slopes, and shift the result to its mean."""
        steps, shares = self._steps(coordinates.shape[-1])
        gaps = np.exp(coordinates[..., 1:] / np.sqrt(shares)) * steps
        return self._assemble(coordinates[..., 0] * self.unit, gaps)

    def faults(self, points: Array) -> dict[int, str]:
        """Name the rows that decrease or have ties."""
        if points.ndim != 2 or points.shape[1] < 2:
            raise ValueError(
                "The log_quantile_density space needs quantile functions at 2 levels or more, of "
                f"shape (n, levels), but got shape {points.shape}. Put one distribution in each "
                "row."
            )
        found, tied = {}, np.diff(points) <= _rounding(points)
        for row in np.flatnonzero(tied.any(axis=1)):
            column = tied[row].argmax()
            found[int(row)] = (
                f"has an atom, and so no log quantile density: columns {column} and {column + 1} "
                f'tie at {points[row, column]:.6g}. Use the "wasserstein" space or fewer levels, '
                "or part the ties with the space's nearest method."
            )
        return found | self._line.faults(points)

    def nearest(self, points: Array) -> Array:
        """Make rows non-decreasing, then part their ties by a faint slope, keeping their means."""
        rows = self._line.project(points)
        gaps, rounding = np.diff(rows), _rounding(rows)
        extent = np.ptp(rows, axis=-1, keepdims=True)
        extent = np.where(extent > rounding, extent, REPAIRED_SLOPE * self.unit)
        faint = np.maximum(REPAIRED_SLOPE * extent * self._steps(rows.shape[-1])[1], 4 * rounding)
        tied = gaps <= 2 * rounding  # parting one tie moves the ends, and so the threshold
        parted = self._assemble(rows @ self.masses(rows.shape[-1]), np.where(tied, faint, gaps))
        return np.where(tied.any(axis=-1, keepdims=True), parted, rows)

    def adapt(self, shape: tuple[int, ...], labels: Labels) -> "LogQuantileDensity":
        """Take the levels from the labels of the data, where those are probabilities."""
        return LogQuantileDensity(self._line.adapt(shape, labels).levels, self.unit)

    def describe(self, points: Array, labels: Labels) -> list[Quantity]:
        """Return the same quantities as ``Wasserstein``."""
        return self._line.describe(points, labels)

    def quantile_levels(self, count: int) -> Array:
        """Return the levels of quantile functions that have ``count`` entries."""
        return self._line.quantile_levels(count)

    def masses(self, count: int) -> Array:
        """Return the quadrature weights of the levels."""
        return self._line.masses(count)

    def _steps(self, count: int) -> tuple[Array, Array]:
        """Return the gaps between the levels, and their shares of the whole span."""
        steps = np.diff(self.quantile_levels(count))
        return steps, steps / steps.sum()

    def _assemble(self, mean: Array, gaps: Array) -> Array:
        rises = np.insert(gaps, 0, 0, axis=-1).cumsum(axis=-1)
        return np.asarray(rises + self.per_point(mean - rises @ self.masses(rises.shape[-1])))


def _rounding(rows: Array) -> Array:
    return np.asarray(ROUNDING * np.abs(rows[..., [0, -1]]).max(axis=-1, keepdims=True))
