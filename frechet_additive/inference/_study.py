"""A validated data set, in an order that does not depend on the order it came in."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from ..estimators import Table, Training, ids_of, match_ids
from ..geometry import as_points, labels_of
from ..protocol import Array, Labels, SpaceLike
from ..responses import Responses


@dataclass(frozen=True)
class Study:
    """The rows of positive weight, sorted by group and then by content.

    ``X`` and ``y`` are as a model takes them, and ``training`` holds the same rows encoded.
    ``positions`` are their places among the caller's rows, whose ids are ``ids``.
    """

    X: Any
    y: Responses
    training: Training
    positions: Array
    ids: Labels

    @classmethod
    def of(
        cls, X: Any, y: Any, space: SpaceLike, terms: Any, sample_weight: Any, groups: Any
    ) -> Study:
        """Validate and align the data as ``fit`` does."""
        table = Table.of(X)
        training = Training.of(table, y, space, terms, sample_weight, groups)
        sample, points = training.sample, training.points
        flat = points.reshape(len(points), -1)
        fingerprints = np.einsum("nd,d->n", flat, np.cos(np.arange(flat.shape[1]) ** 2))
        keys = [sample.weights, fingerprints, *sample.X.T]
        order = np.lexsort(keys if sample.groups is None else [*keys, sample.groups])
        sample = replace(
            sample,
            X=sample.X[order],
            weights=sample.weights[order],
            groups=None if sample.groups is None else sample.groups[order],
        )
        positions = np.arange(len(table))
        if len(sample) < len(table):
            weights = np.asarray(sample_weight, dtype=float)
            positions = np.flatnonzero(weights[matched(table.ids, sample_weight, len(table))])
        positions = positions[order]
        responses = as_points(y)[matched(table.ids, y, len(table))[positions]]
        return cls(
            take(pd.DataFrame(X) if table.named else np.column_stack(table.columns), positions),
            Responses(responses, labels=labels_of(y)),
            replace(training, sample=sample, points=points[order]),
            positions,
            table.ids,
        )

    @property
    def term_index(self) -> pd.Index:
        """The columns' names, as the index of a table with a row for each."""
        names = [predictor.name for predictor in self.training.predictors]
        return pd.Index(names, name="term", tupleize_cols=False)

    @property
    def responses_vary(self) -> bool:
        """Whether any two responses differ."""
        return bool(np.ptp(self.training.points, axis=0).any())

    def fit(self, model: Any, rows: Array | slice = slice(None)) -> Any:
        """Fit a copy of a model to some rows, with the weights and groups that it can take."""
        sample, extras = self.training.sample, {}
        if np.ptp(sample.weights):
            extras["sample_weight"] = sample.weights[rows] * len(sample)
        groups = None if sample.groups is None else sample.groups[rows]
        if groups is not None and np.ptp(groups) and has_fit_parameter(model, "groups"):
            extras["groups"] = groups
        return clone(model).fit(take(self.X, rows), self.y[rows], **extras)


def take(X: Any, rows: Array | slice) -> Any:
    """Return rows of a DataFrame or an array, by position."""
    return X.iloc[rows].reset_index(drop=True) if isinstance(X, pd.DataFrame) else X[rows]


def matched(ids: Labels, values: Any, count: int) -> Array:
    """Return the position in ``values`` of each of ``count`` rows: by id, where both have ids."""
    own = ids_of(values)
    if own is None or ids is None or list(own) == list(ids):
        return np.arange(count)
    return match_ids(ids, own)
