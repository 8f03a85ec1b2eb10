"""The score statistic of one hypothesis, calibrated by flipping the signs of independent units."""

from dataclasses import replace

import numpy as np

from ...protocol import Array
from ...smoothers import Modes, Sample
from .._linear.projection import USED_UP, Projection
from .._linear.sieve import FEWEST_PIECES
from .._linear.wild_bootstrap import (
    FEW_UNITS,
    batches,
    leading_components,
    normal_scores,
    resampled,
)
from .._units import count_units, unit_sums
from .null_models import FullFit, Hypothesis

# The amounts of smoothing that are tried: so many of a term's smoothest modes.
MODE_COUNTS = (1, 2, 4, 8, 16)
# Whitening stops at this share of the largest variance. A direction that is nearly free of noise
# holds mostly the null fit's own small errors.
WHITENING_FLOOR = 0.03
# Residuals below this share of the responses are rounding errors.
ROUNDING = 1e-12


def score_test(full: FullFit, flips: int, hypothesis: Hypothesis) -> float:
    """Return the p-value of a hypothesis, from so many sign flips."""
    sample, (j, linear, seed) = full.training.sample, hypothesis
    term = replace(sample.terms[j], kind="smooth") if linear else sample.terms[j]
    alone = Sample((term,), sample.X[:, [j]], sample.weights, sample.groups)
    tested = Modes(alone, [FEWEST_PIECES]).values(0, MODE_COUNTS[-1] if term.curved else None)
    null = Projection(sample, full.sieve.without(j, linear), full.correlation)
    directions = _new_directions(null.residuals(tested))
    residuals = null.residuals(full.null_residuals(j, linear))
    size, available = np.linalg.norm(residuals), directions.shape[1]
    if not available or size <= ROUNDING * np.abs(full.training.points).max():
        return 1.0

    components, rng = leading_components(residuals / size), np.random.default_rng(seed)
    energies = _energies(null, directions, components, batches(flips, null.units, rng))
    counts = np.unique(np.minimum(MODE_COUNTS if term.curved else available, available))
    statistics = np.cumsum(energies, axis=0)[counts - 1]
    # Every flip gets the same choice of smoothing and weighting as the data, which come first.
    best = normal_scores(statistics.swapaxes(0, 1).reshape(flips + 1, -1)).max(axis=1)
    # G units have only 2^(G − 1) distinct flips, however many are drawn.
    return max(float(np.mean(best >= best[0] - USED_UP)), 0.5 ** int(null.units.max()))


def _energies(
    null: Projection, directions: Array, components: Array, flips: list[tuple[int, int]]
) -> Array:
    """Return squared scores (directions, 1 + flips, weightings): the data's, then each flip's."""
    loadings, count = null.corrected(directions), count_units(null.units)
    weightings = _weightings(np.vecdot(components.T, components.T))
    found = [((directions.T @ components) ** 2 @ weightings)[:, None]]
    if count <= FEW_UNITS:
        noise = _flip_means(null, loadings, components) @ weightings
        centres = _flip_means(null, loadings, null.basis).sum(axis=1, keepdims=True)
    for size, seed in flips:
        bits = np.random.default_rng(seed).integers(2, size=(size, count), dtype=bool)
        signs = 2 * bits.astype(np.float32) - 1  # single precision is ample for ranks
        energies = resampled(signs, null.units, loadings, components) ** 2 @ weightings
        if count <= FEW_UNITS:
            # The null fit correlates the units' residuals, alike in every direction of the
            # response. Left in, that would widen the flips' spread as the directions add up.
            shared = resampled(signs, null.units, loadings, null.basis)
            energies += (np.vecdot(shared, shared) - centres)[..., None] * noise[:, None]
        found.append(energies)
    return np.concatenate(found, axis=1)


def _flip_means(null: Projection, loadings: Array, values: Array) -> Array:
    """Return the squared scores (k, D), averaged over all flips."""
    return np.array([np.sum(unit_sums(null.units, a, values) ** 2, axis=0) for a in loadings.T])


def _new_directions(columns: Array) -> Array:
    """Orthonormalise columns in order, without those that add nothing to the earlier ones."""
    found = np.empty_like(columns.T, order="C")
    count = 0
    for column in columns.T:
        left = column - (found[:count] @ column) @ found[:count]
        if left @ left > USED_UP:
            found[count] = left / np.linalg.norm(left)
            count += 1
    return found[:count].T


def _weightings(variances: Array) -> Array:
    """Return weights (r, 3) of principal directions: the metric, whitened, the first alone."""
    whitened = 1 / (variances + WHITENING_FLOOR * variances[0])
    return np.column_stack([np.ones(len(variances)), whitened, np.arange(len(variances)) == 0])
