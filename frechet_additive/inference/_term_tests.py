"""Score tests of each term, calibrated by flipping the signs of independent units."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..estimators import AdditiveFrechetRegressor, AdditiveModel, Training
from ..protocol import Array
from ..smoothers import Design, Modes, Sample, Term
from ._arguments import check_additive, check_count
from ._linearisation import Linearisation, linearise
from ._projection import (
    FEW_UNITS,
    USED_UP,
    Projection,
    batches,
    correlation_within,
    leading_components,
    normal_scores,
    resampled,
    unit_sums,
)
from ._runner import run_tasks
from ._sieve import FEWEST_PIECES, Sieve
from ._study import Study

# The amounts of smoothing that are tried: so many of a term's smoothest modes.
MODE_COUNTS = (1, 2, 4, 8, 16)
# Whitening stops at this share of the largest variance. A direction that is nearly free of noise
# holds mostly the null fit's own small errors.
WHITENING_FLOOR = 0.03
# Residuals below this share of the responses are rounding errors.
ROUNDING = 1e-12


class _Hypothesis(NamedTuple):
    """That a term is absent or, if ``linear``, a straight line."""

    term: int
    linear: bool
    seed: int


def term_tests(
    model: AdditiveFrechetRegressor,
    X: Any,
    y: Any,
    groups: Any = None,
    n_permutations: int = 199,
    random_state: Any = 0,
    *,
    sample_weight: Any = None,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Test whether each term is needed, given the others, and whether it is more than linear.

    Parameters
    ----------
    model : AdditiveFrechetRegressor
        Fitted or not: only its parameters are used.
    X, y, groups, sample_weight
        As in ``fit``.
    n_permutations : int
        The number of random sign flips. The smallest p-value is 1 / (n_permutations + 1).
    random_state : int, Generator or None
    n_jobs : int, optional

    Returns
    -------
    DataFrame
        A row for each column of X, with its ``kind``, ``p_value`` and ``p_nonlinear``. No entry is
        NaN. A term declared linear is tested against a curve too. ``p_nonlinear`` is 1 for a
        category and for a column of two values, and equals ``p_value`` for a periodic term. A
        term that the others determine has ``p_value`` 1.

    Examples
    --------
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 200, 1))
    >>> model = AdditiveFrechetRegressor("euclidean")
    >>> term_tests(model, x, np.sin(2 * x) + noise, random_state=0).loc[0].to_dict()
    {'kind': 'smooth', 'p_value': 0.005, 'p_nonlinear': 0.005}
    """
    check_additive(model)
    check_count("n_permutations", n_permutations, 1)
    study = Study.of(X, y, model.space, model.terms, sample_weight, groups)
    training, terms = study.training, study.training.sample.terms
    # Algorithm 1's bias would pass for an effect, so the null models come from the refined fit.
    fitted = study.fit(
        AdditiveFrechetRegressor(
            training.geometry.space, model.terms, compose=model.compose, solver=model.solver
        )
    )
    seeds = np.random.default_rng(random_state).integers(2**63, size=(len(terms), 2))
    hypotheses = [
        _Hypothesis(j, linear, seeds[j, int(linear)])
        for j, term in enumerate(terms)
        for linear in (False, True)
        if (may_bend(term) if linear else term.kind != "constant")
    ]
    task = partial(_p_value, _FullFit.of(fitted, training), n_permutations)
    found = run_tasks(task, hypotheses, n_jobs, "tests")
    p_values = np.ones((len(terms), 2))
    for (j, linear, _), p_value in zip(hypotheses, found, strict=True):
        periodic = terms[j].curved and terms[j].kind != "smooth"
        p_values[j, slice(None) if periodic else int(linear)] = p_value
    return pd.DataFrame(
        {
            "kind": [str(term.kind) for term in terms],
            "p_value": p_values[:, 0],
            "p_nonlinear": p_values[:, 1],
        },
        index=pd.Index([p.name for p in training.predictors], name="term", tupleize_cols=False),
    )


def may_bend(term: Term) -> bool:
    """Tell whether a term has a straight line to depart from."""
    return term.kind in ("smooth", "linear") and len(term.values) > 2


@dataclass(frozen=True)
class _FullFit:
    """The fit with all terms, from which every null model is cut."""

    model: AdditiveModel
    training: Training
    linear: Linearisation
    sieve: Sieve
    correlation: float

    @classmethod
    def of(cls, fitted: AdditiveFrechetRegressor, training: Training) -> "_FullFit":
        model, sample, points = fitted.model_, training.sample, training.points
        linear = linearise(model, points)
        sieve = Sieve(sample, np.array(list(fitted.degrees_of_freedom_.values())))
        residuals = linear.residuals(linear.predict(model, sample.X), points)
        return cls(model, training, linear, sieve, correlation_within(sample, residuals))

    def null_residuals(self, j: int, straight: bool) -> Array:
        """Return the residuals with term j removed, or straightened.

        Where transports do not commute, the other terms interact in every frame, and no additive
        basis could take that out of the responses themselves.
        """
        model, sample = self.model, self.training.sample
        design, coefficients = Design(model.bases, sample.X), model.coefficients.copy()
        block = design.blocks[j]
        if straight:
            line = sample.X[:, j] - sample.weights @ sample.X[:, j]
            moments = design.cross(sample.weights, line[:, None])[block]
            gram = Design(model.bases[j : j + 1], sample.X[:, [j]]).gram(sample.weights)
            slope = moments.T @ coefficients[block] / (sample.weights @ line**2)
            coefficients[block] = np.linalg.lstsq(gram, moments)[0] @ slope
        else:
            coefficients[block] = 0
        fitted = self.linear.predict(replace(model, coefficients=coefficients), sample.X)
        return self.linear.residuals(fitted, self.training.points)


def _p_value(full: _FullFit, flips: int, hypothesis: _Hypothesis) -> float:
    sample, (j, linear, seed) = full.training.sample, hypothesis
    term = replace(sample.terms[j], kind="smooth") if linear else sample.terms[j]
    alone = Sample((term,), sample.X[:, [j]], sample.weights, sample.groups)
    tested = Modes(alone, [FEWEST_PIECES]).values(0, MODE_COUNTS[-1] if term.curved else None)
    others = [kept[: int(linear)] if k == j else kept for k, kept in enumerate(full.sieve.kept)]
    null = Projection(sample, full.sieve.at(sample.X, np.concatenate(others)), full.correlation)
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
    loadings, count = null.corrected(directions), null.units.max() + 1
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
