"""Each term's transport, and their composition, at a few covariate profiles."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..._phrases import name_some
from ...estimators import AdditiveFrechetRegressor, Table
from ...protocol import Array
from .description import describe, scaling_map
from .moves import Effects
from .terms import chosen_terms, values_along

SHARES = {"low": 0.1, "middle": 0.5, "high": 0.9}
TOGETHER = "all together"


def profile_effects(
    model: AdditiveFrechetRegressor,
    profiles: Any = None,
    quantity: str | None = None,
    *,
    X: Any = None,
    terms: Sequence[Any] | None = None,
) -> pd.DataFrame:
    """Tabulate what ``plot_transports`` draws. The parameters are the same.

    Returns
    -------
    DataFrame
        The columns of ``effects``, after the ``profile``. The term "all together" is the
        model's prediction for the profile.

    Examples
    --------
    >>> X = np.random.default_rng(0).uniform(-1, 1, size=(50, 2))
    >>> model = AdditiveFrechetRegressor("euclidean").fit(X, X.sum(axis=1))
    >>> table = profile_effects(model, [[0.2, 0.3]]).set_index("term")
    >>> float(table.loc["all together", "estimate"].round(3))
    0.5
    """
    found = profile_moves(model, profiles, quantity, X, terms)
    table = found.to_frame()
    names = np.repeat(found.terms[-1].grid, found.baseline.values.size)
    table.insert(0, "profile", np.tile(names, len(found.terms)))
    return table


def profile_moves(model: Any, profiles: Any, quantity: str | None, X: Any, terms: Any) -> Effects:
    """Return each term's moves, and last those of all together, on a grid of profile names."""
    names = chosen_terms(model, terms)
    table = _typical(model, X) if profiles is None else _as_table(model, profiles)
    predictions, transports = model.predict(table), model.transports_
    moves = [(name, table[name].to_numpy(), transports[name](table[name])) for name in names]
    return Effects.of(model, [*moves, (TOGETHER, table.index.to_numpy(), predictions)], quantity)


def _as_table(model: Any, rows: Any) -> pd.DataFrame:
    """Return rows of predictors under the model's column names, with a name for each row."""
    names = list(model.terms_)
    if isinstance(rows, Mapping | pd.Series):
        given = dict(rows)
        if all(isinstance(row, Mapping) for row in given.values()):
            rows = pd.DataFrame(list(given.values()), index=list(given))
        else:
            rows = pd.DataFrame(given if any(map(np.ndim, given.values())) else [given])
    table = Table.of(rows if isinstance(rows, pd.DataFrame) else pd.DataFrame(rows).to_numpy())
    by_name = table.named and names != list(range(len(names)))
    if not (set(names) <= set(table.names) if by_name else len(table.names) == len(names)):
        raise ValueError(f"Each row needs a value of {name_some(map(repr, names))}. Give them all.")
    columns = dict(zip(table.names if by_name else names, table.columns, strict=True))
    index = [f"profile {k + 1}" for k in range(len(table))] if table.ids is None else table.ids
    return pd.DataFrame({name: np.asarray(columns[name]) for name in names}, index=index)


def _typical(model: Any, X: Any) -> pd.DataFrame:
    """Return low, middle and high values: percentiles of X, or else places among the knots."""
    shares, table = np.array(list(SHARES.values())), None if X is None else _as_table(model, X)
    columns = {}
    for predictor in model.predictors_:
        name = predictor.name
        if predictor.levels is not None:
            columns[name] = _unlike_levels(model, name)
        elif table is None:
            columns[name] = values_along(model, name, shares)
        else:
            values = predictor.encode(table[name], None)
            columns[name] = np.quantile(values, shares, method="inverted_cdf")
    return pd.DataFrame(columns, index=list(SHARES))


def _unlike_levels(model: Any, name: Any) -> Array:
    """Return the levels at the two ends and the middle of the main axis of a category's effects."""
    levels, geometry = values_along(model, name, np.zeros(0)), model.geometry_
    points = np.concatenate([model.base_point_[None], model.transports_[name](levels)])
    axis = scaling_map(geometry, geometry.encode(points))[1:, 0]
    order = np.argsort(axis, kind="stable")
    heights = describe(geometry, model.labels_, points, None).values[1:].mean(axis=1)
    order = order if heights[order[0]] <= heights[order[-1]] else order[::-1]
    return np.asarray(levels[order[[0, len(levels) // 2, -1]]])
