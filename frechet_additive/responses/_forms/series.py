"""From time series to covariance and correlation matrices."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np

from ..._phrases import quoted
from ...errors import InvalidPointError, name_some
from ...protocol import Array, SpaceLike
from .._files.arrays import ArrayFile, is_array_file
from .._layouts.ragged import read_ragged
from .._layouts.stacks import check_matrices
from .._layouts.units import Units, group_ragged, group_table, id_columns, is_table, unit_codes
from .._responses import Responses
from .._screening import Invalid, Missing, Screening, check_choice
from .._tables.table import Columns, Table, as_table, listed

TIME_NAMES = ("time", "t", "timepoint", "timestamp", "date", "step", "frame", "volume_index")
VARIABLE_NAMES = ("variable", "region", "channel", "roi")
SERIES_SPACES = {"correlation": "correlation", "covariance": "log_euclidean"}


def from_time_series(
    data: Any,
    *,
    id: Any = None,
    value: Columns = None,
    time: str | None = None,
    variable: str | None = None,
    labels: Any = None,
    kind: Literal["correlation", "covariance"] = "correlation",
    shrinkage: str | float | None = None,
    space: SpaceLike | None = None,
    missing: Missing = "raise",
    invalid: Invalid = "raise",
) -> Responses:
    """Turn multivariate series of any lengths into correlation or covariance matrices.

    Parameters
    ----------
    data : table, .npy or .npz file, or a list or mapping of series (time, variables)
        A table has a row for each unit and time or, with ``variable``, for each reading. Each
        series of a list or mapping is an array, a DataFrame or a file.
    value : column names, or the name of an array in the file
        By default all columns of numbers but the id and the time.
    time, variable : column names, optional
    labels : the variables' names, or the name of an array in the file
    kind : {"correlation", "covariance"}
    shrinkage : {"ledoit_wolf", "oas"} or float in [0, 1], optional
        Scikit-learn's estimators, which divide by T where the plain covariance divides by
        T − 1. For correlations they are applied to the standardised series.
    space : str or space
        By default "correlation", or "log_euclidean" for covariances.
    id, missing, invalid
        As for ``from_samples``. A missing value drops its time point.

    Examples
    --------
    >>> from_time_series([[[0, 0], [1, 2], [2, 1]]]).points.round(2)
    array([[[1. , 0.5],
            [0.5, 1. ]]])
    """
    check_choice("kind", kind, list(SERIES_SPACES))
    if shrinkage is not None and (isinstance(shrinkage, str) or not 0 <= shrinkage <= 1):
        check_choice("shrinkage", shrinkage, ["ledoit_wolf", "oas"])
    screening = Screening(missing, invalid)
    if is_table(data):
        units, labels = _read_table(as_table(data), id, value, time, variable, screening)
    elif is_array_file(data):
        units, labels = read_ragged(ArrayFile(data), id, value, 2, labels)
    else:
        units, labels = _read_each(data, id, value, time, labels)
    size = units.rows.shape[1]
    check_matrices(len(units), size)
    units = units.complete(screening)
    points = np.full((len(units), size, size), np.nan)
    for unit, series in enumerate(units.split()):
        if len(series) < 2:
            continue
        constant = np.flatnonzero(np.ptp(series, axis=0) == 0)
        if kind == "correlation" and len(constant):
            if invalid == "drop":
                points[unit] = 0  # no correlation matrix, so that it is dropped as invalid
                continue
            named = constant if labels is None else quoted(labels[k] for k in constant)
            raise ValueError(
                f"The series of {units.name(unit)} is constant in variable {name_some(named)}, "
                'which so has no correlation. Leave out the variable, or pass invalid="drop".'
            )
        points[unit] = _second_moments(series, kind == "correlation", shrinkage)
    try:
        return screening.finish(points, units.ids, labels, space or SERIES_SPACES[kind])
    except InvalidPointError as error:
        length = np.diff(units.offsets)[error.rows[0]]
        if length > size:
            raise
        raise InvalidPointError(
            f"The series of {units.name(error.rows[0])} was read as {length} time points of "
            f"{size} variables. If it is the other way round, transpose each series, so that "
            f"time runs down the rows. Otherwise: {error}",
            error.rows,
        ) from None


def _second_moments(series: Array, standardise: bool, shrinkage: str | float | None) -> Array:
    centred = series - series.mean(axis=0)
    if standardise:
        centred /= centred.std(axis=0)
    if shrinkage is None:
        matrix = centred.T @ centred / (len(series) - 1)
    else:
        from sklearn import covariance

        if isinstance(shrinkage, str):
            matrix = getattr(covariance, shrinkage)(centred)[0]
        else:
            matrix = covariance.shrunk_covariance(centred.T @ centred / len(series), shrinkage)
    if standardise:
        matrix = matrix / np.sqrt(np.outer(matrix.diagonal(), matrix.diagonal()))
        np.fill_diagonal(matrix, 1)
    return np.asarray(matrix)


def _read_table(
    table: Table, id: Any, value: Any, time: Any, variable: Any, screening: Screening
) -> tuple[Units, list[str]]:
    clock = _clock(table, time, value)
    variables = table.find_all(variable)
    taken = clock + variables + id_columns(table, id)
    values = table.find_all(value) or table.measured_columns(taken)
    if len(values) <= 1:
        variables = [table.choose("variable", variable, table.like(*VARIABLE_NAMES))]
    screening.columns = clock + variables + values
    id = id_columns(table, id, screening.columns)
    if variables:
        return _read_readings(
            table,
            id,
            table.choose("time", time, clock),
            variables[0],
            [v for v in values if v not in variables],
        )
    units = group_table(table, id, table.matrix(values))
    for series in units.split():  # the order of the rows must not reach the last digits
        series[:] = series[np.lexsort(series.T[:2])]
    if value is None:
        _refuse_counters(max(units.split(), key=len), values, table)
    return units, values


def _read_readings(
    table: Table, id: list[str], time: str, variable: str, values: list[str]
) -> tuple[Units, list[str]]:
    """Read a table with one reading in each row."""
    (moments, _), (columns, labels) = (unit_codes(table, [name]) for name in (time, variable))
    check_matrices(1, len(labels))
    readings = table.numbers(table.choose("value", None, values))
    units = group_table(table, id, np.column_stack([moments, columns, readings]))
    items = []
    for unit, rows in enumerate(units.split()):
        times, places = np.unique(rows[:, 0], return_inverse=True)
        cells = places * len(labels) + rows[:, 1].astype(int)
        if len(np.unique(cells)) < len(cells):
            raise ValueError(
                f"The series of {units.name(unit)} has two readings of one variable at one time. "
                "Remove one, or list in id= all the columns that identify a unit."
            )
        items.append(np.full((len(times), len(labels)), np.nan))
        items[-1].flat[cells] = rows[:, 2]
    return group_ragged(items, units.ids), labels


def _read_each(data: Any, id: Any, value: Any, time: Any, labels: Any) -> tuple[Units, Any]:
    """Read one series for each unit, and match the columns of tables by name."""
    if isinstance(data, Mapping):
        id, data = list(data), data.values()
    items, variables = [], listed(value)
    for item in data:
        if is_table(item):
            table = as_table(item)
            names = table.find_all(value)
            if not names:
                names = table.measured_columns(_clock(table, time, value) + table.index_names)
                _refuse_counters(table.matrix(names), names, table)
            variables = variables or names
            matched = table.find_all(variables)
            if extra := [name for name in names if name not in matched]:
                raise ValueError(
                    f"{table.source} has {name_some(quoted(extra))}, which the first series "
                    "lacks. List the variables in value=."
                )
            item, labels = table.matrix(matched), variables
        elif is_array_file(item):
            item = ArrayFile(item).take("value", value, lambda array: array.ndim == 2)
        items.append(item)
    return group_ragged(items, id), labels


def _clock(table: Table, time: Any, value: Any) -> list[str]:
    """Return the columns of time, unless a variable, such as a temperature T, could be one."""
    clock = table.find_all(time) or table.like(*TIME_NAMES)
    numeric = [column for column in clock if table.is_numeric(column)]
    if time is None and value is None and ("T" in numeric or len(numeric) > 1):
        raise ValueError(
            f"{table.source} does not show whether {name_some(quoted(numeric))} is the time or a "
            "variable. Pass time=, or list the variables in value=."
        )
    return clock


def _refuse_counters(series: Array, names: list[str], table: Table) -> None:
    """Keep a time column with an unusual name from passing as a variable."""
    steps = np.diff(np.sort(series, axis=0), axis=0)
    for name, step in zip(names, steps.T, strict=True):
        if len(step) > 5 and step[0] > 0 and np.allclose(step, step[0], atol=0):
            raise ValueError(
                f'{table.source}, column "{name}", rises in even steps, as time does. Pass it as '
                "time=, or list the variables in value=."
            )
