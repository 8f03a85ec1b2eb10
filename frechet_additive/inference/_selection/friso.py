"""FRiSO: variable selection for global Fréchet regression (Tucker, Wu and Müller 2023)."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from ..._phrases import name_some
from ...errors import NoFrechetMeanError
from ...estimators import Training, features_of
from ...protocol import Array, SpaceLike
from .._arguments import check_count
from .._held_out.folds import Fold, by_row, random_folds
from .._runner import run_tasks
from .._study import Study
from .._units import pooled_ratios
from .ridge import Ridge
from .simplex import Minimum, minimise_on_simplex

# A search ends once a step promises less than this share of the Fréchet variance. Iterated means
# give rougher gradients, and where a projection sets in the error has a kink that stops it early.
TOLERANCE, CURVED_TOLERANCE, KINK_TOLERANCE = 1e-14, 1e-7, 1e-4


@dataclass(frozen=True)
class FrisoPath:
    """The solutions over τ, and the one chosen.

    Attributes
    ----------
    selected : list
        The columns with a positive λ at ``tau``.
    tau : float
        The choice of cross-validation or, without it, the largest τ.
    allowances : DataFrame
        λ, with a row for each τ and a column for each predictor.
    path : DataFrame
        For each τ: ``n_selected``, the training error ``objective``, ``converged``, the held-out
        ``cv_error``, and ``cv_se``, the standard error of its excess over the lowest. An error is
        infinite where some row has no Fréchet mean.
    """

    selected: list[Any]
    tau: float
    allowances: pd.DataFrame
    path: pd.DataFrame


def friso(
    X: Any,
    y: Any,
    space: SpaceLike,
    tau: ArrayLike | None = None,
    *,
    cv: int | None = 5,
    groups: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    terms: Any = None,
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> FrisoPath:
    """Select the predictors of a global model.

    Predictor k gets the ridge penalty 1 / λ_k. The λ ≥ 0 with sum τ that minimise the training
    error are sparse, and a predictor with λ_k = 0 is out.

    Parameters
    ----------
    X, y, space, groups, sample_weight, terms
        As in ``GlobalFrechetRegressor`` and its ``fit``. A category is in or out as a whole.
    tau : float or array, optional
        By default 0, and 24 values from 0.1 to 30 p in equal ratios.
    cv : int or None
        The number of folds, which never split a group. Each τ is scored by the unpenalised fit on
        its predictors, and the smallest τ with the lowest error is chosen.
    random_state : int, Generator or None
        Deals the folds.
    n_jobs : int, optional

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X = pd.DataFrame(rng.normal(size=(80, 4)), columns=list("abcd"))
    >>> y = X[["b"]].to_numpy() + rng.normal(size=(80, 1)) + np.linspace(-1, 1, 10)
    >>> friso(X, y, "wasserstein", tau=1, cv=None).selected
    ['b']
    """
    if cv is not None:
        check_count("cv", cv, 2)
    study = Study.of(X, y, space, terms, sample_weight, groups)
    training, names = study.training, [p.name for p in study.training.predictors]
    taus, rng = _as_taus(tau, len(names)), np.random.default_rng(random_state)
    folds = [] if cv is None else random_folds(training.sample.units, cv, rng)
    ridge = _ridge(training, slice(None))
    if not len(ridge.varying) or not study.responses_vary:
        raise ValueError("X or Y is the same in every row, so there is nothing to select.")

    starts = list(_tangent_path(ridge, taus))
    minima = run_tasks(partial(_minimum, ridge), starts, n_jobs, "values of tau")
    allowances = np.zeros((len(taus), len(names)))
    allowances[:, ridge.varying] = [minimum.point for minimum in minima]
    path = pd.DataFrame(
        {
            "n_selected": np.count_nonzero(allowances, axis=1),
            "objective": [minimum.value for minimum in minima],
            "converged": [m.promised <= KINK_TOLERANCE * ridge.variance for m in minima],
        },
        pd.Index(taus, name="tau"),
    )
    held_out = run_tasks(partial(_held_out_errors, training, taus), folds, n_jobs, "folds")
    chosen, path = _choose(path, training, by_row(folds, held_out).T if folds else None)
    if not path["converged"].all():
        warnings.warn(
            f"FRiSO found no minimum at tau = {name_some(taus[~path['converged']].round(3))}: some "
            "row's Fréchet mean is missing or jumps there. Use smaller values, or a flat space.",
            ConvergenceWarning,
            stacklevel=2,
        )
    selected = [names[j] for j in np.flatnonzero(allowances[chosen])]
    table = pd.DataFrame(allowances, path.index, names)
    return FrisoPath(selected, float(taus[chosen]), table, path)


def _as_taus(tau: ArrayLike | None, count: int) -> Array:
    if tau is None:
        return np.append(0, np.geomspace(0.1, 30 * count, 24))
    taus = np.unique(np.asarray(tau, dtype=float))
    if not (len(taus) and taus[0] >= 0 and np.isfinite(taus[-1])):
        raise ValueError(f"tau is {tau!r}. Pass one or more finite numbers, none negative.")
    return taus


def _ridge(training: Training, rows: Array | slice) -> Ridge:
    features, owners = features_of(training.predictors, training.sample.X[rows])
    weights = training.sample.weights[rows]
    return Ridge(training.geometry, training.points[rows], features, owners, weights)


def _tangent_path(ridge: Ridge, taus: Array) -> Iterator[Array]:
    """Solve each τ in the tangent space at the mean, where a step costs no Fréchet mean."""
    allowances, tolerance = np.zeros(len(ridge.varying)), TOLERANCE * ridge.variance
    for tau in taus:
        shape = allowances if allowances.any() else np.ones_like(allowances)
        allowances = minimise_on_simplex(
            ridge.tangent_error, ridge.tangent_hessian, tau * (shape / shape.sum()), tolerance
        ).point
        yield allowances


def _minimum(ridge: Ridge, start: Array) -> Minimum:
    """Solve one τ in the space itself."""
    tolerance = ridge.variance * (TOLERANCE if ridge.geometry.linear else CURVED_TOLERANCE)
    return minimise_on_simplex(ridge.error, ridge.tangent_hessian, start, tolerance)


def _held_out_errors(training: Training, taus: Array, fold: Fold) -> Array:
    """Return the squared errors (test rows, τ) of each τ's refitted model."""
    ridge = _ridge(training, fold.train)
    features, _ = features_of(training.predictors, training.sample.X[fold.test])
    supports = [allowances > 0 for allowances in _tangent_path(ridge, taus)]
    distinct, positions = np.unique(supports, axis=0, return_inverse=True)
    errors = [ridge.refit_errors(each, features, training.points[fold.test]) for each in distinct]
    return np.array(errors)[positions.ravel()].T


def _choose(
    path: pd.DataFrame, training: Training, errors: Array | None
) -> tuple[int, pd.DataFrame]:
    """Return the position of the chosen τ, and the path with any held-out errors (τ, n) added."""
    usable = np.isfinite(path["objective"].to_numpy())
    if errors is not None:
        usable &= np.isfinite(errors).all(axis=1)
    if not usable.any():
        raise NoFrechetMeanError(
            "At every tau some row has no Fréchet mean. Use smaller values, or a flat space."
        )
    if errors is None:
        return int(np.flatnonzero(usable)[-1]), path
    path = path.assign(cv_error=errors @ training.sample.weights, cv_se=np.inf)
    path.loc[usable, "cv_se"], place = _against_the_best(training, errors[usable])
    return int(np.flatnonzero(usable)[place]), path


def _against_the_best(training: Training, errors: Array) -> tuple[Array, int]:
    """Return each τ's standard error against the best τ, and the position of the best."""
    weights = training.sample.weights
    gaps = errors - errors[np.argmin(errors @ weights)]
    excess, standard_errors = pooled_ratios(training.sample, gaps.T, np.ones((len(weights), 1)))
    # Without noise, the fits that hold every active predictor differ by rounding alone.
    rounding = 1e-12 * np.max(errors @ weights)
    return standard_errors, int(np.argmax(excess <= rounding))
