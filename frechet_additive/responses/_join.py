"""Putting predictors and responses in one order, by id."""

from typing import Any

import numpy as np
import pandas as pd

from .._phrases import counted, name_some, quoted
from ..estimators import match_ids
from ..geometry import as_points, labels_of
from ..protocol import Array, SpaceLike
from ..registry import resolve_space
from ._formats.header import UNNAMED
from ._layouts.units import ID_JOINER, row_ids, unit_codes
from ._responses import Responses
from ._screening import Invalid, Missing, Screening, check_choice
from ._tables.conditions import Condition, meeting
from ._tables.table import Columns, Table, as_table, is_table, listed
from ._text.names import natural_order


def join(
    predictors: Any,
    responses: Any,
    id: Columns = None,
    *,
    columns: Columns = None,
    where: Columns = None,
    space: SpaceLike | None = None,
    missing: Missing = "raise",
    invalid: Invalid = "raise",
    unmatched: Missing = "raise",
) -> tuple[pd.DataFrame, Responses]:
    """Return predictors and responses with the same units in the same order.

    Rows are matched by id, and sorted by it. Only responses without ids are matched by position.

    Parameters
    ----------
    predictors : path, DataFrame, Table or array
    responses : Responses or array
    id : column name or names
        By default a DataFrame's index, or the only column that holds the responses' ids.
    columns : column names, optional
        The columns to keep. By default all but a single id and the responses' own.
    where : condition or conditions, optional
        Use only the units whose predictors meet them all, such as "sex=female" or "age>=18".
    space : str or space, optional
        A space to check the points against. A name keeps the parameters of the responses' own.
    missing : {"raise", "drop"}
    invalid : {"raise", "drop", "nearest"}
    unmatched : {"raise", "drop"}
        What to do with ids that stand on one side only.

    Returns
    -------
    X : DataFrame, indexed by id
    y : Responses

    Examples
    --------
    >>> y = Responses([[1.0], [2.0]], ids=["007", "7"])
    >>> X, y = join(pd.DataFrame({"unit": ["7", "007"], "age": [30, 40]}), y)
    >>> X["age"].tolist(), y.ids
    ([40, 30], ['007', '7'])
    """
    check_choice("unmatched", unmatched, ["raise", "drop"])
    y = responses
    if not isinstance(y, Responses):
        y = Responses(as_points(y), _index_ids(y), labels_of(y))
    if isinstance(space, str) and type(resolve_space(space)) is type(y.space):
        space = y.space
    screening = Screening(missing, invalid, list(y.notes), y.source_columns)
    table = as_table(predictors)
    keys = table.find_all(id) or table.index_names
    if not keys and y.ids is not None and is_table(predictors):
        keys = [table.choose("id", None, _holders(table, table.columns, {*y.ids, *y.dropped}))]
    if where:
        chosen = meeting(table, [Condition.parse(text) for text in listed(where)], screening)
        table, y = table.only(chosen), _chosen_units(table, keys, chosen, y)
    X = _predictor_rows(table, keys, columns, y)
    if id is not None and X.index.name is not None:
        X.index.name = ID_JOINER.join(listed(id))
    if keys and y.ids is not None:
        X, y = _by_id(X, y, unmatched, screening)
    else:
        X = _by_position(X, y)
    ids = list(X.index) if keys else y.ids
    if keys:
        order = natural_order(list(X.index))
        X, y, ids = X.iloc[order], y[order], list(X.index[order])

    empty = X.isna()
    gaps = empty.any(axis=1).to_numpy()
    named = quoted(X.index[gaps]) if keys else table.name_rows(X.index[gaps].to_numpy())
    screening.admit_gaps(gaps, named, name_some(quoted(X.columns[empty.any()])))
    if gaps.all():
        raise ValueError("Every row has a missing value. Leave out the empty ones with columns=.")
    X, points = X[~gaps], y.points[~gaps]
    ids = None if ids is None else [ids[row] for row in np.flatnonzero(~gaps)]
    joined = screening.finish(points, ids, y.labels, space)
    X = X[_kept(ids or range(len(X)), joined.dropped)]
    joined.space, joined.dropped = space or y.space, []
    if ids is not None and not keys:
        X.index = pd.Index(joined.ids)
    return X, joined


def refuse_unnamed_ids(predictors: Table, responses: Table) -> None:
    """Refuse to match two tables by position if both seem to hold the units' ids."""
    row_names = f"{UNNAMED}0"
    for column in responses.columns + responses.like(row_names):
        if responses.is_numeric(column):  # numbers agree by chance, so the name must agree too
            others = [] if column == row_names else predictors.like(column)
        else:
            others = predictors.columns + predictors.like(row_names)
        if others and _holders(predictors, others, _labels_in(responses, column)):
            raise ValueError(
                f'Both tables hold the values of column "{column}" in {responses.source}, which '
                "may identify the units. Pass id= or, to match rows by position, remove that "
                "column."
            )


def _index_ids(points: Any) -> list[str] | None:
    if not isinstance(points, pd.DataFrame | pd.Series):
        return None
    table = as_table(points)
    return row_ids(table, table.index_names)


def _holders(table: Table, columns: list[str], ids: set[str]) -> list[str]:
    """Return the columns that hold most of the ids."""
    return [column for column in columns if 2 * len(ids & _labels_in(table, column)) > len(ids)]


def _labels_in(table: Table, column: str) -> set[str]:
    try:
        return set(table.labels(column)[1])
    except ValueError:  # a fault that matters only if the column is used
        return set()


def _chosen_units(table: Table, keys: list[str], chosen: Array, y: Responses) -> Responses:
    """Return the responses without those whose predictors were filtered out."""
    if keys and y.ids is not None:
        codes, ids = unit_codes(table, keys)
        rows = _kept(y.ids, [ids[code] for code in np.setdiff1d(codes, codes[chosen])])
        dropped = y.dropped
    else:
        rows = _by_position(pd.DataFrame({"chosen": chosen}), y)["chosen"].to_numpy()
        dropped = [int(chosen[:row].sum()) for row in y.dropped if chosen[row]]
    remaining: Responses = y[rows]
    remaining.dropped = dropped
    return remaining


def _predictor_rows(table: Table, keys: list[str], columns: Columns, y: Responses) -> pd.DataFrame:
    """Return one row for each unit. A long table that holds the responses repeats the rows."""
    shared = bool(y.source_columns) and set(y.source_columns) <= set(table.columns)
    if columns is None:
        hidden = keys * (len(keys) == 1) + table.index_names + y.source_columns * shared
        columns = table.without(hidden).columns
    X = table.frame(listed(columns))
    if not keys:
        return X
    name = ID_JOINER.join(keys)
    if not shared:
        return X.set_axis(pd.Index(row_ids(table, keys), name=None if name in X else name))
    codes, ids = unit_codes(table, keys)
    for key in keys:  # no second table would miss a unit that a slip has made
        table.refuse_stray_ids(key)
    first = np.unique(codes, return_index=True)[1]
    for column in X:
        values = pd.factorize(X[column])[0]
        if (differs := values != values[first[codes]]).any():
            fault = "differs from its unit's first row. Correct it, or leave it out of columns=."
            table.refuse(table.find(column), differs, fault)
    first.sort()
    index = pd.Index([ids[code] for code in codes[first]], name=None if name in X else name)
    return X.iloc[first].set_axis(index)


def _by_id(
    X: pd.DataFrame, y: Responses, unmatched: str, screening: Screening
) -> tuple[pd.DataFrame, Responses]:
    X = X[_kept(X.index, y.dropped)]
    alone = set(X.index).symmetric_difference(y.ids or ())
    if unmatched == "drop" and 0 < len(alone) < len(X) + len(y):
        named = name_some(quoted(sorted(alone)))
        screening.report(f"Dropped {counted(len(alone), 'id')} on one side only: {named}.")
        X, y = X[_kept(X.index, alone)], y[_kept(y.ids, alone)]
    try:
        return X, y[match_ids(X.index, y.ids or ())]
    except ValueError as error:
        if 0 < len(alone) < len(X) + len(y):
            raise ValueError(f'{error} There, unmatched="drop" keeps the common ids.') from None
        raise


def _by_position(X: pd.DataFrame, y: Responses) -> pd.DataFrame:
    if y.ids is not None and y.dropped:
        raise ValueError("Units were dropped by id, but the predictors have no ids. Give them ids.")
    if len(X) != len(y) + len(y.dropped):
        raise ValueError(
            f"There are {len(X)} rows of predictors for {len(y) + len(y.dropped)} responses, and "
            "no ids to match them by. Pass id=, or give one row for each response."
        )
    return X[_kept(range(len(X)), y.dropped)]


def _kept(names: Any, dropped: Any) -> Array:
    return np.asarray(~pd.Index(names).isin(list(dropped)))
