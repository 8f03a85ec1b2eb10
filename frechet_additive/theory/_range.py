"""The values of a predictor at which a global model is certain to have a prediction."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from .._phrases import name_some
from ..estimators import GlobalFrechetRegressor, features_of
from ..protocol import Array
from ._spectra import extreme_roots


def guaranteed_range(
    model: GlobalFrechetRegressor, column: Any = None, at: Mapping[Any, Any] | None = None
) -> tuple[float, float] | None:
    """Return the open interval of a predictor over which spectral dominance holds.

    Parameters
    ----------
    model : GlobalFrechetRegressor
        Fitted under the Bures-Wasserstein metric.
    column : name or position, optional
        A numeric predictor. It may be left out if the model has only one.
    at : dict, optional
        Values of other predictors. The rest stay at their training means.

    Returns
    -------
    (low, high), or None if dominance holds nowhere
        An end may be infinite. Outside the interval a prediction may still exist.

    Examples
    --------
    >>> model = GlobalFrechetRegressor("bures_wasserstein").fit([[0], [1]], [[[1.0]], [[9.0]]])
    >>> np.round(guaranteed_range(model), 9)
    array([-0.5,  inf])
    """
    if not isinstance(model, GlobalFrechetRegressor):
        raise TypeError(f"model is {model!r}. Pass a fitted GlobalFrechetRegressor.")
    check_is_fitted(model)
    least, most = extreme_roots(model.geometry_, model.points_)
    predictors, whitening = model.predictors_, model.whitening_
    at = {} if at is None else dict(at)
    if column is None and len(predictors) == 1:
        column = predictors[0].name
    varied = _position(model, column)
    if predictors[varied].kind not in ("smooth", "linear"):
        raise ValueError(
            f'Column "{column}" is {predictors[varied].kind}, so it has no range. Choose a numeric '
            "column, and give this one a value in at."
        )

    fixed, values = [_position(model, name) for name in at], np.zeros((1, len(predictors)))
    for j, value in zip(fixed, at.values(), strict=True):
        values[:, j] = predictors[j].encode(np.array([value], dtype=object), None)
    features, owners = features_of(predictors, values)
    profile = np.where(np.isin(owners, fixed) & (owners != varied), features[0], whitening.centre)
    [own] = np.flatnonzero(owners == varied)
    weights = model.loadings_[0] + whitening(profile) @ model.loadings_[1:]
    low, high = _dominant(weights, whitening.matrix[own] @ model.loadings_[1:], least, most)
    return (float(profile[own] + low), float(profile[own] + high)) if low < high else None


def _position(model: GlobalFrechetRegressor, column: Any) -> int:
    names = list(model.terms_)
    if column not in names:
        raise ValueError(f"The model has no column {column!r}. Name one of {name_some(names)}.")
    return names.index(column)


def _dominant(weights: Array, rates: Array, least: Array, most: Array) -> tuple[float, float]:
    """Return the ends of the set of t at which weights + t · rates are dominant.

    The margin Σ min(w · least, w · most) is concave, with a corner where a weight changes sign.
    So it is positive just where all its straight pieces are.
    """
    lines, moving = np.stack([weights, rates]), np.flatnonzero(rates)
    leftmost = lines @ np.where(np.where(rates == 0, weights, -rates) > 0, least, most)
    corners = moving[np.argsort(-weights[moving] / rates[moving])]
    changes = (lines * np.sign(rates) * (least - most))[:, corners]
    heights, slopes = np.column_stack([leftmost, changes]).cumsum(axis=1)
    rising, falling = slopes > 0, slopes < 0
    if np.any(heights[slopes == 0] <= 0):
        return 0.0, 0.0
    return (
        np.max(-heights[rising] / slopes[rising], initial=-np.inf),
        np.min(-heights[falling] / slopes[falling], initial=np.inf),
    )
