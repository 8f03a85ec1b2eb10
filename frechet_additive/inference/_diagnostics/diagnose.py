"""Checks of a fitted model: its residuals, its terms, and its dependence on their order."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import median_abs_deviation
from sklearn.utils.validation import check_is_fitted

from ...estimators import AdditiveFrechetRegressor, FrechetRegressor
from ...protocol import Array
from .._arguments import check_count, own_columns
from .._study import Study
from .concurvity import concurvity
from .findings import Diagnostics
from .term_order import largest_reordering

# A unit is outlying beyond so many robust standard deviations of distance^(2/3), which is close
# to normal in any dimension (Wilson and Hilferty 1931).
OUTLYING_SCORE = 3.5
# A residual below this share of the points' own size is rounding.
ROUNDING = 1e-7


def diagnose(
    model: FrechetRegressor,
    X: Any,
    y: Any,
    groups: Any = None,
    *,
    sample_weight: Any = None,
    n_orders: int = 3,
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> Diagnostics:
    """Check a fitted model against its training data.

    Parameters
    ----------
    model : additive, global or local regressor
        Fitted.
    X, y, groups, sample_weight
        As they were passed to ``fit``.
    n_orders : int
        How many other orders of the terms are fitted: the reverse, then random ones.
    random_state : int, Generator or None
    n_jobs : int, optional

    Returns
    -------
    Diagnostics
        Its ``summary()`` is the text to read first.

    Examples
    --------
    >>> x, noise = np.random.default_rng(0).uniform(size=(2, 100, 1))
    >>> noise[17] = 9
    >>> model = AdditiveFrechetRegressor("euclidean").fit(x, x + noise)
    >>> diagnose(model, x, x + noise).outliers.index.tolist()
    [17]
    """
    check_is_fitted(model)
    check_count("n_orders", n_orders, 1)
    study = Study.of(own_columns(model, X), y, model.space, model.terms, sample_weight, groups)
    r2 = model.score(study.X, study.y, study.training.sample.weights)
    geometry, points = study.training.geometry, study.training.points
    distances = geometry.distance(geometry.encode(model.predict(study.X)), points)
    floor = ROUNDING * np.abs(points).max() + 1e-300
    terms = pd.DataFrame(
        {"kind": map(str, model.terms_.values()), "concurvity": concurvity(model, study)},
        index=pd.Index(list(model.terms_), name="term", tupleize_cols=False),
    )
    found = Diagnostics(_residuals(study, distances, floor), terms, r2)
    if not isinstance(model, AdditiveFrechetRegressor):
        return found
    terms.insert(1, "degrees_of_freedom", list(model.degrees_of_freedom_.values()))
    moved = largest_reordering(model, study, n_orders, np.random.default_rng(random_state), n_jobs)
    error = np.sqrt(study.training.sample.weights @ distances**2)
    return replace(
        found,
        converged=bool(model.converged_),
        n_iter=model.n_iter_,
        order_dependence=float(moved / max(error, floor)) if moved > floor else 0.0,
    )


def _residuals(study: Study, distances: Array, floor: float) -> pd.DataFrame:
    order = np.argsort(study.positions)
    rows, distances = study.positions[order], distances[order]
    roots = distances ** (2 / 3)
    limit = np.median(roots) + OUTLYING_SCORE * median_abs_deviation(roots, scale="normal")
    ids = pd.Index(rows, name="row") if study.ids is None else pd.Index(study.ids)[rows]
    outlying = (roots > limit) & (distances > floor)
    return pd.DataFrame({"distance": distances, "outlying": outlying}, index=ids)
