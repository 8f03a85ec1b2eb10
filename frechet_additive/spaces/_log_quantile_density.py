"""Distributions on the line by their log quantile densities (Han, Müller and Park 2020)."""

import numpy as np
from numpy.typing import ArrayLike

from ..protocol import Array, Labels, Quantity
from ._bases.flat import FlatSpace
from ._kernels.quantile_loops import ROUNDING, differentiate, first_decrease, integrate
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
        self._grids: dict[int, tuple[Array, Array, Array]] = {}

    def to_chart(self, points: Array) -> Array:
        """Return the mean, then each log slope times the root of its share of the levels."""
        shape = np.shape(points)
        rows = np.ascontiguousarray(points, dtype=float).reshape(-1, shape[-1])
        steps, scales, masses = self._grid(shape[-1])
        coordinates = differentiate(rows, steps)
        np.log(coordinates, out=coordinates)
        coordinates *= scales
        coordinates[:, 0] = rows @ masses / self.unit
        return coordinates.reshape(shape)

    def from_chart(self, coordinates: Array) -> Array:
        """Integrate the slopes, and shift the result to its mean."""
        rows = np.ascontiguousarray(coordinates, dtype=float).reshape(-1, coordinates.shape[-1])
        steps, scales, masses = self._grid(rows.shape[1])
        points = rows * (1 / scales)
        points[:, 0] = 0
        integrate(np.exp(points, out=points), steps, masses, rows[:, 0] * self.unit)
        return np.reshape(points, coordinates.shape)

    def faults(self, points: Array) -> dict[int, str]:
        """Name the rows that decrease or have ties."""
        if points.ndim != 2 or points.shape[1] < 2:
            raise ValueError(
                "The log_quantile_density space needs quantile functions at 2 levels or more, of "
                f"shape (n, levels), but got shape {points.shape}. Put one distribution in each "
                "row."
            )
        columns = first_decrease(np.ascontiguousarray(points, dtype=float), True)
        found = {}
        for row in columns.nonzero()[0].tolist():
            column = columns[row] - 1
            found[row] = (
                f"has an atom, and so no log quantile density: columns {column} and {column + 1} "
                f'tie at {points[row, column]:.6g}. Use the "wasserstein" space or fewer levels, '
                "or part the ties with the space's nearest method."
            )
        self._grid(points.shape[1])  # refuses another number of levels
        return found | self._line.faults(points) if found else {}

    def nearest(self, points: Array) -> Array:
        """Make rows non-decreasing, then part their ties by a faint slope, keeping their means."""
        rows = self._line.project(points).reshape(-1, np.shape(points)[-1])
        steps, _, masses = self._grid(rows.shape[1])
        rounding = ROUNDING * np.abs(rows[:, [0, -1]]).max(axis=1, keepdims=True)
        extent = np.ptp(rows, axis=1, keepdims=True)
        extent = np.where(extent > rounding, extent, REPAIRED_SLOPE * self.unit)
        faint = np.maximum(REPAIRED_SLOPE * extent / steps.sum(), 4 * rounding / steps)
        tied = np.diff(rows) <= 2 * rounding  # parting one tie moves the ends, and so the threshold
        parted = differentiate(rows, steps)
        np.copyto(parted[:, 1:], faint, where=tied)
        integrate(parted, steps, masses, rows @ masses)
        return np.where(tied.any(axis=1, keepdims=True), parted, rows).reshape(np.shape(points))

    def adapt(self, shape: tuple[int, ...], labels: Labels) -> LogQuantileDensity:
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

    def _grid(self, count: int) -> tuple[Array, Array, Array]:
        """Return the steps between the levels, the scales of the coordinates, and the masses."""
        if count not in self._grids:
            steps = np.diff(self.quantile_levels(count))
            scales = np.sqrt(np.r_[1, steps / steps.sum()])
            self._grids[count] = steps, scales, self.masses(count)
        return self._grids[count]
