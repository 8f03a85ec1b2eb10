"""How much worse a model predicts without each of its terms."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ...estimators import FrechetRegressor
from ...protocol import Array
from .._arguments import check_count, own_columns
from .._runner import run_tasks
from .._study import Study, take
from .._units import pooled_ratios
from .folds import Fold, by_row, random_folds
from .scoring import held_out_distances, mean_distances, warn_of_unseen


def term_importance(
    model: FrechetRegressor,
    X: Any,
    y: Any,
    groups: Any = None,
    cv: int = 5,
    *,
    sample_weight: Any = None,
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Measure the held-out Fréchet R² that is lost when the model is fitted without each term.

    That is what a term adds to the others: two predictors that stand in for each other both
    get little, and a useless one gets about 0 or just below.

    Parameters
    ----------
    model : additive, global or local regressor
        Fitted or not. Of a fitted one, only the parameters and the choice of columns are used.
    X, y, groups, sample_weight
        As in ``fit``. A group is never split between folds.
    cv : int
        The number of folds. The model is fitted cv × (p + 1) times.
    random_state : int, Generator or None
    n_jobs : int, optional

    Returns
    -------
    DataFrame
        A row for each column of X, the most important first, with its ``importance`` and
        ``importance_se``, the standard error over independent rows or groups.

    Examples
    --------
    >>> from frechet_additive import AdditiveFrechetRegressor
    >>> X = np.random.default_rng(0).normal(size=(100, 3))
    >>> term_importance(AdditiveFrechetRegressor("euclidean"), X, X[:, [1]] ** 2).index.tolist()[0]
    1
    """
    check_count("cv", cv, 2)
    study = Study.of(own_columns(model, X), y, model.space, model.terms, sample_weight, groups)
    sample = study.training.sample
    if not study.responses_vary:
        raise ValueError("All responses are equal, so no term can matter. Check y.")
    folds = random_folds(sample.units, cv, np.random.default_rng(random_state))
    warn_of_unseen(study, folds)
    squares = by_row(folds, run_tasks(partial(_errors, study, model), folds, n_jobs, "folds")) ** 2
    lost, errors = pooled_ratios(sample, squares[:, 2:] - squares[:, 1:2], squares[:, :1])
    table = pd.DataFrame({"importance": lost, "importance_se": errors}, study.term_index)
    return table.sort_values("importance", ascending=False, kind="stable")


def _errors(study: Study, model: Any, fold: Fold) -> Array:
    """Return the test errors of the mean, of the model, and of the model without each term."""
    whole = held_out_distances(study, "with all terms", model, fold)
    reduced = [
        whole
        if predictor.kind == "constant"
        else held_out_distances(_without(study, j), f"without {predictor.name}", model, fold)
        for j, predictor in enumerate(study.training.predictors)
    ]
    return np.column_stack([mean_distances(study, fold), whole, *reduced])


def _without(study: Study, column: int) -> Study:
    """Make a column constant, so that the model's parameters still refer to the right columns."""
    X, first = study.X.copy(), take(study.X, np.zeros(len(study.X), dtype=int))
    if isinstance(X, pd.DataFrame):
        X.isetitem(column, first.iloc[:, column])
    else:
        X[:, column] = first[:, column]
    sample = study.training.sample
    encoded = sample.X * (np.arange(sample.X.shape[1]) != column)
    return replace(study, X=X, training=replace(study.training, sample=replace(sample, X=encoded)))
