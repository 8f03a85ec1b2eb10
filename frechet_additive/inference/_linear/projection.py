"""Least squares on rows that fall into independent units."""

from functools import cached_property

import numpy as np

from ...protocol import Array
from ...smoothers import Sample
from .._units import unit_sums

# A direction with less than this share of its sum of squares left is taken to be used up.
USED_UP = 1e-9


class Projection:
    """The weighted least-squares fit on some columns. Results are in rows scaled by √weight.

    The rows must be sorted by unit. With a ``correlation`` between the rows of a unit, the scaling
    also removes it, which makes the fit generalised least squares.

    Attributes
    ----------
    basis : array of shape (n, rank)
        Orthonormal. It is the scaled columns times ``whitening`` (K, rank).
    undetermined : array of shape (K, K − rank)
        The combinations of coefficients on which the data are silent.
    """

    def __init__(self, sample: Sample, columns: Array, correlation: float = 0.0) -> None:
        self.units, self._roots = sample.units, np.sqrt(sample.weights)[:, None]
        self._weights, sizes = sample.weights, np.bincount(self.units)
        kept = (1 + sizes * correlation / (1 - correlation)) ** -0.5
        self._removed = ((1 - kept) / np.bincount(self.units, sample.weights))[:, None]
        scaled = self._scaled(columns)
        energies, vectors = np.linalg.eigh(scaled.T @ scaled)
        spanned = energies > USED_UP * energies[-1]
        self.whitening = vectors[:, spanned] / np.sqrt(energies[spanned])
        self.undetermined = vectors[:, ~spanned]
        self.basis = scaled @ self.whitening

    def coefficients(self, values: Array) -> Array:
        """Return the coefficients (K, D) of values (n, D)."""
        return np.asarray(self.whitening @ (self.basis.T @ self._scaled(values)))

    def residuals(self, values: Array) -> Array:
        """Return what the fit leaves of values (n, D)."""
        scaled = self._scaled(values)
        return np.asarray(scaled - self.basis @ (self.basis.T @ scaled))

    def corrected(self, values: Array) -> Array:
        """Multiply each unit's rows by (I − H)^(−1/2), Bell and McCaffrey's CR2 correction.

        That gives residuals back the variance which the fit absorbed.
        """
        return self._powered(values, -0.5)

    def recoverable(self, values: Array) -> Array:
        """Remove the directions in which a unit is fitted exactly, and so shows no noise."""
        return self._powered(values, 0.0)

    def _scaled(self, values: Array) -> Array:
        if self._removed.any():
            shared = self._removed * unit_sums(self.units, self._weights, values)
            values = values - shared[self.units]
        return np.asarray(self._roots * values)

    def _powered(self, values: Array, power: float) -> Array:
        result = np.empty_like(values)
        for rows, vectors, left in self._leverages:
            factors = np.where(left > USED_UP**0.5, np.maximum(left, USED_UP) ** power, 0)
            block = values[rows]
            if rows.shape[1] == 1:
                result[rows] = factors[..., None] * block
            else:
                result[rows] = block + vectors @ ((factors[..., None] - 1) * (vectors.mT @ block))
        return result

    @cached_property
    def _leverages(self) -> list[tuple[Array, Array, Array]]:
        """For the units of each size, their rows and the eigensystems of their I − H."""
        sizes = np.bincount(self.units)
        starts, found = np.cumsum(sizes) - sizes, []
        for size in np.unique(sizes):
            rows = starts[sizes == size, None] + np.arange(size)
            block = self.basis[rows]
            if size <= self.basis.shape[1]:
                leverages, vectors = np.linalg.eigh(block @ block.mT)
            else:
                vectors, roots, _ = np.linalg.svd(block, full_matrices=False)
                leverages = roots**2
            found.append((rows, vectors, 1 - leverages))
        return found
