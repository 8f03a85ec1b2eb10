"""The sampling error of estimates that are linear in the residuals, by a wild bootstrap."""

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtri, ndtr

from ..protocol import Array, Mask
from ._projection import USED_UP, Projection, largest_normal_score, resampled, unit_sums

# An estimate is undetermined if less than this share of its noise shows in the residuals.
SMALLEST_VISIBLE = 0.1


@dataclass(frozen=True)
class SamplingError:
    """The errors of m estimates, each a combination ``rows`` (m, k) of k coefficients.

    Attributes
    ----------
    loadings : array of shape (n, k)
        The corrected weight of each residual in each coefficient.
    residuals : array of shape (n, D)
    units : integer array of shape (n,)
    freedom : array of shape (m,)
        Satterthwaite's degrees of freedom of each estimate's variance.
    inflation : array of shape (m,)
        The factor for noise that no residual shows. It is infinite for an undetermined estimate.
    """

    rows: Array
    loadings: Array
    residuals: Array
    units: Array
    freedom: Array
    inflation: Array

    @classmethod
    def of(cls, fit: Projection, rows: Array, columns: Mask, residuals: Array) -> "SamplingError":
        """Describe the estimates ``rows`` (m, K) times a fit's coefficients, of which k count."""
        silent = np.linalg.norm(rows @ fit.undetermined, axis=1) > USED_UP**0.5
        rows, plain = rows[:, columns], fit.basis @ fit.whitening[columns].T
        loadings, ones = fit.corrected(plain), np.ones(len(plain))
        seen = unit_sums(fit.units, ones, (fit.recoverable(plain) @ rows.T) ** 2)
        corrected = unit_sums(fit.units, ones, (loadings @ rows.T) ** 2)
        totals = np.vecdot(rows @ (plain.T @ plain), rows)
        visible = (seen.sum(axis=0) + 1e-300) / (totals + 1e-300)
        freedom = seen.sum(axis=0) ** 2 / (np.vecdot(seen.T, corrected.T) + 1e-300)
        determined = ~silent & (visible > SMALLEST_VISIBLE)
        inflation = np.where(determined, visible**-0.5, np.inf)
        return cls(rows, loadings, residuals, fit.units, np.maximum(freedom, 1), inflation)

    def draws(self, size: int, seed: int) -> Array:
        """Return errors (k, size, D) of the coefficients, with one multiplier for each unit."""
        multipliers = np.random.default_rng(seed).standard_normal((size, self.units.max() + 1))
        return resampled(multipliers, self.units, self.loadings, self.residuals)

    def squared_lengths(self, size: int, seed: int) -> Array:
        """Return the squared lengths (size, m) of the estimates' errors in some resamples."""
        draws = self.draws(size, seed).swapaxes(0, 1)
        return np.asarray(np.vecdot(self.rows @ (draws @ draws.mT), self.rows))

    def variances(self) -> Array:
        """Return the mean squared length (m,) of each error: the sandwich estimate."""
        scores = (unit_sums(self.units, self.loadings @ row, self.residuals) for row in self.rows)
        return np.array([np.vdot(score, score) for score in scores])

    def dimension(self) -> float:
        """Return (tr Σ)² / tr Σ² for the errors' covariance Σ, from pairs of distinct units."""
        squared_trace = trace_of_square = 1e-300
        for loading in self.loadings.T[self.rows.any(axis=0)]:
            scores = unit_sums(self.units, loading, self.residuals)
            scores /= np.linalg.norm(scores) + 1e-300
            gram = scores @ scores.T if len(scores) < scores.shape[1] else scores.T @ scores
            own = np.sum(np.vecdot(scores, scores) ** 2)
            squared_trace += gram.trace() ** 2 - own
            trace_of_square += np.vdot(gram, gram) - own
        return max(squared_trace / max(trace_of_square, 1e-300), 1.0)

    def widths(self, errors: Array, levels: Array | float, dimension: float = 1.0) -> Array:
        """Turn standard errors (..., m) into half-widths that cover with pointwise ``levels``."""
        quantiles = np.sqrt(fdtri(dimension, dimension * self.freedom, levels))
        determined = np.isfinite(self.inflation)
        widths = errors * quantiles * np.where(determined, self.inflation, 1)
        return np.where(determined, widths, np.inf)


def pointwise_level(squares: Array, level: float) -> float:
    """Return the level at each of m estimates that makes all of them hold with ``level``.

    ``squares`` (resamples, m) are the squared errors in the resamples.
    """
    return max(float(ndtr(np.quantile(largest_normal_score(squares), level))), level)
