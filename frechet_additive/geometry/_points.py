"""Validation of points at the public boundary."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._phrases import name_row, name_some
from ..errors import InvalidPointError
from ..protocol import Array, GeodesicTransportSpace, Labels

CONVERSION = "Convert samples of unequal sizes, tables and text with fa.responses."


def as_points(points: Any, name: str = "Y", remedy: str = CONVERSION) -> Array:
    """Convert a stack of points to float64."""
    try:
        if hasattr(points, "isna") and np.any(points.isna()):  # pandas' NA is no float
            points = points.astype(object).where(~points.isna(), np.nan)
        stack = np.asarray(
            np.where(points.mask, np.nan, points.data)
            if isinstance(points, np.ma.MaskedArray)
            else points
        )
        if stack.dtype.kind == "c":
            raise ValueError("Complex data not supported")
        if stack.dtype == object and stack.ndim == 1:  # a column whose cells are arrays
            stack = np.array(stack.tolist())
        if stack.dtype.kind == "U":  # so that an error quotes the text plainly
            stack = stack.astype(object)
        stack = np.asarray(stack, dtype=float, order="C")
    except (TypeError, ValueError) as error:
        message = f"{name} is not a stack of real arrays of one shape ({error}). {remedy}"
        raise ValueError(message) from error
    if stack.ndim == 0 or stack.size == 0:
        raise ValueError(
            f"{name} holds no points: its shape is {stack.shape}. Pass one in each row."
        )
    return stack


def labels_of(points: Any) -> Labels:
    """Return the labels of a point's last axis: those of ``fa.responses``, or column names."""
    labels = points.columns if hasattr(points, "columns") else getattr(points, "labels", None)
    return None if labels is None else list(labels)


def own_ids(points: Any) -> Labels:
    """Return the ids that the result of ``fa.responses`` carries."""
    ids = getattr(points, "ids", None)
    return None if callable(ids) else ids  # a masked array has a method of that name


def find_faults(space: GeodesicTransportSpace, points: Array) -> dict[int, str]:
    """Map each row that is not a point of the space to its cause and remedy."""
    faults: Callable[[Array], dict[int, str]] = getattr(space, "faults", lambda _: {})
    entries = np.isfinite(points)
    if entries.all():
        found = faults(points)
    else:
        finite = entries.reshape(len(points), -1).all(axis=1)
        rows, others = np.flatnonzero(finite).tolist(), np.flatnonzero(~finite).tolist()
        found = dict.fromkeys(others, "contains NaN or infinity. Drop the row or fill it in.")
        found |= {rows[k]: fault for k, fault in faults(points[rows]).items()} if rows else {}
    return {int(row): found[row] for row in sorted(found)}


def check_points(
    space: GeodesicTransportSpace, points: Array, name: str = "Y", ids: Labels = None
) -> None:
    """Raise ``InvalidPointError``, naming the rows, unless every row is a point of the space."""
    faults = find_faults(space, points)
    if faults:
        first, *others = faults
        message = f"{name_row(name, first, ids)} {faults[first]}"
        if others:
            named = name_some(others if ids is None else [f'"{ids[row]}"' for row in others], 30)
            message += f" In all {len(faults)} rows are invalid; the others are {named}."
        raise InvalidPointError(message, faults)
