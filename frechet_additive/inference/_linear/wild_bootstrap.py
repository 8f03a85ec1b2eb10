"""Wild resamples, in which the residuals of each unit share one random multiplier."""

import numpy as np

from ...protocol import Array
from .._units import count_units, unit_sums
from .projection import USED_UP

# Resamples are drawn in batches whose size follows from the data alone, never from n_jobs.
LARGEST_BATCH, BATCH_ENTRIES = 250, 4_000_000
MOST_DIRECTIONS = 64
# With more units than this, the correlation that a fit puts between their residuals is negligible.
FEW_UNITS = 500


def normal_multipliers(units: Array, size: int, seed: int) -> Array:
    """Return ``size`` sets of standard normal multipliers, with one for each unit."""
    return np.random.default_rng(seed).standard_normal((size, count_units(units)))


def resampled(multipliers: Array, units: Array, loadings: Array, residuals: Array) -> Array:
    """Return loadingsᵀ · residuals, of shape (k, b, D), under b sets of the units' multipliers."""
    scores = np.empty((loadings.shape[1], len(multipliers), residuals.shape[1]), multipliers.dtype)
    for loading, score in zip(loadings.T, scores, strict=True):
        np.matmul(multipliers, unit_sums(units, loading, residuals, multipliers.dtype), out=score)
    return scores


def batches(count: int, units: Array, rng: np.random.Generator) -> list[tuple[int, int]]:
    """Split resamples into batches, and return the size and the seed of each."""
    size = min(max(BATCH_ENTRIES // count_units(units), 32), LARGEST_BATCH)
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
