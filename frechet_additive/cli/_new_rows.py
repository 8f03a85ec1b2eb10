"""Reading the rows to predict, with each column as the model knows it."""

from typing import Any

import numpy as np
import pandas as pd

from .._phrases import counted, name_some, quoted
from ..protocol import Array
from ..responses import Table
from ..smoothers import Spline
from ._messages import show


def read_new_rows(
    model: Any, path: str, id: list[str] | None, allow_missing: bool, reading: dict[str, Any]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the ids of all rows, and the predictors of the complete ones, by row name."""
    metadata = getattr(model, "metadata_", {})
    table = Table(path, **reading)
    table = table.with_text([name for name in metadata.get("text", ()) if table.like(name)])
    if id is None:
        id = [name for name in metadata.get("id", ()) if table.like(name)]
    names = [predictor.name for predictor in model.predictors_]
    columns = names
    if names == list(range(len(names))):  # it was fitted to an array
        columns = table.without(table.find_all(id)).columns
        if len(columns) != len(names):
            raise ValueError(
                f"The model takes {counted(len(names), 'column')} by position, but {path} has "
                f"{len(columns)}. Remove the others, or list them in --id."
            )
    rows = pd.Index(table.name_rows(np.ones(len(table), bool)))
    values = [
        _values(table, table.find(column), predictor.levels)
        for predictor, column in zip(model.predictors_, columns, strict=True)
    ]
    X = pd.DataFrame(dict(zip(names, values, strict=True)), rows)
    gaps = X.isna().any(axis=1)
    if gaps.any():
        found = (
            f"{path} has {counted(int(gaps.sum()), 'row')} with missing values in "
            f"{name_some(quoted(X.columns[X.isna().any()]))}: {name_some(rows[gaps])}."
        )
        if gaps.all() or not allow_missing:
            remedy = "" if gaps.all() else ", or pass --allow-missing"
            raise ValueError(f"{found} Fill them in{remedy}.")
        show("Note", f"{found} Their predictions are left empty.")
    return table.frame(id, text=table.find_all(id)).set_axis(rows), X[~gaps]


def note_held_rows(model: Any, X: pd.DataFrame) -> None:
    """Say how many rows lie beyond the range in which an additive model's curves were fitted."""
    if not hasattr(model, "model_"):
        return
    beyond, ranges = np.zeros(len(X), bool), []
    for name, basis in zip(X.columns, model.model_.bases, strict=True):
        if isinstance(basis, Spline) and basis.outside == "hold":
            least, greatest = basis.breaks[[0, -1]]
            if (outside := ~X[name].between(least, greatest).to_numpy()).any():
                beyond |= outside
                ranges.append(f'"{name}" ({least:g} to {greatest:g})')
    if ranges:
        show(
            "Note",
            f"Found {counted(int(beyond.sum()), 'row')} outside the training range of "
            f"{' or '.join(ranges)}. There a smooth term holds its last value.",
        )


def _values(table: Table, column: str, levels: list[Any] | None) -> Array:
    """Return numbers, or the model's own levels: a few rows cannot show which a column holds."""
    if levels is None or all(type(level) in (int, float) for level in levels):
        return table.numbers(column)
    return table.as_levels(column, levels)
