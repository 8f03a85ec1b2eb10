"""What the three estimators share: scikit-learn's conventions, and valid predictions."""

import copy
import math
from abc import ABC, abstractmethod
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import NotFittedError

from .._phrases import name_row, name_some, quoted
from ..errors import InvalidPointError, NoFrechetMeanError
from ..geometry import find_faults, labels_of
from ..means import resolve_solver, sample_mean
from ..protocol import Array, Labels, Mask, SpaceLike
from ..registry import get_space, registered
from ._adopt.model import mean_square_distance
from ._input.predictors import encode
from ._input.table import Table
from ._input.training import Training, relative_weights, responses_for

# Predictions are made this many numbers at a time, which bounds their working memory.
BLOCK_ENTRIES = 2_000_000

_Predictions = tuple[Array, list[int], dict[int, str]]
"""The points, the rows that have none, and the faults of the invalid ones."""


class FrechetRegressor(RegressorMixin, BaseEstimator, ABC):  # type: ignore[misc]
    """The base of the estimators. A subclass gives ``_fit`` and ``_predict``."""

    space: SpaceLike
    terms: Any
    solver: Any

    @abstractmethod
    def _fit(self, training: Training) -> None:
        """Set the fitted attributes."""

    @abstractmethod
    def _predict(self, X: Array) -> tuple[Array, Mask | None]:
        """Return working points for encoded predictors and, unless all do, which of them exist."""

    def _entries_per_prediction(self) -> int:
        return math.prod(self.geometry_.point_shape)

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Fit the model.

        Parameters
        ----------
        X : DataFrame or array of shape (n, p)
        y : array of shape (n, ...), or the result of ``fa.responses``
            Points of the space. Where X and y both have ids, rows are matched by id.
        sample_weight : array of shape (n,), optional
            Relative weights: their scale does not matter, and zero drops a row.
        groups : array of shape (n,), optional
            Labels of the rows that depend on each other, such as one country's years.
        """
        resolve_solver(self.solver)
        table = Table.of(X)
        training = Training.of(table, y, self.space, self.terms, sample_weight, groups)
        # Fit a copy, so that an error or an interruption leaves this estimator as it was.
        fitted: Any = object.__new__(type(self))
        vars(fitted).update(
            {name: value for name, value in vars(self).items() if not name.endswith("_")}
        )
        fitted.predictors_ = training.predictors
        fitted.terms_ = {predictor.name: predictor.kind for predictor in training.predictors}
        fitted.geometry_ = training.geometry
        fitted.space_ = training.geometry.space
        fitted.labels_ = labels_of(y)
        fitted.n_features_in_ = len(table.names)
        if table.named and all(isinstance(name, str) for name in table.names):
            fitted.feature_names_in_ = np.array(table.names, dtype=object)
        fitted._fit(training)
        self.__dict__ = vars(fitted)
        return self

    def predict(self, X: Any) -> Array:
        """Return one valid point of the space for each row of ``X``.

        A DataFrame's columns are found by name, and further columns are ignored.

        Raises
        ------
        NoFrechetMeanError, InvalidPointError
            If some rows have no valid prediction. The error's ``rows`` lists them.
        """
        table = Table.of(X)
        predictions, unsolved, faults = self._predict_in_blocks(self.encoded(table))
        if unsolved:
            raise NoFrechetMeanError(
                self._explain_unsolved(_name_rows(unsolved, table.ids)), unsolved
            )
        if faults:
            cause = next(iter(faults.values())).split(". ")[0]
            raise InvalidPointError(
                f"There is no valid prediction for {_name_rows(list(faults), table.ids)}: it "
                f"{cause}. Predict closer to the training data.",
                faults,
            )
        return predictions

    def score(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> float:
        """Return the Fréchet R²: 1 − Σ w d²(y, prediction) / Σ w d²(y, Fréchet mean of y)."""
        predictions, table = self.predict(X), Table.of(X)
        geometry, points = responses_for(table, y, self.space_)
        if geometry.point_shape != predictions.shape[1:]:
            raise ValueError(
                f"The points of Y have shape {geometry.point_shape}, but the model was fitted to "
                f"points of shape {predictions.shape[1:]}. Convert both in the same way."
            )
        labels = labels_of(y)
        if labels and self.labels_ and labels != self.labels_ and set(labels) == set(self.labels_):
            raise ValueError(
                f"The columns of Y were {name_some(self.labels_)} in the fit. "
                "Put them in that order."
            )
        weights = relative_weights(sample_weight, table)
        mean = sample_mean(geometry, points, weights)
        error = mean_square_distance(geometry, weights, geometry.encode(predictions), points)
        variance = mean_square_distance(geometry, weights, mean, points)
        if len(points) < 2:
            raise ValueError("R² needs at least two rows. To hold out single rows, use fa.compare.")
        if (points == points[0]).all():
            return float(np.allclose(predictions, geometry.decode(points), rtol=1e-9, atol=0))
        return float(1 - error / variance)

    def _predict_in_blocks(self, X: Array) -> _Predictions:
        step = max(BLOCK_ENTRIES // self._entries_per_prediction(), 1)
        if len(X) <= step:
            return self._predict_block(X, 0)
        points = np.empty((len(X), *self.geometry_.point_shape))
        unsolved: list[int] = []
        faults: dict[int, str] = {}
        for first in range(0, len(X), step):
            rows = slice(first, first + step)
            points[rows], more_unsolved, more_faults = self._predict_block(X[rows], first)
            unsolved += more_unsolved
            faults |= more_faults
        return points, unsolved, faults

    def _predict_block(self, X: Array, first: int) -> _Predictions:
        with np.errstate(over="ignore", invalid="ignore"):  # such rows come out as faults
            points, solved = self._predict(X)
            if solved is not None and not solved.all():
                return np.zeros(()), (first + np.flatnonzero(~solved)).tolist(), {}
            points = self.geometry_.decode(points)
        faults = find_faults(self.space_, points)
        return points, [], {first + row: fault for row, fault in faults.items()}

    def _explain_unsolved(self, rows: str) -> str:
        return (
            f"No Fréchet mean was found for {rows}: the negative weights there push it out of the "
            "space. Predict closer to the training data, or use AdditiveFrechetRegressor or a flat "
            "space."
        )

    def encoded(self, table: Table) -> Array:
        """Return new rows as the numbers and codes (n, p) that the fit used."""
        if not hasattr(self, "predictors_"):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")
        columns = table.columns
        names = [predictor.name for predictor in self.predictors_]
        # A model fitted to an array takes a DataFrame with names of its own by position.
        if table.named and (names != list(range(len(names))) or set(names) <= set(table.names)):
            by_name = dict(zip(table.names, columns, strict=True))
            absent = quoted(name for name in names if name not in by_name)
            if absent and set(names) <= set(table.index):
                raise ValueError(
                    "X holds the predictors in its rows. Pass a row as a table: X.iloc[[0]]."
                )
            if absent:
                raise ValueError(
                    f"X lacks the column {name_some(absent)}, which the fit used. Add it."
                )
            columns = [by_name[name] for name in names]
        if len(columns) != self.n_features_in_:
            raise ValueError(
                f"X has {len(columns)} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input. Pass the columns that it was fitted on."
            )
        return encode(self.predictors_, columns, table.ids)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if isinstance(self.space, str) and self.space in registered:
            # A worker process has not run the register_space call that gave this name its meaning.
            state["_registered_space"] = get_space(self.space)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_registered_space" in state:
            registered.setdefault(
                state["space"], partial(copy.copy, state.pop("_registered_space"))
            )
        super().__setstate__(state)


def _name_rows(rows: list[int], ids: Labels) -> str:
    return name_some(name_row("X", row, ids) for row in rows)
