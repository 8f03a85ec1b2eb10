"""Which terms an additive fit needs: a stepwise search by score tests."""

import numpy as np
from scipy.special import chdtrc

from ...protocol import Array
from .._sample import Sample
from .directions import principal_directions
from .group_fit import GroupFits
from .modes import Modes
from .reml import RESOLUTION, Penalties

# The expected number of useless terms kept, and the largest chance of keeping any given one.
FALSE_TERMS = 0.3
LEVEL = 0.1
TESTED_MODES = (1, 3, 8)
WHITENED_DIRECTIONS = 5


def useless_terms(sample: Sample, responses: Array) -> list[int]:
    """Return the terms that explain nothing of centred responses (n, D), given the others."""
    count = len(sample.terms)
    if not responses.any():
        return list(range(count))
    tests = _ScoreTests(sample, responses)
    level = min(FALSE_TERMS / count, LEVEL)
    kept: list[int] = []
    while len(kept) < count:
        others = [term for term in range(count) if term not in kept]
        p_values, strengths = tests.given(kept, others)
        best = np.lexsort([-strengths, p_values])[0]  # the strongest p-values all round to zero
        if p_values[best] > level:
            break
        kept.append(others[best])
    # An early choice may only have stood in for a correlated term that came later.
    for term in kept.copy():
        rest = [other for other in kept if other != term]
        if tests.given(rest, [term])[0][0] > level:
            kept = rest
    return [term for term in range(count) if term not in kept]


class _ScoreTests:
    """Tests of terms against the residuals of a generous fit of some others."""

    def __init__(self, sample: Sample, responses: Array) -> None:
        self.modes = Modes(sample, [min(max(len(sample) // 20, 4), 10)] * len(sample.terms))
        self.fits = GroupFits(self.modes, responses, Penalties(self.modes).halving(8.0))
        self.floor = RESOLUTION * sample.weights @ np.vecdot(responses, responses) + 1e-300

    def given(self, kept: list[int], candidates: list[int]) -> tuple[Array, Array]:
        """Return each candidate's p-value, and the share of the residuals that it explains."""
        modes, count = self.modes, len(self.modes.sample)
        indices = [np.arange(len(modes.gram))[block] for block in modes.blocks]
        fitted = np.concatenate([np.arange(0), *(indices[term] for term in kept)])
        fit = self.fits.fit(fitted)
        gram, inverse = fit.gram, fit.inverse
        residuals = self.fits.whitened(fit)
        directions, variances = principal_directions(residuals)
        if variances.sum() <= self.floor:
            return np.ones(len(candidates)), np.zeros(len(candidates))
        free = max(count - 1 - np.vdot(inverse, gram[np.ix_(fitted, fitted)]), 3)
        # Sampling spreads the eigenvalues, which would overstate the trace of Σ².
        squares = max(
            variances @ variances - variances.sum() ** 2 / free,
            variances.sum() ** 2 / residuals.shape[1],
        )
        leading = slice(WHITENED_DIRECTIONS)
        scores = fit.scores @ directions
        inflation = self.fits.inflations(fit, candidates, directions[:, leading])

        p_values, strengths = np.ones(len(candidates)), np.zeros(len(candidates))
        for position, term in enumerate(candidates):
            curved = modes.sample.terms[term].curved
            own = indices[term][: TESTED_MODES[-1] if curved else None]
            if not len(own):
                continue
            shared = gram[np.ix_(own, fitted)]
            information = gram[np.ix_(own, own)] - shared @ inverse @ shared.T
            root = np.linalg.cholesky(information + 1e-8 * np.eye(len(own)))
            sizes = (
                np.unique(np.minimum(TESTED_MODES, len(own))) if curved else np.array([len(own)])
            )
            explained = np.cumsum(np.linalg.solve(root, scores[own]) ** 2, axis=0)[sizes - 1]
            noise = variances * inflation[position].mean()
            noise[leading] = variances[leading] * inflation[position]
            dimension = variances.sum() ** 2 / squares
            dimension *= min(_evenness(noise) / _evenness(variances), 1)
            # One test weighs directions by their noise, and one finds effects in quiet directions.
            overall = explained.sum(axis=1) / noise.sum()
            whitened = (explained / noise)[:, leading]
            tails = [
                chdtrc(sizes * dimension, free * dimension * overall),
                chdtrc(sizes * whitened.shape[1], free * whitened.sum(axis=1)),
            ]
            p_values[position], strengths[position] = np.min(tails) * np.size(tails), overall[-1]
        return p_values, strengths


def _evenness(variances: Array) -> float:
    """Return the number of equal variances whose sum would vary as much (Satterthwaite)."""
    return float(variances.sum() ** 2 / (variances @ variances))
