"""Cross-validated comparison of models."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ...estimators import AdditiveFrechetRegressor, GlobalFrechetRegressor
from ...protocol import Array, SpaceLike
from .._arguments import check_count
from .._runner import run_tasks
from .._study import Study
from .._units import pooled_ratios
from .folds import Fold, given_folds, random_folds
from .scoring import held_out_distances, mean_distances, warn_of_unseen


def compare(
    X: Any,
    y: Any,
    space: SpaceLike,
    groups: Any = None,
    cv: Any = 5,
    *,
    models: Mapping[str, Any] | None = None,
    terms: Any = None,
    sample_weight: Any = None,
    n_repeats: int = 3,
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Compare the Fréchet mean, the global model, the additive model and others on held-out rows.

    Every model is fitted anew in each fold, its choice of smoothing included.

    Parameters
    ----------
    X, y, groups, sample_weight
        As in ``fit``. A group is never split between folds.
    space : str or GeodesicTransportSpace
        The space in which all errors are measured.
    cv : int or scikit-learn splitter
        The number of folds. A splitter is used once, on the rows as they are given.
    models : dict, optional
        Further estimators by name, which may live in other spaces. The names "global" and
        "additive" replace those rows, and None removes them.
    terms : dict, optional
        The ``terms`` of the global and the additive model.
    n_repeats : int
        How many random splits into ``cv`` folds are averaged.
    random_state : int, Generator or None
    n_jobs : int, optional

    Returns
    -------
    DataFrame
        A row for each model. ``r2`` is 1 − Σ w d²(y, prediction) / Σ w d²(y, training mean), and
        ``mper`` is the average of d(y, training mean) − d(y, prediction). ``r2_se`` and
        ``mper_se`` are their standard errors over independent rows or groups.

    Examples
    --------
    >>> X = np.linspace(-1, 1, 60)[:, None]
    >>> compare(X, X**2 + [0.0, 1.0], "wasserstein")["r2"].idxmax()
    'additive'
    """
    check_count("n_repeats", n_repeats, 1)
    study = Study.of(X, y, space, terms, sample_weight, groups)
    if not study.responses_vary:
        raise ValueError("All responses are equal, so there is nothing to predict. Check y.")
    sample = study.training.sample
    rivals = _rivals(study.training.geometry.space, terms, models)
    if hasattr(cv, "split") and not isinstance(cv, str):
        folds = given_folds(study, cv.split(X, groups=groups))
    else:
        check_count("cv", cv, 2)
        rng = np.random.default_rng(random_state)
        folds = [fold for _ in range(n_repeats) for fold in random_folds(sample.units, cv, rng)]
    warn_of_unseen(study, folds)
    distances = run_tasks(partial(_score_fold, study, rivals), folds, n_jobs, "folds")

    errors, squares = np.zeros((2, len(sample), 1 + len(rivals)))
    tested = np.zeros((len(sample), 1))
    for fold, found in zip(folds, distances, strict=True):
        errors[fold.test] += found
        squares[fold.test] += found**2
        tested[fold.test] += 1
    r2, r2_se = pooled_ratios(sample, squares[:, :1] - squares, squares[:, :1])
    mper, mper_se = pooled_ratios(sample, errors[:, :1] - errors, tested)
    return pd.DataFrame(
        {"r2": r2, "r2_se": r2_se, "mper": mper, "mper_se": mper_se},
        index=pd.Index(["mean", *rivals], name="model"),
    )


def _rivals(space: SpaceLike, terms: Any, models: Any) -> dict[str, Any]:
    further = {} if models is None else models
    if not isinstance(further, Mapping) or "mean" in further:
        raise ValueError(
            f'models is {models!r}. Pass a mapping from names other than "mean" to estimators.'
        )
    rivals = {
        "global": GlobalFrechetRegressor(space, terms),
        "additive": AdditiveFrechetRegressor(space, terms),
        **further,
    }
    return {name: model for name, model in rivals.items() if model is not None}


def _score_fold(study: Study, rivals: dict[str, Any], fold: Fold) -> Array:
    """Return the errors (test rows, models), the mean's first."""
    errors = [held_out_distances(study, name, model, fold) for name, model in rivals.items()]
    return np.column_stack([mean_distances(study, fold), *errors])
