"""Score tests of each term, calibrated by flipping the signs of independent units."""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..estimators import AdditiveFrechetRegressor, AdditiveModel, Training
from ..protocol import Array
from ..smoothers import Design, Modes, Sample, Term
from ._arguments import check_additive, check_count
from ._projection import (
    USED_UP,
    Projection,
    batches,
    largest_normal_score,
    leading_components,
    resampled,
)
from ._runner import run_tasks
from ._sieve import FEWEST_PIECES, Sieve
from ._study import Study

# The amounts of smoothing that are tried: so many of a term's smoothest modes.
MODE_COUNTS = (1, 2, 4, 8, 16)
# Whitening stops at this share of the largest variance. A direction that is nearly free of noise
# holds mostly the null fit's own small errors.
WHITENING_FLOOR = 0.03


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
    random_state: Any = None,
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
    sieve = Sieve(training.sample, np.array(list(fitted.degrees_of_freedom_.values())))
    seeds = np.random.default_rng(random_state).integers(2**63, size=(len(terms), 2))
    hypotheses = [
        _Hypothesis(j, linear, seeds[j, int(linear)])
        for j, term in enumerate(terms)
        for linear in (False, True)
        if (_may_bend(term) if linear else term.kind != "constant")
    ]
    task = partial(_p_value, fitted.model_, training, sieve, n_permutations)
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


def _may_bend(term: Term) -> bool:
    return term.kind in ("smooth", "linear") and len(term.values) > 2


def _p_value(
    model: AdditiveModel, training: Training, sieve: Sieve, flips: int, hypothesis: _Hypothesis
) -> float:
    sample, (j, linear, seed) = training.sample, hypothesis
    term = replace(sample.terms[j], kind="smooth") if linear else sample.terms[j]
    alone = Sample((term,), sample.X[:, [j]], sample.weights, sample.groups)
    tested = Modes(alone, [FEWEST_PIECES]).values(0, MODE_COUNTS[-1] if term.curved else None)
    others = np.concatenate(
        [kept[: int(linear)] if k == j else kept for k, kept in enumerate(sieve.kept)]
    )
    null = Projection(sample, sieve.at(sample.X, others))
    directions = _new_directions(null.residuals(tested))
    responses = _null_residuals(model, training, hypothesis)
    residuals = null.residuals(responses)
    if not directions.size or np.linalg.norm(residuals) <= 1e-10 * np.abs(training.points).max():
        return 1.0

    residuals = leading_components(residuals / np.linalg.norm(residuals))
    loadings, rng = null.corrected(directions), np.random.default_rng(seed)
    weightings, units = _weightings(np.vecdot(residuals.T, residuals.T)), null.units.max() + 1
    energies = [((directions.T @ residuals) ** 2 @ weightings)[:, None]]
    for size, batch_seed in batches(flips, null.units, rng):
        bits = np.random.default_rng(batch_seed).integers(2, size=(size, units), dtype=bool)
        signs = 2 * bits.astype(np.float32) - 1  # single precision is ample for ranks
        energies.append(resampled(signs, null.units, loadings, residuals) ** 2 @ weightings)
    available = directions.shape[1]
    counts = np.unique(np.minimum(MODE_COUNTS if term.curved else available, available))
    statistics = np.cumsum(np.concatenate(energies, axis=1), axis=0)[counts - 1]
    # Every flip gets the same choice of smoothing and weighting as the data, which come first.
    best = largest_normal_score(statistics.swapaxes(0, 1).reshape(flips + 1, -1))
    return float(np.mean(best >= best[0] - USED_UP))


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


def _null_residuals(model: AdditiveModel, training: Training, hypothesis: _Hypothesis) -> Array:
    """Return the residuals of the fit with one term removed, or straightened.

    Where transports do not commute, the other terms interact in every frame, and no additive
    basis could take that out of the responses themselves.
    """
    sample, j = training.sample, hypothesis.term
    design, coefficients = Design(model.bases, sample.X), model.coefficients.copy()
    block = design.blocks[j]
    if hypothesis.linear:
        line = sample.X[:, j] - sample.weights @ sample.X[:, j]
        moments = design.cross(sample.weights, line[:, None])[block]
        gram = Design(model.bases[j : j + 1], sample.X[:, [j]]).gram(sample.weights)
        slope = moments.T @ coefficients[block] / (sample.weights @ line**2)
        coefficients[block] = np.linalg.lstsq(gram, moments)[0] @ slope
    else:
        coefficients[block] = 0
    fitted = replace(model, coefficients=coefficients).predict(design)
    return model.frame.residuals(fitted, training.points)


def _weightings(variances: Array) -> Array:
    """Return weights (r, 3) of principal directions: the metric, whitened, the first alone."""
    whitened = 1 / (variances + WHITENING_FLOOR * variances[0])
    return np.column_stack([np.ones(len(variances)), whitened, np.arange(len(variances)) == 0])
