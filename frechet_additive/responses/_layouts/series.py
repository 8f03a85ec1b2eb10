"""Multivariate series from tables, from files of arrays, or one for each unit."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..._phrases import name_some, quoted
from ...protocol import Array
from .._formats.arrays import ArrayFile, is_array_file
from .._screening import Screening
from .._tables.table import Table, as_table, is_table, listed
from .ragged import read_ragged
from .stacks import check_matrices
from .units import Units, group_ragged, group_table, id_columns, unit_codes

TIME_NAMES = ("time", "t", "timepoint", "timestamp", "date", "step", "frame", "volume_index")
VARIABLE_NAMES = ("variable", "region", "channel", "roi")


def read_series(
    data: Any, id: Any, value: Any, time: Any, variable: Any, labels: Any, screening: Screening
) -> tuple[Units, Any]:
    """Return a row for each time point, and the names of the variables."""
    if is_table(data):
        return _read_table(as_table(data), id, value, time, variable, screening)
    if is_array_file(data):
        return read_ragged(ArrayFile(data), id, value, 2, labels)
    return _read_each(data, id, value, time, labels)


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
    units.sort()  # the order of the rows must not reach the last digits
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
    if len(steps) <= 5:
        return
    even = (steps[0] > 0) & np.isclose(steps, steps[0], atol=0).all(axis=0)
    if even.any():
        raise ValueError(
            f'{table.source}, column "{names[even.argmax()]}", rises in even steps, as time does. '
            "Pass it as time=, or list the variables in value=."
        )
