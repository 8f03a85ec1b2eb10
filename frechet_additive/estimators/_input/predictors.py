"""From a table to numbers: the kind of each column, and the checks on its values."""

from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd

from ..._phrases import name_row, name_some
from ...limits import MAX_CATEGORY_LEVELS
from ...protocol import Array, Labels
from ...smoothers import Kind, features, parse_kind
from .table import Table, content_of


@dataclass(frozen=True)
class Predictor:
    """One column of a fitted model: its name, its kind of term and, if a category, its levels."""

    name: Any
    kind: Kind
    levels: list[Any] | None = None

    @classmethod
    def infer(cls, name: Any, column: Any, kind: Kind | None, used: Array | slice) -> Predictor:
        """Describe a column from the ``used`` rows. Without a ``kind``, follow its type."""
        content = content_of(column)
        if content == "dates" and kind != "categorical":
            raise ValueError(
                f'Column "{name}" holds dates or durations. Turn it into a number, such as the '
                "day of the year, or drop it from X and pass it as groups."
            )
        if kind is None:
            kind = "smooth" if content == "numbers" else "categorical"
        if kind != "categorical":
            return cls(name, kind)
        values = np.asarray(column, dtype=object)[used]
        if isinstance(column.dtype, pd.CategoricalDtype):
            levels = column.array[used].remove_unused_categories().categories.tolist()
        else:
            levels = pd.Categorical(pd.unique(values)).categories.tolist()
        if len(levels) > MAX_CATEGORY_LEVELS or len(levels) == len(values) > 2:
            raise ValueError(
                f'Column "{name}" has {len(levels)} levels in {len(values)} rows; a category needs '
                f"fewer levels than rows, and at most {MAX_CATEGORY_LEVELS}. If it is an id, make "
                "it the index of X; otherwise merge rare levels."
            )
        return cls(name, kind, levels)

    def encode(self, column: Any, ids: Labels, used: Array | slice = slice(None)) -> Array:
        """Return the ``used`` rows of a column as numbers, or as codes of levels."""
        if self.levels is None:
            numbers = self._numbers(column, ids)[used]
            bad = ~np.isfinite(numbers)
        else:
            numbers = pd.Index(self.levels, dtype=object).get_indexer(
                np.asarray(column, dtype=object)
            )[used]
            bad = numbers < 0
        if bad.any():
            rows = np.arange(len(column))[used][bad]
            value = np.asarray(column, dtype=object)[rows[0]]
            where = f'{name_row("X", rows[0], ids)}, column "{self.name}",'
            count = f" ({len(rows)} such rows: {name_some(rows)})" if len(rows) > 1 else ""
            if self.levels is None or pd.isna(value):
                raise ValueError(f"{where} is missing (NaN) or infinity{count}. Drop or fill it.")
            raise ValueError(
                f"{where} is {value!r}, a category that the fit did not see{count}. Use one of "
                f"{name_some(map(repr, self.levels))}, or fit again with it."
            )
        return np.asarray(numbers)

    def _numbers(self, column: Any, ids: Labels) -> Array:
        if column.dtype.kind in "biuf" and isinstance(column.dtype, np.dtype):
            return np.asarray(column, dtype=float)
        values = np.asarray(column, dtype=object)
        values = np.where(pd.isna(values), np.nan, values)
        try:
            return values.astype(float)
        except (TypeError, ValueError) as error:
            row = np.flatnonzero(
                pd.isna(pd.to_numeric(values, errors="coerce")) & pd.notna(values)
            )[0]
            raise (TypeError if isinstance(values[row], dict | list) else ValueError)(
                f'{name_row("X", row, ids)}, column "{self.name}", is {values[row]!r} where a '
                f'number belongs. Correct it, or pass terms={{{self.name!r}: "categorical"}}. '
                f"({error})"
            ) from None


def infer_predictors(table: Table, terms: Any, used: Array | slice) -> list[Predictor]:
    """Describe every column. Those that ``terms`` does not name follow their type."""
    terms = {} if terms is None else terms
    if not isinstance(terms, Mapping):
        raise ValueError(
            f"terms is {terms!r}. Pass a mapping from columns to kinds, such as "
            '{"age": "smooth"}. Every column of X is used, so drop the ones that you do not want.'
        )
    for name in terms:
        if name not in table.names:
            near = get_close_matches(str(name), [str(known) for known in table.names], 1)
            raise ValueError(
                f"terms names the column {name!r}, which X lacks. "
                + (f'Did you mean "{near[0]}"?' if near else f"X has {name_some(table.names)}.")
            )
    return [
        Predictor.infer(
            name, column, parse_kind(terms[name], name) if name in terms else None, used
        )
        for name, column in zip(table.names, table.columns, strict=True)
    ]


def encode(
    predictors: list[Predictor],
    columns: list[Any] | Array,
    ids: Labels,
    used: Array | slice = slice(None),
) -> Array:
    """Return the columns as one array (n, p) of numbers and codes."""
    plain = isinstance(columns, np.ndarray) and columns.dtype.kind == "f"
    if plain and not any(predictor.levels for predictor in predictors):
        numbers = np.array(np.asarray(columns)[:, used], dtype=float, order="C")
        if np.isfinite(numbers).all():
            return numbers.T
    pairs = zip(predictors, columns, strict=True)
    return np.array(
        [predictor.encode(column, ids, used) for predictor, column in pairs], dtype=float
    ).T


def features_of(predictors: list[Predictor], X: Array) -> tuple[Array, Array]:
    """Return the plain features (n, f) of encoded predictors, and the predictor of each."""
    kinds = [predictor.kind for predictor in predictors]
    if set(kinds) <= {"smooth", "linear"}:
        return X, np.arange(len(kinds))
    return features(kinds, [len(predictor.levels or ()) for predictor in predictors], X)
