"""A penalised fit by generalised least squares, with a random shift for each group of rows."""

from dataclasses import dataclass

import numpy as np

from ...protocol import Array
from .dependence import MEASURED_MODES, Dependence
from .modes import Modes

# Some weight always stays between the groups, where a predictor may have all its variation.
MOST_DISCOUNT = 0.999


@dataclass(frozen=True)
class GroupFit:
    """A fit of some modes, in the inner product that discounts each unit's mean.

    Attributes
    ----------
    gram : array of shape (K, K)
    inverse : array of shape (k, k)
        Of the penalised Gram matrix of the k fitted modes.
    scores : array of shape (K, D)
        The products of all modes with the residuals.
    residuals, means : arrays of shape (n, D) and (units, D)
        Plain residuals, and their mean in each unit.
    discounts : array of shape (units,)
        The share of the variance of a unit's mean that its shift causes.
    free_share : float
        The share of the variation between units that the fit has not absorbed.
    """

    gram: Array
    inverse: Array
    scores: Array
    residuals: Array
    means: Array
    discounts: Array
    free_share: float


class GroupFits:
    """Fits of centred responses (n, D). Without groups they are weighted least squares."""

    def __init__(self, modes: Modes, responses: Array, penalty: Array) -> None:
        self.modes, self.responses, self.penalty = modes, responses, penalty
        weights, self.units = modes.sample.weights, modes.sample.units
        self.cross = modes.cross(responses)
        self.dependence = Dependence(modes)
        self.masses = self.dependence.masses
        self.sizes = self.masses**2 / np.bincount(self.units, weights**2)
        self.grouped = len(self.masses) < len(weights)
        if self.grouped:
            self.mode_means = self.dependence.design_means @ modes.rotation
            self.response_means = self.dependence.unit_means(responses)

    def fit(self, fitted: Array) -> GroupFit:
        """Fit these modes, and estimate the size of the shifts from what they leave."""
        fit = self._solve(fitted, np.zeros(len(self.masses)))
        for _ in range(2 * self.grouped):
            fit = self._solve(fitted, self._discounts(fit))
        return fit

    def whitened(self, fit: GroupFit) -> Array:
        """Return residuals (n, D) whose products are those of the fit's inner product."""
        removed = (1 - np.sqrt(1 - fit.discounts))[:, None] * fit.means
        weights = self.modes.sample.weights[:, None]
        return np.asarray((fit.residuals - removed[self.units]) * np.sqrt(weights))

    def inflations(self, fit: GroupFit, terms: list[int], directions: Array) -> Array:
        """Return the design effects (terms, r), at least 1, that remain in directions (D, r)."""
        found, weights = np.ones((len(terms), directions.shape[1])), self.modes.sample.weights
        if self.modes.sample.plain:
            return found
        discounted = (fit.residuals - (fit.discounts[:, None] * fit.means)[self.units]) @ directions
        naive = (
            np.sum((self.whitened(fit) @ directions) ** 2, axis=0) / len(weights) * fit.free_share
        )
        for position, term in enumerate(terms):
            scores = self.dependence.scores(term, discounted)
            if scores.size:
                # A real effect adds the same to all units' scores, and must not pass for noise.
                scores -= self.masses[:, None, None] * scores.sum(axis=0)
                information = fit.gram.diagonal()[self.modes.blocks[term]][:MEASURED_MODES].sum()
                found[position] = np.sum(scores**2, axis=(0, 1)) / (naive * information)
        return np.maximum(found, 1)

    def _solve(self, fitted: Array, discounts: Array) -> GroupFit:
        gram, cross, left = self.modes.gram, self.cross, self.masses * (1 - discounts)
        if discounts.any():
            # The second product fits the intercept again, under the new weights of the groups.
            removed, centre = self.mode_means.T * (self.masses * discounts), left @ self.mode_means
            removed += np.outer(centre, left / left.sum())
            gram, cross = gram - removed @ self.mode_means, cross - removed @ self.response_means
        inverse = np.linalg.inv(gram[np.ix_(fitted, fitted)] + np.diag(self.penalty[fitted]))
        coefficients = np.zeros_like(cross)
        coefficients[fitted] = inverse @ cross[fitted]
        residuals = self.modes.residuals(self.responses, coefficients)
        means = self.dependence.unit_means(residuals)
        intercept = left @ means / left.sum()
        between = gram[np.ix_(fitted, fitted)]
        if self.grouped:
            between = self.mode_means[:, fitted].T * left @ self.mode_means[:, fitted]
        free_share = max(1 - (1 + float(np.vdot(inverse, between))) / len(left), 0.2)
        scores = cross - gram @ coefficients
        return GroupFit(
            gram, inverse, scores, residuals - intercept, means - intercept, discounts, free_share
        )

    def _discounts(self, fit: GroupFit) -> Array:
        """Split the residuals' variance into that of the shifts and that of the rows."""
        between = self.masses @ np.vecdot(fit.means, fit.means)
        within = self.modes.sample.weights @ np.vecdot(fit.residuals, fit.residuals) - between
        chance = float(self.masses @ (1 / self.sizes))
        rows = max(float(within), 0) / max(1 - chance, 1e-12)
        shifts = max(between / fit.free_share - chance * rows, 0)
        return np.asarray(np.minimum(shifts / (shifts + rows / self.sizes + 1e-300), MOST_DISCOUNT))
