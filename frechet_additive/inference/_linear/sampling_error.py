"""The sampling error of estimates that are linear in the residuals, by a wild bootstrap."""

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtri

from ...protocol import Array, Mask
from .._units import unit_sums
from .projection import USED_UP, Projection
from .wild_bootstrap import FEW_UNITS, normal_multipliers, normal_scores, resampled

# An estimate is undetermined if less than this share of its noise shows in the residuals.
SMALLEST_VISIBLE = 0.1
# Resamples hold the standard errors and the sieve fixed, which in simulations costs a 95% band
# about one point of coverage. So they may miss only this share as often as the band may.
MISS_SHARE = 0.8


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
    blur : array of shape (m,), or float
        For the direction of a vector, the vector's standard error over its length. Otherwise 0.
    """

    rows: Array
    loadings: Array
    residuals: Array
    units: Array
    freedom: Array
    inflation: Array
    blur: Array | float = 0.0

    @classmethod
    def of(
        cls, fit: Projection, rows: Array, columns: Mask, residuals: Array, correlation: float
    ) -> SamplingError:
        """Describe the estimates ``rows`` (m, K) times a fit's coefficients, of which k count.

        The degrees of freedom assume a ``correlation`` between the rows of a unit (Imbens and
        Kolesár 2016), under which fewer units dominate a variance than if rows were independent.
        """
        silent = np.linalg.norm(rows @ fit.undetermined, axis=1) > USED_UP**0.5
        rows, plain = rows[:, columns], fit.basis @ fit.whitening[columns].T
        loadings, ones = fit.corrected(plain), np.ones(len(plain))

        def unit_variances(weights: Array) -> Array:
            own, shared = (unit_sums(fit.units, ones, x) for x in (weights**2, weights))
            return np.asarray((1 - correlation) * own + correlation * shared**2)

        recoverable = fit.recoverable(plain) @ rows.T
        totals = np.vecdot(rows @ (plain.T @ plain), rows)
        visible = (np.vecdot(recoverable.T, recoverable.T) + 1e-300) / (totals + 1e-300)
        seen, corrected = unit_variances(recoverable), unit_variances(loadings @ rows.T)
        freedom = seen.sum(axis=0) ** 2 / (np.vecdot(seen.T, corrected.T) + 1e-300)
        determined = ~silent & (visible > SMALLEST_VISIBLE)
        inflation = np.where(determined, visible**-0.5, np.inf)
        return cls(rows, loadings, residuals, fit.units, np.maximum(freedom, 1), inflation)

    def draws(self, size: int, seed: int) -> Array:
        """Return errors (k, size, D) of the coefficients, with one multiplier for each unit."""
        multipliers = normal_multipliers(self.units, size, seed)
        return resampled(multipliers, self.units, self.loadings, self.residuals)

    def squared_lengths(self, multipliers: Array) -> Array:
        """Return the squared lengths (b, m) of the errors under b sets of multipliers."""
        draws = resampled(multipliers, self.units, self.loadings, self.residuals).swapaxes(0, 1)
        return np.asarray(np.vecdot(self.rows @ (draws @ draws.mT), self.rows))

    def variances(self) -> Array:
        """Return the mean squared length (m,) of each error: the sandwich estimate."""
        scores = (unit_sums(self.units, self.loadings @ row, self.residuals) for row in self.rows)
        return np.array([np.vdot(score, score) for score in scores])

    def dimension(self, fit: Projection) -> float:
        """Return (tr Σ)² / tr Σ² for the errors' covariance Σ, from pairs of distinct units."""
        squared_trace = trace_of_square = 0.0
        for loading in self.loadings.T[self.rows.any(axis=0)]:
            scores = unit_sums(self.units, loading, self.residuals)
            scores /= np.linalg.norm(scores) + 1e-300
            squared_trace += 1 - np.sum(np.vecdot(scores, scores) ** 2)
            trace_of_square += _squared_products(scores)
            if len(scores) <= FEW_UNITS:  # part of each product is the fit's doing
                shared = unit_sums(self.units, loading, fit.basis)
                variance = loading @ loading - np.vdot(shared, shared)
                trace_of_square -= _squared_products(shared) / max(variance, 1e-100) ** 2
        most = min(self.residuals.shape)
        return float(np.clip(squared_trace / max(trace_of_square, 1e-100), 1, most))

    def widths(self, errors: Array, levels: Array | float, dimension: float = 1.0) -> Array:
        """Turn standard errors (..., m) into half-widths that cover with pointwise ``levels``."""
        determined = np.isfinite(self.inflation)
        inflation = np.where(determined, self.inflation, 1)
        widths = errors * inflation * self._quantiles(levels, dimension)
        if np.any(self.blur):
            # A ball of radius r at distance 1 spans arcsin r each way, until it holds the origin.
            reach = self.blur * inflation * self._quantiles(levels, self.residuals.shape[1])
            determined = determined & (reach < 1)
            widths = widths / np.sinc(np.arcsin(np.minimum(reach, 1)) / np.pi)
        return np.where(determined, widths, np.inf)

    def _quantiles(self, levels: Array | float, dimension: float) -> Array:
        return np.asarray(np.sqrt(fdtri(dimension, dimension * self.freedom, levels)))


def pointwise_level(squares: Array, level: float) -> float:
    """Return the level at each of m estimates that makes all of them hold with ``level``.

    ``squares`` (resamples, m) are the squared errors in the resamples.
    """
    scores = normal_scores(squares)
    share = np.mean(scores <= np.quantile(scores.max(axis=1), 1 - MISS_SHARE * (1 - level)))
    return float(np.clip(share, level, 1 - (1 - level) / squares.shape[1]))  # Bonferroni at most


def _squared_products(rows: Array) -> float:
    """Return the sum of the squared inner products between distinct rows."""
    gram = rows @ rows.T if len(rows) < rows.shape[1] else rows.T @ rows
    return float(np.vdot(gram, gram) - np.sum(np.vecdot(rows, rows) ** 2))
