"""Least squares on rows that fall into independent units, and its wild resamples."""

from typing import Any

import numpy as np

from .._compile import compiled
from ..protocol import Array
from ..smoothers import Sample

# A direction with less than this share of its sum of squares left is taken to be used up.
USED_UP = 1e-9
# Resamples are drawn in batches whose size follows from the data alone, never from n_jobs.
LARGEST_BATCH, BATCH_ENTRIES = 250, 4_000_000
MOST_DIRECTIONS = 64
# With more units than this, the correlation that a fit puts between their residuals is negligible.
FEW_UNITS = 500
LARGEST_CORRELATION = 0.99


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
        self._leverages = _leverages(self.basis, self.units)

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


def unit_sums(units: Array, factors: Array, values: Array, dtype: Any = float) -> Array:
    """Multiply the rows of values (n, D) by factors (n,), and sum them within each unit."""
    sums = np.zeros((units.max() + 1, values.shape[1]), dtype)
    _add_rows(sums, units, np.ascontiguousarray(factors), np.ascontiguousarray(values))
    return sums


@compiled
def _add_rows(sums: Array, units: Array, factors: Array, values: Array) -> None:
    for row in range(len(units)):
        total, value, factor = sums[units[row]], values[row], factors[row]
        for d in range(len(value)):
            total[d] += factor * value[d]


def correlation_within(sample: Sample, residuals: Array) -> float:
    """Return the correlation between two rows of one unit, pooled over directions."""
    sizes, total = np.bincount(sample.units), float(np.vdot(residuals, residuals))
    if sizes.max() == 1 or not total:
        return 0.0
    sums = unit_sums(sample.units, 1 / sizes[sample.units] ** 0.5, residuals)
    within = (total - np.vdot(sums, sums)) / (len(sample) - len(sizes))
    return float(np.clip(1 - within * len(sample) / total, 0, LARGEST_CORRELATION))


def resampled(multipliers: Array, units: Array, loadings: Array, residuals: Array) -> Array:
    """Return loadingsᵀ · residuals, of shape (k, b, D), under b sets of the units' multipliers."""
    scores = np.empty((loadings.shape[1], len(multipliers), residuals.shape[1]), multipliers.dtype)
    for loading, score in zip(loadings.T, scores, strict=True):
        np.matmul(multipliers, unit_sums(units, loading, residuals, multipliers.dtype), out=score)
    return scores


def batches(count: int, units: Array, rng: np.random.Generator) -> list[tuple[int, int]]:
    """Split resamples into batches, and return the size and the seed of each."""
    size = min(max(BATCH_ENTRIES // (int(units.max()) + 1), 32), LARGEST_BATCH)
    return [(min(size, count - done), int(rng.integers(2**63))) for done in range(0, count, size)]


def leading_components(residuals: Array) -> Array:
    """Return the residuals along their principal directions, largest first."""
    wide = len(residuals) < residuals.shape[1]
    energies, vectors = np.linalg.eigh(residuals @ residuals.T if wide else residuals.T @ residuals)
    kept = np.flatnonzero(energies >= USED_UP * energies[-1])[::-1][:MOST_DIRECTIONS]
    scores = vectors[:, kept] * np.sqrt(energies[kept]) if wide else residuals @ vectors[:, kept]
    return np.ascontiguousarray(scores)


def normal_scores(squares: Array) -> Array:
    """Put sums of squares (resamples, m) on one scale.

    The cube root of a sum of squares is close to normal (Wilson and Hilferty 1931).
    """
    roots = np.cbrt(squares)
    spread = np.maximum(roots.std(axis=0), USED_UP * roots.mean(axis=0) + 1e-300)
    return np.asarray((roots - roots.mean(axis=0)) / spread)


def _leverages(basis: Array, units: Array) -> list[tuple[Array, Array, Array]]:
    """For the units of each size, return their rows and the eigensystems of their I − H."""
    sizes = np.bincount(units)
    starts, found = np.cumsum(sizes) - sizes, []
    for size in np.unique(sizes):
        rows = starts[sizes == size, None] + np.arange(size)
        block = basis[rows]
        if size <= basis.shape[1]:
            leverages, vectors = np.linalg.eigh(block @ block.mT)
        else:
            vectors, roots, _ = np.linalg.svd(block, full_matrices=False)
            leverages = roots**2
        found.append((rows, vectors, 1 - leverages))
    return found
