"""Vectors, directions and shares: one short row of numbers for each unit."""

from typing import Any

import numpy as np

from ..._phrases import name_some
from ...protocol import Array, SpaceLike
from ...registry import resolve_space
from ...spaces import Sphere
from .._layouts.stacks import read_stack
from .._layouts.units import id_columns, row_ids
from .._responses import Responses
from .._screening import Invalid, Missing, Screening, check_choice, name_units
from .._tables.table import Columns, as_table, is_table

TURNS = {"degrees": 360.0, "radians": 2 * np.pi}


def from_vectors(
    data: Any,
    *,
    id: Any = None,
    value: Columns = None,
    space: SpaceLike = "euclidean",
    missing: Missing = "raise",
    invalid: Invalid = "raise",
) -> Responses:
    """Read rows that already are points of a space, such as unit vectors for "sphere".

    Parameters
    ----------
    data : table, array of shape (n, d), or .npy or .npz file
    value : column names
        By default all columns of numbers but the id.
    id, space, missing, invalid
        As for ``from_samples``.
    """
    screening = Screening(missing, invalid)
    return screening.finish(*_read_rows(data, id, value, screening), space)


def from_compositions(
    data: Any,
    *,
    id: Any = None,
    value: Columns = None,
    space: SpaceLike = "sphere",
    missing: Missing = "raise",
    invalid: Invalid = "raise",
) -> Responses:
    """Turn parts of a whole into the square roots of their shares, which lie on the sphere.

    The parameters are those of ``from_vectors``. Square a point to get its shares back. Any other
    space, such as the plugin "aitchison", gets the shares themselves.

    Examples
    --------
    >>> from_compositions([[9, 16, 0]]).points
    array([[0.6, 0.8, 0. ]])
    """
    screening = Screening(missing, invalid)
    parts, ids, labels = _read_rows(data, id, value, screening)
    totals = np.einsum("ij->i", parts)[:, None]  # several times as fast as sum on short rows
    if value is None and screening.columns[2:]:
        _refuse_total(parts, screening.columns)
    _refuse((parts < 0) | (totals == 0), ids, "a negative part, or only zeros", screening)
    roots = isinstance(resolve_space(space), Sphere)
    return screening.finish((parts / totals) ** (0.5 if roots else 1), ids, labels, space)


def from_angles(
    data: Any,
    *,
    id: Any = None,
    value: str | None = None,
    unit: str | float | None = None,
    space: SpaceLike = "sphere",
    missing: Missing = "raise",
    invalid: Invalid = "raise",
) -> Responses:
    """Turn angles into the points (cos, sin) of the circle.

    Parameters
    ----------
    data : table, or array of shape (n,)
    value : column name
        By default the only column of numbers.
    unit : {"degrees", "radians"} or float
        A number is the length of a full turn, such as 24 for hours. It may be left out for
        degrees that span more than a quarter turn.
    id, space, missing, invalid
        As for ``from_samples``.

    Examples
    --------
    >>> from_angles([0, 6], unit=24).points.round(2)
    array([[1., 0.],
           [0., 1.]])
    """
    screening = Screening(missing, invalid)
    if is_table(data):
        data = as_table(data)
        value = data.choose("value", value, data.numeric_columns(id_columns(data, id)))
    angles, ids, _ = _read_rows(data, id, value, screening, ndim=1)
    if unit is None and not 90 < np.fmax.reduce(np.abs(angles), None, initial=0) <= 360:
        raise ValueError(
            'The angles do not show their unit. Pass unit="degrees", "radians", or the length of '
            "a full turn."
        )
    if unit is not None and (isinstance(unit, str) or not unit > 0):
        check_choice("unit", unit, list(TURNS))
    turn = TURNS[unit or "degrees"] if unit is None or isinstance(unit, str) else unit
    radians = angles.ravel() % turn * (2 * np.pi / turn)
    points = np.column_stack([np.cos(radians), np.sin(radians)])
    return screening.finish(points, ids, ["cos", "sin"], space)


def from_coordinates(
    data: Any,
    *,
    id: Any = None,
    latitude: str | None = None,
    longitude: str | None = None,
    space: SpaceLike = "sphere",
    missing: Missing = "raise",
    invalid: Invalid = "raise",
) -> Responses:
    """Turn latitudes and longitudes, in degrees, into unit vectors (x, y, z) with z north.

    Parameters
    ----------
    data : table, or array of rows (latitude, longitude)
    latitude, longitude : column names
    id, space, missing, invalid
        As for ``from_samples``.

    Examples
    --------
    >>> from_coordinates([[0, 90]]).points.round(2)
    array([[0., 1., 0.]])
    """
    screening, columns = Screening(missing, invalid), None
    if is_table(data):
        data = as_table(data)
        columns = [
            data.choose("latitude", latitude, data.like("latitude", "lat")),
            data.choose("longitude", longitude, data.like("longitude", "lon", "long", "lng")),
        ]
    degrees, ids, _ = _read_rows(data, id, columns, screening)
    if degrees.shape[1] != 2:
        raise ValueError(f"The data have shape {degrees.shape}. Pass rows (latitude, longitude).")
    outside = np.abs(degrees) > [90, 360]
    _refuse(outside, ids, "a latitude beyond 90° or a longitude beyond 360°", screening)
    north, east = np.radians(degrees).T
    across = np.cos(north)
    points = [across * np.cos(east), across * np.sin(east), np.sin(north)]
    return screening.finish(np.column_stack(points), ids, ["x", "y", "z"], space)


def _read_rows(
    data: Any, id: Any, value: Columns, screening: Screening, ndim: int = 2
) -> tuple[Array, Any, Any]:
    if not is_table(data):
        rows, ids, labels = read_stack(data, id, value, None, ndim)
        _refuse(np.isinf(rows), ids, "infinity", screening)
        return rows, ids, labels
    table = as_table(data)
    id = id_columns(table, id)
    found = table.find_all(value) or table.measured_columns(id)
    screening.columns = found or [table.choose("value", None, [])]
    screening.name_rows = table.name_rows
    return table.matrix(screening.columns), row_ids(table, id), screening.columns


def _refuse(cells: Array, ids: Any, fault: str, screening: Screening) -> None:
    if cells.any():
        units = cells.reshape(len(cells), -1).any(axis=1)
        named = name_some(name_units(ids, units, screening.name_rows))
        raise ValueError(f"Found {fault} in {named}. Correct the values, and check the columns.")


def _refuse_total(parts: Array, names: list[str]) -> None:
    """Keep a column of totals, which may be rounded, from passing as a part."""
    rows = parts[parts.sum(axis=1) > 0]
    halves = np.isclose(2 * rows, rows.sum(axis=1, keepdims=True), rtol=0.01, atol=0)
    if len(rows) > 1 and halves.all(axis=0).any():
        raise ValueError(
            f'Column "{names[halves.all(axis=0).argmax()]}" is the sum of the others in every '
            "row. List the parts in value=."
        )
