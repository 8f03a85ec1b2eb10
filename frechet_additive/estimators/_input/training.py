"""The checks that every ``fit`` starts with, and their result."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..._phrases import name_row
from ...geometry import Geometry, resolve_geometry
from ...protocol import Array, SpaceLike
from ...smoothers import Kind, Sample, Term
from .ids import match_ids
from .predictors import Predictor, encode, infer_predictors
from .table import Table, ids_of

PLURALS = {"Y": "responses", "sample_weight": "sample weights", "groups": "groups"}


@dataclass(frozen=True)
class Training:
    """A validated training set, without its rows of zero weight.

    ``points`` are the geometry's working points, in the order of the predictors' rows.
    """

    predictors: list[Predictor]
    sample: Sample
    geometry: Geometry
    points: Array

    @classmethod
    def of(
        cls, table: Table, y: Any, space: SpaceLike, terms: Any, sample_weight: Any, groups: Any
    ) -> Training:
        """Validate the arguments of ``fit``."""
        geometry, points = responses_for(table, y, space)
        weights = relative_weights(sample_weight, table)
        used = slice(None) if sample_weight is None or weights.all() else np.flatnonzero(weights)
        predictors = infer_predictors(table, terms, used)
        X = encode(predictors, table.columns, table.ids, used)
        described = _describe(predictors, X)
        needed = max(1 + sum(term.unpenalised for term in described), 2)
        if len(X) < needed:
            raise ValueError(
                f"Too few rows: these predictors need at least {needed}, but X has {len(X)} "
                "sample(s) of positive weight. Add rows, drop predictors or merge categories."
            )
        predictors = [
            predictor if predictor.kind == term.kind else replace(predictor, kind=term.kind)
            for predictor, term in zip(predictors, described, strict=True)
        ]
        sample = Sample(described, X, weights[used], _group_codes(groups, table, used))
        return cls(predictors, sample, geometry, points[used])


def responses_for(table: Table, y: Any, space: SpaceLike) -> tuple[Geometry, Array]:
    """Validate responses, and order them as the predictors: by id where both sides have ids."""
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    ids = ids_of(y)
    geometry, points = resolve_geometry(
        space, y, "Y", ids if ids is not None or _length(y) != len(table) else table.ids
    )
    points = _aligned(points, y, "Y", table)
    if len(points) != len(table):
        raise ValueError(
            f"X has {len(table)} rows but Y has {len(points)}. Give one response for each row, "
            "with the observations on the first axis."
        )
    return geometry, points


def relative_weights(sample_weight: Any, table: Table) -> Array:
    """Validate sample weights and scale them to sum 1."""
    if sample_weight is None:
        return np.full(len(table), 1 / len(table))
    given = _one_for_each_row(sample_weight, "sample_weight", table)
    weights = pd.to_numeric(given, errors="coerce").astype(float)
    bad = np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)))
    if len(bad):
        raise ValueError(
            f"{name_row('sample_weight', bad[0], table.ids)} is {given[bad[0]]}. Weights must be "
            "finite and not negative; zero drops a row."
        )
    if not weights.any():
        raise ValueError("Every sample weight is zero. Give some rows a positive weight.")
    weights /= weights.max()
    return np.asarray(weights / weights.sum())


def _length(y: Any) -> int | None:
    return len(y) if hasattr(y, "__len__") and getattr(y, "ndim", True) else None


def _one_for_each_row(values: Any, name: str, table: Table) -> Array:
    if isinstance(values, str):
        raise ValueError(
            f'{name} is the text "{values}". Pass the column itself, as in table["{values}"].'
        )
    listed = isinstance(values, list | tuple)  # each item is one value, whatever its type
    array = pd.Series(values).to_numpy() if listed else np.asarray(values)
    if array.shape != (len(table),):
        raise ValueError(
            f"{name} has shape {array.shape} but X has {len(table)} rows. Give one value a row."
        )
    return _aligned(array, values, name, table)


def _aligned(array: Array, given: Any, name: str, table: Table) -> Array:
    """Put the rows of what was ``given`` in the order of X, where both have ids."""
    ids = ids_of(given)
    if ids is not None and table.ids is not None:
        ours, theirs = (x.tolist() if hasattr(x, "tolist") else list(x) for x in (table.ids, ids))
        return array if ours == theirs else array[match_ids(table.ids, ids, PLURALS[name])]
    if table.index is not None and isinstance(given, pd.DataFrame | pd.Series):
        index, other = table.index, given.index
        reordered = len(index) == len(other) and not index.equals(other)
        if reordered and index.is_unique and index.isin(other).all():
            raise ValueError(
                f"X and {name} have the same index in different orders, so it is unclear how their "
                f"rows pair. Pass {name}.loc[X.index] to pair them by index, or {name}.to_numpy() "
                "by position."
            )
    return array


def _group_codes(groups: Any, table: Table, used: Array | slice) -> Array | None:
    if groups is None:
        return None
    labels = _one_for_each_row(groups, "groups", table)
    missing = np.flatnonzero(pd.isna(labels))
    if len(missing):
        raise ValueError(
            f"{name_row('groups', missing[0], table.ids)} is missing. Give every row a group."
        )
    codes, names = pd.factorize(labels[used], sort=True)
    if len(names) < 2:
        raise ValueError(
            "All rows are in one group, so none is independent of another. Omit groups."
        )
    return np.asarray(codes)


def _describe(predictors: list[Predictor], X: Array) -> tuple[Term, ...]:
    """Return the terms. A copy of an earlier column adds nothing, and so counts as constant."""
    terms: list[Term] = []
    alike: dict[tuple[Kind, bytes], list[Array]] = {}  # columns that start alike
    for predictor, x in zip(predictors, X.T, strict=True):
        term = Term.of(predictor.kind, x)
        earlier = alike.setdefault((term.kind, x[:8].tobytes()), [])
        if earlier and any(np.array_equal(x, other) for other in earlier):
            term = replace(term, kind="constant")
        earlier.append(x)
        terms.append(term)
    return tuple(terms)
