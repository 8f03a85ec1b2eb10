"""The errors of a model at the rows that it did not see."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from ..._phrases import name_row, name_some
from ...errors import RowsError
from ...geometry import as_points, check_points
from ...means import sample_mean
from ...protocol import Array, Mask
from .._study import Study, take
from .folds import Fold

# A category that a fold never saw is averaged over those of this many training rows.
STAND_INS = 32


def held_out_distances(study: Study, name: str, model: Any, fold: Fold) -> Array:
    """Fit a model to a fold's training rows, and return its error at each test row."""
    try:
        fitted = study.fit(model, fold.train)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f'The model "{name}" could not be fitted to a training fold of {len(fold.train)} '
            f"rows: {error}"
        ) from error
    return distances_of(study, name, fitted, fold)


def distances_of(study: Study, name: str, fitted: Any, fold: Fold) -> Array:
    """Return a fitted model's error at each test row, in the study's own distance."""
    geometry, unseen = study.training.geometry, _unseen(study, fold)
    predictions = np.empty((len(fold.test), *geometry.shape))
    plain = ~unseen.any(axis=1)
    if plain.any():
        rows = fold.test[plain]
        predictions[plain] = _predict(study, name, fitted, take(study.X, rows), rows)
    for k in np.flatnonzero(~plain):
        rows = np.full(STAND_INS, fold.test[k])
        X = _with_stand_ins(study, fold.train, rows, np.flatnonzero(unseen[k]))
        points = _predict(study, name, fitted, X, rows)
        predictions[k] = sample_mean(geometry, points, np.ones(STAND_INS))
    return geometry.distance(predictions, study.training.points[fold.test])


def mean_distances(study: Study, fold: Fold) -> Array:
    """Return the error of the training rows' Fréchet mean at each test row."""
    geometry, points = study.training.geometry, study.training.points
    mean = sample_mean(geometry, points[fold.train], study.training.sample.weights[fold.train])
    return geometry.distance(mean, points[fold.test])


def warn_of_unseen(study: Study, folds: list[Fold]) -> None:
    """Say which rows are predicted without one of their categories."""
    unseen = np.zeros(study.training.sample.X.shape, dtype=bool)
    for fold in folds:
        unseen[fold.test] |= _unseen(study, fold)
    if unseen.any():
        columns = (f'"{study.training.predictors[j].name}"' for j in np.flatnonzero(unseen.any(0)))
        warnings.warn(
            f"{_named(study, np.flatnonzero(unseen.any(axis=1)))}: the category in column "
            f"{name_some(columns)} is absent from the training fold. Such rows are scored with "
            "the prediction averaged over the known categories. Merge rare levels to avoid this.",
            stacklevel=3,
        )


def _unseen(study: Study, fold: Fold) -> Mask:
    """Mark the cells of the test rows that hold a category which the training rows lack."""
    X = study.training.sample.X
    unseen = np.zeros((len(fold.test), X.shape[1]), dtype=bool)
    for j, predictor in enumerate(study.training.predictors):
        if predictor.levels is not None:
            unseen[:, j] = ~np.isin(X[fold.test, j], X[fold.train, j])
    return unseen


def _with_stand_ins(study: Study, train: Array, rows: Array, columns: Array) -> Any:
    """Return ``rows`` of X, with ``columns`` from training rows that represent their levels."""
    sample = study.training.sample
    train = train[np.lexsort(sample.X[np.ix_(train, columns)].T)]
    shares = np.cumsum(sample.weights[train])
    chosen = train[np.searchsorted(shares, (np.arange(len(rows)) + 0.5) / len(rows) * shares[-1])]
    X, donors = take(study.X, rows), take(study.X, chosen)
    if isinstance(X, pd.DataFrame):
        X[X.columns[columns]] = donors.iloc[:, columns]
    else:
        X[:, columns] = donors[:, columns]
    return X


def _predict(study: Study, name: str, fitted: Any, X: Any, rows: Array) -> Array:
    """Return working points of the study's space, whichever space the model lives in."""
    geometry = study.training.geometry
    try:
        points = as_points(fitted.predict(X), f'The prediction of "{name}"')
        if points.shape[1:] != geometry.point_shape:
            raise ValueError(
                f'The model "{name}" predicts points of shape {points.shape[1:]}, but the '
                f"responses have shape {geometry.point_shape}. Use a model of the same responses."
            )
        check_points(geometry.space, points, "prediction")
    except RowsError as error:
        failed = np.unique(rows[error.rows])
        raise type(error)(
            f'The model "{name}" has no valid held-out prediction in {geometry.space!r} for '
            f"{_named(study, failed)}. Use another model or space. Within that fold: {error}",
            np.sort(study.positions[failed]),
        ) from error
    return geometry.encode(points)


def _named(study: Study, rows: Array) -> str:
    return name_some(name_row("X", row, study.ids) for row in np.sort(study.positions[rows]))
